"""Reads a short text as a claim that can be compared with others."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from cofio_daemon.claims import accounts, relations, wordings
from cofio_daemon.claims.clauses import Clause, is_past, parse
from cofio_daemon.claims.tokens import Kind, Token, keys_of, simplified, tokenize
from cofio_daemon.text.english import STOP_WORDS
from cofio_daemon.text.words import terms

_LONGEST_CLAIM = 400
_QUESTION_OR_CODE = re.compile(r"[?？](?!\w)|```|[{}]|=>|==|\w\([^)]*\)\s*[:;]|\n\s*\S.*\n\s*\S")
_ADDS_NOTHING = frozenset([",", ".", "now", "currently", "actually", "please"])
_TOO_WIDE = STOP_WORDS | keys_of("get take go new now start turn switch yes")
_STILL = frozenset([("still", "user"), ("still", "we"), ("still", "is")])


@dataclass(frozen=True, slots=True)
class Claim:
    #: Index terms by which to find the stored facts that this one may bear on.
    search_terms: tuple[str, ...]
    #: Equal for two texts only if they hold the same information.
    wording: tuple[str, ...]
    clauses: tuple[Clause, ...]


def read_claim(text: str) -> Claim | None:
    """None for what claims nothing: a question, code, a long text."""
    if len(text) > _LONGEST_CLAIM or _QUESTION_OR_CODE.search(text):
        return None
    tokens = tokenize(text)
    if not (clauses := parse(simplified(tokens))):
        return None
    found = terms(text)
    for clause in clauses:
        found += _unsaid_terms(clause)
    return Claim(tuple(dict.fromkeys(found)), _wording(tokens), clauses) if found else None


def _unsaid_terms(clause: Clause) -> Iterator[str]:
    """The terms of what the clause may contradict without sharing a word with it."""
    values = [token for slot in clause.slots for token in slot.tokens]
    for key in (clause.verb, *clause.subject, *(token.key for token in values)):
        yield from _RELATED_TERMS.get(key, ())
    # "I'm 29" and "I'm a teacher" are indexed by their value alone.
    personal = clause.subject == ("user",) and clause.verb in ("is", "work")
    if personal or "now" in clause.marks:
        for key in (token.key for token in clause.tokens if token.key != "work"):
            yield from _RIVAL_TERMS.get(key, ())
    if personal and values and (figure := values[0].word.split()[0]).isdecimal():
        yield from (str(int(figure) + step) for step in (-2, -1, 1, 2))


def _wording(tokens: list[Token]) -> tuple[str, ...]:
    said: list[str] = []
    for token in tokens:
        idle = token.word in _ADDS_NOTHING or (token.word, *said[-1:]) in _STILL
        if not (idle and token.kind is Kind.WORD):
            said.append(token.word.replace(" ", "_"))
    words: list[str] = []
    for word in wordings.in_plain_words(" ".join(said)).split():
        # "I live" is "the user lives".
        if "user" in words[-2:] and words[-1] in ("user", "never", "always", "also"):
            word = "have" if word == "has" else word if is_past(word) else word.removesuffix("s")
        words.append(word)
    return tuple(words)


def _alternatives(choices: relations.Choices) -> dict[str, list[str]]:
    sets = {key: {name for name, _ in places} for key, places in choices.items()}
    return {key: [other for other in sets if sets[key] & sets[other]] for key in sets}


def _related_terms() -> dict[str, tuple[str, ...]]:
    """For a word, the terms of texts that may agree or disagree with it and yet not contain it."""
    related: defaultdict[str, set[str]] = defaultdict(set)
    # A denial repeats the value that it denies, and is found by that.
    found_by_value = relations.MANY_VALUES.union(relations.ENDS, relations.CHANGES, ["use"])
    for plain, others in (*wordings.EQUIVALENTS.items(), *wordings.READINGS.items()):
        key = next(iter(terms(plain.removeprefix("now "))), "")
        if key and key not in found_by_value:
            related[key].update([key], *(terms(other)[:1] for other in others))
    for noun, (verb, _) in relations.ATTRIBUTE_RELATIONS.items():
        related[verb] |= {verb, noun, *related[noun]} if verb != "is" else set()
    for event, verb in (("move", "live"), ("join", "work")):
        related[verb].add(event)
        related[event] = related[verb]
    related["live"] |= keys_of("relocated emigrated")
    related["switch"] |= {"use", "prefer"}
    spellings = defaultdict(set, {key: set(found) for key, found in related.items()})
    for choices in (relations.OPPOSITES, relations.TOOLS):
        for key, others in _alternatives(choices).items():
            related[key].update(others, *(spellings[other] for other in others))
    for keys, verb, other_keys in chain.from_iterable(relations.CLASHES.values()):
        for key in keys:
            related[key] |= other_keys
        for key in other_keys or [verb]:
            related[key].update(keys, *(spellings[other] for other in keys))
    for wordings_of_one in accounts.RELATED:
        for key in wordings_of_one:
            related[key] |= wordings_of_one
    related["user"] = {"user"}
    return {key: tuple(sorted(found - _TOO_WIDE)) for key, found in related.items()}


_RELATED_TERMS = _related_terms()
_RIVAL_TERMS = _alternatives(relations.RIVALS)
