"""Each of Cofio's parsers as a function of one text, with what must hold of its answer.

A `Refusal` is a right answer. Any other exception is a fault.
"""

import argparse
import json
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import partial
from typing import NamedTuple
from zoneinfo import ZoneInfo

from cofio_daemon.claims.comparing import compare, disagree_by_meaning
from cofio_daemon.claims.paraphrases import says_the_same
from cofio_daemon.claims.reading import read_claim
from cofio_daemon.claims.verdict import Verdict
from cofio_daemon.documents import front_matter, reading
from cofio_daemon.documents.formats import format_of
from cofio_daemon.domain import limits, scopes
from cofio_daemon.domain.errors import Refusal
from cofio_daemon.encoder.counting import TokenLimit
from cofio_daemon.learn.rules.extracting import extract
from cofio_daemon.quiz.grading import is_right
from cofio_daemon.quiz.writing import quiz_of
from cofio_daemon.recall.paging import Paging
from cofio_daemon.sources.ignoring import check_globs
from cofio_daemon.sources.patterns import Patterns
from cofio_daemon.text import dates, secrets, times
from cofio_daemon.text.free_form import read_json
from cofio_daemon.text.names import name_key, names_in
from cofio_daemon.text.sentences import sentences
from cofio_daemon.text.summary import summarize
from cofio_daemon.text.wikilinks import wikilinks
from cofio_daemon.transfer.dates import order_shown_by, read_date
from cofio_daemon.transfer.reading import FORMATS
from tests.fuzz.importing import check_file
from tests.quiz.memories import memory

NOW = datetime(2026, 3, 31, 12, tzinfo=UTC)
# A memory may have occurred at either end of the calendar.
DAYS = (NOW.date(), date(2024, 2, 29), date(2, 1, 1), date(9989, 12, 31))
ZONES = (UTC, ZoneInfo("Pacific/Kiritimati"), ZoneInfo("America/Sao_Paulo"))


def one_of(options, text):
    """Follows from the text, so that a fault can be repeated from its input alone."""
    return options[sum(text[:4].encode()) % len(options)]


def periods(text):
    done = 0
    for period in dates.find_periods(text, one_of(DAYS, text)):
        assert period.first <= period.last
        assert done <= period.start < period.end <= len(text)
        done = period.end
    dates.mentions_time(text)


def request_time(text):
    zone = one_of(ZONES, text)
    assert times.read_time("t", text, zone, NOW) <= times.read_deadline("t", text, zone, NOW)


def time_zone(text):
    NOW.astimezone(times.zone_named(text))


def file_date(text):
    order = one_of((order_shown_by([text]), "dmy", "mdy", "ymd"), text)
    assert read_date("date", text, one_of(ZONES, text), order).utcoffset() is not None


def redaction(text):
    clean, sorts = secrets.redact(text)
    assert bool(sorts) == (clean != text)
    assert secrets.redact(text, keep_lines=True)[0].count("\n") == text.count("\n")


def learning(text):
    for speaker in (None, "Ana"):
        for finding in extract(text, speaker=speaker, concepts={"diet": "diet"}):
            assert secrets.REDACTED not in str(finding)


def claims(text):
    one, _, other = text.partition("\t")
    stored, new = read_claim(one), read_claim(other)
    if stored and new:
        assert compare(new, new) is Verdict.SAME
        assert (compare(stored, new) is Verdict.SAME) == (compare(new, stored) is Verdict.SAME)
        disagree_by_meaning(stored, new, 0.9)
    assert says_the_same(one, other) == says_the_same(other, one)


def quiz(text):
    fact, _, reply = text.partition("\t")
    if fact.strip() and (written := quiz_of(memory(fact))):
        is_right(memory(fact), written.questions[0], reply or written.answer)


def names(text):
    keys = [name_key(name) for name in names_in(text)]
    assert len(set(keys)) == len(keys)


def prose(text):
    assert all(sentence and "\n" not in sentence for sentence in sentences(text))


def summary(text):
    earlier = summarize("", [("user", text), ("assistant", text[:200])], 300)
    assert len(summarize(earlier, [("Ana", text[-200:])], 300)) <= 300


def scope_paths(text):
    paths = text.split(",")
    with suppress(Refusal):
        scopes.scope_matcher(paths[0])(paths[-1])
    filed = scopes.check_scopes(paths)
    assert scopes.cover(filed, filed)
    assert all(scopes.scope_matcher(path)(path) for path in filed)


def free_form(text):
    value = read_json("metadata", text)
    assert json.loads(json.dumps(value, allow_nan=False, ensure_ascii=False).encode()) == value
    secrets.redact_json(value)


def globs(text):
    glob, _, path = text.partition("\t")
    Patterns(check_globs("globs", [glob], "/no/such/folder")).covers(path[:255] or "a" * 255)


def page_token(text):
    Paging(1, text).in_order("abc")


def front(text):
    if text.strip():
        front_matter.tags_of(front_matter.read(text.split("\n")).fields)


def document(name, text):
    with suppress(reading.Unreadable, reading.Unsuitable):
        job = reading.Job(text.encode(), format_of(name), TokenLimit(128))
        for chunk in reading.read(job).chunks:
            assert len(chunk.text.encode()) <= limits.TEXT_BYTES
            assert 1 <= chunk.first_line <= chunk.last_line


class Parser(NamedTuple):
    read: Callable[[str], object]
    #: The most bytes that can reach it.
    limit: int


class Target(NamedTuple):
    """Parsers that are fuzzed together, since they read the same sort of text."""

    parsers: dict[str, Parser]
    #: The daemon's files that have their vocabulary, and the tests' files that have examples.
    sources: str
    examples: str


def _each(limit, *reads):
    return {read.__name__.replace("_", " "): Parser(read, limit) for read in reads}


_LONGEST_FIELD = limits.REQUEST_BYTES
TARGETS = {
    "dates": Target(
        _each(limits.QUERY_BYTES, periods)
        | _each(_LONGEST_FIELD, request_time, time_zone, file_date),
        "text/date*.py text/times.py transfer/dates.py",
        "text/test_dates.py recall/test_time.py transfer/test_facts.py",
    ),
    "secrets": Target(
        _each(limits.DOCUMENT_BYTES, redaction), "text/secret*.py", "text/test_secrets.py"
    ),
    "learning": Target(_each(limits.MESSAGE_BYTES, learning), "learn/rules/*.py", "learn/**/*"),
    "claims": Target(
        _each(limits.TEXT_BYTES, claims, quiz), "claims/*.py quiz/*.py", "claims/* quiz/*"
    ),
    "prose": Target(
        _each(limits.TEXT_BYTES, names, wikilinks) | _each(limits.MESSAGE_BYTES, prose, summary),
        "text/name*.py text/sentences.py text/summary.py text/worth.py text/wikilinks.py",
        "text/test_names.py text/test_summary.py graph/*.py",
    ),
    "fields": Target(
        _each(_LONGEST_FIELD, scope_paths, page_token) | _each(limits.JSON_BYTES, free_form),
        "domain/scopes.py text/secret_patterns.py",
        "write/test_refusals.py",
    ),
    "globs": Target(_each(limits.KEY_CHARS, globs), "sources/ignoring.py", "sources/test_ign*.py"),
    "documents": Target(
        _each(limits.DOCUMENT_BYTES, front)
        | {
            name: Parser(partial(document, name), limits.DOCUMENT_BYTES)
            for name in ("a.md", "a.txt", "a.html", "a.py")
        },
        "documents/*.py",
        "sources/test_formats.py",
    ),
    **{
        name: Target(
            {name: Parser(partial(check_file, name), limits.IMPORT_BYTES)},
            "transfer/**/*.py",
            "transfer/test_facts.py" if name == "csv" else "",
        )
        for name in FORMATS
    },
}


def chosen(description, seconds):
    """The time and the targets that the command line asks for."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--seconds", type=int, default=seconds, help="for each")
    parser.add_argument("--only", nargs="+", choices=TARGETS, default=list(TARGETS))
    options = parser.parse_args()
    return options.seconds, options.only
