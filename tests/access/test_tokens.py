"""Making, keeping and revoking tokens."""

import hashlib
import io
import queue
import stat

import pytest

import cofio
from tests.daemons import wait_for

PORT = "The staging database listens on port 5433"


def test_only_hashes_are_kept_and_they_outlast_a_kill(own_team, ana):
    team = own_team.start()
    kept, lost = (team.admin.create_token(name, role="write", user_ids=[ana]) for name in "ab")
    team.bearing(kept.secret).add(f"My token is {kept.secret}")
    team.admin.revoke_token("b")
    tokens, backup = team.admin.tokens(), io.BytesIO()
    team.admin.create_backup(backup)
    team.kill()

    files = [team.log, *(path for path in team.home.rglob("*") if path.is_file())]
    stored = b"".join(path.read_bytes() for path in files) + backup.getvalue()
    for made in (kept, lost):
        assert made.secret.rpartition("-")[2].encode() not in stored
        assert hashlib.sha256(made.secret.encode()).hexdigest().encode() in stored
    assert stat.S_IMODE((team.home / "tokens.json").stat().st_mode) == 0o600

    assert team.start().admin.tokens() == tokens
    assert [each.text for each in team.bearing(kept.secret).list()] == ["My token is [redacted]"]
    with pytest.raises(cofio.PermissionDenied, match="revoked"):
        team.bearing(lost.secret).stats()


@pytest.mark.parametrize("damage", ['[{"id": "a"', '{"id": "a"}', "[1]", ""])
def test_a_damaged_file_of_tokens_is_named(tmp_path, damage):
    from cofio_daemon.access.tokens import Tokens
    from cofio_daemon.domain.errors import CannotStart

    (tmp_path / "tokens.json").write_text(damage)
    with pytest.raises(CannotStart, match=r"tokens\.json is damaged; move it aside"):
        Tokens(tmp_path, None)


def test_revoking_ends_a_tokens_streams_and_no_others(team, ana):
    token = team.admin.create_token(ana, role="write", user_ids=[ana])
    memory, other = team.bearing(token.secret), team.member(user_ids=[ana])
    focuses = queue.SimpleQueue()
    with (
        memory.events() as events,
        memory.stream(iter(focuses.get, None)) as answers,
        other.events() as others,
    ):
        team.admin.revoke_token(ana)
        saved = other.add(PORT)
        focuses.put(PORT)
        for stream in (events, answers):
            with pytest.raises(cofio.PermissionDenied) as caught:
                next(stream)
            assert caught.value.reason == "TOKEN_REVOKED"
        assert next(others).memory_id == saved.memory.id
    focuses.put(None)
    wait_for(lambda: not any(each.depth for each in team.admin.status().queues))


def test_revoking_ends_an_upload_and_stores_none_of_it(team, ana):
    memory = team.bearing(team.admin.create_token(ana, role="write", user_ids=[ana]).secret)

    class Slow(io.BytesIO):
        def read(self, size=-1):
            if self.tell():
                team.admin.revoke_token(ana)
            return super().read(8)

    with pytest.raises(cofio.PermissionDenied, match="revoked"):
        memory.import_file(Slow(f"text\n{PORT}\n".encode()), format="csv")
    assert not list(team.connect(user_id=ana).list())


def test_an_admin_may_revoke_its_own_token(team, ana):
    admin = team.bearing(team.admin.create_token(ana, role="admin").secret).admin
    assert admin.revoke_token(ana).revoked_at is not None
    with pytest.raises(cofio.PermissionDenied, match="revoked"):
        admin.tokens()


def test_a_name_is_free_again_once_revoked_and_a_retry_spares_its_heir(team, ana):
    first = team.admin.create_token(ana, role="read", request_id=ana).token
    with pytest.raises(cofio.Conflict, match=f"has made the token {first.id}"):
        team.admin.create_token(ana, role="read", request_id=ana)
    with pytest.raises(cofio.Conflict, match="that of a token in force") as refusal:
        team.admin.create_token(ana, role="write")
    assert refusal.value.reason == "NAME_TAKEN"
    revoked = team.admin.revoke_token(ana, request_id=ana)
    heir = team.admin.create_token(ana, role="read")
    assert team.admin.revoke_token(ana, request_id=ana) == revoked
    assert team.bearing(heir.secret).admin.status().token == heir.token


@pytest.mark.parametrize(
    ("given", "field"),
    [
        ({"role": "owner"}, "role"),
        ({"role": "admin", "user_ids": ["ana"]}, "user_ids"),
        ({"role": "admin", "agent": "coder"}, "agent"),
        ({"user_ids": [" "]}, "user_ids"),
        ({"user_ids": ["@shared"]}, "user_ids"),
        ({"user_ids": list(map(str, range(1001)))}, "user_ids"),
        ({"namespaces": [""]}, "namespaces"),
        ({"agent": ""}, "agent"),
        ({"name": ""}, "name"),
        ({"name": "sk-cofio-" + "4f" * 32}, "name"),
    ],
)
def test_a_bad_token_is_refused_by_its_field(team, ana, given, field):
    before = team.admin.tokens()
    with pytest.raises(cofio.InvalidInput) as caught:
        team.admin.create_token(**{"name": ana, "role": "write"} | given)
    assert caught.value.field == field
    assert team.admin.tokens() == before
