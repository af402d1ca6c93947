"""Makes files in memory, and reads back what an import stored."""

import io
import json

TOKEN = "ghp_" + "Zx81kQ4mT7vB2nL9cW5yH3dF6sJ0aR8eP1uG"


def lines(*records):
    return "".join(f"{r if isinstance(r, str) else json.dumps(r)}\n" for r in records)


def imported(client, content, **options):
    if not isinstance(content, str | bytes):
        content = json.dumps(content, indent=2)
    data = content.encode() if isinstance(content, str) else content
    return client.import_file(io.BytesIO(data), **options)


def exported(client, **options):
    client.export_file(file := io.BytesIO(), **options)
    return file.getvalue()


def records_in(data, sort):
    return [record for record in map(json.loads, data.splitlines()) if record["record"] == sort]


def stored(client):
    """Oldest first, without the summaries that long conversations get."""
    return [record.memory for record in client.export() if record.memory.kind != "summary"]


def texts(client):
    return [memory.text for memory in stored(client)]


def said(client):
    return [(memory.details.role, memory.text) for memory in stored(client)]


def chat(*turns):
    return [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(turns)]


def adds_nothing_again(client, content, **options):
    before = exported(client)
    again = imported(client, content, **options)
    assert (again.taken, again.links, again.definitions, again.learned) == (0, 0, 0, 0)
    assert exported(client) == before
    return again
