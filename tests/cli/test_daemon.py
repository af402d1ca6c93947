"""The commands on the daemon."""

import tomllib

import cofio


def test_a_daemons_life(own_cli, own_daemon):
    assert "cofio start" in own_cli("status", status=1).stdout
    assert own_cli.json("stop") == {"running": False, "was_running": False}
    assert own_cli("add", "the project deadline is March 3rd").stdout.startswith("Saved")
    assert "March 3rd" in own_cli("search", "when is it due?").stdout
    status = own_cli.json("status")
    assert (status["home"], status["encoder"]["state"]) == (str(own_daemon.home), "ready")
    running, process, *_ = own_cli("start").stdout.splitlines()
    assert running == f"Cofio {cofio.__version__} is running."
    assert process.split() == ["process", str(status["pid"])]
    assert tomllib.loads(own_cli("config").stdout) == own_cli.json("config")["values"]
    assert own_cli("compact").stdout.startswith("Compacted the store from ")
    assert own_cli("stop").stdout == "Stopped.\n"
    assert own_cli.json("status", status=1)["running"] is False


def test_a_daemon_that_cannot_start_says_why(own_cli, own_daemon):
    own_daemon.home.mkdir(mode=0o700)
    (own_daemon.home / "cofio.toml").write_text("colour = 1")
    said = own_cli("list", status=1).stderr
    assert said.startswith("cofio: the daemon could not start: ")
    assert "colour" in said


def test_help_and_version_start_nothing(own_cli, own_daemon):
    assert "\nMemories:\n  add " in own_cli("--help").stdout
    assert own_cli("--version").stdout == f"cofio {cofio.__version__}\n"
    assert not own_daemon.home.exists()


def test_a_command_loads_nothing_heavy(cli):
    cli.env["PYTHONPROFILEIMPORTTIME"] = "1"
    loaded = {line.rpartition("|")[2].strip() for line in cli("stats").stderr.splitlines()}
    assert "grpc" in loaded
    assert not loaded & {"cofio_daemon", "numpy", "pydantic", "rich"}
