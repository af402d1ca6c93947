"""`cofio import` and `cofio export`."""

import stat
from uuid import uuid4

from tests.cli.conftest import Cli
from tests.transfer.files import chat, lines


def test_in_and_out_and_in_again(daemon, tmp_path):
    ana, bo = (Cli(daemon, "--user", uuid4().hex) for _ in range(2))
    done = ana("import", "-", stdin=lines(*chat("Hi", "Hello"), "{oops").encode())
    assert done.stdout.startswith("Imported 2 messages in 1 conversation (openai). Skipped 1:\n")
    assert done.stderr.startswith("line 3: is not valid JSON")
    with (piped := tmp_path / "piped.jsonl").open("wb") as file:
        ana("export", stdout=file)
    assert ana.json("export", tmp_path / "named.jsonl")["memories"] == 2
    assert piped.read_bytes() == (tmp_path / "named.jsonl").read_bytes()
    assert stat.S_IMODE(piped.stat().st_mode) == 0o600
    report = bo.json("import", piped)
    assert (report["format"], report["taken"], report["problems"]) == ("cofio", 2, [])


def test_a_backup_that_the_shell_redirects_is_private_too(daemon, tmp_path):
    with (piped := tmp_path / "backup.zip").open("wb") as file:
        piped.chmod(0o644)
        Cli(daemon)("backup", "create", "-", stdout=file)
    assert piped.read_bytes().startswith(b"PK") and stat.S_IMODE(piped.stat().st_mode) == 0o600


def test_failures_name_their_cause(daemon, tmp_path):
    cli = Cli(daemon, "--user", uuid4().hex)
    assert "--date-order" in cli("import", "-", stdin=b"text,date\nA,1/2/2024", status=1).stderr
    assert "No such file" in cli("export", tmp_path / "no/such.jsonl", status=1).stderr


def test_an_empty_export_says_so_and_replaces_no_file(daemon, tmp_path):
    cli = Cli(daemon, "--user", typo := uuid4().hex)
    assert f"'{typo}' has no memories" in cli("export", tmp_path / "new.jsonl").stderr
    (backup := tmp_path / "backup.jsonl").write_text("the last one")
    assert "has no memories" in cli("export", backup, status=1).stderr
    assert backup.read_text() == "the last one"
