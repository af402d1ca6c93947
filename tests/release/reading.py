"""All that a committed store holds, read through the SDK, as lists of plain values."""

import io
import json
from dataclasses import fields, is_dataclass
from datetime import datetime, timedelta
from pathlib import Path

from cofio import Memory
from tests.release.furnishing import WRITTEN_AT

STORES, EXPORTS = (Path(__file__).with_name(name) for name in ("stores", "exports"))
#: In the encrypted home.
KEY_FILE = "throwaway.key"
#: One memory has expired by then, and the working slot has not.
READ_AT = WRITTEN_AT + timedelta(hours=1)


def read_all(daemon, *, restored=False):
    """A store that was restored from a backup has no events from before, and no tokens."""
    with daemon.connect(user_id="ana", see_all=True) as ana:
        bo = ana.for_user("bo")
        owned = {"ana": ana.export(), "bo": bo.export(), "ops": bo.export(namespace="ops")}
        whole = {f"memories of {owner}": list(records) for owner, records in owned.items()}
        ids = [record.memory.id for record in whole["memories of ana"]]
        links = [link for one in ids for link in ana.graph.links(one) if link.source_id == one]
        (folder,) = ana.sources.list()
        views = {
            "links": sorted(links, key=lambda it: (it.source_id, it.target_id, it.type)),
            "definitions": _definitions(ana),
            "profile": [ana.profile.get()],
            "working": [ana.working("tuesday").snapshot()],
            "concepts": ana.concepts.list(),
            "goals": ana.goals.tree(),
            "decisions": ana.decisions.chain("queue"),
            "entity by its alias": [ana.graph.about("ngo")],
            "relations in April": ana.graph.relations(predicate="sails", at="2026-04-01"),
            "sessions": ana.sessions(),
            "recalls": ana.recalls(),
            "models": ana.parametric.models(),
            "operations": ana.operations(),
            "folders": [{k: v for k, v in vars(folder).items() if k not in ("state", "reason")}],
            "files": ana.sources.files(folder),
            "users": ana.admin.users(),
            "switches": [ana.admin.status().switches],
        }
        if not restored:
            views["events of bo"] = list(bo.events(after_revision=0, follow=False))
            views["tokens"] = ana.admin.tokens()
    return _plain(whole, by_id=False) | _plain(views, by_id=True)


def exported(client):
    client.export_file(file := io.BytesIO())
    return list(map(json.loads, file.getvalue().splitlines()))


def _definitions(client):
    records = (record for record in exported(client) if record["record"] == "definition")
    return sorted(records, key=lambda record: record["id"])


def _plain(value, by_id):
    if by_id and isinstance(value, Memory):
        return value.id
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, dict):
        return {name: _plain(part, by_id) for name, part in value.items()}
    if isinstance(value, list):
        return [_plain(item, by_id) for item in value]
    return value.isoformat() if isinstance(value, datetime) else value
