"""Whether two facts are one statement in other words.

Each is rewritten to a plain wording by rules that lose nothing, and the two must then agree word
for word. What no rule covers stays as it is, and keeps the facts apart. Parsed clauses would not
do: they drop "always", "or" and the order of words, which is harmless only when looking for doubt.
"""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from cofio_daemon.claims import relations, wordings
from cofio_daemon.claims.clauses import is_past
from cofio_daemon.claims.tokens import Kind, Token, key_of, tokenize
from cofio_daemon.text.english import word_set

# Longer texts must be equal. The rules backtrack, and this bound keeps the whole check linear.
_LONGEST = 400
# A trailing `+` marks a word that may take an -s.
_SYNONYMS = wordings.table("""
    a: an | have: has, has got, have got | not like+: is not a fan of | love+: adore+
    like+: is a fan of, is fond of, is keen on | hate+: detest+, loathe+, despise+, can not stand
    prefer+: favor+, favour+, has a preference for, have a preference for | use+: make+ use of
    live+ in: is living in | work+ at: is working at, is employed at | is a: work+ as a, work+ as an
    work+ for: is working for, is employed by, is an employee of | take+ place: is held
    is in: is located in, is situated in | is at: is located at | is on: is located on
    is: is set to | start+: begin+ | started: began | end+: finish+
    buy+: purchase+ | bought: purchased | attend+: go+ to | reply+: respond+ | kept: retained
    must: has to, have to, is required to | can: is able to | can not: is unable to
    enabled: turned on, switched on | disabled: turned off, switched off | required: mandatory
    afraid of: scared of, frightened of | is afraid of: has a fear of, have a fear of
    is interested in: has an interest in, have an interest in | is a member of: belong+ to
    moved to: relocated to | at most: up to, no more than, a maximum of
    at least: no less than, no fewer than, a minimum of | instead of: rather than, in place of
    usually: normally, typically, generally | sometimes: occasionally | rarely: seldom
    often: frequently | approximately: roughly | almost: nearly | short: brief, concise
    big: large | fast: quick | ill: unwell | answers: replies, responses | manager: boss
    colleague: coworker, co worker | colleagues: coworkers, co workers | developer: programmer
    bike: bicycle | bikes: bicycles | tv: television | sofa: couch | photos: photographs
    holiday: vacation | grandmother: grandma, granny | grandfather: grandpa
    neighbor: neighbour | email is: email address is | phone number: telephone number
    blood type: blood group | surname: last name, family name | math: maths
    config: configuration | docs: documentation | on weekends: at weekends
    fortnightly: every other week | daily: per day | weekly: per week | monthly: per month
    yearly: per year | hourly: per hour
""")
_PLAIN = {
    other.replace("+", ending): plain.replace("+", "")
    for plain, others in _SYNONYMS.items()
    for other in (plain, *others)
    for ending in ("", "es" if "sh+" in other or "go+" in other else "s")
}


def _any(choices: Iterable[str]) -> str:
    return f"(?:{'|'.join(sorted(choices, key=lambda choice: (-len(choice), choice)))})"


_GRAMMAR = _any(
    wordings.PREPOSITIONS.union(wordings.AUXILIARIES, wordings.CONDITIONS)
    | word_set("a the and or but so because not no only also all some any each there")
    | word_set("would could might may many few most both everyone someone anyone nobody")
)
_WORD = rf"(?!{_GRAMMAR}(?!\S))[^\s,.:'~]\S*+"
_ATTRIBUTES = relations.ROLES | relations.SETTINGS
# After these, "by" may mean "beside".
_PLACINGS = word_set("parked seated placed put left kept stored found buried planted hung stopped")
_PARTS = {
    # A rule must not see a word inside a path or an address.
    r"\b": r"(?:(?<!\S)|(?!\S))",
    "WORD": _WORD,
    "BARE": rf"{_WORD}(?: {_WORD}){{0,3}}?",
    "THING": rf"(?:the |a )?{_WORD}(?:(?: 's)? {_WORD}){{0,5}}?",
    "LINK": _any(wordings.PREPOSITIONS - {"of", "named"}),
    "VERB": rf"(?:{_any(wordings.AUXILIARIES)}|{_any(wordings.VERBS.split())}s|live in|work at)",
    "DAY": r"(?:on (?:\w+days?|weekends|@month\S+ @day\S+)|daily|nightly|weekly|monthly)",
    "CLOCK": r"at (?:@clock\S+(?: @half\S+)?|\d+|noon)",
    "HABIT": "(?:always|usually|often|sometimes|rarely|never|only|also)",
    "SETTING": _any(relations.SETTINGS),
    # A phrase in front bears on all that follows, but at the end perhaps only on the last part.
    "SIMPLE": r"(?!.*\b(?:and|but|or|that|only|said|says?|told|think|decided|plan|want|hope)s?\b)",
}


def _listed(found: re.Match[str]) -> str:
    head, items = found.groups()
    if key_of(head.split()[-1]) not in relations.MANY_VALUES and not head.endswith("allergic to"):
        return found[0]
    return f"{head} {' and '.join(sorted(re.split(' , and | , | and ', items)))}"


def _possessive(found: re.Match[str]) -> str:
    # Only for roles and settings: "the photo of Ana" need not be Ana's.
    owned, owner = found.groups()
    return f"{owner} 's {owned}" if key_of(owned.split()[-1]) in _ATTRIBUTES else found[0]


def _active(found: re.Match[str]) -> str:
    patient, auxiliary, denial, verb, agent, rest = found.groups("")
    if not is_past(verb) or verb in _PLACINGS or (denial and auxiliary == "was"):
        return found[0]
    return f"{agent} {denial}{'~' if auxiliary == 'is' else '~~'}{verb} {patient}{rest}"


# In a replacement, `*` takes the -s off a word, `~` is any present form of it and `~~` any past.
_REWRITES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"^(?!.*\b(?:not|no|never|from|for|until|by)\b)(.*?)\b(?:now|currently)(?: , | |$)", r"\1"),
    (r"\b(?:every|each) ((?:mon|tues|wednes|thurs|fri|satur|sun)day|weekend)(?!\S)", r"on \1s"),
    (r"^((?:when|if|whenever|unless) [^,]+) , SIMPLE([^,]+)$", r"\2 \1"),
    (r"^(DAY(?: CLOCK)?|CLOCK|in @\S+)(?: , | (?=user |we ))SIMPLE([^,]+)$", r"\2 \1"),
    (r"\bno longer (WORD)(.*)", r"not *\1\2 anymore"),
    (r"\b(?:have no|not have any|have not got any)(?= WORD)", "not have any"),
    # In "user tests failed", the -s is a plural.
    (r"^(user (?:HABIT )?)(WORD)(?! (?:VERB|\w+ed)\b)", r"\1*\2"),
    (r"\b(?:take|have|go for) a (walk|run|swim|nap|shower|jog)(?= DAY| LINK|$)", r"\1"),
    (r"\b(like|love|hate|prefer) (\w{2,}ing)(?= (?:LINK|the|a) |$)", r"\1 to ~\2"),
    (r"\blike (THING) (?:more|better) than (THING)$", r"prefer \1 over \2"),
    (r"\bprefer (THING) instead of (THING)$", r"prefer \1 over \2"),
    (r"^((?:(?!and |or |, )\S+ )+?\S+) (WORD(?: , WORD)*(?: ,)? and WORD)$", _listed),
    (r"\bhave a allergy to\b", "is allergic to"),
    (r"\bis allergic to ((?:WORD )?)(WORD)$", r"have a \1*\2 allergy"),
    (r"\bis intolerant (?:to|of) (WORD)$", r"is \1 intolerant"),
    (r"\b(?:follows? a (vegan|\w+tarian) diet|is a (\w{3,}an))$", r"is \1\2"),
    (r"\bis (\d+)_31536000\S+ old$", r"is \1"),
    (r"(\d_\S+|\btimes) a (day|week|month|year)\b", lambda m: f"{m[1]} {_PLAIN['per ' + m[2]]}"),
    (r"^there is ((?:a |\d)(?:\S* )?BARE) in (THING)$", r"\2 have \1"),
    (r"^(THING) (is|was) (not )?(\w+) by (THING)((?: LINK .*)?)$", _active),
    (r"\bthe (BARE) of (THING)(?= VERB |$)", _possessive),
    (r" 's name is\b", " is named"),
    (r"^(THING) have a (BARE) (?:named|called) (BARE)$", r"\1 's \2 is named \3"),
    (r"^user use (BARE) as (?:user 's|their) (BARE)$", r"user 's \2 is \1"),
    (r"^(?!user |we )(BARE) is (the BARE|THING 's BARE)$", r"\2 is \1"),
    (r"^(THING) 's employer is (THING)$", r"\1 work for \2"),
    (r"\bwork for (?!the |a |user |we )", "work at "),
    (r"^(THING) reports? to (THING)$", r"\1 's manager is \2"),
    (r"^(THING) 's (own|manag|lead|maintain|teach)er is (THING)$", r"\3 ~\2ed \1"),
    (r"^(THING) is married to (THING)$", lambda m: " is married to ".join(sorted(m.groups()))),
    (r"^(the BARE) 's (SETTING\w* is)", r"\1 \2"),
    (r"\bis on (@month|@year|\w+day\b)", r"is \1"),
    (r"\b(to THING) (from THING)$", r"\2 \1"),
    (r"\b(CLOCK) (DAY)$", r"\2 \1"),
    (r"\b(DAY(?: CLOCK)?|CLOCK) ((?:in|at|with) (?![@\d]|noon)THING)$", r"\2 \1"),
    # A note may drop its first article, but "the dogs bark" is not "dogs bark".
    (r"^the (?!\S+s\b)", ""),
]
_PART = re.compile(_any(map(re.escape, _PARTS)))
_RULES = [(re.compile(_PART.sub(lambda m: _PARTS[m[0]], old)), new) for old, new in _REWRITES]
_SYNONYM = re.compile(rf"(?<= ){_any(_PLAIN)}(?!\S)")  # The first word may be a name.
_LETTERS = re.compile(r"[^\W\d]+")
_NO_NAME = re.compile(r"[AI]|User|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)days?")
_ENDING = re.compile(r"(?<=\w\w)ies$|(?:(?<=[cs]h)|(?<=ss)|(?<=[xo]))es$|(?<=\w[^su])s$")


def says_the_same(one: str, other: str) -> bool:
    """True only when either text can stand for the other. When unsure, false."""
    if max(len(one), len(other)) > _LONGEST or {"*", "~"} & {*one, *other}:
        return one == other
    first, second = _plain(one), _plain(other)
    agree = len(first) == len(second) and all(map(_is_same_word, first, second))
    return agree and _keeps_names(one, other) and _keeps_names(other, one)


@lru_cache(maxsize=1 << 12)
def _plain(text: str) -> tuple[str, ...]:
    line = " ".join(map(_spelled, tokenize(text))).removesuffix(" .")
    line = _SYNONYM.sub(lambda found: _PLAIN[found[0]], line.replace("the user", "user"))
    line = wordings.in_plain_words(line)
    for pattern, replacement in _RULES:
        line = pattern.sub(replacement, line).strip()
        line = re.sub(r"\*(\S+)", lambda found: _without_s(found[1]), line)
    return tuple(line.split())


def _spelled(token: Token) -> str:
    # Units are not converted: a day of work is not 24 hours, nor a month 30 days.
    word = token.word.replace(" ", "_")
    # `@` marks a part of a date or of a clock time.
    return "the " * token.definite + "@" * (token.kind is Kind.TIME and "_" in word) + word


def _without_s(word: str) -> str:
    return _ENDING.sub(lambda ending: "y" * (ending[0] == "ies"), word)


def _is_same_word(one: str, other: str) -> bool:
    return _form(one) == _form(other) if "~" in one + other else one == other


def _form(verb: str) -> tuple[str, str]:
    word = verb.lstrip("~")
    if word != verb:
        return key_of(word), "past" if verb.startswith("~~") else "present"
    ongoing = word.endswith("ing") and key_of(word) != word
    return key_of(word), "past" if is_past(word) else "ongoing" if ongoing else "present"


def _keeps_names(one: str, other: str) -> bool:
    """No rule may reword a name, and Turkey is not turkey. A first capital tells nothing."""
    written = _LETTERS.findall(one)
    names = {word for at, word in enumerate(written) if not (word if at else word[1:]).islower()}
    return all(map(_NO_NAME.fullmatch, names.difference(_LETTERS.findall(other))))
