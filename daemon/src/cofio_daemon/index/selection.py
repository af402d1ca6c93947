"""Which rows of an index a caller and a filter let through."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

import numpy as np

from cofio_daemon.domain.caller import Caller
from cofio_daemon.domain.clock import to_micros
from cofio_daemon.domain.filters import Filter
from cofio_daemon.domain.folders import is_within
from cofio_daemon.domain.memory import CURRENT, Status, Tier
from cofio_daemon.domain.scopes import scope_matcher
from cofio_daemon.index.arrays import Mask
from cofio_daemon.index.labels import METADATA, metadata_label
from cofio_daemon.index.owner import OwnerIndex
from cofio_daemon.index.traits import Facet

_EQUAL = ("session_id", "run_id", "captured_by", "actor_id", "actor_type", "key")
_ALIASED = ("source_agent", "source_phase")


class Selector:
    """Selects for one caller at one moment."""

    def __init__(self, caller: Caller, now: datetime, aliases: Mapping[str, str]) -> None:
        self.caller = caller
        self.now = now
        self.aliases = aliases

    def select(self, index: OwnerIndex, where: Filter, wanted: Callable[[Facet], bool]) -> Mask:
        """`wanted` is the read's own rule, such as which kinds it takes when none are named."""
        traits = index.traits
        live, lapsed = [False], [False]
        for facet in traits.facets:
            if facet is not None:
                seen = wanted(facet) and self.caller.sees(facet.reach)
                seen = seen and (not where.kinds or facet.kind in where.kinds)
                seen = seen and where.pinned in (None, facet.pinned)
                after_expiry = Status.EXPIRED if facet.status in CURRENT else facet.status
                live.append(seen and _admits(where, facet.status, facet.tier))
                lapsed.append(seen and _admits(where, after_expiry, facet.tier))
        if not any(live) and not any(lapsed):
            return np.zeros(len(index.rows), bool)
        mask: Mask = np.array(live).take(traits.facet.values)
        expired = np.flatnonzero(traits.expires.values <= to_micros(self.now))
        mask[expired] = np.array(lapsed).take(traits.facet.values[expired])
        for narrower in (*_by_time(index, where), *self._by_label(index, where)):
            mask &= narrower
        return mask

    def _by_label(self, index: OwnerIndex, where: Filter) -> Iterator[Mask]:
        for field in _EQUAL:
            if (value := getattr(where, field)) is not None:
                yield _labelled(index, field, [value])
        for field in _ALIASED:
            if (name := getattr(where, field)) is not None:
                shown = self.aliases.get(name, name)
                names = index.labels.of(field).values()
                yield _labelled(index, field, (n for n in names if self.aliases.get(n, n) == shown))
        for key, value in (where.metadata or {}).items():
            yield _labelled(index, METADATA + key, [metadata_label(value)])
        if where.scope not in (None, "*"):
            scopes = filter(scope_matcher(where.scope), index.labels.of("scopes").values())
            yield _labelled(index, "scopes", scopes)
        if where.concepts:
            yield _labelled(
                index, "key", (m.key for m in index.catalog.in_group(("kind", "concept")))
            )
        if where.without_file is not None:
            yield ~_labelled(index, "file", [where.without_file])
        if where.paths:
            fields = "files", "file", "document"
            yield np.any([_under(index, field, where.paths) for field in fields], axis=0)


def _admits(where: Filter, status: Status, tier: Tier) -> bool:
    if where.tiers:
        if tier not in where.tiers:
            return False
    elif tier is Tier.ARCHIVE and status in CURRENT:
        return Status.ARCHIVED in where.statuses
    if where.statuses:
        return status in where.statuses
    return where.as_of is not None or status in CURRENT


def _by_time(index: OwnerIndex, where: Filter) -> Iterator[Mask]:
    occurred = index.traits.occurred.values
    if where.since is not None:
        yield occurred >= to_micros(where.since)
    if where.until is not None:
        yield index.traits.began.values < to_micros(where.until)
    if where.as_of is not None:
        moment = to_micros(where.as_of)
        yield (occurred <= moment) & (moment < index.traits.ends.values)


def _under(index: OwnerIndex, field: str, folders: Sequence[str]) -> Mask:
    paths = index.labels.of(field).values()
    return _labelled(index, field, (p for p in paths if any(is_within(p, f) for f in folders)))


def _labelled(index: OwnerIndex, field: str, values: Iterable[Any]) -> Mask:
    mask = np.zeros(len(index.rows), bool)
    labelled = index.labels.of(field)
    for value in values:
        mask[labelled.rows(value)] = True
    return mask
