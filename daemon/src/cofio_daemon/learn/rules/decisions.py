"""Decisions, and switches from one thing to another."""

import re

from cofio_daemon.learn.findings import Choice, Finding
from cofio_daemon.learn.rules.patterns import Context, Grammar
from cofio_daemon.learn.rules.sentences import bare
from cofio_daemon.learn.rules.wording import stands_alone, third_person

_GRAMMAR = Grammar(
    team=r"(?:we|(?:the|our|my) team) {adv}(?:{have} {adv})?",
    we=r"{team}|I {adv}",
    option=r"(?:(?!(?:for|to|and|as|in|with|from) ){word} ){0,3}?{word}",
    chosen=r"(?P<chosen>{option})",
    old=r"(?P<old>{option})",
    rather=r",? (?:over|instead of|rather than|not) {old}",
    rest=r"""
        (?: (?:for|as) (?!now|a while)(?P<purpose>(?:{word} ){0,4}?{word}))?\
        (?: {when}| for now| instead| in the end| {standing})?(?:, .+)?
    """,
    switched=r"""
        {we}(?:switched|migrated|changed(?! the )|swapped)
        {team}(?:(?:went|moved)(?! from the )|are (?:switching|migrating|moving))
        I (?:went|moved)(?= from (?:{technology}|{capital}.+ for ))
    """,
    decided=r"""
        decided (?:to (?:use|go with|adopt|switch to|stick with|keep|move to)|on)|settled on
        agreed (?:on|to use)|standardi[sz]ed on|opted for|ended up (?:using|going with|choosing)
    """,
    picked=r"chose|picked|went with|{be} going with|will go with",
    # Without this, "I went with the first" would be a decision.
    named=r"(?= (?:{capital}|{technology}).* (?:for|over|as|instead of|in the end)\b)",
    outing=r"(?:meet|go|have|grab|eat|take|stay|get|try|watch|order|visit|head|walk|spend|check)\b",
    dropping=r"""
        (?:let's |we (?:will |are )?)?(?:drop(?:ping)?|ditch(?:ing)?|scrap|forget(?: about)?) \
            (?P<dropped>{technology}|{name})(?=$|[,;]| and | -)
    """,
    resolved=r"{team}(?:decided|agreed) to|let's|we will",
    home=r"(?={technology}|S3\b){chosen}{rather}?{rest}",
)
_VAGUE = _GRAMMAR.pattern(
    r"\b(?:{passing}|{calendar}|file|folder|line|tab|branch|main|master|(?:option|plan) \w)\b|^\d+$"
)
_ARTICLE = _GRAMMAR.pattern(r"^(?:{det}|using) ")
# In a reason these are the things that were chosen between.
_OPTION_AGAIN = _GRAMMAR.pattern(r"\b(?:its?|they|them)\b")
# "For storing the sessions" and "for sessions" name one matter.
_STORING = _GRAMMAR.pattern(r"^(?:storing|keeping|saving) (?:{det} )?")
_DROPPING = _GRAMMAR.pattern("{dropping}")
_INSTEAD = _GRAMMAR.pattern(r"\binstead\b(?! of)")
_AS_WELL = _GRAMMAR.pattern(r"\b(?:also|too|as well)\b")


def _choice(match: re.Match[str], context: Context) -> list[Finding]:
    said = {name: text for name, text in match.groupdict().items() if text}
    if not all(map(stands_alone, said.values())) or _VAGUE.search(said["chosen"]):
        return []
    reason = bare(context.reason or "").removeprefix("of ")
    who = context.speaker or "User"
    parts = {name: third_person(_ARTICLE.sub("", text), who) for name, text in said.items()}
    if reason and stands_alone(_OPTION_AGAIN.sub("X", reason)):
        parts["reason"] = third_person(reason, who)
    title = _STORING.sub("", parts.get("title") or parts.get("purpose") or "") or None
    old = parts.get("old") or (_dropped(context) if _INSTEAD.search(match[0]) else None)
    return [Choice(parts["chosen"], title, old or parts.get("dropped"), parts.get("reason"))]


def _dropped(context: Context) -> str | None:
    """What an "instead" points back to, after "drop Redis"."""
    found = (_DROPPING.match(bare(said)) for said in reversed(context.nearby) if "?" not in said)
    return next((match["dropped"] for match in found if match), None)


def _home(match: re.Match[str], context: Context) -> list[Finding]:
    """A second place for a thing does not replace the first."""
    return [] if _AS_WELL.search(context.nearby[-1]) else _choice(match, context)


def _replacement(match: re.Match[str], context: Context) -> list[Finding]:
    """With nothing dropped, "use Python instead" is only about the task at hand."""
    return _choice(match, context) if _dropped(context) else []


RULES = _GRAMMAR.rules(
    _home, r"{resolved} (?:store|keep|save|put) (?P<title>{option}) (?:in|on) {home}"
)
RULES += _GRAMMAR.rules(
    _replacement,
    r"""
    (?:{resolved} )?(?:use|go with) (?=.* instead\b){home}
    {dropping},? (?:and )?(?:{resolved} )?(?:use|go with) {home}
    """,
)
RULES += _GRAMMAR.rules(
    _choice,
    r"""
    {switched}(?: over| (?P<title>{option}))? (?:from|off|away from) {old} (?:over )?to \
        {chosen}{rest}
    (?!I .* to an? ){we}(?:switched|migrated|moved(?= (?:\S+ ){0,3}to {technology}))\
        (?: over| (?P<title>{det} {option}))? to {chosen}(?: from {old})?{rest}
    (?!I \w+ {det}){we}(?:replaced|swapped(?: out)?|dropped|ditched) {old} \
        (?:with|for|in favou?r of) {chosen}{rest}
    (?:{we}{decided}|decision:(?: use)?|{team}{picked}) {chosen}{rather}?{rest}
    (?:we will use|let's (?:go with|use)|I {picked}){named} {chosen}{rather}?{rest}
    let's go with (?P<chosen>{technology})(?:, .+)?
    {we}(?:{decided}|chose|picked) {chosen} (?:for|as) (?P<title>.+?){rather}
    {team}(?:decided|agreed) (?:to |that |(?=not to|against))\
        (?P<chosen>(?!{outing})[^,]{8,}?)(?: instead(?:, .+)?)?
    """,
)
