"""Judges two values that fill the same place in the same statement."""

from dataclasses import dataclass
from math import isclose

from cofio_daemon.claims import relations, wordings
from cofio_daemon.claims.clauses import Clause, Slot, is_past, is_plural, is_time
from cofio_daemon.claims.tokens import Kind, Token, key_of, keys_of
from cofio_daemon.claims.verdict import Verdict, at_most_flagged, flagged_if, replaces_if
from cofio_daemon.text.english import word_set

FIGURES = (Kind.NUMBER, Kind.TIME)

_SHAPES = {Kind.TIME: "time", Kind.CODE: "code", Kind.NAME: "name", Kind.NUMBER: "code"}
_CHOSEN = keys_of("favorite preferred")
_PREFIXES = word_set("un in im ir il dis non")
_NOT_NAMES = ("ian", "ish", "ese", "ist", "ican", "ing")
_NO_VALUE = word_set("around roughly approximately nearly almost next mr mrs ms dr prof")


@dataclass(slots=True)
class Difference:
    """The one slot in which two clauses differ."""

    stored: Clause
    new: Clause
    verb: str
    was: Slot
    now: Slot
    #: The slot comes straight after the verb. A later one mostly says where or when.
    leads: bool

    def only_old(self) -> list[Token]:
        return [token for token in self.was.tokens if token.key not in self.now.keys]

    def only_new(self) -> list[Token]:
        return [token for token in self.now.tokens if token.key not in self.was.keys]

    @property
    def changed(self) -> bool:
        return "now" in self.new.marks

    @property
    def relation(self) -> tuple[str, str]:
        return self.verb, self.was.link or self.now.link


def judge(difference: Difference) -> Verdict:
    old, new = (
        [token for token in side if token.word not in _NO_VALUE]
        for side in (difference.only_old(), difference.only_new())
    )
    if not old or not new:
        return Verdict.DISTINCT
    if not all(token.kind in FIGURES for token in old + new):
        return _words(difference, old, new)
    if difference.verb in relations.MANY_VALUES and not difference.changed:
        return Verdict.DISTINCT
    if all(token.kind is Kind.TIME for token in old + new):
        return _times(difference, old, new)
    verdict = _numbers(difference, old[-1], new[-1])
    return verdict if len(old) == len(new) == 1 else at_most_flagged(verdict)


def are_alternatives(choices: relations.Choices, old: frozenset[str], new: frozenset[str]) -> bool:
    olds = {place for key in old for place in choices.get(key, ())}
    news = {place for key in new for place in choices.get(key, ())}
    return bool({name for name, _ in olds - news} & {name for name, _ in news - olds})


def is_rounded(one: Token, other: Token) -> bool:
    """Whether two numbers are one amount in two units: 1 GB and 1024 MB, 80 kg and 176 lb."""
    converted = one.word.partition(" ")[2] != other.word.partition(" ")[2]
    return converted and one.kind is Kind.NUMBER and isclose(one.amount, other.amount, rel_tol=0.05)


def _is_prefixed(*words: str) -> bool:
    short, long = sorted(words, key=len)
    return len(short) > 3 and long.removesuffix(short) in _PREFIXES


def _are_synonyms(one: str, other: str) -> bool:
    sets = relations.OPPOSITES, relations.RIVALS, relations.TOOLS
    return any(one in choices and choices[one] == choices.get(other) for choices in sets)


def _times(difference: Difference, old: list[Token], new: list[Token]) -> Verdict:
    parts = {token.dimension for token in old} & {token.dimension for token in new}
    first = difference.stored.slots[0]
    if not parts or (first.indefinite and not difference.changed):
        return Verdict.DISTINCT
    if parts == {"period"}:
        return replaces_if(difference.leads or difference.changed)
    only_time = is_time(first) or (difference.leads and len(first.tokens) == 1)
    if only_time and difference.verb in relations.SCHEDULES:
        recurs = any(token.word.endswith("days") for token in old + new)
        # A new hour must not take the stored day with it.
        unsaid = {t.dimension for t in first.tokens} - {t.dimension for t in difference.now.tokens}
        return replaces_if(unsaid <= {"", "half", "year"} and (difference.changed or not recurs))
    if difference.changed:
        return replaces_if(only_time)
    # What a person does on Mondays they may do on Thursdays too.
    personal = difference.stored.subject == ("user",)
    state = first.tokens[0]
    is_adjective = state.key in relations.OPPOSITES or not is_past(state.word)
    is_state = difference.verb == "is" and is_adjective
    qualifies = is_state or (personal and "clock" not in parts) or "year" in parts
    link = difference.was.link
    names_when = link in ("", "on", "at", "every", "by") or (link == "in" and "month" in parts)
    return flagged_if(names_when and not qualifies)


def _numbers(difference: Difference, old: Token, new: Token) -> Verdict:
    stored, verb, tokens = difference.stored, difference.verb, difference.was.tokens
    if old.dimension != new.dimension:
        bare = "count" in (old.dimension, new.dimension) and len(tokens) == 1 and difference.leads
        # "34" may be "34 years", and "6" may be "6:30".
        figures = {t.word.removeprefix("clock ").removesuffix(":00").split()[0] for t in (old, new)}
        return flagged_if(bare and len(figures) > 1 and new.dimension != "half" != old.dimension)
    if is_rounded(old, new):
        return Verdict.DISTINCT
    if new.key.startswith(old.key + ".") or old.key.startswith(new.key + "."):
        return flagged_if(difference.now.tokens[0] is new)  # Python 3 and Python 3.12.
    at = tokens.index(old)
    if old.dimension == "count" and at and at == len(tokens) - 1:
        return _labels(difference, tokens[at - 1])
    if at and tokens[at - 1].key in relations.IDENTIFIERS:
        return Verdict.DISTINCT
    if old.dimension == "count" and len(tokens) == 1:
        if difference.was.link == "at" and old.amount in range(1, 25):
            return _times(difference, [old], [new])
        counts_off = any(slot.link == "of" for slot in stored.slots[1:2])  # "3 of 100".
        is_label = stored.head in relations.IDENTIFIERS - {"user"} and len(stored.subject) == 1
        if counts_off or is_label:
            return Verdict.DISTINCT
        if not (verb in relations.TAKES_BARE_NUMBER or difference.changed):
            return flagged_if(difference.was.link in ("to", "of", "under", "below"))
    if stored.slots[0].indefinite and not difference.changed:
        return flagged_if(not difference.leads or stored.subject != ("user",))
    if old.dimension == "rank":
        return replaces_if(verb in ("is", "live") and (difference.leads or len(tokens) == 1))
    # In "costs 5 euros for 2 people" the second number is a condition of the first.
    earlier = stored.slots[: stored.slots.index(difference.was)]
    if any(token.kind is Kind.NUMBER for slot in earlier for token in slot.tokens):
        return Verdict.MAY_DISAGREE
    return replaces_if(verb not in relations.MANY_VALUES)


def _labels(difference: Difference, noun: Token) -> Verdict:
    """A number after a noun names one of many ("ticket 7"), or is a setting ("port 80")."""
    if noun.key in relations.PLACE_LABELS:
        placed = difference.leads and difference.verb in ("is", "live", "sit", "work", "meet")
        return replaces_if(difference.changed) if placed else Verdict.DISTINCT
    if noun.key in relations.IDENTIFIERS:
        return Verdict.DISTINCT
    is_tool = noun.kind is Kind.NAME or noun.key in relations.TOOLS or noun.key == "node"
    is_setting = is_tool or noun.key in relations.SETTINGS or "." in difference.only_old()[-1].key
    if difference.verb in relations.PINS_VERSION and is_setting:
        return Verdict.REPLACES
    return flagged_if(difference.changed or (is_setting and noun.key != "port"))


def _words(difference: Difference, old: list[Token], new: list[Token]) -> Verdict:
    verb, changed = difference.verb, difference.changed
    old_keys, new_keys = (frozenset(token.key for token in side) for side in (old, new))
    chooses = verb in relations.CHOOSES or not difference.stored.subject
    same_noun = difference.was.tokens[-1].key == difference.now.tokens[-1].key
    prefixed = len(old) == len(new) == 1 and _is_prefixed(old[0].word, new[0].word)
    opposed = prefixed or are_alternatives(relations.OPPOSITES, old_keys, new_keys)
    if verb in relations.MANY_VALUES:
        return flagged_if(verb == "like" and opposed and same_noun)
    if not difference.leads:
        return _later_words(difference, old, new)
    if len(old) == len(new) == 1 and _are_synonyms(old[0].key, new[0].key):
        return Verdict.DISTINCT
    alone = prefixed or all(token.key in relations.OPPOSITES for token in old + new)
    if opposed and (alone or same_noun):
        sure = alone and difference.was.link in ("", "to")
        return replaces_if(sure) if chooses else flagged_if(verb != "have" or changed)
    shapes = {_shape(old, difference.was), _shape(new, difference.now)}
    if (verdict := _single_value(difference, shapes)) is not None:
        return verdict if verdict is Verdict.DISTINCT else _unless_same_thing(verdict, old, new)
    rivals = are_alternatives(relations.RIVALS, old_keys, new_keys) and len(old) + len(new) < 4
    tools = are_alternatives(relations.TOOLS, old_keys, new_keys)
    if difference.new.verb == "switch" and (rivals or tools):
        return Verdict.REPLACES
    if (rivals or tools) and chooses and not (verb == "want" and difference.was.indefinite):
        return replaces_if(changed and verb in ("is", "prefer"))
    has_purpose = any(slot.link in ("for", "as") for slot in difference.stored.slots[1:])
    if verb in ("prefer", "use", "run"):
        # "The Plus plan" says what sort of thing it is, and is no rival to a bare "Vim".
        sorts = {slot.tokens[-1].kind is Kind.WORD for slot in (difference.was, difference.now)}
        alike = (shapes == {"name"} and len(sorts) == 1) or (same_noun and "quality" not in shapes)
        return flagged_if(has_purpose or (alike and (verb == "prefer" or changed)))
    return Verdict.DISTINCT


def _later_words(difference: Difference, old: list[Token], new: list[Token]) -> Verdict:
    """The name in "has a dog named Rex", the job in "works at Canva as a designer"."""
    link = difference.was.link
    if link == "as" and difference.verb == "work":
        return replaces_if(difference.changed)
    keys = [frozenset(token.key for token in side) for side in (old, new)]
    is_choice = not difference.stored.subject or difference.verb in ("prefer", "want")
    is_manner = is_choice and link in ("in", "with", "as", "by")
    opposed = any(are_alternatives(sets, *keys) for sets in (relations.OPPOSITES, relations.RIVALS))
    return flagged_if(is_manner and opposed)


def _single_value(difference: Difference, shapes: set[str]) -> Verdict | None:
    """None unless the relation, or the subject's noun, takes one value."""
    stored, relation, changed = difference.stored, difference.relation, difference.changed
    proper = shapes <= {"name", "code"}
    verbs = {stored.verb, difference.new.verb}
    if "switch" in verbs and relation != ("is", ""):
        return None  # It does not say in what the change lies.
    if "join" in verbs:  # Perhaps a club.
        return flagged_if(proper and len(verbs) > 1)
    if relation in relations.ONE_VALUE:
        if shapes & {"quality", "time"} or (len(shapes) > 1 and "thing" in shapes):
            return Verdict.DISTINCT
        # Of "our developers", some may work here and some there.
        group = any(t.key == stored.head and is_plural(t) for t in stored.tokens[1:])
        sure = (proper or shapes == {"word"}) and not group
        return replaces_if(sure or (changed and "thing" not in shapes))
    if relation in relations.MOSTLY_ONE_VALUE:
        # A person is in many things at once.
        is_loose = len(verbs) > 1 or (relation[0] == "is" and relation[1] != "named")
        if is_loose and stored.subject == ("user",):
            return flagged_if(proper)
        if len(shapes) > 1 and not proper and shapes != {"name", "word"}:
            return Verdict.DISTINCT
        return replaces_if(changed and proper)
    if relation != ("is", ""):
        return None
    chosen = not _CHOSEN.isdisjoint(stored.subject)
    if chosen or stored.head in relations.SETTINGS or "setting" in stored.marks:
        if "quality" in shapes:
            return flagged_if(chosen or stored.head in ("status", "level"))
        if "word" in shapes and stored.head in relations.FIGURE_SETTINGS:
            return flagged_if(changed)
        # "The favorite" alone does not say of what.
        named = stored.subject[-2:] != ("user", key_of("favorite"))
        return replaces_if(named and (len(shapes) == 1 or shapes == {"name", "word"}))
    if stored.head in relations.PLURAL_ROLES or stored.subject in (("user",), ("we",)):
        return None
    if proper:
        return replaces_if(stored.head in relations.ROLES or changed)
    is_role = stored.head in relations.ROLES and shapes <= {"word", "name"}
    return Verdict.MAY_DISAGREE if is_role else None


def _shape(tokens: list[Token], slot: Slot) -> str:
    """What sort of value this is. Two of different sorts answer different questions."""
    kinds = {token.kind for token in tokens if token.word not in wordings.ADJECTIVES}
    if kinds == {Kind.NAME, Kind.WORD} and is_plural(tokens[-1]):  # "Berlin clients".
        return "thing"
    for kind, shape in _SHAPES.items():
        if kind in kinds:
            return shape
    if slot.indefinite or slot.tokens[0].definite:
        return "thing"
    word = tokens[-1].word
    is_adjective = len(word) > 5 and word.endswith(wordings.ADJECTIVE_ENDINGS)
    return "quality" if is_adjective or word in wordings.ADJECTIVES else "word"


def _unless_same_thing(verdict: Verdict, old: list[Token], new: list[Token]) -> Verdict:
    """Two names may be one thing's short and long name, or a town and the land that it lies in."""
    joined = ("".join(t.word for t in side).lower().replace("-", "") for side in (old, new))
    short, long = sorted(joined, key=len)
    initials = ["".join(token.word[0] for token in side) for side in (old, new) if len(side) > 1]
    if short == long or short in initials:
        return Verdict.DISTINCT
    one_country = len({side[-1].key in relations.COUNTRIES for side in (old, new)}) > 1
    overlap = one_country or any(token.key in relations.AREAS for token in old + new)
    spelt_alike = old[0].kind is Kind.NAME and old[0].key[:3] == new[0].key[:3]  # Lisbon, Lisboa.
    # A capital does not make "Norwegian" a name, nor "Marketing" a town.
    no_name = any(s[0].kind is Kind.NAME and s[-1].word.endswith(_NOT_NAMES) for s in (old, new))
    return Verdict.MAY_DISAGREE if short in long or spelt_alike or overlap or no_name else verdict
