"""What is said about named people and things."""

import re
from collections.abc import Iterator, Mapping, Sequence

from cofio_daemon.learn.findings import Finding, Relationship, Statement
from cofio_daemon.learn.rules.patterns import Context, Grammar, Reader, Rule
from cofio_daemon.learn.rules.wording import as_name, conjugated, statement

# Said of people, so that even "bo reports to marit" is about two names.
_PERSONAL = {
    "lives_in": "lives? in|moved to|relocated to|is based in",
    "works_at": "works? (?:at|for)|is (?:the|an?) (?:{word} ){0,2}{job} (?:at|(?<=c.o )of)",
    "reports_to": "reports? to",
    "married_to": "is (?:no longer )?married to",
}
_GENERAL = {
    "leads": "leads?|heads?|is leading|is (?:the )?(?:tech |team )?(?:lead|head) (?:of|on|for)",
    "manages": "manages?",
    "works_on": "works? on|is (?:no longer )?working on",
    "works_with": "works? with",
    "owns": "owns?|is the owner of|is responsible for|is in charge of",
    "maintains": "maintains?",
    "founded": "founded|co-?founded",
    "member_of": r"is (?:no longer )?(?:a member of|(?:on|in|part of)(?= .+ team))|joined",
    "part_of": "is part of|belongs? to",
    "depends_on": "depends? on|relies on",
    "uses": "uses?",
    "runs_on": "runs? on",
}
# Anyone may work at Google, but who founded it is no news about the user's world.
_PUBLIC = ("leads", "owns", "founded", "part_of")
_LEAVING = ("left", "quit")
_GRAMMAR = Grammar(
    # A sentence starts with a capital whatever its first word is.
    opener=r"(?:{det}|your|this|if|when|since|ask|tell|\w+(?:ent|ed|ab|al|ul)ly)\b",
    subject=r"(?!{opener}|{famous}|{technology} (?!{capital})){proper}",
    any_name=r"{proper}|{word}(?: {word})??",
    body=r"(?:the )?{proper}(?: team| project)?|the (?:{word} ){1,2}{system}",
    tail=r"(?P<tail>(?: {when}| as an? (?:{word} ){0,2}{job})?)",
    described=r"""
        is (?:allergic to|in charge of|responsible for|written in|hosted on|built (?:on|with)) .+
        is the (?:{word} ){0,2}{job} (?:of|for|on) .+  |  is (?:an? )?(?:vegan|vegetarian)
        is our (?:{word} ){0,3}(?:{job}|{system}|tool).*
        (?:launches (?:in|on)|prefers|does not (?:eat|drink)|works as an?) .+
        (?<='s )(?:birthday|email|time ?zone|{kin}) is (?:on )?(?:\d|{capital}|\S+@).*
    """,
)
_FAMOUS = _GRAMMAR.pattern("{famous}")
_QUIZ = _GRAMMAR.pattern(r"""
    (?!(?:can|could|would|will) you (?!tell|explain)|please)(?:{asking}|.*\?$)
    (?:explain|tell me|give me|list|name|solve|calculate|describe|compare)\b
""")
_TIE = _GRAMMAR.pattern(r"\b(?:(?<!like )I|my|we|our|team|remember)\b")


def about_strangers(said: Sequence[str]) -> bool:
    """Names in a question that leaves the user out are those of the famous, or of a puzzle."""
    return any(map(_QUIZ.match, said)) and not any(map(_TIE.search, said))


def _relating(predicate: str) -> Reader:
    def read(match: re.Match[str], context: Context) -> list[Finding]:
        subject, said, verb = as_name(match["subject"]), match["object"], match["verb"]
        described = said.startswith("the ") and said.islower() and predicate in _GENERAL
        target = said[4:] if described else as_name(re.sub(r" (?:team|project)$", "", said))
        if not subject or not target or (predicate in _PUBLIC and _FAMOUS.fullmatch(target)):
            return []
        if match["ended"]:
            first, *rest = verb.split()
            verb = " ".join(["no longer", first if first[-1] == "s" else conjugated(first), *rest])
        shown = target if target.lower() == said else said
        return [
            Statement("fact", f"{subject} {verb} {shown}{match['tail']}"),
            Relationship(subject, predicate, target, "no longer" in verb or verb in _LEAVING),
        ]

    return read


def _relations(verbs: Mapping[str, str], subject: str, target: str) -> Iterator[Rule]:
    for predicate, verb in verbs.items():
        yield from _GRAMMAR.rules(
            _relating(predicate),
            rf"(?P<subject>{subject}) {{adv}}(?P<ended>no longer )?(?P<verb>{verb})"
            rf" (?P<object>(?!{{calendar}}$){target}){{tail}}",
        )


def _description(match: re.Match[str], context: Context) -> list[Finding]:
    return statement("fact", match[0], context, team=True) if as_name(match["subject"]) else []


RULES = (
    *_relations(_PERSONAL, "{subject}|{word}", "{any_name}"),
    *_relations(_GENERAL, "{subject}", "{body}"),
    *_relations({"works_at": "|".join(_LEAVING)}, "{subject}", "(?!{place}){proper}"),
    *_relations({"leads": "leads"}, "[a-z]+(?<!ing)(?<!s)", "(?!to|nowhere)[a-z]+"),
    *_GRAMMAR.rules(
        _description,
        r"""
        (?P<subject>{subject}) {adv}{described}
        our (?:{word} ){0,2}{job} is (?P<subject>{proper})
        """,
    ),
)
