from datetime import date
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cofio_daemon.text.dates import Period, find_periods, mentions_time

TODAY = date(2024, 6, 12)  # a Wednesday


def cases(table):
    return [[cell.strip() for cell in row.split("|")] for row in table.strip().splitlines()]


def days(cell):
    ends = [date.fromisoformat(end) for end in cell.split()]
    return ends[0], ends[-1]


def found(text, today=TODAY):
    return [(period.first, period.last) for period in find_periods(text, today)]


DATED = cases("""
    2024-03-01                          | 2024-03-01
    at 2026-03-01T00:30+09:00           | 2026-03-01
    2024/03/01 (Fri) 10:18              | 2024-03-01
    会议在2024-03-01举行                | 2024-03-01
    2024-02                             | 2024-02-01 2024-02-29
    3 March 2024                        | 2024-03-03
    March 3rd, 2024                     | 2024-03-03
    1 February, 2023                    | 2023-02-01
    03-Mar-2024                         | 2024-03-03
    SEPT. 5 2021                        | 2021-09-05
    Friday, 3 May 2019                  | 2019-05-03
    25/12/2024                          | 2024-12-25
    12/25/2024                          | 2024-12-25
    05/05/2024                          | 2024-05-05
    what did I do in march 2024?        | 2024-03-01 2024-03-31
    May '98                             | 1998-05-01 1998-05-31
    in March last year                  | 2023-03-01 2023-03-31
    in 2022                             | 2022-01-01 2022-12-31
    my 2019 trip                        | 2019-01-01 2019-12-31
    summer 2022                         | 2022-06-01 2022-08-31
    the winter of 2023                  | 2023-12-01 2024-02-29
    last summer                         | 2023-06-01 2023-08-31
    this summer                         | 2024-06-01 2024-08-31
    last May                            | 2024-05-01 2024-05-31
    next March                          | 2025-03-01 2025-03-31
    Q3 2023                             | 2023-07-01 2023-09-30
    2023-Q4                             | 2023-10-01 2023-12-31
    the first quarter of 2023           | 2023-01-01 2023-03-31
    last quarter                        | 2024-01-01 2024-03-31
    early March 2023                    | 2023-03-01 2023-03-10
    mid-March 2023                      | 2023-03-11 2023-03-20
    the end of March 2023               | 2023-03-21 2023-03-31
    the second half of June 2023        | 2023-06-16 2023-06-30
    the first week of March 2023        | 2023-03-01 2023-03-07
    the last week of March 2023         | 2023-03-25 2023-03-31
    the first weekend of August 2023    | 2023-08-05 2023-08-06
    the last Friday of March 2023       | 2023-03-31
    the week of 9 June 2023             | 2023-06-05 2023-06-11
    this morning                        | 2024-06-12
    last night                          | 2024-06-11
    tomorrow                            | 2024-06-13
    the day before yesterday            | 2024-06-10
    the day after tomorrow              | 2024-06-14
    last week                           | 2024-06-03 2024-06-09
    the week before last                | 2024-05-27 2024-06-02
    this weekend                        | 2024-06-15 2024-06-16
    this past weekend                   | 2024-06-08 2024-06-09
    over the weekend                    | 2024-06-08 2024-06-09
    next month                          | 2024-07-01 2024-07-31
    last year                           | 2023-01-01 2023-12-31
    last Fri                            | 2024-06-07
    last Wednesday                      | 2024-06-05
    next Wednesday                      | 2024-06-19
    I left on Friday                    | 2024-06-07
    I'll leave on Friday                | 2024-06-14
    Monday last week                    | 2024-06-03
    3 days ago                          | 2024-06-09
    twenty-one days ago                 | 2024-05-22
    a couple of days ago                | 2024-06-09 2024-06-10
    a few days ago                      | 2024-06-07 2024-06-10
    two weeks ago                       | 2024-05-26 2024-06-01
    two or three weeks ago              | 2024-05-19 2024-06-01
    two weekends ago                    | 2024-06-01 2024-06-02
    a month ago                         | 2024-04-28 2024-05-28
    two hours ago                       | 2024-06-12
    ten days from now                   | 2024-06-22
    in the past 10 days                 | 2024-06-02 2024-06-12
    in the last week                    | 2024-06-05 2024-06-12
    the week before 9 June 2023         | 2023-06-02 2023-06-08
    the Friday before 15 July 2023      | 2023-07-14
    the weekend after 15 July 2023      | 2023-07-22 2023-07-23
    two days after 9 June 2023          | 2023-06-11
    between 3 and 9 May 2023            | 2023-05-03 2023-05-09
    May 3–9, 2023                       | 2023-05-03 2023-05-09
    between May 3 and June 9, 2023      | 2023-05-03 2023-06-09
    from November to February 2023      | 2022-11-01 2023-02-28
    from 2019 to 2021                   | 2019-01-01 2021-12-31
    since March                         | 2024-03-01 2024-06-12
    since the end of March 2023         | 2023-03-21 2024-06-12
    before 2020                         | 0001-01-01 2019-12-31
    after 3 May 2023                    | 2023-05-04 9999-12-31
""")

YEARLESS = cases("""
    in March                            | 2024-03-01 2024-03-31
    what happened in may?               | 2024-05-01 2024-05-31
    in June                             | 2024-06-01 2024-06-30
    in July                             | 2023-07-01 2023-07-31
    late June                           | 2023-06-21 2023-06-30
    on 3 May                            | 2024-05-03
    the 3rd of March                    | 2024-03-03
    Dec 25                              | 2023-12-25
    in the winter                       | 2023-12-01 2024-02-29
    in Q1                               | 2024-01-01 2024-03-31
    between April and May               | 2024-04-01 2024-05-31
    from March to May                   | 2024-03-01 2024-05-31
    from November to February           | 2023-11-01 2024-02-29
    the week before 15 June             | 2024-06-08 2024-06-14
""")

NOT_DATES = """
    we may | logging in may fail | step 3 may fail | this may help | march on | they march 10 miles
    the sun | he sat down | where I last sat down | it runs on Sun hardware | the fall of Rome
    May said so | I spoke to April | a letter from June | after August left | in May's house
    I gave May 3 apples | in Spring Boot | port 2022 | 8080 | run 2019 took | in 2048 bytes
    after 2000 retries | from 2000 to 3000 | v2024.03.01 | version 2024.3.1 | 1.2.2024.5
    CVE-2024-12 | gpt-4o-2024-08-06 | #2022 | $2020 | 01/02/2024 | 2024-13-01 | Q3 is hard
    31 February | 31 February 2024 | 2023-02-29 | 999999999 years ago | 9999 years ago
    my last year of college | every Friday | Black Friday | in Marché
    the last night of the trip | a hundred and two days ago
    a cold can last two weeks | on Friday evenings | open Monday-Friday | **Tuesday**: rest
"""


@pytest.mark.parametrize(("text", "expected"), DATED)
def test_a_period_with_a_known_year(text, expected):
    assert found(text) == [days(expected)]
    assert not find_periods(text, TODAY)[0].any_year
    assert mentions_time(text)


@pytest.mark.parametrize(("text", "expected"), YEARLESS)
def test_a_period_with_no_year_is_the_latest_that_has_begun(text, expected):
    assert found(text) == [days(expected)]
    assert find_periods(text, TODAY)[0].any_year


@pytest.mark.parametrize("text", [text for row in cases(NOT_DATES) for text in row])
def test_not_a_date(text):
    assert found(text) == []


def test_yesterday_can_be_a_leap_day():
    leap_day = date(2024, 2, 29)
    assert find_periods("I shipped it yesterday", date(2024, 3, 1)) == [
        Period(leap_day, leap_day, 13, 22, any_year=False)
    ]


def test_a_leap_day_with_no_year_looks_back_for_one():
    assert found("on 29 February", date(1904, 1, 1)) == [days("1896-02-29")]


def test_periods_are_found_all_through_a_long_text():
    filler = "and nothing much came of it " * 20
    text = f"{filler}since the second half of June 2023 {filler}{'x' * 99} two days ago"
    assert found(text) == [days("2023-06-16 2024-06-12"), days("2024-06-10")]


def test_spans_index_the_original_text():
    text = "İİ 🎉 We met in March and April, and again last Friday."
    spans = [text[period.start : period.end] for period in find_periods(text, TODAY)]
    assert spans == ["March", "April", "last Friday"]


@pytest.mark.parametrize(
    "text",
    [
        "I moved recently",
        "the other day",
        "for three years",
        "as a kid",
        "when I was 12",
        "at 5pm",
        "at 9 a.m.",
        "at 17:30",
        "a while back",
        "every Friday",
        "on Sundays",
        "in the 1990s",
    ],
)
def test_a_vague_time_is_mentioned_but_names_no_period(text):
    assert mentions_time(text)
    assert found(text) == []


@pytest.mark.parametrize(
    "text", ["", "I like tea", "we may go", "port 8080", "have a great day", "localhost:3000"]
)
def test_no_time_is_mentioned(text):
    assert not mentions_time(text)


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(
    st.dates(date(1900, 1, 1), date(2099, 12, 31)),
    st.sampled_from(["%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%b %d, %Y", "%A, %d %B, %Y"]),
    st.sampled_from([str, str.lower, str.upper]),
)
def test_a_written_date_reads_back(day, layout, case):
    assert found(case(f"We met on {day.strftime(layout)}.")) == [(day, day)]


FRAGMENTS = sorted({part for text, _ in DATED + YEARLESS for part in (text, *text.split())})


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(
    st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=8).map(" ".join),
    st.sampled_from([date.min, date.max]) | st.dates(),
)
def test_any_text_on_any_day_gives_ordered_periods(text, today):
    periods = find_periods(text, today)
    assert all(p.first <= p.last and 0 <= p.start < p.end <= len(text) for p in periods)
    assert all(p.first <= today for p in periods if p.any_year)
    assert all(a.end <= b.start for a, b in pairwise(periods))
