"""Compares a plan, a postal address or a phone number, each of which is said with many verbs."""

from typing import NamedTuple

from cofio_daemon.claims import relations
from cofio_daemon.claims.clauses import Clause, is_time
from cofio_daemon.claims.tokens import Kind, Token, key_of, keys_of
from cofio_daemon.claims.verdict import Verdict, flagged_if, replaces_if

_PLANS = keys_of("plan tier tariff package subscription membership")
# A membership is seldom of the firm that the plan is with, so the word tells them apart.
_ANY_PLAN = _PLANS - keys_of("membership")
_TIERS = keys_of("""free basic starter lite essential standard plus pro professional premium max
    ultra ultimate unlimited bronze silver gold platinum individual personal family student team
    business enterprise""")
_STREETS = keys_of("""street st road rd avenue ave lane ln drive row close way court crescent place
    terrace square gardens grove boulevard blvd""")
_ADDRESS = key_of("address")
_HOME = keys_of("address home postal")
_PHONES = keys_of("phone mobile cell number")
_POSTCODES = keys_of("postcode zip zipcode")
_HOLDS = keys_of("is have use switch move subscribe")
_ADDS_NOTHING = keys_of("new current contact")
_SHORTEST_PHONE = 7

#: Index terms by which a text with one of these words finds the other wordings.
RELATED = (_PLANS, _PHONES, _POSTCODES, frozenset([_ADDRESS, "live", "move"]))


class _Detail(NamedTuple):
    what: str
    #: Whose, and which of theirs: "billing" in "the billing address", "Netflix" in a plan's name.
    of: frozenset[str]
    value: tuple[str, ...]


def compare(old: Clause, new: Clause) -> Verdict | None:
    """None unless both give the same sort of detail."""
    if old.negated or (old.marks | new.marks) - {"now", "list", "yesterday", "today", "ago"}:
        return None
    was, now = _detail(old), _detail(new)
    if not was or not now or was.what != now.what:
        return None
    changed = "now" in new.marks
    if was.of != now.of:
        # "The Sprout plan" may be a tier, or another product's plan.
        return flagged_if(was.what == "plan" and changed and old.subject == new.subject)
    # An address may be given with or without its flat, but "pro max" is not "pro".
    fewer, more = sorted((set(was.value), set(now.value)), key=len)
    if fewer == more or (fewer < more and was.what == "address"):
        return replaces_if(was.value == now.value) if new.negated else Verdict.DISTINCT
    if new.negated:
        return Verdict.DISTINCT
    # A person has plans with many firms, and seldom says with which.
    return replaces_if(changed or was.what != "plan")


def _detail(clause: Clause) -> _Detail | None:
    if not clause.slots or not clause.subject:
        return None
    first, *others = clause.slots
    about = frozenset(clause.subject).union(
        *(slot.keys for slot in others if not is_time(slot) and slot.link in ("for", "with", "at"))
    )
    about -= _ADDS_NOTHING
    words, is_value = first.tokens, clause.verb in ("is", "switch", "move") and not first.link
    if _is_street(words) and clause.head not in relations.PLURAL_ROLES:
        at_home = clause.verb in ("live", "move") and first.link in ("", "at")
        if at_home or (is_value and clause.head == _ADDRESS):
            return _Detail("address", about - _HOME, _house(words))
    if is_value and clause.head in _POSTCODES and _has_digit(words[0]):
        return _Detail("postcode", about - _POSTCODES, (_joined(words),))
    # An order's number is no phone number.
    is_phone = clause.head in _PHONES and (clause.head != "number" or about <= {"user", "number"})
    if is_value and is_phone and _is_long_number(words):
        return _Detail("number", about - _PHONES, (_joined(words).lstrip("+0")[-9:],))
    if clause.verb in _HOLDS and first.link in ("", "on", "to") and "list" not in clause.marks:
        return _plan(clause, about, words)
    return None


def _plan(clause: Clause, about: frozenset[str], words: tuple[Token, ...]) -> _Detail | None:
    keys = frozenset(token.key for token in words)
    tiers = keys & _TIERS
    if not tiers or not (words[-1].key in _PLANS or clause.head in _PLANS):
        return None
    return _Detail("plan", (about | keys) - tiers - _ANY_PLAN - _ADDS_NOTHING, tuple(sorted(tiers)))


def _is_street(words: tuple[Token, ...]) -> bool:
    return _has_digit(words[0]) and any(token.key in _STREETS for token in words[2:6])


def _house(words: tuple[Token, ...]) -> tuple[str, ...]:
    """The number and the street's name, without "Street", which may be "St"."""
    end = next(at for at in range(2, len(words)) if words[at].key in _STREETS)
    return tuple(token.key for token in words[:end])


def _has_digit(token: Token) -> bool:
    return token.kind is not Kind.TIME and any(map(str.isdigit, token.word))


def _joined(words: tuple[Token, ...]) -> str:
    return "".join(letter for token in words for letter in token.word.lower() if letter.isalnum())


def _is_long_number(words: tuple[Token, ...]) -> bool:
    digits = _joined(words)
    return digits.isdecimal() and len(digits) >= _SHORTEST_PHONE
