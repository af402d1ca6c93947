"""The `[tcp]` table, and how a client reaches what it sets up."""

import socket

import pytest
from cryptography.hazmat.primitives import serialization

import cofio
from cofio._endpoint import Endpoint
from cofio_daemon.access.certificate import load_key_pair
from cofio_daemon.domain.errors import CannotStart
from cofio_daemon.domain.health import Health
from cofio_daemon.settings import load_settings
from tests.teams import PEM, TLS, certify, tls_faults

BOM = b"\xef\xbb\xbf"


def key_pair(home, settings=TLS, health=None):
    (home / "cofio.toml").write_text(settings)
    return load_key_pair(home, load_settings(home).tcp, health or Health())


def test_there_is_no_port_unless_one_is_asked_for(memory):
    assert memory.admin.status().tcp_address is None


def test_the_daemon_does_not_start_beyond_loopback_without_tls(own_team):
    own_team.configure('[tcp]\naddress = "0.0.0.0:0"\n')
    status, said = own_team.refusal()
    assert status == 1 and "needs TLS to listen on 0.0.0.0:0" in said


def test_the_daemon_does_not_start_on_a_port_in_use(own_team):
    with socket.create_server(("127.0.0.1", 0)) as other:
        own_team.configure(f'[tcp]\naddress = "127.0.0.1:{other.getsockname()[1]}"\n')
        status, said = own_team.refusal()
    assert status == 1 and "no other program has the port" in said
    assert not own_team.endpoint.is_listening()


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ('address = "[::]:7433"', "needs TLS"),
        ('address = "localhost.example.com:7433"', "needs TLS"),
        ('address = "7433"', "a host and a port"),
        ('address = "127.0.0.1:70000"', "a host and a port"),
        ('address = "https://127.0.0.1:7433"', "a host and a port"),
        (
            'address = "127.0.0.1:7433"\nkey_file = "daemon.key"',
            "both certificate_file and key_file",
        ),
    ],
)
def test_a_bad_table_is_refused(tmp_path, table, said):
    with pytest.raises(CannotStart, match=said):
        key_pair(tmp_path, f"[tcp]\n{table}\n")


def test_each_fault_of_a_certificate_or_key_is_named(tmp_path):
    certify(tmp_path)
    certify(tmp_path / "other")
    key = serialization.load_pem_private_key((tmp_path / "daemon.key").read_bytes(), None)
    locking = serialization.BestAvailableEncryption(b"passphrase")
    locked = key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, locking)
    (tmp_path / "locked.key").write_bytes(locked)
    for right, wrong, said in (
        ("daemon.crt", "gone.crt", "tcp.certificate_file: .*gone.crt cannot be read"),
        ("daemon.crt", "daemon.key", "holds no certificate"),
        ("daemon.key", "daemon.crt", "holds no private key"),
        ("daemon.key", "locked.key", "has a passphrase"),
        ("daemon.key", "other/daemon.key", "is not the key of the first certificate"),
    ):
        with pytest.raises(CannotStart, match=said):
            key_pair(tmp_path, TLS.replace(right, wrong))


def test_pem_files_may_have_a_bom_and_crlf(team, tmp_path):
    for name in ("ca.crt", "daemon.crt", "daemon.key"):
        (tmp_path / name).write_bytes(BOM + (team.home / name).read_bytes().replace(b"\n", b"\r\n"))
    assert key_pair(tmp_path) == key_pair(team.home)
    assert team.bearing(team.token("read"), ca_file=tmp_path / "ca.crt").admin.status().token


@pytest.mark.parametrize(("days", "warned"), [(90, False), (3, True), (-3, True)])
def test_a_certificate_near_its_end_is_a_warning(tmp_path, days, warned):
    certify(tmp_path, days)
    key_pair(tmp_path, health=(health := Health()))
    assert [each.code for each in health.warnings()] == ["certificate_expiring"] * warned


def test_a_client_says_why_tls_failed(team, tmp_path):
    with tls_faults(team, tmp_path) as faults:
        for reaching, said in faults:
            with cofio.connect(**reaching) as memory, pytest.raises(cofio.Unavailable, match=said):
                memory.stats()


def test_a_name_with_several_addresses_hides_no_fault_of_tls(team, tmp_path):
    refused = "last error: ipv6:[::1]:1: Failed to connect to remote host: Connection refused"
    with tls_faults(team, tmp_path) as faults:
        for reaching, said in faults:
            port = reaching["address"].rpartition(":")[2]
            endpoint = Endpoint.find(**reaching | {"address": f"localhost:{port}"})
            # Which address gRPC tells of is a matter of chance.
            assert said in str(endpoint.not_running(refused))
    assert endpoint.not_running(refused).reason == "NO_DAEMON"
    assert endpoint.not_running("errors resolving: hostname lookup error").reason == "NO_DAEMON"


@pytest.mark.parametrize(
    ("host", "tls"),
    [("127.0.0.1", False), ("[::1]", False), ("LocalHost", False), ("cofio.example.com", True)],
)
def test_a_client_would_send_its_token_in_clear_only_on_loopback(host, tls):
    endpoint = Endpoint.find(f"{host}:7433", "the-secret")
    assert endpoint.uses_tls is tls and "the-secret" not in repr(endpoint)


def test_the_token_may_come_from_a_variable_or_a_file(team, tmp_path, monkeypatch):
    for name, value in team.variables(team.token("write")).items():
        monkeypatch.setenv(name, value)
    (file := tmp_path / "token").write_bytes(BOM + team.token("read").encode() + b"\r\n")
    monkeypatch.setenv("COFIO_TOKEN_FILE", str(file))
    assert cofio.connect(token=team.token("admin")).admin.status().token.role == "admin"
    assert cofio.connect().admin.status().token.role == "write"
    monkeypatch.delenv("COFIO_TOKEN")
    assert cofio.connect().admin.status().token.role == "read"
    file.write_text(team.token("admin"), encoding="utf-16")
    with pytest.raises(cofio.InvalidInput, match=f"{file} must hold, in UTF-8, the one word"):
        cofio.connect()
    file.write_text("\n")
    with pytest.raises(cofio.PermissionDenied, match="needs a token"):
        cofio.connect()


def test_bad_arguments_are_named_and_no_secret_is_quoted(team, tmp_path):
    token = team.token("read")
    for wrong, field in (
        ({"address": token}, "address"),
        ({"address": f"https://ana:{token}@{team.tcp_address}"}, "address"),
        ({"address": team.address}, "token"),
        ({"token": f"Bearer {token}"}, "token"),
        ({"ca_file": tmp_path / "gone"}, "ca_file"),
        ({"ca_file": team.home / "daemon.key"}, "ca_file"),
    ):
        with pytest.raises(cofio.InvalidInput) as caught:
            cofio.connect(**team.reaching(token) | wrong)
        assert caught.value.field == field and token not in str(caught.value)
