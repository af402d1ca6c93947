"""The home, and how the daemon starts and stops in it."""

import re
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import cofio
from tests.daemons import ROOT, Daemon, wait_for
from tests.store.files import rows


def test_a_deep_home_with_an_odd_name_is_private_and_opens_in_plain_lancedb(tmp_path):
    parent = tmp_path / ("deep" * 30) / "Zoë's 100%25 notes #1?"
    parent.mkdir(parents=True)
    daemon = Daemon(parent / "home")
    try:
        with daemon.start().connect(user_id="ana") as client:
            kept = client.add("The locker is number 12", scopes=["gym"], metadata={"row": 3}).memory
            client.forget(client.add("This one is erased"))
            assert client.search("locker")[0].memory.id == kept.id
            client.admin.compact()
        assert daemon.endpoint.socket.parent.stat().st_mode & 0o777 == 0o700
        assert daemon.stop() == 0
    finally:
        daemon.kill()
    assert daemon.home.stat().st_mode & 0o777 == 0o700
    assert [path for path in daemon.home.rglob("*") if path.stat().st_mode & 0o077] == []
    assert list(parent.parent.iterdir()) == [parent]

    copy = shutil.copytree(daemon.home, tmp_path / "copy")
    (row,) = rows(copy, "memories")
    assert (row["id"], row["owner"], row["text"]) == (kept.id, "ana", kept.text)
    assert (row["scopes"], row["metadata"]) == (["gym"], '{"row":3}')
    assert row["created_at"] == kept.created_at
    assert [(row["id"], len(row["vector"])) for row in rows(copy, "vectors")] == [(kept.id, 384)]

    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/storage.md").read_text(), re.S)
    printed = subprocess.check_output([sys.executable, "-c", example], cwd=tmp_path, text=True)
    assert printed == f"{[{'owner': 'ana', 'text': kept.text}]}\n"


def test_sigterm_finishes_the_calls_under_way_and_empties_the_journal(own_daemon):
    items = [{"text": f"Crate {number} holds apples"} for number in range(400)]
    with own_daemon.start().connect() as client, ThreadPoolExecutor() as pool:
        stream = client.for_user("nobody").events()
        batch = pool.submit(client.add_many, items)
        wait_for(lambda: client.admin.status().pending_embeddings)
        assert not batch.done()
        assert own_daemon.stop() == 0
        assert len(batch.result()) == len(items)
        with pytest.raises(cofio.Unavailable, match="the daemon is stopping"):
            next(stream)
    assert len(rows(own_daemon.home, "memories")) == len(items)
    with closing(sqlite3.connect(own_daemon.home / "store" / "journal.db")) as journal:
        assert journal.execute("SELECT * FROM pending").fetchall() == []
    assert not own_daemon.endpoint.socket.exists()
