"""Consolidation: episodes become summaries and beliefs, and wordings of one fact become one."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil
from typing import ClassVar

from cofio_daemon.claims.paraphrases import says_the_same
from cofio_daemon.domain import limits
from cofio_daemon.domain.errors import invalid
from cofio_daemon.domain.filters import Filter
from cofio_daemon.domain.kinds import KINDS
from cofio_daemon.domain.memory import Memory, Status
from cofio_daemon.index.embedder import Embedder
from cofio_daemon.recall.floor import at_least
from cofio_daemon.recall.searching import Question, Searcher
from cofio_daemon.upkeep import schemas
from cofio_daemon.upkeep.clusters import Space, by_place, place_of
from cofio_daemon.upkeep.growing import grown, made_from
from cofio_daemon.upkeep.plans import Action, Step, Survey, counted
from cofio_daemon.upkeep.synthesis import BELIEF, SUMMARY, blank, made_of, worked
from cofio_daemon.upkeep.wording import account_of, quotes_whole

_LARGEST_BUNDLE, _BUNDLE_BYTES = 64, 6000
# Mean cosines: of episodes on one topic, of tries of one approach, and of wordings of one fact.
_RELATED, _SAME_APPROACH, _SAME_MEANING = 0.35, 0.52, 0.75
_WORDINGS_COMPARED = 3
# A weak hit costs a search little, but here it would be archived with the rest.
_LEAST_RELEVANCE = 0.3
_NUMBER = re.compile(r"\d+")
_CLAIM_KINDS = tuple(name for name, kind in KINDS.items() if kind.claims in ("facts", "lessons"))


@dataclass(frozen=True, slots=True)
class Consolidation:
    name: ClassVar[str] = "consolidation"

    searcher: Searcher
    embedder: Embedder
    query: str | None = None
    bundle_size: int = 16
    window_hours: float | None = None
    older_than_days: float = 0
    keep_sources: bool = False
    #: For a daily run: a bundle that is not full waits until its first episode is this old.
    patience_days: float = 0

    def __post_init__(self) -> None:
        if self.bundle_size < 2:
            raise invalid("bundle_size", f"must be at least 2, not {self.bundle_size}")
        limits.check_amount("window_hours", self.window_hours or 0)
        limits.check_amount("older_than_days", self.older_than_days)
        if self.query is not None and not Question(self.query).text.strip():
            raise invalid("query", "must not be blank; leave it out to take all episodes")

    def plan(self, survey: Survey) -> Iterator[Step]:
        if (encoder := survey.encoder(self.embedder)) is None:
            return
        space, is_found = Space(survey.index), self._finder(survey)
        tried = Filter(kinds=("episode",), statuses=(Status.ACTIVE, Status.ARCHIVED))
        episodes = survey.memories(tried, lambda facet: True)
        chosen = [e for e in episodes if e.status is Status.ACTIVE and self._is_due(survey, e)]
        chosen = list(filter(is_found, chosen))
        yield from self._bundles(survey, space, chosen)
        yield from _beliefs(survey, space, episodes, {episode.id for episode in chosen})
        where = Filter(kinds=_CLAIM_KINDS, statuses=(Status.ACTIVE,))
        claims = survey.memories(where, lambda facet: not facet.chunk)
        claims = [memory for memory in claims if is_found(memory) and not memory.synthesized]
        merged: set[str] = set()
        for step in _merges(survey, space, claims):
            merged.update(twin.id for twin in step.archived)
            yield step
        yield from schemas.plan(survey, encoder, [m for m in claims if m.id not in merged])

    def _finder(self, survey: Survey) -> Callable[[Memory], bool]:
        if self.query is None:
            return lambda memory: True
        found: set[str] = set()
        for kinds in (("episode",), _CLAIM_KINDS):
            question = Question(self.query, Filter(kinds=kinds))
            with self.searcher.begin(survey.view.caller, question, [survey.index.owner]) as search:
                matches = search.relevant(search.ranked(limits.HITS), search.query.searched)
                ids = [match.memory.id for match in at_least(matches, _LEAST_RELEVANCE)]
            found.update(ids)
            if len(ids) == limits.HITS:
                survey.notes.append(f"Only the query's best {limits.HITS} matches were taken.")
        return lambda memory: memory.id in found

    def _is_due(self, survey: Survey, episode: Memory) -> bool:
        days = survey.days_since(episode.occurred_at)
        recent = self.window_hours is None or 24 * days <= self.window_hours
        return recent and days >= self.older_than_days

    def _bundles(self, survey: Survey, space: Space, episodes: Sequence[Memory]) -> Iterator[Step]:
        for group in by_place([episode for episode in episodes if _is_free(survey, episode)]):
            for topic in [group] if self.query else space.clusters(group, _RELATED):
                topic.sort(key=lambda episode: episode.occurred_at)
                for bundle in self._cut(survey, topic):
                    yield self._summarized(survey, bundle)

    def _summarized(self, survey: Survey, bundle: tuple[Memory, ...]) -> Step:
        summary = made_of(blank(SUMMARY, bundle[0], survey.now), bundle, survey.now)
        how = "that match the query" if self.query else "on one topic"
        reason = f"{counted(len(bundle), 'episode')} {how}"
        if self.keep_sources or summary is None:
            return Step(Action.SUMMARIZE, reason, bundle, summary)
        whole = tuple(episode for episode in bundle if quotes_whole(summary.text, episode))
        if shortened := len(bundle) - len(whole):
            reason += f"; not archived, since it shortens them: {shortened}"
        return Step(Action.SUMMARIZE, reason, bundle, summary, whole)

    def _cut(self, survey: Survey, topic: Sequence[Memory]) -> Iterator[tuple[Memory, ...]]:
        """In the order of time, and small enough for a summary to keep what each one says."""
        mean_bytes = sum(len(account_of(episode).encode()) for episode in topic) / len(topic)
        size = min(self.bundle_size, _LARGEST_BUNDLE, int(_BUNDLE_BYTES / mean_bytes))
        count = ceil(len(topic) / size)
        if self.patience_days:
            cuts = [number * size for number in range(count + 1)]
        else:
            cuts = [number * len(topic) // count for number in range(count + 1)]
        for start, end in pairwise(cuts):
            waited = survey.days_since(topic[start].occurred_at) >= self.patience_days
            if len(bundle := tuple(topic[start:end])) == size or (waited and len(bundle) > 1):
                yield bundle


def _is_free(survey: Survey, episode: Memory) -> bool:
    """A summary would not expire, go stale or fill a slot as the episode does."""
    if survey.protection(episode) or episode.expires_at or episode.files or episode.key:
        return False
    return not any(made.is_current(survey.now) for made in made_from(survey, episode, SUMMARY))


def _beliefs(
    survey: Survey, space: Space, episodes: Sequence[Memory], chosen: set[str]
) -> Iterator[Step]:
    """Archived episodes count too, or tries that are weeks apart would never add up."""
    trials = [e for e in episodes if worked(e) is not None and e.expires_at is None]
    for group in by_place(trials):
        # By meaning alone, two approaches to one service are as alike as two tries of one.
        for cluster in space.clusters(group, _SAME_APPROACH, by_words_too=True):
            if any(episode.id in chosen for episode in cluster):
                yield from grown(survey, Action.BELIEVE, BELIEF, cluster, _record)


def _record(episodes: Sequence[Memory]) -> str:
    outcomes = Counter(map(worked, episodes))
    return f"{outcomes[True]} of {counted(len(episodes), 'similar episode')} ended in success"


def _merges(survey: Survey, space: Space, claims: Sequence[Memory]) -> Iterator[Step]:
    def place(memory: Memory) -> tuple[object, ...]:
        # Reading the words is the costly part, and most facts that look alike differ in a number.
        numbers = frozenset(_NUMBER.findall(memory.text))
        return place_of(memory), memory.kind, memory.files, repr(memory.metadata), numbers

    def standing(memory: Memory) -> tuple[object, ...]:
        usage = survey.usage(memory)
        return _must_stay(survey, memory), usage.recall_count if usage else 0, memory.confidence

    for group in by_place([memory for memory in claims if memory.expires_at is None], place):
        first_of: dict[str, Memory] = {}
        wordings = defaultdict[str, list[Memory]](list)
        for memory, near in space.neighbours(group, _SAME_MEANING, _WORDINGS_COMPARED):
            firsts = (first_of.get(other.id, other) for other in near)
            if first := next((m for m in firsts if says_the_same(m.text, memory.text)), None):
                first_of[memory.id] = first
                wordings[first.id].append(memory)
        for later in wordings.values():
            kept, *others = sorted([first_of[later[0].id], *later], key=standing, reverse=True)
            if twins := tuple(other for other in others if not _must_stay(survey, other)):
                reason = f"{counted(1 + len(twins), 'wording')} of one statement"
                yield Step(Action.MERGE, reason, (kept, *twins), kept.surer(survey.now), twins)


def _must_stay(survey: Survey, memory: Memory) -> bool:
    return bool(survey.protection(memory) or memory.key)
