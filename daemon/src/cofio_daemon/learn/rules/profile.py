"""The slots of the owner's profile and registered concepts. Of a named speaker they are facts."""

import re
from collections.abc import Sequence

from cofio_daemon.learn.findings import ConceptValue, Finding, ProfileValue, Relationship, Statement
from cofio_daemon.learn.rules.patterns import Context, Grammar, Reader
from cofio_daemon.learn.rules.wording import as_name, stands_alone

# How a slot is said of someone else, and the predicate that it makes.
_OF_A_SPEAKER = {
    "name": ("is called", None),
    "location": ("lives in", "lives_in"),
    "employer": ("works at", "works_at"),
    "role": ("works as", None),
    "languages": ("speaks", None),
    "manager": ("reports to", "reports_to"),
    "timezone": ("keeps the time zone", None),
}
_GRAMMAR = Grammar(
    we=r"(?:I|we|my \w+ and I) {adv}",
    tail=r"""
        (?:,? (?:{when}|not {proper}|full[ -]time|remotely)){0,3}\
        (?:,? (?:with |near |for (?:work|my|a|the)\b|\().*)?
    """,
    few_words=r"{word}(?: {word}){0,2}?",
    location=r"(?P<location>{proper}(?:, {proper})?|{few_words}){tail}",
    employer=r"(?P<employer>(?:the )?{proper}|{word}(?: {word})??)",
    at_work=r"(?: in {proper}| (?:on|in) the .+ (?:team|department))?{tail}",
    role=r"(?P<role>(?:{word} ){0,3}{job}|(?:head|director|vp) of {word})",
    coast=r"pacific|eastern|central|mountain",
    zone=r"""
        (?:utc|gmt)(?: ?[+-] ?\d[\d:]*)?|[ecmp][sd]t|[cew]es?t|bst|ist|jst|kst|sgt|ae[sd]t|nz[sd]t
        (?:europe|america|asia|africa|australia|pacific)/\w+
    """,
    called=r"""
        my (?:full |first )?name is|I go by|I am called
        (?:{standing},? )?(?:you can |please |just |always )*call me
        (?:everyone|people|(?:my )?friends) calls? me
    """,
    reside=r"""
        live|reside|{be} {adv}(?:based|living|located)|have been living
        have lived(?=.* (?:for|since) )
    """,
    work=r"""
        work|am {adv}(?:working|employed)|have been working|got a (?:new )?job
        started(?: working| a new job)?
    """,
    hours=r"(?: remotely| full[ -]time| part[ -]time)?",
    resigned=r"""
        no longer work (?:at|for)|am no longer (?:at|with)|(?:quit|left) my job at|resigned from
        (?:got|was) (?:laid off|fired) (?:from|by)|(?:left|quit)(?= {proper}(?:$|,| {when}| for ))
    """,
    my_role_is=r"""
        I {adv}(?:am {adv}(?:an?|the(?= c.o\b))|{work} as an?|have been an?)
        I {adv}(?:got|was) {adv}promoted to(?: an?)?
        my (?:job title|job|role|title|profession) is(?: an?)?
    """,
    my_manager=r"my (?:new |current |line )?(?:manager|boss|supervisor)",
)
_LANGUAGE = _GRAMMAR.pattern("{language}")
_NOT_A_NAME = _GRAMMAR.pattern(
    r"(?:{trait}|{language}|{calendar}|\w{4,}(?:ing|ed|ful|ous)|\d+|(?:an?|my) .*|.*-)$"
)
_MISTAKEN = {
    "location": _GRAMMAR.pattern(r"{technology}|{famous}|{system}|{artifact}|excel$|.*\d"),
    "employer": _GRAMMAR.pattern(r"(?:the )?{place}$"),
}
_NOT_A_ROLE = _GRAMMAR.pattern(r"""
    \b(?:not|old|fictional|former|ex|retired|aspiring|future|wannabe|amateur|hobby|home|avid)\b
    \b(?:bad|good|great|terrible|better|slow|fast|nervous|beginner|big|huge|hard|safe|decent)\b
    \b(?:{det}|to|for)\s
""")
_SWITCH = _GRAMMAR.pattern(r"\bfrom {technology}| for (?:the|our) ")
_A_STAY = _GRAMMAR.pattern(r"""
    ^(?!.*\bhave\b).* for (?:the (?:{calendar}|{unit})|(?:an?|a few|{number}) (?:day|week|month))
""")
_PLACE = _GRAMMAR.pattern(r"\b{place}")


def _tidied(slot: str, value: str) -> str | None:
    if slot == "role":
        return value if stands_alone(value) and not _NOT_A_ROLE.search(value) else None
    if slot == "timezone":
        short = re.fullmatch(r"[a-z]{2,4}(?: ?[+-].*)?", value)
        return value.upper() if short else value.title() if value.islower() else value
    if slot in _MISTAKEN and _MISTAKEN[slot].match(value):
        return None
    if _NOT_A_NAME.match(value) and not (slot == "name" and value in ("April", "May", "June")):
        return None
    return as_name(value)


def _filled(slot: str, value: str, context: Context, *, ended: bool = False) -> list[Finding]:
    if not (speaker := context.speaker):
        return [ProfileValue(slot, value, ended)]
    if slot == "name" and value.casefold() == speaker.casefold():
        return []
    verb, predicate = _OF_A_SPEAKER[slot]
    if slot == "role":
        value = f"{'an' if value[0].lower() in 'aeio' else 'a'} {value}"
    said = Statement("fact", f"{speaker} {'no longer ' * ended}{verb} {value}")
    return [said, Relationship(speaker, predicate, value, ended)] if predicate else [said]


def _slots(*, ended: bool = False) -> Reader:
    """A reader of the groups that are named after slots. One unsound value spoils the rest."""

    def read(match: re.Match[str], context: Context) -> list[Finding]:
        found: list[Finding] = []
        for slot, said in match.groupdict().items():
            if not said:
                continue
            if not (value := _tidied(slot, said)) or (
                slot == "location" and _A_STAY.match(match[0])
            ):
                return []
            found += _filled(slot, value, context, ended=ended)
        return found

    return read


def _languages(match: re.Match[str], context: Context) -> list[Finding]:
    if re.search(r"\b(?:badly|poorly|barely|hardly)\b", match[0]):
        return []
    spoken = re.split(r"\b(?:no|not|learning|to|with)\b", match[0])[0]
    names = [language.title() for language in _LANGUAGE.findall(spoken)]
    return [found for name in names for found in _filled("languages", name, context)]


def _concept(match: re.Match[str], context: Context) -> list[Finding]:
    keyword = re.sub(r"[\s-]+", "_", match["keyword"].lower())
    for registered in context.concepts:
        if re.sub(r"[\s.-]+", "_", registered.lower()) == keyword and stands_alone(match["value"]):
            return [] if context.speaker else [ConceptValue(registered, match["value"])]
    return []


_NOW, _ENDED = _slots(), _slots(ended=True)


def _moved(match: re.Match[str], context: Context) -> Sequence[Finding]:
    """Teams move between products too, and they tend to say why."""
    explained = context.reason and match[0].lower().startswith("we moved from ")
    switch = _SWITCH.search(match[0]) or (explained and not _PLACE.search(match[0]))
    return [] if switch else _NOW(match, context)


RULES = (
    *_GRAMMAR.rules(
        _concept,
        r"""
        (?:my|our) (?:current |new )?(?P<keyword>.{1,60}?) (?:is|are) (?:now )?\
            (?P<value>(?!not |no longer ).+?)(?: now)?
        """,
    ),
    # These say more than a slot holds, so they go on to be facts.
    *_GRAMMAR.rules(
        _NOW,
        r"""
        I live in an? (?:{word} ){1,3}in (?={capital}){location}
        I {adv}work (?:in|on) (?:{word} ){1,4}at (?={capital}){employer}{tail}
        I am an? \d\d[ -]years?[ -]old {role}
        """,
        last=False,
    ),
    *_GRAMMAR.rules(
        _NOW,
        r"""
        {called} (?P<name>{proper}|{few_words})(?:,? (?:not .+|{standing}|for short))?
        I am (?P<name>(?=.(?-i:[^A-Z.])){proper})(?: from {proper})?
        {we}{reside}(?: alone| here)? (?:in|out of) {location}
        (?:(?:my )?home is(?: in)?|my (?:current )?(?:city|location) is) {location}
        I am (?:now in|in(?=.* these days$)) (?={capital}){location}
        I {adv}{work}{hours}(?: as (?:an?|the) {role})? (?:at|for|by) {employer}{at_work}
        I {adv}(?:{work} (?:at|for|by)|joined) {employer}{tail} as (?:an?|the) {role}{at_work}
        I {adv}joined (?P<employer>{capital}{word}) {when}
        I have been (?:at|with) (?P<employer>{proper}) (?:for .+ years|since \d+)(?: now)?
        my (?:current |new )?employer is {employer}
        I am {adv}(?:an?|the) (?!.*student){role} (?:at|for) {employer}{at_work}
        I {adv}work as an? (?P<role>{word}(?: {word})??)(?: in {proper})?{tail}
        {my_role_is} {role}\
            (?:,? (?:{when}|myself|(?:at|in|on|for|from|with|by|who|based|and|\w+ing) .+))?
        (?:{my_manager}(?:'s name)? is(?: now| called)?|I {adv}report (?:directly )?to) \
            (?P<manager>{proper}|[a-z]+(?<!ing)(?<!ed)){tail}
        (?P<manager>{few_words}) is (?:now )?{my_manager}{tail}
        I am (?P<timezone>(?:utc|gmt) ?[+-] ?\d[\d:]*)
        my time ?zone is (?P<timezone>{zone}|{proper}|{coast}|{place})(?: time)?{tail}
        I (?:am|work|live) (?:in|on) (?:the )?\
            (?P<timezone>{zone}|(?:{coast}|{proper})(?= time))(?: time)?(?: ?zone)?{tail}
        """,
    ),
    *_GRAMMAR.rules(
        _moved,
        r"""
        {we}(?:moved|relocated) (?:back )?(?:from {few_words} )?to \
            (?!.*(?:years ago|in (?:19|20[01])\d+)){location}(?: from {proper}{tail})?
        """,
    ),
    *_GRAMMAR.rules(
        _ENDED,
        r"""
        I (?:no longer live in|moved (?:away from|out of)) {location}
        I {adv}{resigned} {employer}{tail}
        I am no longer an? {role}
        I no longer report to (?P<manager>{few_words})
        """,
    ),
    *_GRAMMAR.rules(
        _languages,
        r"""
        I {adv}(?:(?:can )?speak|am {adv}(?:fluent in|bilingual in|a native(?= \w+ speaker))) .+
        my (?:native|first|mother) (?:language|tongue) is .+|\w+ is my (?:native|first) language
        """,
    ),
)
