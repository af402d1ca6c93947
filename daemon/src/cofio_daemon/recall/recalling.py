"""Recall: the block for a prompt, and the log of what each one held."""

import secrets
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from heapq import nlargest
from itertools import compress

from cofio_daemon.domain import limits, recall_log
from cofio_daemon.domain.caller import Caller
from cofio_daemon.domain.clock import to_micros
from cofio_daemon.domain.errors import invalid
from cofio_daemon.domain.recall_log import RecallEntry
from cofio_daemon.index.catalog import model_named
from cofio_daemon.index.reader import View
from cofio_daemon.recall import weights
from cofio_daemon.recall.block import Block, Packer, Shown
from cofio_daemon.recall.connections import pack_connections, pack_relationships, without_told
from cofio_daemon.recall.excerpt import excerpt_of
from cofio_daemon.recall.novelty import Showings, Version, is_chatter
from cofio_daemon.recall.paging import Page, Paging
from cofio_daemon.recall.prefix import pack_portraits, pack_prefix
from cofio_daemon.recall.ranking import Match
from cofio_daemon.recall.searching import Question, Search, Searcher
from cofio_daemon.recall.sections import choose, group_of
from cofio_daemon.recall.session import answers_to, pack_brief, pack_session
from cofio_daemon.store.store import Store
from cofio_daemon.store.tables import RECALLS
from cofio_daemon.write.check import check_identifier


@dataclass(frozen=True, slots=True)
class Occasion:
    """What a block is for."""

    session_id: str | None = None
    run_id: str | None = None
    budget_tokens: int = 1200
    history_turns: int = 0
    include_hot: bool = False
    model: str | None = None
    only_new: bool = False
    peek: bool = False

    def __post_init__(self) -> None:
        for field in ("session_id", "run_id"):
            if (name := getattr(self, field)) is not None:
                check_identifier(field, name)
        for field in ("budget_tokens", "history_turns"):
            if (number := getattr(self, field)) < 0:
                raise invalid(field, f"must be 0 or more, not {number}")
        if self.history_turns and self.session_id is None:
            raise invalid("history_turns", "needs a session_id, to know whose turns to show")
        if self.only_new and self.session_id is None:
            raise invalid("only_new", "needs a session_id, to know what has been shown")
        if self.only_new and (self.history_turns or self.include_hot):
            raise invalid("only_new", "shows matches alone: drop history_turns and include_hot")


class Recaller:
    def __init__(self, searcher: Searcher, store: Store) -> None:
        self._searcher = searcher
        self._store = store
        self._showings = Showings(store)

    def recall(self, caller: Caller, question: Question, occasion: Occasion) -> Block:
        if occasion.only_new and occasion.session_id is not None:
            return self._news(caller, question, occasion, occasion.session_id)
        brief = not question.text.strip()
        caches = self._searcher.caches
        asked = repr((caller, question, replace(occasion, run_id=None)))
        with self._searcher.reader.locked(caller) as view:
            if (block := caches.block(view, asked)) is not None:
                return self._record(view, block, occasion, brief=brief)
            if brief:
                packer = begin_block(view, occasion)
                pack_brief(packer, view, question.where)
                caches.keep(view, asked, block := packer.block(degraded=False))
                return self._record(view, block, occasion, brief=True)
        with self._searcher.begin(caller, question) as search:
            chosen = choose(search, occasion.budget_tokens)
            self._searcher.note_followed(search.view, () if occasion.peek else chosen)
            caches.keep(search.view, asked, block := _answer(search, chosen, occasion))
            return self._record(search.view, block, occasion)

    def log(
        self, caller: Caller, paging: Paging, run_id: str | None = None, last: int | None = None
    ) -> Page[RecallEntry]:
        equal = {"owner": caller.user_id} | ({} if run_id is None else {"run_id": run_id})
        oldest = self._searcher.reader.clock() - recall_log.KEPT_FOR
        entries = [
            entry
            for entry in self._store.read(RECALLS, **equal)
            if entry.at >= oldest and caller.reads_project(entry.project)
        ]
        if last is not None:
            entries = nlargest(limits.check_range("last", last, 1, 1000), entries, lambda e: e.at)
        page = paging.page(
            entries, lambda e: (to_micros(e.at), e.id, 0), lambda e: 32 * len(e.versions)
        )
        with self._searcher.reader.locked(caller) as view:
            return Page([_without_hidden(entry, view) for entry in page.items], page.next_token)

    def _news(self, caller: Caller, question: Question, occasion: Occasion, session: str) -> Block:
        """It is never cached: asking once changes the answer."""
        if not question.text.strip():
            raise invalid("query", "must not be blank with only_new; a brief is always whole")
        if question.min_relevance is None:
            question = replace(question, min_relevance=weights.STRONG_MATCH)
        shown = self._showings.of(caller.user_id, session)
        with self._searcher.begin(caller, question) as search:
            view, packer = search.view, _empty_block(search.view, occasion)
            chosen = choose(search, occasion.budget_tokens, apart_from=session)
            earlier = filter(None, (view.find(memory_id) for memory_id, _ in shown))
            told = [memory for memory in earlier if (memory.id, memory.version) in shown]
            new = [m for m in chosen if (m.memory.id, m.memory.version) not in shown]
            self._searcher.note_followed(view, () if occasion.peek else new)
            _pack_with_answers(packer, search, without_told(view, new, told, question.where), shown)
            pack_connections(packer, view)
            return self._record(view, packer.block(degraded=search.degraded), occasion)

    def _record(
        self, view: View, block: Block, occasion: Occasion, *, brief: bool = False
    ) -> Block:
        if not occasion.peek:
            self._count(view, block, occasion, brief)
        counted = [
            Shown(title, list(map(view.show, memories))) for title, memories in block.sections
        ]
        return replace(block, sections=counted)

    def _count(self, view: View, block: Block, occasion: Occasion, brief: bool) -> None:
        shown = [memory for section in block.sections for memory in section.memories]
        self._searcher.count_recalled(view, shown)
        entry = RecallEntry(
            id=secrets.token_hex(10),
            owner=view.caller.user_id,
            at=view.now,
            memory_ids=tuple(memory.id for memory in shown),
            versions=tuple(memory.version for memory in shown),
            project=view.caller.project,
            run_id=occasion.run_id,
            session_id=occasion.session_id,
            brief=brief,
        )
        self._store.note(RECALLS, [entry])
        self._showings.note(entry)


def _without_hidden(entry: RecallEntry, view: View) -> RecallEntry:
    """Another of the user's agents may have recalled what this one cannot see."""

    def is_seen(memory_id: str) -> bool:
        if any(memory_id in index.catalog.current for index in view.indexes):
            return view.find(memory_id) is not None
        # It was erased, or is in a namespace that is not open here.
        return view.caller.token.is_admin

    seen = list(map(is_seen, entry.memory_ids))
    return entry._replace(
        memory_ids=tuple(compress(entry.memory_ids, seen)),
        versions=tuple(compress(entry.versions, seen)),
    )


def _empty_block(view: View, occasion: Occasion) -> Packer:
    if occasion.model is not None:
        model_named(view.indexes[0].catalog, view.caller.user_id, occasion.model)
    return Packer(occasion.budget_tokens, view.caller.timezone, occasion.model)


def begin_block(view: View, occasion: Occasion, *, alone: bool = False) -> Packer:
    packer = _empty_block(view, occasion)
    pack_prefix(packer, view, include_hot=occasion.include_hot)
    if occasion.session_id is not None:
        pack_session(packer, view, occasion.session_id, occasion.history_turns, alone=alone)
    return packer


def _answer(search: Search, chosen: Sequence[Match], occasion: Occasion) -> Block:
    view = search.view
    packer = begin_block(view, occasion, alone=not chosen)
    for match in without_told(view, chosen, packer.told, search.question.where):
        _pack_match(packer, search, match)
    if not chosen:
        pack_portraits(packer, view, search.question.where)
    pack_relationships(packer, search)
    pack_connections(packer, view)
    return packer.block(degraded=search.degraded)


def _pack_match(packer: Packer, search: Search, match: Match) -> None:
    memory = search.view.show(match.memory)
    if not packer.shows(memory):
        summary = memory.kind == "summary" and not memory.synthesized
        # Half of a procedure or of a decision would mislead.
        whole = summary or memory.kind in ("procedure", "decision")
        text = memory.text if whole else _marked(excerpt_of(match, search.query), memory.text)
        packer.add(group_of(memory.kind).section, memory, text, may_shorten=whole)


def _pack_with_answers(
    packer: Packer, search: Search, matches: Sequence[Match], shown: Container[Version]
) -> None:
    """A prompt is like an earlier request, and seldom like what settled it."""
    answers = answers_to(search.view, (match.memory for match in matches), search.question.where)
    for match in matches:
        _pack_match(packer, search, match)
        answer = answers.get(match.memory.id) if packer.shows(match.memory) else None
        if answer and not is_chatter(answer) and (answer.id, answer.version) not in shown:
            section = group_of(answer.kind).section
            packer.add(section, search.view.show(answer), room=packer.left // 2, may_shorten=True)


def _marked(excerpt: str, text: str) -> str:
    """Shows where an excerpt has left something out."""
    if excerpt is text:
        return text
    whole = text.strip()
    return "…" * (not whole.startswith(excerpt)) + excerpt + "…" * (not whole.endswith(excerpt))
