"""Parses tokens into clauses: who, which verb, which values, and how surely."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from cofio_daemon.claims import relations, wordings
from cofio_daemon.claims.tokens import Kind, Token, key_of, keys_of
from cofio_daemon.claims.wordings import ARTICLES, AUXILIARIES, CONDITIONS, PREPOSITIONS, PRONOUNS
from cofio_daemon.text.english import IRREGULAR_FORMS, word_set

ONE_OFF = frozenset(["past", "today", "yesterday", "tonight", "ago"])

_VERBS = keys_of(wordings.VERBS) | relations.CHANGES | relations.SCHEDULES
_COMMANDS = keys_of(wordings.COMMANDS)
_MARKS = word_set("now also only maybe formerly today yesterday tonight ago")
_BEFORE_NOUN = PREPOSITIONS | ARTICLES | {"'s"}
_SILENT = ARTICLES | {"'s", ",", ":", "and", "or", "their", "his", "her", "its"}
_TOGGLES = keys_of("enabled disabled activated deactivated")
_PASSIVES = relations.ONE_VALUE | relations.MOSTLY_ONE_VALUE
_ENGLISH = (PREPOSITIONS | PRONOUNS) - {"in", "per", "via", "as", "to", "on"}
_NOT_PAST = word_set("goes children feet men mice teeth wives women")
_ATTRIBUTES = relations.SETTINGS | relations.ROLES
_DATE_NOUNS = keys_of("deadline date")
_IS = Token("is", "is")


class Slot(NamedTuple):
    """A preposition, or none for the verb's object, and the words that follow it."""

    link: str
    tokens: tuple[Token, ...]
    keys: frozenset[str]
    #: It has "a" or "an", so there may be others like it.
    indefinite: bool = False


@dataclass(slots=True)
class Clause:
    #: With the condition, if there is one: two clauses are about the same thing if these are equal.
    subject: tuple[str, ...] = ()
    #: The subject's main noun.
    head: str = ""
    #: Empty if none was found, as in a title or another language. One slot then holds all.
    verb: str = ""
    slots: list[Slot] = field(default_factory=list)
    #: What is given up or passed over: "from Vim", "instead of npm", "over coffee".
    dropped: frozenset[str] = frozenset()
    negated: bool = False
    #: Of `_MARKS`, and: past, can, will, passive, list, setting, vague (one of many).
    marks: set[str] = field(default_factory=set)
    #: All but the articles and punctuation.
    tokens: tuple[Token, ...] = ()
    keys: frozenset[str] = frozenset()


def is_past(word: str) -> bool:
    if word in wordings.IRREGULAR_PASTS or (word in IRREGULAR_FORMS and word not in _NOT_PAST):
        return True
    return len(word) > 3 and word.endswith("ed") and not word.endswith("eed")


def is_plural(token: Token) -> bool:
    word = token.word
    return token.kind is Kind.WORD and word.endswith("s") and not word.endswith(("ss", "us"))


def is_time(slot: Slot) -> bool:
    return bool(slot.tokens) and all(
        token.kind is Kind.TIME or token.word in ("next", "this") for token in slot.tokens
    )


def parse(tokens: list[Token]) -> tuple[Clause, ...]:
    clauses: list[Clause] = []
    subject: list[Token] = []
    carried: set[str] = set()
    for part in _split(tokens):
        marks = carried | {token.word for token in part if token.word in _MARKS}
        if part[-1].word in ("too", "either"):
            marks.add("also")
            part.pop()
        if words := _in_plain_order(part):
            if subject and (words[0].word in ("he", "she", "they", "it") or _starts_verb(words)):
                words = subject + words[words[0].word in wordings.VAGUE_SUBJECTS :]
            clause, subject = _clause(words, marks)
            clauses.append(clause)
        carried = set() if words else marks
    return tuple(clauses)


def _split(tokens: list[Token]) -> Iterator[list[Token]]:
    start = 0
    for at, token in enumerate(tokens):
        if token.word in wordings.CLAUSE_ENDS or (
            token.word in ("and", ",") and _joins_clauses(tokens[start:at], tokens[at + 1 : at + 6])
        ):
            if at > start:
                yield tokens[start:at]
            start = at + 1
    if start < len(tokens):
        yield tokens[start:]


def _joins_clauses(before: list[Token], after: list[Token]) -> bool:
    after = [token for token in after if token.word not in _MARKS]
    if not before or not after or before[0].word in CONDITIONS or not _verb_at(before):
        return False
    return _starts_verb(after) or bool(_verb_at(after, guess=False))


def _starts_verb(words: list[Token]) -> bool:
    first = words[words[0].word == "not" and len(words) > 1]
    if first.word in AUXILIARIES or first.kind is Kind.VERB:
        return True
    return first.key in _VERBS and len(words) > 1 and not first.word.endswith("ing")


def _in_plain_order(part: list[Token]) -> list[Token]:
    """Drops what carries no content, and moves a leading "In staging, ..." to the end."""
    words = [t for t in part if t.word not in _MARKS and t.word not in wordings.FILLERS]
    if len(words) > 2 and part[0].word in wordings.LEAD_INS and words[1].word in (",", ":", "that"):
        del words[:2]
    while words and words[0].word in (",", ":", "and"):
        del words[0]
    if words and (words[0].word in PREPOSITIONS or words[0].word in CONDITIONS):
        cuts = [at for at, token in enumerate(words) if token.word == ","]
        cuts = cuts or [at for at, token in enumerate(words) if at > 1 and token.word in PRONOUNS]
        if cuts:
            return words[cuts[0] + (words[cuts[0]].word == ",") :] + words[: cuts[0]]
    if words and part[0].word == "always" and words[0].word not in PRONOUNS:
        words[0] = words[0]._replace(kind=Kind.VERB)
    return words


def _verb_at(words: list[Token], guess: bool = True) -> int | None:
    """Where the verb, or the "not" or auxiliary before it, stands. For a command that is 0."""
    first = words[0]
    if first.kind is Kind.VERB or first.word in ("not", "do", "avoid", "stop"):
        return 0
    if first.word in PRONOUNS and len(words) > 1:
        second = words[1]
        agrees = second.word.endswith("s") or is_past(second.word) or second.key in _VERBS
        if second.kind in (Kind.WORD, Kind.VERB) and second.word != "'s" and agrees:
            return 1
    known = guessed = None
    for at in range(1, len(words)):
        token, before = words[at], words[at - 1].word
        if token.word in CONDITIONS:
            break
        is_noun = token.definite or (before in _BEFORE_NOUN and token.word not in AUXILIARIES)
        if is_noun or before == "to":
            continue
        if token.word in AUXILIARIES or token.word == "=" or (token.word == "not" and not known):
            return at
        if token.kind in (Kind.WORD, Kind.VERB) and token.word not in _BEFORE_NOUN:
            finite = token.word.endswith("s") or is_past(token.word)
            agrees = finite or (before.endswith(("s", "people")) and not token.word.endswith("ing"))
            if token.kind is Kind.VERB or (token.key in _VERBS and agrees):
                known = known or at
            elif is_plural(token) or is_past(token.word) or before in ("user", "we"):
                guessed = guessed or at
    is_bare = not first.definite and not first.word.endswith(("s", "ing"))
    if is_bare and first.key in _COMMANDS and not 0 < (known or 0) < 3:
        return 0
    # Other languages have words in -s too, but not these around them.
    english = guess and any(t.definite or t.word in _ENGLISH for t in words)
    return known or (guessed if english else None)


def _clause(words: list[Token], marks: set[str]) -> tuple[Clause, list[Token]]:
    """The clause, and its subject as written, which the next one may borrow."""
    whole = _slot("", words)
    clause = Clause(marks=marks, tokens=whole.tokens, keys=whole.keys)
    at = _verb_at(words)
    if at is None:
        at = next((n for n, token in enumerate(words) if token.word == ":"), 0)
        if not at or words[at - 1].key not in _ATTRIBUTES:
            clause.slots = [whole]
            return clause, []
        words = [*words[:at], _IS, *words[at + 1 :]]
    subject = words[:at]
    if words[at].word == "=" or (at == 1 and "_" in subject[0].word and subject[0].word.isupper()):
        marks.add("setting")
    if (
        0 < at == len(words) - 2
        and words[at].word == "is"
        and subject[-1].key in relations.SETTINGS
    ):
        clause.verb, rest = "is", words[-1:]  # "The level is warning" has no verb in -ing.
    else:
        rest = _take_verb(clause, words[at:])
    cut = next((n for n, token in enumerate(rest) if token.word in CONDITIONS), len(rest))
    rest, condition = rest[:cut], rest[cut:]
    about, rest = _turned_round(clause, subject, rest)
    _take_slots(clause, rest)
    _take_subject(clause, _take_change(clause, about))
    clause.subject += tuple(token.key for token in condition)
    return clause, subject


def _take_verb(clause: Clause, words: list[Token]) -> list[Token]:
    """Reads a chain such as "has not been using", and gives the words after it."""
    for at, token in enumerate(words):
        word = "is" if token.word in ("=", "be") else token.word
        rest = words[at + 1 :]
        ahead = [t for t in rest[:3] if t.word != "not"] + [Token("", "")] * 2
        gerund = ahead[0].kind is Kind.WORD and ahead[0].word.endswith("ing")
        gerund = gerund and ahead[0].key not in relations.OPPOSITES
        participle = ahead[0].kind is Kind.WORD and is_past(ahead[0].word)
        if word in ("was", "had", "did"):
            clause.marks.add("past")
        if word == "not" or (word in ("avoid", "avoids") and gerund):
            clause.negated ^= True
        elif token.key in ("stop", "start") and gerund:
            clause.negated ^= token.key == "stop"
            clause.marks.add("now")
        elif word in ("can", "will"):
            clause.marks.add(word)
        elif word in ("is", "was", "been"):
            acts = ahead[1].word == "by" or (ahead[0].key, ahead[1].word) in _PASSIVES
            changes = ahead[0].key in relations.CHANGES and ahead[1].word in ("to", "from")
            if (participle or ahead[0].word == "born") and (acts or changes):
                clause.marks.add("passive")
            elif not gerund and ahead[0].kind is not Kind.VERB:
                clause.verb = "is"
                break
        elif word in ("has", "have", "had"):
            if not participle and ahead[0].word not in ("been", "stopped"):
                clause.verb = "have"
                break
        elif word not in AUXILIARIES or not rest:
            clause.verb = "use" if word == "avoid" else token.key
            clause.negated ^= word == "avoid"
            if is_past(word) and "passive" not in clause.marks:
                clause.marks.add("past")
            break
    if rest and rest[0].word == "not":
        clause.negated ^= True
        return rest[1:]
    return rest


def _turned_round(
    clause: Clause, subject: list[Token], rest: list[Token]
) -> tuple[list[Token], list[Token]]:
    """Gives "Omar is my accountant" and "X is led by Y" the order of their plainer wordings."""
    if not rest or not subject:
        return subject, rest
    if "passive" in clause.marks and rest[0].word == "by" and clause.verb in relations.ONE_SUBJECT:
        return rest[1:], subject
    if "past" in clause.marks and clause.verb in _TOGGLES:
        cut = next((n for n, token in enumerate(rest) if token.word in PREPOSITIONS), len(rest))
        state, clause.verb = Token(clause.verb, clause.verb), "is"
        clause.marks.discard("past")
        return rest[:cut], [state, *rest[cut:]]
    if clause.verb == "is" and _names_holder(subject, rest):
        first = subject[0]._replace(kind=Kind.NAME) if subject[0].kind is Kind.WORD else subject[0]
        return rest, [first, *subject[1:]]
    return subject, rest


def _names_holder(subject: list[Token], rest: list[Token]) -> bool:
    """Whether the subject is a name, and the rest a role that has one holder."""
    if subject[0].word in PRONOUNS | wordings.VAGUE_SUBJECTS or subject[-1].key in _ATTRIBUTES:
        return False
    if any(token.kind is Kind.WORD for token in subject[1:]) or rest[0].word in _BEFORE_NOUN:
        return False
    role = list(takewhile(lambda token: token.word not in PREPOSITIONS, rest))
    words = [token.word for token in role]
    is_one = role[0].definite or "'s" in words
    return is_one and (role[-1].key in _ATTRIBUTES or "favorite" in words)


def _slot(link: str, words: list[Token]) -> Slot:
    tokens = tuple([token for token in words if token.word not in _SILENT])
    indefinite = bool(words) and words[0].word in ARTICLES
    return Slot(link, tokens, frozenset([token.key for token in tokens]), indefinite)


def _take_slots(clause: Clause, rest: list[Token]) -> None:
    groups: list[tuple[str, list[Token]]] = [("", [])]
    for at, token in enumerate(rest):
        after = rest[at + 1] if at + 1 < len(rest) else None
        is_state = token.word == "on" and not at and (after is None or after.word in PREPOSITIONS)
        if token.word == "off" and not at and after and after.definite:  # "Is off the team".
            clause.negated ^= True
            groups.append(("on", []))
        elif after and not is_state and (token.word in PREPOSITIONS or token.word == "not"):
            groups.append((token.word, []))
        elif token.dimension == "period" and groups[-1][1]:
            groups.append(("every", [token]))
        else:
            groups[-1][1].append(token)
            joins = token.word in ("and", "or", ",") and after and after.word != "not"
            if joins and after and after.key not in relations.REGIONS:
                clause.marks.add("list")
    compares = clause.verb in ("prefer", "like", "use", "want")
    for link, words in groups:
        slot = _slot(link, words)
        preferred = clause.slots and clause.verb == "prefer" and link in ("to", "than")
        if link == "not" or (link == "over" and compares) or (preferred and len(groups) == 2):
            clause.dropped |= slot.keys
        elif clause.slots and is_time(slot) and is_time(clause.slots[-1]):  # "On Friday at 3 pm".
            last = clause.slots.pop()
            clause.slots.append(_slot(last.link, [*last.tokens, *slot.tokens]))
        elif slot.tokens:
            clause.slots.append(slot)
    if clause.verb == "is" and len(clause.slots) > 1 and clause.slots[1].link in ("at", "for"):
        job, firm, *others = clause.slots
        if job.tokens[-1].key in relations.TRADES and firm.tokens[0].kind is Kind.NAME:
            clause.verb = "work"
            clause.slots = [firm._replace(link="at"), job._replace(link="as"), *others]


def _take_change(clause: Clause, subject: list[Token]) -> list[Token]:
    """Reads "moved from A to B" or "replaced A with B" as a present value. Gives its owner."""
    if not clause.marks & {"past", "passive"} or clause.negated:
        return subject
    links = {slot.link: slot for slot in reversed(clause.slots)}
    if clause.verb in relations.ENDS:
        clause.negated = True
    elif clause.verb == key_of("replace") and "" in links and "with" in links:
        clause.verb, clause.dropped = "switch", links[""].keys
        others = [slot for slot in clause.slots if slot.link not in ("", "with")]
        clause.slots = [links["with"]._replace(link=""), *others]
    elif clause.verb in relations.CHANGES and "to" in links:
        value = links["to"]._replace(link="")
        if clause.verb != "move" or not value.keys.isdisjoint(relations.TOOLS):
            clause.verb = "switch"
        subject = list(links[""].tokens) if "" in links else subject
        clause.dropped = links["from"].keys if "from" in links else clause.dropped
        clause.slots = [value, *(s for s in clause.slots if s.link not in ("", "from", "to"))]
    elif clause.verb != "join":
        return subject
    clause.marks -= {"past", "passive"}
    clause.marks.add("now")
    return subject


def _take_subject(clause: Clause, words: list[Token]) -> None:
    if words and (words[0].word in wordings.VAGUE_SUBJECTS or words[0].word in ARTICLES):
        clause.marks.add("vague")
    keys = [token.key for token in words if token.word not in _SILENT]
    if "of" in keys:
        keys = keys[keys.index("of") + 1 :] + keys[: keys.index("of")]
    owned = keys[:1] in (["user"], ["we"])
    if len(keys) > 1 and keys[0] == "we":
        del keys[0]
    cut = next((n for n, key in enumerate(keys) if n and key in PREPOSITIONS), len(keys))
    clause.head = keys[cut - 1] if keys else ""
    if clause.verb == "is" and clause.head in _ATTRIBUTES:
        # "My new phone" takes the place of my phone; "the new server" stands beside the old.
        for word in ("new", "current") if owned else ("current",):
            if word in keys:
                keys.remove(word)
                clause.marks.add("now")
    if len(keys) > 1 and keys[-1] in _DATE_NOUNS and any(map(is_time, clause.slots[:1])):
        keys.pop()  # "The launch date is" says what "the launch is on" does.
    relation = relations.ATTRIBUTE_RELATIONS.get(clause.head)
    if relation and clause.verb in ("is", "switch") and len(keys) > 1 and keys[-1] == clause.head:
        value = clause.slots[0] if clause.slots else None
        if value and value.link in ("", "named") and value.tokens[0].kind is not Kind.WORD:
            clause.verb, clause.slots[0] = relation[0], value._replace(link=relation[1])
            keys.pop()
            clause.head = keys[-1]
    clause.subject = tuple(keys)
