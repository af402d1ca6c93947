"""Keeps a `mentions` link from each chunk with a wikilink to the note that it names."""

from collections.abc import Iterable
from functools import cache, partial
from pathlib import PurePath

from cofio_daemon.domain.links import WIKILINK_MARK, Link, LinkType
from cofio_daemon.domain.memory import Memory
from cofio_daemon.store.digests import wikilinks_of
from cofio_daemon.text.wikilinks import Wikilink, note_form, note_name
from cofio_daemon.write.chunks import position_of
from cofio_daemon.write.transaction import Transaction


def link_to(tx: Transaction, owner: str, paths: Iterable[str]) -> None:
    """These files have come, changed or gone, and others may name them."""
    names = set(map(note_name, paths))
    link_from(tx, [chunk for name in names for chunk in tx.in_group(owner, ("wikilink", name))])


def link_from(tx: Transaction, chunks: Iterable[Memory]) -> None:
    nearest_notes = cache(partial(_nearest_notes, tx))

    @cache
    def target_of(owner: str, path: str, link: Wikilink) -> Memory | None:
        notes = nearest_notes(owner, link.target)
        start = next((notes[folder] for folder in PurePath(path).parents if folder in notes), None)
        return _under_heading(tx, start, link.heading) if start and link.heading else start

    unwanted: list[str] = []
    for chunk in filter(wikilinks_of, chunks):
        targets = filter(
            None, (target_of(chunk.owner, _path(chunk), to) for to in wikilinks_of(chunk))
        )
        links = (
            Link.between(chunk.owner, chunk.id, LinkType.MENTIONS, target.id, tx.now)
            for target in targets
            if target.id != chunk.id
        )
        wanted = {link.id + WIKILINK_MARK: link for link in links}
        stored = {link.id for link in tx.links_of(chunk.id) if link.source_id == chunk.id}
        unwanted += (
            link_id for link_id in stored - wanted.keys() if link_id.endswith(WIKILINK_MARK)
        )
        for link_id in wanted.keys() - stored:
            tx.put_link(wanted[link_id]._replace(id=link_id))
    tx.erase_rows(unwanted)


def _nearest_notes(tx: Transaction, owner: str, target: str) -> dict[PurePath, Memory]:
    """For each folder, the start of the shallowest note below it that has this name."""
    starts = tx.in_group(owner, ("note", note_name(target)))
    named = (s for s in starts if note_form(_path(s)).endswith("/" + target.lstrip("./")))
    deepest_first = sorted(named, key=lambda s: (_path(s).count("/"), _path(s)), reverse=True)
    return {folder: start for start in deepest_first for folder in PurePath(_path(start)).parents}


def _under_heading(tx: Transaction, start: Memory, heading: str) -> Memory:
    headed = (
        chunk
        for chunk in tx.in_group(start.owner, ("file", _path(start)))
        if chunk.source and note_form(chunk.source.heading or "") == heading
    )
    return min(headed, key=position_of, default=start)


def _path(chunk: Memory) -> str:
    return chunk.file or ""
