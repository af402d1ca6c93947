"""Says what one message teaches. Junk in memory is worse than a gap, so doubt teaches nothing."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import astuple, replace

from cofio_daemon.learn.findings import LEARNED_KINDS, Finding, kind_of
from cofio_daemon.learn.rules import (
    accounts,
    advice,
    decisions,
    facts,
    goals,
    profile,
    relations,
    team,
    working,
)
from cofio_daemon.learn.rules.clauses import asserted
from cofio_daemon.learn.rules.cleaning import GAP, own_words
from cofio_daemon.learn.rules.patterns import Context, Rule, apply
from cofio_daemon.learn.rules.sentences import bare, sentences

# The first rule that learns from a clause is mostly the only one, so narrow tables come first.
_STATED = (*decisions.RULES, *facts.RULES, *team.RULES)
_ORDERS = (*accounts.CONTACT, *advice.RULES)
_OF_A_SPEAKER = (*accounts.FACTS, *profile.RULES, *_STATED)
_OF_THE_OWNER = (*accounts.FACTS, *profile.RULES, *_ORDERS, *working.RULES, *goals.RULES, *_STATED)
_HOLES = ("[redacted", GAP)


def extract(
    text: str,
    *,
    speaker: str | None = None,
    concepts: Mapping[str, str] = {},
    kinds: Container[str] = LEARNED_KINDS,
) -> list[Finding]:
    """With a `speaker`, "I" is that person. `concepts` has the registered keywords as its keys."""
    own = own_words(text)
    said = sentences(own)
    rules = _OF_A_SPEAKER if speaker else _OF_THE_OWNER
    if not relations.about_strangers(said):
        rules += relations.RULES
    found: list[Finding] = []
    for at, sentence in enumerate(said):
        context = Context(
            speaker, concepts, nearby=said[max(0, at - 1) : at + 1], obeyed="rule" in kinds
        )
        found += _taught(sentence, rules, context)
    if not speaker:
        found += working.mentions(own)
    return [each for each in dict.fromkeys(found) if kind_of(each) in kinds and _is_whole(each)]


def _taught(sentence: str, rules: Sequence[Rule], context: Context) -> list[Finding]:
    whole = advice.LESSONS
    if "?" in sentence:
        whole = [] if context.speaker else advice.REQUESTS
    if found := apply(whole, bare(sentence), context):
        return found
    for clause in asserted(sentence):
        found += apply(rules, clause.text, replace(context, reason=clause.reason))
    return found or apply(() if context.speaker else facts.DICTATED, sentence, context)


def _is_whole(finding: Finding) -> bool:
    return not any(hole in str(part).lower() for part in astuple(finding) for hole in _HOLES)
