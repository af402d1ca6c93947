"""Turns findings into writes, through each kind's own operations."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from cofio_daemon.domain.details import (
    EVERYTHING,
    ConceptDetails,
    DecisionDetails,
    ProcedureDetails,
    RelationDetails,
)
from cofio_daemon.domain.errors import Reason, Refusal
from cofio_daemon.domain.links import LinkType
from cofio_daemon.domain.memory import Memory
from cofio_daemon.domain.recall_log import RecallEntry
from cofio_daemon.graph import declaring
from cofio_daemon.graph.nodes import ends_of, has_name
from cofio_daemon.kinds import concepts, decisions, goals, procedures, profile, working
from cofio_daemon.learn import findings
from cofio_daemon.learn.outdating import outdate_facts
from cofio_daemon.text.names import name_key
from cofio_daemon.text.times import read_deadline
from cofio_daemon.text.words import terms
from cofio_daemon.write import lists, sources
from cofio_daemon.write.check import Draft
from cofio_daemon.write.compose import propose
from cofio_daemon.write.naming import check_term
from cofio_daemon.write.outcome import Outcome, Saved
from cofio_daemon.write.saving import save_draft
from cofio_daemon.write.sources import KNOWN, derive
from cofio_daemon.write.succession import end, restate
from cofio_daemon.write.transaction import Transaction

_UNFIT = (Reason.LIMIT_EXCEEDED, Reason.SECRET_IN_NAME, Reason.INVALID_FIELD)


class Lesson:
    """What one message teaches. It is dated as the message is, and seen by no more clients."""

    def __init__(
        self,
        tx: Transaction,
        message: Memory,
        subjects: Collection[str] = (),
        recalls: Sequence[RecallEntry] = (),
        fields: Draft | None = None,
    ) -> None:
        self._tx = tx
        self._message = message
        self._stored = tx.find(message.id) is not None
        #: What it has taught before. Reading it again must not weigh as saying it again.
        self._taught = {
            _topic_of(learned)
            for link, learned in sources.lessons(tx, message)
            if fields is None and sources.still_says(message, tx.past(message).values(), link)
        }
        self._subjects = subjects
        self._recalls = recalls
        #: What it changed or found stored already.
        self.touched: list[Memory] = []
        self._fields = {
            "occurred_at": message.occurred_at.isoformat(),
            "session_id": message.session_id,
            "visibility": message.visibility,
            **(fields or {}),
        }

    def apply(self, found: Iterable[findings.Finding]) -> list[Saved]:
        """Returns what changed."""
        saved: list[Saved] = []
        self._tx.learning = self._stored
        with self._tx.acting_within(self._message):
            for finding in _with_languages_joined(
                f for f in found if _topic(f) not in self._taught
            ):
                try:
                    saved += self._apply(finding)
                except Refusal as refusal:
                    # A name that is too long is a finding unfit to keep, not the caller's mistake.
                    if refusal.reason not in _UNFIT:
                        raise
        self._tx.learning = False
        for relation in (each for each in saved if each.memory.kind == "relation"):
            self._tie_to_its_fact(relation, saved)
        self.touched = [each.memory for each in saved]
        self.touched += [learned for _, learned in sources.lessons(self._tx, self._message)]
        return [each for each in saved if each.outcome is not Outcome.DUPLICATE]

    def _apply(self, finding: findings.Finding) -> Iterable[Saved]:
        tx, fields = self._tx, self._fields
        match finding:
            case findings.Statement(kind, text):
                return self._from_it(save_draft(tx, {**fields, "kind": kind, "text": text}))
            case findings.ProfileValue():
                return [outdate_facts(tx, fields, finding, s) for s in self._profile(finding)]
            case findings.NewGoal():
                return self._goal(finding)
            case findings.GoalNews():
                return self._goal_news(finding)
            case findings.Choice():
                return self._choice(finding)
            case findings.Relationship():
                return self._relationship(finding)
            case findings.ConceptValue():
                return self._concept(finding)
            case findings.WorkingValue():
                return self._working(finding)
            case findings.Report():
                return self._report(finding)

    def _from_it(self, saved: Saved) -> list[Saved]:
        if self._stored:
            derive(self._tx, saved.memory, self._message, known=saved.outcome in KNOWN)
        return [saved]

    def _said_again(self, memory: Memory) -> list[Saved]:
        saved = Saved(restate(self._tx, memory, self._message.occurred_at), Outcome.DUPLICATE)
        if not self._stored:
            sources.stand_alone(self._tx, saved)
        return self._from_it(saved)

    def _changed(self, link_type: LinkType, memory: Memory) -> Saved:
        if self._stored:
            sources.note_change(self._tx, self._message, link_type, memory)
        return Saved(memory, Outcome.UPDATED)

    def _same_audience(self, memories: Iterable[Memory]) -> list[Memory]:
        """No words pass between what is private and what is not."""
        ours = self._message.visibility, self._message.audience
        return [memory for memory in memories if (memory.visibility, memory.audience) == ours]

    def _profile(self, finding: findings.ProfileValue) -> list[Saved]:
        tx, slot = self._tx, finding.slot
        holder = next(iter(self._same_audience(profile.holders(tx, slot))), None)

        def set_to(fields: Draft, values: Iterable[object]) -> Saved:
            return profile.set_slot(tx, fields, slot, json.dumps(", ".join(map(str, values))))

        if slot == lists.LANGUAGES and not finding.ended:
            return self._add_to_list(holder, finding.value.split(", "), set_to)
        if holder is None:
            return [] if finding.ended else self._from_it(set_to(self._fields, [finding.value]))
        held = list(lists.items_of(holder).values()) if slot == lists.LANGUAGES else [holder.text]
        left = [each for each in held if name_key(str(each)) != name_key(finding.value)]
        if not finding.ended:
            if left:
                return self._from_it(set_to(self._fields, [finding.value]))
            return self._said_again(holder)
        if left == held or holder.occurred_at > self._message.occurred_at:
            return []
        if left:
            return self._from_it(set_to(self._fields, left))
        return [self._changed(LinkType.SUPERSEDES, end(tx, holder, self._message.occurred_at))]

    def _add_to_list(
        self,
        holder: Memory | None,
        said: Sequence[str],
        set_to: Callable[[Draft, list[object]], Saved],
    ) -> list[Saved]:
        """An item that is known links the message to the version that added it."""
        new = {lists.item_key(item): item for item in said}
        if holder is None:
            return self._from_it(set_to(self._fields, [*new.values()]))
        held, versions = lists.items_of(holder), sources.versions_of(self._tx, holder)
        added = lists.additions(versions)
        for item in new.keys() & held.keys() if self._stored else ():
            first = next(v for v in reversed(versions) if item in added[v.version])
            derive(self._tx, first, self._message, known=True)
        if new.keys() <= held.keys():
            return [Saved(holder, Outcome.DUPLICATE)]
        # An older message adds to the list as it is now, not to its history.
        since = max(holder.occurred_at, self._message.occurred_at).isoformat()
        values = [*held.values(), *(item for key, item in new.items() if key not in held)]
        # Even an unstored message does not restate the items that it keeps.
        self._tx.learning = True
        try:
            return self._from_it(set_to({**self._fields, "occurred_at": since}, values))
        finally:
            self._tx.learning = self._stored

    def _goal(self, finding: findings.NewGoal) -> list[Saved]:
        same = (m for m in self._open_goals() if set(terms(m.text)) == set(terms(finding.text)))
        known = next(same, None)
        draft = {**self._fields, "text": known.text if known else finding.text}
        saved = goals.add(self._tx, draft, due=self._deadline(finding.due))
        if known is not None and saved.outcome is Outcome.UPDATED:
            self._said_again(saved.memory)
            return [saved]
        return self._from_it(saved)

    def _deadline(self, words: str | None) -> str | None:
        """As of the message's day. A goal is kept without a date that cannot be read."""
        try:
            due = read_deadline(
                "due", words or "", self._tx.caller.timezone, self._message.occurred_at
            )
        except Refusal:
            return None
        return due.isoformat()

    def _goal_news(self, news: findings.GoalNews) -> list[Saved]:
        about = set(terms(news.about))
        shared = [(len(about.intersection(terms(m.text))), m) for m in self._open_goals()]
        most = max((count for count, _ in shared), default=0)
        meant = [goal for count, goal in shared if count == most]
        if len(meant) != 1 or not most or 2 * most < len(about):
            return []
        goal = goals.update(self._tx, meant[0].id, news.progress, news.state)
        if goal.version == meant[0].version:
            return []
        return [self._changed(LinkType.ADVANCES, goal)]

    def _open_goals(self) -> list[Memory]:
        found = self._tx.seen_in_group(goals.ALL_GOALS)
        if self._message.audience is not None:
            found = self._same_audience(found)
        return [goal for goal in found if goal.user_id and not goal.is_put_away(self._tx.now)]

    def _choice(self, choice: findings.Choice) -> list[Saved]:
        """A switch extends the chain of the decision that chose what is being given up."""
        title, fields = choice.title, self._fields
        # One thing may have been chosen for several matters, so the matter that is named is first.
        for old, known in sorted(self._decisions(), key=lambda each: each[1].title != choice.title):
            chosen = name_key(known.chosen or "")
            untitled = known.title == known.chosen
            same_matter = title is None or untitled or name_key(title) == name_key(known.title)
            if chosen == name_key(choice.chosen) and same_matter:
                weighed = {"", *map(name_key, known.options)}
                same_reason = choice.rationale in (None, known.rationale)
                if same_reason and name_key(choice.instead_of or "") in weighed:
                    return self._said_again(old)
            elif choice.instead_of and chosen == name_key(choice.instead_of):
                if untitled:
                    fields = {**fields, "links": [{"type": "supersedes", "target_id": old.id}]}
                elif title is None or set(terms(title)) & set(terms(known.title)):
                    title = known.title
                break
        options = tuple(filter(None, [choice.instead_of]))
        title = title or choice.chosen
        saved = decisions.record(self._tx, fields, title, options, choice.chosen, choice.rationale)
        return self._from_it(saved)

    def _decisions(self) -> Iterator[tuple[Memory, DecisionDetails]]:
        tx = self._tx
        for memory in self._same_audience(tx.seen_in_group(("kind", "decision"))):
            ours = memory.user_id is not None and memory.project == tx.caller.project
            if (
                ours
                and isinstance(memory.details, DecisionDetails)
                and not memory.is_put_away(tx.now)
            ):
                yield memory, memory.details

    def _relationship(self, finding: findings.Relationship) -> list[Saved]:
        tx, triple = self._tx, (finding.subject, finding.predicate, finding.object)
        if not finding.ended:
            return self._from_it(declaring.add_relation(tx, self._fields, *triple))
        draft = {**self._fields, "kind": "relation", "text": " ".join(triple)}
        ended = propose({**draft, "details": RelationDetails(*triple)}, tx.caller, tx.now).memory
        return [self._changed(LinkType.SUPERSEDES, m) for m in declaring.end_relation(tx, ended)]

    def _tie_to_its_fact(self, relation: Saved, saved: Sequence[Saved]) -> None:
        """The two say the same, so erasing the fact erases the relation."""
        ends = ends_of(relation.memory)
        for fact in (each.memory for each in saved if each.memory.kind == "fact"):
            if relation.outcome is not Outcome.UPDATED and all(has_name(fact, end) for end in ends):
                derive(self._tx, relation.memory, fact, known=relation.outcome is Outcome.DUPLICATE)
                return

    def _concept(self, finding: findings.ConceptValue) -> list[Saved]:
        known = (c for c in looked_for(self._tx, self._subjects) if c.keyword == finding.keyword)
        if (concept := next(known, None)) is None:
            return []
        tx, keyword, subject = self._tx, concept.keyword, concept.subject
        stored = self._same_audience(tx.seen_in_group(("kind", "concept")))
        holder = next((m for m in stored if _holds(tx, m, concept)), None)

        def set_to(fields: Draft, values: list[object]) -> Saved:
            given = json.dumps(values)
            return concepts.save_concept(tx, fields, keyword, values=given, subject=subject)

        if concept.many:
            return self._add_to_list(holder, [finding.value], set_to)
        if holder is not None and lists.item_key(finding.value) in lists.items_of(holder):
            return self._said_again(holder)
        value = json.dumps(finding.value)
        saved = concepts.save_concept(tx, self._fields, keyword, value, subject=subject)
        return self._from_it(saved)

    def _working(self, finding: findings.WorkingValue) -> list[Saved]:
        if (session_id := self._message.session_id) is None:
            return []
        # The capacity is the caller's to set, so learning pushes out none of their slots.
        saved = working.set_slot(
            self._tx,
            self._fields,
            session_id,
            finding.slot,
            json.dumps(finding.value),
            capacity=working.MOST_SLOTS,
        )
        return self._from_it(saved)

    def _report(self, report: findings.Report) -> list[Saved]:
        """It counts once for each recall, however often it is said."""
        tx = self._tx
        earlier = (entry for entry in self._recalls if entry.at <= self._message.occurred_at)
        for entry in sorted(earlier, key=lambda entry: entry.at, reverse=True):
            for memory in filter(None, map(tx.find, entry.memory_ids)):
                if isinstance(known := memory.details, ProcedureDetails) and tx.caller.sees(
                    memory.reach
                ):
                    if known.last_used_at is not None and known.last_used_at >= entry.at:
                        return []
                    counted = procedures.record_outcome(tx, memory.id, report.success)
                    return [Saved(counted, Outcome.UPDATED)]
        return []


def _topic(finding: findings.Finding) -> str | None:
    match finding:
        case findings.ConceptValue(keyword):
            return f"concept:{keyword}"
        case findings.Report():
            return None
    return findings.kind_of(finding)


def _topic_of(learned: Memory) -> str:
    details = learned.details
    return f"concept:{details.keyword}" if isinstance(details, ConceptDetails) else learned.kind


def _holds(tx: Transaction, memory: Memory, concept: ConceptDetails) -> bool:
    """Whether a new value of the concept would replace this memory's."""
    known, ours = memory.details, memory.user_id and memory.project == tx.caller.project
    if not ours or not isinstance(known, ConceptDetails) or memory.is_put_away(tx.now):
        return False
    return (known.keyword, known.subject) == (concept.keyword, concept.subject)


def looked_for(tx: Transaction, subjects: Collection[str]) -> list[ConceptDetails]:
    """With subjects named, a concept of `everything` is learned for the first of them."""
    named = [check_term("subjects", subject) for subject in subjects]
    known = concepts.registered(tx)
    if not named:
        return known
    general = (concept for concept in known if concept.subject == EVERYTHING)
    theirs = [concept for concept in known if concept.subject in named]
    return theirs + [replace(concept, subject=named[0], value=None) for concept in general]


def _with_languages_joined(found: Iterable[findings.Finding]) -> list[findings.Finding]:
    """So that one message makes one value of the slot."""
    languages, others = [], []
    for each in found:
        if isinstance(each, findings.ProfileValue) and each.slot == "languages" and not each.ended:
            languages.append(each.value)
        else:
            others.append(each)
    return others + [findings.ProfileValue("languages", ", ".join(languages))] * bool(languages)
