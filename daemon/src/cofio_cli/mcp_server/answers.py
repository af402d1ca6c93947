"""What the tools say: bounded, and as JSON, so that a stored text cannot pass for anything else."""

import json
from typing import Any

from cofio import Block, Bundle, Hits, Memory, MessageDetails, Receipt, Saved, Status, UpkeepReport

# A whole memory fits, so a search for one hit reads all of it.
_SEARCH_BYTES = 8192
_MENTION_BYTES, _LABEL_BYTES = 300, 40
_MOST_LISTED = 8

_NOTHING = "Nothing relevant is remembered."
_DEGRADED = (
    "Matched by words alone, so other wordings may be missed: the embedding model is missing or "
    "behind. `cofio status` says why."
)
_STILL_RECALLED = (
    "These are still recalled. `update` each that no longer holds, with outdated=true."
)


def of_save(saved: Saved, alike: list[Memory]) -> str:
    rivals = [*saved.conflicts, *alike][:_MOST_LISTED]
    return _json(
        outcome=saved.outcome,
        memory=_described(saved.memory),
        secrets_left_out=saved.redactions,
        replaced=[_described(memory) for memory in saved.replaced[:_MOST_LISTED]],
        may_disagree_with=[_described(memory) for memory in rivals],
        notes=[_STILL_RECALLED] * bool(rivals),
    )


def of_change(memory: Memory) -> str:
    return _json(memory=_described(memory))


def of_search(hits: Hits) -> str:
    share = _SEARCH_BYTES // max(len(hits), 1)
    found = [
        _described(hit.memory, share, hit.excerpt) | {"relevance": round(hit.relevance, 2)}
        for hit in hits
    ]
    notes = [_NOTHING] * (not hits) + [_DEGRADED] * hits.degraded
    return _dumps({"hits": found} | _filled(notes=notes))


def of_recall(block: Block) -> str:
    if block.omitted:
        notes = ["More did not fit: raise budget_tokens, or use search."]
    else:
        notes = [] if block.text else [_NOTHING]
    ids = {memory.id: _cut(memory.text, _LABEL_BYTES) for memory in block.memories}
    rest = _json(ids=ids, notes=notes + [_DEGRADED] * block.degraded)
    return f"{block.text}\n{rest}".lstrip()


def of_erasure(memory: Memory, receipt: Receipt) -> str:
    sources = receipt.source_message_ids + receipt.source_memory_ids
    return _json(
        erased=memory.id,
        memories_erased=receipt.memories,
        sources_still_stored=sources[:_MOST_LISTED],
        tuned_models_that_were_taught_it=receipt.models[:_MOST_LISTED],
    )


def of_link(source: Memory, link_type: str, target: Memory) -> str:
    return _json(source=_described(source), type=link_type, target=_described(target))


def of_consolidation(report: UpkeepReport, applied: bool) -> str:
    groups = [*report.bundles, *report.beliefs, *report.merges, *report.schemas]
    if not groups:
        note = "There is nothing to consolidate."
    elif applied:
        note = f"The user can take it back with `cofio undo {report.operation_id}`."
    else:
        note = "This is a preview. Call again with apply=true if the user agrees."
    return _json(
        applied=applied and bool(groups),
        total_groups=len(groups),
        groups=[_group(group) for group in groups[:_MOST_LISTED]],
        notes=[note, *report.notes[:_MOST_LISTED]],
    )


def _group(bundle: Bundle) -> dict[str, Any]:
    return _filled(
        id=bundle.memory_id,
        text=_cut(bundle.text, _MENTION_BYTES),
        reason=_cut(bundle.reason, _MENTION_BYTES),
        total_sources=len(bundle.memories),
        sources=[memory.id for memory in bundle.memories[:_MOST_LISTED]],
    )


def _described(memory: Memory, most: int = _MENTION_BYTES, excerpt: str = "") -> dict[str, Any]:
    text = _cut(memory.text, most)
    if text != memory.text and excerpt:
        text = _cut(excerpt, most)
    flags = {
        memory.status: memory.status != Status.ACTIVE,
        "outdated": memory.tier == "archive",
        "pinned": memory.pinned,
        "stale": memory.stale,
        "shortened": text != memory.text,
    }
    details = memory.details
    return _filled(
        id=memory.id,
        kind=memory.kind,
        date=f"{memory.occurred_at.astimezone():%Y-%m-%d}",
        text=text,
        project=memory.project,
        key=memory.key,
        said_by=details.role if isinstance(details, MessageDetails) else None,
        source=memory.source and str(memory.source),
        files=memory.files[:_MOST_LISTED],
        flags=[name for name, holds in flags.items() if holds],
    )


def _cut(text: str, most: int) -> str:
    start = text.encode()[:most].decode(errors="ignore")
    return text if start == text else f"{start}…"


def _filled(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in (None, [], {})}


def _json(**fields: Any) -> str:
    return _dumps(_filled(**fields))


def _dumps(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
