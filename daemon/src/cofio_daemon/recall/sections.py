"""Shares the block's room among the sections, so that no kind crowds out the others."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from cofio_daemon.domain.kinds import KINDS, Section
from cofio_daemon.domain.merit import merit, record_of
from cofio_daemon.recall import weights
from cofio_daemon.recall.novelty import is_chatter
from cofio_daemon.recall.plan import Intent
from cofio_daemon.recall.ranking import Match
from cofio_daemon.recall.searching import Search
from cofio_daemon.recall.session import is_talk
from cofio_daemon.text.small_talk import is_small_talk


class Group(NamedTuple):
    section: Section
    #: Preferences seldom share words with what they bear on, so they have places of their own.
    preferences: bool = False


_PLACES = {
    Group(Section.MEMORIES): 10,
    Group(Section.MEMORIES, preferences=True): 3,
    Group(Section.DECISIONS): 2,
    Group(Section.PROCEDURES): 2,
    Group(Section.SKILLS): 2,
    Group(Section.LESSONS): 2,
    Group(Section.KNOWLEDGE): 3,
    Group(Section.RELATIONSHIPS): 3,
}
_DOUBLED_BY = {
    Intent.WHEN: (Section.MEMORIES,),
    Intent.HOW_TO: (Section.PROCEDURES, Section.SKILLS, Section.LESSONS, Section.KNOWLEDGE),
    Intent.WHY: (Section.DECISIONS, Section.LESSONS),
    Intent.WHO: (Section.RELATIONSHIPS, Section.MEMORIES),
}
# Beside each group's places, the best hits of any kind are offered: one for this many tokens.
_TOKENS_PER_HIT, _FEWEST_HITS, _MOST_HITS = 50, 10, 200
# Preferences are judged among themselves. Among fewer than this, the floor would be too low.
_FEWEST_RIVALS = 10


def group_of(kind: str) -> Group:
    # A rule that found no room in the prefix can still be relevant.
    section = Section.MEMORIES if KINDS[kind].standing else KINDS[kind].section
    return Group(section, kind == "preference")


def choose(search: Search, budget: int, *, apart_from: str | None = None) -> list[Match]:
    """What deserves room, in that order: the groups take turns, in proportion to their places.

    Small talk takes none, and brings up no talk. What was said in the session `apart_from` takes
    none, and nor does the chatter of others.
    """
    count = min(max(budget // _TOKENS_PER_HIT, _FEWEST_HITS), _MOST_HITS)
    ranked = [match for match in search.ranked(count, group_of) if _tells(match, apart_from)]
    if is_small_talk(search.question.text):
        ranked = [match for match in ranked if not is_talk(match.memory)]
    relevant = search.relevant(ranked, search.query.searched)
    leading = {id(match) for match in relevant[:count]}
    by_group: defaultdict[Group, list[Match]] = defaultdict(list)
    for match in ranked:
        by_group[group_of(match.memory.kind)].append(match)
    doubled = _DOUBLED_BY.get(search.query.plan.intent, ())
    turns = []
    for group, matches in by_group.items():
        places = _PLACES[group] * (2 if group.section in doubled and not group.preferences else 1)
        if group.preferences:
            fit = search.relevant(matches, max(_preferences_searched(search), _FEWEST_RIVALS))
        else:
            # It must pass the floor beside the best hit of any kind, and by itself.
            beside = {id(match) for match in relevant}
            fit = [m for m in search.relevant(matches, search.query.searched) if id(m) in beside]
        if any(record_of(match.memory)[1] for match in fit):
            matches.sort(key=lambda match: match.relevance * merit(match.memory), reverse=True)
            fitting = {id(match) for match in fit}
            fit = [match for match in matches if id(match) in fitting]
        placed = {id(match) for match in fit[:places]}
        chosen = [match for match in matches if id(match) in placed or id(match) in leading]
        turns += [(place / places, match) for place, match in enumerate(chosen)]
    return [match for _, match in sorted(turns, key=lambda turn: (turn[0], -turn[1].score))]


def _tells(match: Match, apart_from: str | None) -> bool:
    memory = match.memory
    if memory.kind == "message" and is_small_talk(memory.text):
        return False
    if apart_from is None:
        return match.relevance >= weights.CHATTER_RELEVANCE or not is_chatter(memory)
    return not (memory.session_id == apart_from and is_talk(memory)) and not is_chatter(memory)


def relationships_shown(intent: Intent) -> int:
    doubled = Section.RELATIONSHIPS in _DOUBLED_BY.get(intent, ())
    return _PLACES[Group(Section.RELATIONSHIPS)] * (2 if doubled else 1)


def _preferences_searched(search: Search) -> int:
    count = 0
    for pool in search.pools:
        traits = pool.index.traits
        ours = [facet is not None and group_of(facet.kind).preferences for facet in traits.facets]
        count += int(np.count_nonzero(np.take(ours, traits.facet.values) & pool.mask))
    return count
