"""`cofio service`, with a real daemon and a stand-in for the system's manager."""

import platform

import pytest

from cofio_packaging import service
from tests.cli.conftest import Cli
from tests.language_model import stand_in
from tests.packaging.programs import StandIn, files_in

pytestmark = pytest.mark.skipif(platform.system() != "Linux", reason="it would reach launchd")

# The unit's command is one for a shell too, while its paths are plain.
SYSTEMCTL = """
unit=$HOME/.config/systemd/user/cofio.service
case $2 in
    cat) test -f "$unit" ;;
    is-failed) exit 1 ;;
    start) sh -c "$(sed -n 's/^ExecStart=//p' "$unit")" \\
        >/dev/null 2>>"$(sed -n 's/^StandardError=append://p' "$unit")" & ;;
    stop) sh -c "$(sed -n 's/^ExecStartPre=-//p' "$unit")" ;;
esac
"""


@pytest.fixture
def cli(user, own_daemon):
    yield (cli := Cli(own_daemon))
    cli("stop")


@pytest.fixture
def model():
    with stand_in.StandIn() as model:
        yield model


@pytest.mark.long
def test_it_takes_over_from_a_daemon_and_leaves_nothing(cli, own_daemon, model, user, tmp_path):
    systemctl = StandIn(tmp_path / "bin/systemctl", SYSTEMCTL)
    own_daemon.configure(model.toml(api_key_env="KEY"))
    with own_daemon.start().connect() as memory:
        saved = memory.add("The deadline is March 3rd").memory
    installed = cli.json("service", "install")
    assert installed.keys() >= {"installed", "home", "log"}
    assert own_daemon.process.wait(60) == 0
    assert systemctl.arguments[-2:] == [
        f"--user enable {installed['files'][0]}",
        "--user start cofio.service",
    ]
    assert sorted(installed["files"]) == sorted(map(str, files_in(user)))
    (warning,) = installed["warnings"]
    assert warning["code"] == "service_lacks_key"
    assert f"KEY=... in {user}/.config/cofio/service.env" in warning["message"]
    with own_daemon.connect() as memory:
        assert memory.get(saved).text == saved.text

    removed = {"installed": False, "was_installed": True, "files": installed["files"]}
    assert cli.json("service", "uninstall").items() >= removed.items()
    assert systemctl.arguments[-1] == "--user disable cofio.service"
    assert not own_daemon.endpoint.is_listening()
    assert not files_in(user)


def test_a_daemon_that_cannot_start_leaves_no_service(cli, own_daemon, user, tmp_path):
    systemctl = StandIn(tmp_path / "bin/systemctl", SYSTEMCTL)
    own_daemon.configure("colour = 1")
    said = cli("service", "install", status=1).stderr
    assert "no service is installed" in said
    assert "colour is not a setting" in said
    assert systemctl.arguments[-1] == "--user disable cofio.service"
    assert not files_in(user)


def test_without_a_session_nothing_changes(own_daemon, user, tmp_path):
    StandIn(tmp_path / "bin/systemctl", "echo 'Failed to connect to bus' >&2; exit 1")
    cli = Cli(own_daemon)
    said = cli("service", "install", status=1).stderr
    assert said.startswith("cofio: there is no systemd user session here (Failed to connect")
    assert not files_in(user)
    assert not own_daemon.home.exists()
    assert cli("service", "uninstall").stdout == "No service is installed.\n"


def test_launchd_has_let_go_of_the_old_agent_before_it_gets_the_new(
    daemon, command, tmp_path, monkeypatch
):
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    # The job is still there the first time that it is asked for.
    lingers = 'case $* in print*/cofio.daemon) mkdir "$0.asked" ;; esac'
    launchctl = StandIn(tmp_path / "bin/launchctl", lingers)
    (agent,) = service.install(daemon.home)
    verbs = [arguments.split()[0] for arguments in launchctl.arguments]
    assert verbs == ["print", "bootout", "print", "print", "enable", "bootstrap"]
    assert launchctl.arguments[-1].endswith(str(agent))
    assert service.uninstall() == [agent]
