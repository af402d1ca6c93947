"""Finds a disagreement between clauses that are built differently, from their words alone.

Without the grammar nothing is sure, so what is found here is flagged and never replaced.
"""

from cofio_daemon.claims import relations, wordings
from cofio_daemon.claims.clauses import ONE_OFF, Clause, is_past
from cofio_daemon.claims.tokens import Kind, Token, keys_of
from cofio_daemon.claims.values import FIGURES, are_alternatives, is_rounded

# Verbs that join a thing to its value and say little else, so one can stand for another.
_LIGHT_VERBS = keys_of("""use keep store live host run go get take hold allow handle start happen
    weigh cost last switch move join stopped removed down up""")
_GRAMMAR = wordings.PREPOSITIONS | wordings.AUXILIARIES | {"user", "we", "not", "there", "new"}
_NO_TOPIC = _LIGHT_VERBS | _GRAMMAR | relations.CHANGES
_HEDGES = frozenset(["also", "maybe", "formerly", "vague", "can"])
_MEANS = ({"with"}, {"by"}, {"in"}, {"on"}, {"at"})
_MOST_WORDS_APART = 3


def may_disagree(old: Clause, new: Clause) -> bool:
    was, now = old.keys - new.keys - _NO_TOPIC, new.keys - old.keys - _NO_TOPIC
    if max(len(was), len(now)) > _MOST_WORDS_APART or not (old.verb and new.verb):
        return False
    marks, changed = old.marks | new.marks, "now" in new.marks
    if marks & _HEDGES or old.marks & ONE_OFF or (old.negated and new.negated):
        return False
    shared = (old.keys & new.keys) - _NO_TOPIC
    # Each speaks of the other's subject: "We store carts in X", "Carts live in Y".
    same_owner = (was | now).isdisjoint({*old.subject, *new.subject} - {"team"})
    if old.negated != new.negated:
        denied, held = (was, now) if old.negated else (now, was)
        # "Does not like dogs" is no news about the user's dog, but an end covers all that it names.
        covers = (changed and new.negated) or (old.verb != new.verb and held <= {new.verb})
        return bool(shared and same_owner and covers and not denied)
    if not was or not now or marks & ONE_OFF or {old.verb, new.verb} & relations.MANY_VALUES:
        return False
    lost, gained = ([t for t in c.tokens if t.key in keys] for c, keys in ((old, was), (new, now)))
    alike = (old.subject, old.verb) == (new.subject, new.verb)
    if any(token.kind in FIGURES for token in lost):
        return bool(shared) and not alike and _other_figure(old, new)
    if not same_owner:
        return False
    if changed:
        named = alike and lost[0].kind is gained[0].kind is Kind.NAME
        moved = old.subject != new.subject and new.verb in _NO_TOPIC and new.head in shared
        rivals = are_alternatives(relations.RIVALS, was, now)
        return named or moved or rivals or bool(alike and shared - {old.verb, *old.subject})
    if not alike and len(was) == len(now) == 1:
        tools = old.subject != new.subject and are_alternatives(relations.TOOLS, was, now)
        if shared and (tools or are_alternatives(relations.OPPOSITES, was, now)):
            return True
    named = any(token.kind in (Kind.NAME, Kind.CODE) for token in lost + gained)
    return bool(shared) and named and _other_means(old, new, was | now)


def _other_figure(old: Clause, new: Clause) -> bool:
    """Whether the two give one thing different amounts or times, and differ in nothing else."""
    rest = set(old.keys ^ new.keys) - _NO_TOPIC
    figures: list[Token] = []
    for one, other in ((old, new), (new, old)):
        own = [token for token in one.tokens if token.kind in FIGURES and token.key in rest]
        if not own or len({token.dimension for token in own}) < len(own):
            return False
        # "3 replicas" counts, but "server 2" and "the 2025 budget" name one of many.
        counts = own[0] is one.tokens[0] and not own[0].definite and own[0].dimension == "count"
        if own[0].key in one.subject and not (counts and len(one.subject) > 1):
            return False
        figures.append(own[0])
        rest -= {token.key for token in own}
        if one.verb == "is" != other.verb and set() < set(other.subject) < set(one.subject):
            rest -= set(one.subject)  # "The rate limit is" names what "allows" says.
    was, now = figures
    turned = {"to", "from"} <= old.keys ^ new.keys and "now" not in new.marks
    return not (rest or turned) and was.dimension == now.dimension and not is_rounded(was, now)


def _other_means(old: Clause, new: Clause, differing: frozenset[str]) -> bool:
    """A passive ("is signed with X") tells how a thing is done, and there is mostly one way."""
    links = {slot.link for slot in old.slots + new.slots if slot.keys & differing}
    return links in _MEANS and any(
        "passive" in clause.marks or (clause.verb == "is" and is_past(slot.tokens[0].word))
        for clause in (old, new)
        for slot in clause.slots[:1]
        if clause.subject != ("user",)
    )
