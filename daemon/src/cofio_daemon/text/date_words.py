"""The English words for dates and counts, and the numbers that they stand for."""


def _numbered(words: str, start: int) -> dict[str, int]:
    return {w: n for n, same in enumerate(words.split(), start) for w in same.split("|")}


MONTHS = _numbered(
    "january|jan february|feb march|mar april|apr may june|jun july|jul august|aug "
    "september|sept|sep october|oct november|nov december|dec",
    1,
)
WEEKDAYS = _numbered(
    "monday|mon tuesday|tues|tue wednesday|wed thursday|thurs|thur|thu friday|fri "
    "saturday|sat sunday|sun",
    0,
)
SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
ORDINALS = _numbered("first|1st second|2nd third|3rd fourth|4th", 0)
NUMBERS = _numbered(
    "one|a|an two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen twenty",
    1,
) | {"thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90}
ROUGH_COUNTS = {"half": (0.5, 0.5), "couple": (2, 3), "few": (2, 5), "several": (3, 7)}
UNIT_DAYS = {"day": 1, "week": 7, "fortnight": 14, "month": 30.44, "year": 365.25, "decade": 3652.5}
STEPS = {"last": -1, "past": -1, "previous": -1, "this": 0, "next": 1, "coming": 1}
THIRDS = _numbered("early|beginning|start mid|middle late|end", 0)
