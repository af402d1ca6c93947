"""Each check of `cofio doctor` names its fix, and the fix works."""

import os
import re
import subprocess
from types import SimpleNamespace

import pytest

from cofio_cli import examining
from cofio_daemon import offline
from tests.store.files import files, flipped, rows
from tests.store.household import FACT, USER, answer, encrypt, exported, texts


def problems(cli, *options):
    """By check."""
    found = cli.json("doctor", *options, status=1)
    assert not found["healthy"]
    return {c["name"]: " ".join(c["problems"]) for c in found["checks"] if c["problems"]}


def largest(folder):
    return max(folder.iterdir(), key=lambda path: path.stat().st_size)


def test_a_sound_home_is_well_until_others_can_open_it(lived_in, own_cli):
    lived_in.start().home.chmod(0o755)
    (said,) = problems(own_cli).values()
    subprocess.run(re.search("Run: (.*)", said)[1], shell=True, check=True)
    lines = own_cli("doctor").stdout.splitlines()
    names = "install", "permissions", "disk", "daemon", "model", "store"
    assert [line.split()[:2] for line in lines[:-1]] == [[name, "ok"] for name in names]
    assert lines[-1] == "All is well."


@pytest.mark.long
def test_a_repair_of_a_sound_store_mends_only_permissions(lived_in, own_cli):
    lived_in.start().home.chmod(0o755)
    assert "had the mode 755, and now has 700" in own_cli("doctor", "--repair").stdout
    assert lived_in.home.stat().st_mode & 0o777 == 0o700
    assert lived_in.process.poll() is None
    assert not (lived_in.home / "store" / "damaged").exists()


@pytest.mark.long
def test_bad_settings_and_a_missing_model_are_named(own_daemon, own_cli, tmp_path):
    own_daemon.configure("ram_budget = 3")
    own_daemon.home.chmod(0o700)
    assert "ram_budget" in problems(own_cli)["daemon"]
    (tmp_path / "no-model").mkdir()
    own_daemon.configure(f"[encoder]\nmodel = '{tmp_path / 'no-model'}'")
    own_daemon.start()
    found = problems(own_cli)
    assert list(found) == ["model"]
    assert "no-model" in found["model"]


def test_a_library_that_does_not_load_is_named(tmp_path, monkeypatch):
    (tmp_path / "grpc.py").write_text("raise ImportError('libfoo is missing')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert examining._install().problems == [
        "A library does not load (ImportError: libfoo is missing). Install Cofio again."
    ]
    (tmp_path / "grpc.py").write_text("import signal; signal.raise_signal(signal.SIGILL)")
    assert "Run the daemon on another machine" in examining._install().problems[0]


def test_a_disk_that_is_nearly_full_and_a_home_of_another_user_are_named(tmp_path, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=5e6))
    assert "has 5 MB free. Make room." in examining._disk(tmp_path).problems[0]
    monkeypatch.setattr("os.getuid", lambda: tmp_path.stat().st_uid + 1)
    assert "sudo chown -R" in examining._permissions([tmp_path], repair=True).problems[0]


@pytest.mark.long
def test_a_changed_byte_in_an_encrypted_table_costs_one_row(furnished, lived_in, own_cli):
    encrypt(lived_in)
    assert lived_in.start().stop() == 0
    store = lived_in.home / "store"
    file = largest(store / "encrypted/memories.lance/data")
    file.write_bytes(damaged := flipped(file.read_bytes(), file.stat().st_size // 2))
    before = files(store / "encrypted")

    assert "run `cofio doctor --repair`" in problems(own_cli)["store"]
    assert files(store / "encrypted") == before

    said = own_cli("doctor", "--repair").stdout
    kept, had = map(int, re.search(r"The table memories keeps (\d+) of (\d+) rows", said).groups())
    assert kept == had - 1
    assert said.splitlines()[-1].startswith("Lost: 1 row of memories. A backup gives back")
    (aside,) = store.glob(f"damaged/20??-??-??-*/**/{file.name}")
    assert aside.read_bytes() == damaged
    whole = {record.memory.text for record in furnished.export}
    assert len(whole - set(texts(lived_in, user_id=USER))) <= 1


@pytest.mark.long
def test_lost_vectors_and_a_ruined_journal_cost_no_memory(furnished, lived_in, own_cli):
    store = lived_in.home / "store"
    os.truncate(largest(store / "lancedb/vectors.lance/data"), 10)
    (store / "journal.db").write_bytes(ruined := b"no database" * 500)
    assert "journal.db is damaged" in problems(own_cli)["daemon"]

    said = own_cli("doctor", "--repair").stdout
    assert "The table vectors keeps" in said and "of vectors" not in said
    assert "The journal was begun again" in said
    assert [path.read_bytes() for path in store.glob("damaged/*/journal.db")] == [ruined]
    assert {r.memory.text for r in exported(lived_in)} == {r.memory.text for r in furnished.export}
    assert answer(lived_in) == FACT


@pytest.mark.long
def test_a_daemon_with_the_last_copy_of_its_key_is_kept_running(lived_in, own_cli):
    right, store = (key := encrypt(lived_in)).read_text(), lived_in.start().home / "store"
    key.write_text("x" * 64)
    # Left by a restore that was killed, so no start would take it.
    store.with_suffix(".restored").mkdir()
    assert "another key than the store's" in own_cli("restart", status=1).stderr
    key.unlink()
    assert "cannot be read" in own_cli("restart", status=1).stderr
    os.truncate(largest(store / "encrypted/recalls.lance/data"), 10)
    said = problems(own_cli, "--repair")["store"]
    assert f"{key} cannot be read" in said and "Nothing is repaired" in said
    lived_in.configure("")
    assert "names no key" in own_cli("restart", status=1).stderr
    assert lived_in.process.poll() is None
    encrypt(lived_in).write_text(right)
    own_cli("restart")


@pytest.mark.long
def test_a_restart_checks_the_key_that_the_file_of_variables_has_now(own_daemon, own_cli, tmp_path):
    (file := tmp_path / ".config/cofio/service.env").parent.mkdir(parents=True)
    own_cli.env["HOME"] = str(tmp_path)
    own_daemon.configure("[encoder]\nmodel = './none'")
    own_cli("start")
    own_daemon.configure("[encoder]\nmodel = './none'\n[encryption]\nkey_env = 'STORE_KEY'")
    assert "STORE_KEY has no key" in own_cli("restart", status=1).stderr
    file.write_text(f"STORE_KEY={'k' * 32}")
    own_cli("restart")
    file.write_text(f"STORE_KEY={'x' * 32}")
    assert "another key than the store's" in own_cli("restart", status=1).stderr


def test_a_repair_that_keeps_no_row_says_how_many_are_lost(lived_in):
    had = len(rows(lived_in.home, "memories"))
    for file in lived_in.home.glob("store/lancedb/memories.lance/data/*"):
        os.truncate(file, file.stat().st_size - 100)
    (done,) = offline.repair(lived_in.home)
    assert f"keeps 0 of {had} rows. Its files" in done.said
    assert done.lost == f"{had} rows of memories"


@pytest.mark.parametrize("state", ["loading", "downloading"])
def test_a_model_that_is_not_there_yet_is_not_ok(state):
    (said,) = examining._model(SimpleNamespace(model="mini", state=state)).problems
    assert said.startswith(f"mini is still {state}")
