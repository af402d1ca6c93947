"""The RPCs come from the protos, so a new one is walked too."""

from uuid import uuid4

import pytest

from tests.access.walking import RPCS, SECRET, Walker, furnish, is_a_read, request_for
from tests.daemons import settle

#: The reads that only an admin may make. `FindProject` is given a path here.
ADMINS_READS = {"GetSettings", "ListTokens", "ListFiles", "FindProject"}
#: What is about no user, and yet is open to every token.
OPEN_TO_ALL = {"GetStatus", "ListUsers"}
STANDARD = (
    "/grpc.health.v1.Health/Check",
    "/grpc.health.v1.Health/Watch",
    "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
    "/cofio.v1.AdminService/NoSuchRpc",
)


class Owner:
    """A user, with something of each kind."""

    def __init__(self, team, **common):
        self.id, self._namespace = uuid4().hex, common.get("namespace")
        namespaces = [self._namespace] if self._namespace else []
        self.memory = team.connect(user_id=self.id, agent="vault", namespaces=namespaces)
        self.ids = furnish(self.memory, **common)
        settle(self.memory)
        self.at_first = self.holdings()

    def holdings(self):
        return {each.memory.id: each for each in self.memory.export(namespace=self._namespace)}

    def is_untouched(self):
        now = self.holdings()
        return {memory_id: now.get(memory_id) for memory_id in self.at_first} == self.at_first


@pytest.fixture(scope="module")
def owner(team):
    return Owner(team)


def where(replies, holds):
    return {name for name, reply in replies.items() if holds(reply)}


def leaks(replies):
    return where(replies, lambda reply: SECRET in reply.said)


def taking(*names):
    return {name for name, rpc in RPCS.items() if {*rpc.input_type.fields_by_name} & {*names}}


def test_the_walk_gets_through_with_the_owners_token(team):
    """Or the other tests would pass on requests that lead nowhere."""
    owner = Owner(team)
    replies = Walker(team, team.token("write", user_ids=[owner.id])).walk(owner.ids)
    assert len(replies) > 100 and len(leaks(replies)) > 25
    # Their ids name a fact that has no conflict, and no operation.
    unfit = {"ResolveConflict", "UpdateGoal", "Undo"}
    assert where(replies, lambda reply: reply.reason not in (None, "ROLE_TOO_LOW")) == unfit
    assert not owner.is_untouched()


@pytest.mark.parametrize("reason", ["TOKEN_MISSING", "TOKEN_UNKNOWN", "TOKEN_REVOKED"])
def test_nothing_answers_without_a_token_in_force(team, owner, reason):
    made = team.admin.create_token(uuid4().hex, role="admin")
    team.admin.revoke_token(made.token.id)
    token = {"TOKEN_UNKNOWN": made.secret[:-1], "TOKEN_REVOKED": made.secret}.get(reason)
    walker = Walker(team, token)
    replies = walker.walk(owner.ids, user_id=owner.id)
    replies |= {path: walker.send(path, b"") for path in STANDARD}
    assert {reply[:2] for reply in replies.values()} == {("UNAUTHENTICATED", reason)}


def test_a_read_token_reads_and_changes_nothing(team, owner):
    revision = team.admin.status().revision
    recalls = owner.memory.recalls()
    replies = Walker(team, team.token("read", user_ids=[owner.id])).walk(owner.ids)
    reads = set(filter(is_a_read, RPCS)) - ADMINS_READS
    assert where(replies, lambda reply: reply.code == "OK") == reads
    refusals = {replies[name][:2] for name in RPCS.keys() - reads}
    assert refusals == {("PERMISSION_DENIED", "ROLE_TOO_LOW")}
    assert team.admin.status().revision == revision
    assert owner.holdings() == owner.at_first and owner.memory.recalls() == recalls


def test_another_users_token_cannot_act_as_the_owner(team, owner, bo):
    replies = Walker(team, team.token("write", user_ids=[bo])).walk(owner.ids, user_id=owner.id)
    assert where(replies, lambda reply: reply.code != "PERMISSION_DENIED") == OPEN_TO_ALL
    assert not where(replies, lambda reply: owner.id in reply.said) | leaks(replies)
    assert owner.holdings() == owner.at_first


def test_another_owners_id_is_like_one_that_never_was(team, owner, bo):
    walker = Walker(team, team.token("write", user_ids=[bo]))
    # That id is a watch's, and only an admin may end one.
    by_id = taking(*owner.ids) - {"UnwatchFolder"}
    never = walker.walk({name: uuid4().hex[: len(of)] for name, of in owner.ids.items()}, by_id)
    replies = walker.walk(owner.ids, see_all=True, agent="vault")
    for name in by_id:
        assert replies[name][:2] == never[name][:2] == ("NOT_FOUND", "MEMORY_NOT_FOUND"), name
    assert not where(replies, lambda reply: owner.id in reply.said) | leaks(replies)
    assert owner.holdings() == owner.at_first


def test_a_token_with_other_names_neither_sees_nor_changes_what_is_private(team):
    owner = Owner(team, visibility="agent")
    walker = Walker(team, team.token("write", user_ids=[owner.id], agent="guest"))
    assert not leaks(walker.walk(owner.ids, see_all=True))
    claiming = walker.walk(owner.ids, agent="vault")
    assert where(claiming, lambda reply: reply.code != "PERMISSION_DENIED") == OPEN_TO_ALL
    assert owner.is_untouched()


def test_a_namespace_is_closed_to_a_token_that_does_not_list_it(team, bo):
    namespace = uuid4().hex
    owner = Owner(team, namespace=namespace)
    named, reading = owner.ids | {"namespace": namespace}, {"namespaces": {"names": [namespace]}}

    stranger = Walker(team, team.token("write", user_ids=[bo]))
    assert not leaks(stranger.walk(named))
    claiming = stranger.walk(owner.ids, **reading)
    assert where(claiming, lambda reply: reply.code != "PERMISSION_DENIED") == OPEN_TO_ALL

    reader = Walker(team, team.token("write", user_ids=[bo], read_namespaces=[namespace]))
    assert len(leaks(reader.walk(named, **reading))) > 20
    reader.walk(owner.ids, **reading)
    assert owner.holdings().keys() == owner.at_first.keys()
    for memory_id, now in owner.holdings().items():
        assert now.memory.updated_at == owner.at_first[memory_id].memory.updated_at


def test_only_an_admin_names_a_path_or_all_users(team, owner, tmp_path):
    walker = Walker(team, team.token("write"))
    for field, value in ("path", str(tmp_path)), ("all_users", True):
        assert taking(field)
        for rpc in map(RPCS.get, taking(field)):
            request = request_for(rpc, {"user_id": owner.id}, {field: value})
            assert walker.call(rpc, request).reason == "ROLE_TOO_LOW", rpc.name
