"""Decides what a new claim means for a stored one. When unsure, it keeps both."""

from itertools import pairwise

from cofio_daemon.claims import accounts, relations, topics, wordings
from cofio_daemon.claims.clauses import ONE_OFF, Clause, Slot, is_plural, is_time
from cofio_daemon.claims.reading import Claim
from cofio_daemon.claims.tokens import Kind, key_of
from cofio_daemon.claims.values import Difference, are_alternatives, judge
from cofio_daemon.claims.verdict import Verdict, at_most_flagged, flagged_if, replaces_if

__all__ = ["Verdict", "compare", "disagree_by_meaning"]

_LOOSE_LINKS = {"in": "at", "on": "at", "into": "to"}
_OPPOSITE_LINKS = ({"before", "after"}, {"with", "without"}, {"above", "below"}, {"over", "under"})
_NEAR_VERBS = {frozenset(["have", "own"]): "have", frozenset(["prefer", "want"]): "prefer"}
_NEGATIONS = frozenset(map(key_of, wordings.NEGATIONS))
_CLOSE_COSINE = 0.6
_OWN_SIDE = frozenset([("user",), ("we",), ("team",), ("project",), ()])


def compare(stored: Claim, new: Claim) -> Verdict:
    if stored.wording == new.wording:
        return Verdict.SAME
    replaced = doubted = lost = False
    # In running talk, some clause or other always has a word in common.
    brief = len(stored.clauses) + len(new.clauses) <= 3
    for old in stored.clauses:
        if any(_restates(old, clause) for clause in new.clauses):
            continue
        verdicts = [_compare_clauses(old, clause) for clause in new.clauses]
        if Verdict.REPLACES in verdicts:
            replaced = True
        else:
            doubted |= Verdict.MAY_DISAGREE in verdicts
            doubted |= brief and any(topics.may_disagree(old, clause) for clause in new.clauses)
            lost = True
    # A stored text goes only if no part of it would be lost with it.
    return replaces_if(not lost) if replaced else flagged_if(doubted)


def disagree_by_meaning(stored: Claim, new: Claim, cosine: float) -> bool:
    """Whether two claims that lie close in meaning should be flagged.

    Closeness alone says nothing: facts that both hold are as close as those that do not. It counts
    only where the new claim announces a change in a thing of the same owner.
    """
    verdict = compare(stored, new)
    if verdict is not Verdict.DISTINCT:
        return verdict is not Verdict.SAME
    return cosine >= _CLOSE_COSINE and any(
        _announces_change(old, clause) for old in stored.clauses for clause in new.clauses
    )


def _announces_change(old: Clause, new: Clause) -> bool:
    if "now" not in new.marks or (old.marks | new.marks) & {"also", "maybe", "formerly", "past"}:
        return False
    if not (set(old.subject) <= new.keys or set(new.subject) <= old.keys):
        return False
    # "Bo joined in May" is no news of Bo's birthday.
    if old.subject != new.subject and (old.keys & new.keys) <= set(old.subject) & set(new.subject):
        return False
    if old.negated != new.negated:
        return old.verb != new.verb or old.verb == "is"
    was, now = _content(old), _content(new)
    agrees = was <= now or now <= was
    return not (old.negated or agrees or {old.verb, new.verb} & relations.MANY_VALUES)


def _restates(old: Clause, new: Clause) -> bool:
    return (
        old.subject == new.subject
        and (old.verb, old.negated, old.dropped) == (new.verb, new.negated, new.dropped)
        and old.marks - {"now"} == new.marks - {"now"}
        and [(s.link, s.keys) for s in old.slots] == [(s.link, s.keys) for s in new.slots]
    )


def _compare_clauses(old: Clause, new: Clause) -> Verdict:
    if not old.verb or not new.verb:
        return _without_grammar(old, new)
    if "defunct" in new.keys and "defunct" not in old.keys:
        # In "I inherited it after she died", it is not the subject that is gone.
        gone = not any(
            "defunct" in slot.keys for slot in new.slots if slot.link or slot is not new.slots[0]
        )
        about = new.subject not in _OWN_SIDE - {("project",), ("team",)} and old.keys.issuperset(
            new.subject
        )
        return flagged_if(gone and about and not old.marks & ONE_OFF)
    if (verdict := accounts.compare(old, new)) is not None:
        return verdict
    if old.subject != new.subject:
        return _other_subject(old, new)
    marks = old.marks | new.marks
    if "maybe" in marks or {"can", "will"} & (old.marks ^ new.marks):
        return Verdict.DISTINCT
    if "formerly" in marks:
        ended = "formerly" not in old.marks and not old.marks & ONE_OFF and not old.negated
        same = old.verb == new.verb and _content(old) == _content(new) and not new.negated
        return replaces_if("vague" not in marks) if ended and same else Verdict.DISTINCT
    verdict = _same_subject(old, new)
    if marks & ONE_OFF:
        # What happened once can happen again another way, so only a denial or a state counts.
        is_state = old.verb == "is" and "past" not in old.marks and not old.marks & ONE_OFF
        counts = old.negated != new.negated or is_state or "now" in new.marks
        return flagged_if(counts and verdict is not Verdict.DISTINCT)
    one_of_several = old.head in relations.PLURAL_ROLES and old.subject != ("project",)
    if marks & {"vague", "will"} or (one_of_several and "now" not in new.marks):
        return at_most_flagged(verdict)
    return verdict


def _same_subject(old: Clause, new: Clause) -> Verdict:
    if (verdict := _gives_up(old, new)) is not None:
        return verdict
    verb = _shared_verb(old, new)
    if old.negated != new.negated:
        verdict = _denial(old, new) if verb else Verdict.DISTINCT
    elif "also" in old.marks | new.marks:
        return Verdict.DISTINCT
    elif verb:
        verdict = _other_value(old, new, verb)
        if old.negated:  # "Never exceed 5", but not "does not like tea".
            has_number = any(t.kind is Kind.NUMBER for slot in old.slots for t in slot.tokens)
            return flagged_if(has_number and verdict is Verdict.REPLACES)
    else:
        verbs = frozenset([old.verb]), frozenset([new.verb])
        opposed = are_alternatives(relations.RIVALS, *verbs) and not old.negated
        verdict = flagged_if(opposed and _content(old) == _content(new))
    if verdict is Verdict.DISTINCT:
        return flagged_if(_clashes(old, new) or _clashes(new, old))
    return verdict


def _shared_verb(old: Clause, new: Clause) -> str:
    """The relation that both speak of, if there is one: "moved to" speaks of "lives in"."""
    if old.verb == new.verb:
        return "live" if old.verb == "move" and old.subject == ("user",) else old.verb
    for one, other in ((old, new), (new, old)):
        link = _link(other.slots[0]) if other.slots else ""
        if (other.verb, link) in relations.STANDS_FOR.get(one.verb, ()):
            return other.verb
        if one.negated and other.verb in relations.ENDS.get(one.verb, ()):
            return other.verb
    if "switch" in (old.verb, new.verb):
        return old.verb if new.verb == "switch" else new.verb
    return _NEAR_VERBS.get(frozenset([old.verb, new.verb]), "")


def _content(clause: Clause) -> frozenset[str]:
    return frozenset().union(*(slot.keys for slot in clause.slots))


def _link(slot: Slot) -> str:
    return slot.link or ("at" if is_time(slot) else "")


def _places(clause: Clause) -> list[tuple[str, frozenset[str]]]:
    return [(_LOOSE_LINKS.get(slot.link) or _link(slot), slot.keys) for slot in clause.slots]


def _gives_up(old: Clause, new: Clause) -> Verdict | None:
    """For "switched from A to B" and "prefers B over A". None if neither bears on the other."""
    if not (old.dropped or new.dropped) or old.negated or new.negated:
        return None
    if not old.slots or not new.slots or not _shared_verb(old, new):
        return None
    was, now = old.slots[0].keys, new.slots[0].keys
    if was & now and not new.dropped & (was - now):
        return None
    if old.verb in relations.MANY_VALUES and old.verb != new.verb:
        return Verdict.DISTINCT
    if old.dropped and new.dropped and "now" not in new.marks:
        # Tea over coffee and coffee over water are both true.
        turned = bool(old.dropped & now and new.dropped & was)
    else:
        turned = bool(new.dropped & was or (old.dropped & now and not new.dropped))
    old_rest, new_rest = _places(old)[1:], _places(new)[1:]
    if not turned:
        # "Python for scripting" and "pytest to unittest" are two different choices.
        apart = old.verb == new.verb == "prefer" and old_rest != new_rest
        both = apart or (old.dropped and new.dropped)
        return Verdict.DISTINCT if both and "now" not in new.marks else None
    if old_rest and new_rest and old_rest != new_rest:
        return Verdict.DISTINCT
    whole = was <= new.dropped | now or now <= old.dropped | was
    return replaces_if(whole and old_rest == new_rest and "list" not in old.marks)


def _denial(old: Clause, new: Clause) -> Verdict:
    denied, held = (old, new) if old.negated else (new, old)
    denials, holdings = _places(denied), _places(held)
    if denied.verb != held.verb and denials and holdings:  # "Left Canva", "works at Canva".
        denials[0] = holdings[0][0], denials[0][1]
    if set(denials) == set(holdings):
        return replaces_if(denied.verb == held.verb or not any(s.indefinite for s in denied.slots))
    ends = new.negated and "now" in new.marks
    if denials and set(denials) < set(holdings):
        return replaces_if(ends and "list" not in old.marks)
    denied_keys, held_keys = _content(denied), _content(held)
    if not denials:
        return flagged_if(denied.verb == held.verb and denied.verb not in ("is", "have"))
    if denied_keys < held_keys:
        nouns = {slot.tokens[-1].key for slot in held.slots}
        return flagged_if("list" in held.marks or ends or denied.slots[0].tokens[-1].key in nouns)
    # A narrower denial is an exception: "drinks coffee", but "not after three".
    is_whole = "now" in new.marks or "list" in denied.marks
    return flagged_if(is_whole and held_keys and held_keys <= denied_keys)


def _other_value(old: Clause, new: Clause, verb: str) -> Verdict:
    olds, news = _places(old), _places(new)
    if not olds or not news:
        return Verdict.DISTINCT
    # "Moved to" takes any preposition.
    if old.verb != new.verb and "" in (old.slots[0].link, new.slots[0].link):
        news[0] = olds[0][0], news[0][1]
    only_old = [slot for slot, place in zip(old.slots, olds, strict=True) if place not in news]
    only_new = [slot for slot, place in zip(new.slots, news, strict=True) if place not in olds]
    if not only_old or not only_new:
        return Verdict.DISTINCT
    was, now = only_old[0], only_new[0]
    if olds[old.slots.index(was)][0] != news[new.slots.index(now)][0]:
        opposed = len(only_old) == len(only_new) == 1 and {was.link, now.link} in _OPPOSITE_LINKS
        return flagged_if(opposed and was.keys == now.keys and verb not in relations.MANY_VALUES)
    if verb == "work" and "" != was.link != now.link != "":  # At a firm, in a town, on a task.
        return Verdict.DISTINCT
    verdict = judge(Difference(old, new, verb, was, now, leads=was is old.slots[0]))
    # Of a list, the new text may restate every other item, or speak of one alone.
    if "list" in old.marks | new.marks and verdict is Verdict.REPLACES:
        verdict = replaces_if(len(was.keys) == len(now.keys) and was.keys & now.keys)
    if len(only_old) == len(only_new) == 1:
        return verdict
    # Further slots may be conditions ("in winter"), under which both values hold.
    details = all(slot.link in ("as", "with", "since") for slot in only_old[1:] + only_new[1:])
    if "now" in new.marks:
        return verdict if details and len(only_old) == 1 else at_most_flagged(verdict)
    if len(only_old) > 1 and len(only_new) > 1 and not details:
        return Verdict.DISTINCT
    return at_most_flagged(verdict)


def _other_subject(old: Clause, new: Clause) -> Verdict:
    if old.keys.isdisjoint(new.keys) or not old.slots or not new.slots:
        return Verdict.DISTINCT
    if old.negated or new.negated or (old.marks | new.marks) - {"now", "passive"}:
        return Verdict.DISTINCT
    if new.dropped and new.verb == "switch" and new.subject in _OWN_SIDE:
        return flagged_if(new.dropped <= _content(old) and old.verb not in relations.MANY_VALUES)
    if old.verb != new.verb:
        return Verdict.DISTINCT
    if _places(old) == _places(new):
        return _other_holder(old, new)
    ranks = old.verb == "report" or any(slot.link == "than" for slot in old.slots)
    return flagged_if(ranks and old.keys == new.keys)


def _other_holder(old: Clause, new: Clause) -> Verdict:
    """For two subjects of which the same is said."""
    if old.head[:1].isdigit() and new.head[:1].isdigit():
        # Numbered things stand side by side, but one purpose takes one port.
        ports = old.subject[0] == new.subject[0] == "port"
        return flagged_if(ports and old.slots[-1].link == "for")
    value = old.slots[0]
    is_one = not value.link and not value.indefinite and not is_plural(value.tokens[-1])
    if old.verb in relations.ONE_SUBJECT and is_one and value.tokens[0].kind is not Kind.NUMBER:
        if old.head != new.head:
            return replaces_if("now" in new.marks and old.verb != "run")
        return flagged_if(old.verb != "run")
    is_the = old.verb == "is" and is_one and value.tokens[0].definite
    return flagged_if(is_the and old.head != new.head)


def _without_grammar(old: Clause, new: Clause) -> Verdict:
    """In a note or another language, only a negation or a setting's number can be told."""
    differing = old.keys ^ new.keys
    if differing and differing <= _NEGATIONS and len(old.keys & new.keys) > 1:
        return Verdict.MAY_DISAGREE
    if old.verb or new.verb or len(differing) != 2 or len(old.keys) != len(new.keys):
        return Verdict.DISTINCT
    neighbours = pairwise(old.tokens[1:])
    values = [value for noun, value in neighbours if noun.key in relations.SETTINGS]
    return flagged_if(any(value.kind is Kind.NUMBER and value.key in differing for value in values))


def _clashes(one: Clause, other: Clause) -> bool:
    if one.marks == {"only"} and one.verb == other.verb not in ("is", "have") and not other.negated:
        return len(one.slots) == len(other.slots) == 1 and not _content(other) <= _content(one)
    return not other.negated and any(
        verb == other.verb
        and keys & one.keys
        and (not words or words & other.keys or words & {slot.link for slot in other.slots})
        for keys, verb, words in relations.CLASHES.get("not-" * one.negated + one.verb, ())
    )
