"""A token's role, users, names and namespaces."""

import asyncio
import io
from uuid import uuid4

import pytest

import cofio
from tests.daemons import wait_for
from tests.repositories import repository
from tests.teams import PLAIN

PORT = "The staging database listens on port 5433"


def refusal(call, *arguments, **options):
    with pytest.raises(cofio.CofioError) as caught:
        call(*arguments, **options)
    return caught.value.reason


def texts(memories):
    return sorted(memory.text for memory in memories)


def test_a_token_of_one_user_needs_no_user_id(team, ana, bo):
    memory = team.member(user_ids=[ana])
    assert memory.add(PORT).memory.user_id == ana
    assert memory.semantic.add("Tides follow the moon").memory.user_id == ana
    assert memory.for_user(ana).search("the test DB")[0].memory.text == PORT
    with pytest.raises(cofio.PermissionDenied, match=f"acts only as '{ana}'"):
        memory.for_user(bo).search("the test DB")


def test_a_token_of_several_users_names_one_and_lists_only_them(team, ana, bo):
    team.connect(user_id=uuid4().hex).add(PORT)
    memory = team.member(user_ids=[ana, bo])
    assert refusal(memory.add, PORT) == "OUTSIDE_TOKEN"
    for user_id in (ana, bo):
        memory.for_user(user_id).add(PORT)
    assert [user.user_id for user in memory.admin.users()] == [ana, bo]
    assert len(team.member("read").admin.users()) > 2


def test_an_admins_token_does_what_the_socket_does(team, ana, tmp_path):
    (tmp_path / "port.md").write_text(PORT)
    memory = team.member("admin").for_user(ana)
    memory.sources.watch(tmp_path)
    assert memory.sources.sync()[0].indexed == 1
    memory.sources.unwatch(tmp_path)
    assert memory.admin.create_token(ana, role="read").token in memory.admin.tokens()
    assert memory.admin.status().home == str(team.home)


def test_status_tells_others_nothing_of_the_machine(team, ana):
    status = team.member(user_ids=[ana]).admin.status()
    assert (status.token.role, status.token.user_ids) == ("write", [ana])
    assert (status.pid, status.home, status.address, status.latencies) == (None, None, None, [])
    assert team.admin.status().token is None


def test_status_names_a_models_folder_and_not_the_way_to_it(own_team):
    own_team.configure(f"encoder.model = '../ana/models/small'\n{PLAIN}")
    assert own_team.start().member("read").admin.status().encoder.model == "small"


def test_a_namespaces_folder_is_listed_only_to_a_token_that_reads_it(team, ana, tmp_path):
    admin, namespace = team.connect(user_id=ana), uuid4().hex
    admin.sources.watch(tmp_path, namespace=namespace)
    assert team.member("read", user_ids=[ana]).sources.list() == []
    token = team.token("read", user_ids=[ana], read_namespaces=[namespace])
    (folder,) = team.bearing(token, namespaces=[namespace]).sources.list()
    assert folder.namespace == namespace
    admin.sources.unwatch(tmp_path)


def test_names_come_from_the_token(team, ana):
    planner, coder = (team.member(user_ids=[ana], agent=name) for name in ("planner", "coder"))
    private = planner.add("The plan is in the drawer", visibility="agent")
    planner.add(PORT)
    assert len(list(planner.list())) == 2
    assert texts(coder.list()) == [PORT]
    assert refusal(coder.get, private) == "MEMORY_NOT_FOUND"
    assert refusal(coder.forget_all) == "OUTSIDE_TOKEN"
    claiming = team.bearing(team.token("write", user_ids=[ana], agent="coder"), product="shop")
    assert refusal(claiming.stats) == "OUTSIDE_TOKEN"
    unnamed = team.bearing(team.token("read", user_ids=[ana]), see_all=True)
    assert len(list(unnamed.list())) == 2


def test_a_retry_does_not_show_what_has_become_private(team, ana):
    planner, coder = (team.member(user_ids=[ana], agent=name) for name in ("planner", "coder"))
    lunch = planner.add("Lunch is at noon").memory
    call = {"request_id": "1", "links": [{"type": "contradicts", "target_id": lunch.id}]}
    assert texts(coder.add("The canteen is shut", **call).conflicts) == [lunch.text]
    planner.update(lunch, visibility="agent", text="The safe is behind the clock")
    assert coder.add("The canteen is shut", **call).conflicts == []


def test_an_import_neither_plants_nor_confirms_anothers_private_memory(team, ana, bo):
    planner, coder = (team.member(user_ids=[ana], agent=name) for name in ("planner", "coder"))
    elsewhere, file = team.connect(user_id=bo, agent="planner"), io.BytesIO()
    planner.add(PORT, visibility="agent")
    elsewhere.add_many({"text": text, "visibility": "agent"} for text in (PORT, "Sell it all"))
    elsewhere.export_file(file)
    report = coder.import_file(io.BytesIO(file.getvalue()))
    assert ["audience" in problem.message for problem in report.problems] == [True, True]
    assert texts(planner.list()) == [PORT]


def test_a_token_writes_only_the_namespaces_that_it_lists(team, ana, bo):
    ours, theirs = uuid4().hex, uuid4().hex
    kept = team.connect(namespaces=[theirs]).add("Lunch is at noon", namespace=theirs)
    token = team.token("write", user_ids=[ana], namespaces=[ours], read_namespaces=[theirs])
    memory = team.bearing(token, namespaces=[ours, theirs, "shared"])
    saved = memory.add(PORT, namespace=ours)
    assert memory.get(kept).text == "Lunch is at noon"
    for closed in (theirs, "shared", "elsewhere"):
        assert refusal(memory.add, PORT, namespace=closed) == "OUTSIDE_TOKEN"
    assert refusal(memory.pin, kept) == refusal(memory.forget, kept) == "OUTSIDE_TOKEN"
    assert refusal(memory.add, "Bo said so", namespace=ours, captured_by=bo) == "OUTSIDE_TOKEN"
    batch = [{"text": "The boiler is new"}, {"text": "The roof is old", "namespace": theirs}]
    assert refusal(memory.add_many, batch) == "OUTSIDE_TOKEN"
    assert texts(memory.list()) == ["Lunch is at noon", PORT]
    memory.forget(saved)


def test_a_teammate_signs_a_new_value_and_an_edit_only_if_asked_to(team, ana, bo):
    ours = uuid4().hex
    hers, his = (
        team.bearing(team.token("write", user_ids=[name], namespaces=[ours]), namespaces=[ours])
        for name in (ana, bo)
    )
    saved = hers.add("Lunch is at noon", namespace=ours, key="lunch")
    his.update(saved, text="Lunch is at twelve")
    his.update(saved, text="Lunch is at one", captured_by=bo)
    hers.add("Lunch is at two", namespace=ours, key="lunch")
    assert [version.captured_by for version in hers.history(saved)] == [ana, ana, bo, ana]


def test_the_log_shows_a_token_no_id_from_a_namespace_that_it_cannot_read(team, ana):
    namespace = uuid4().hex
    inside = team.bearing(
        team.token("write", user_ids=[ana], namespaces=[namespace]), namespaces=[namespace]
    )
    inside.add(PORT, namespace=namespace)
    inside.recall("the staging database")
    clients = inside, team.member(user_ids=[ana])
    assert [len(client.recalls()[0].memories) for client in clients] == [1, 0]


def test_an_import_lands_with_the_token_s_user_whatever_the_file_says(team, ana, bo):
    source, file = team.connect(user_id=ana), io.BytesIO()
    original = source.add(PORT).memory
    source.export_file(file)
    memory = team.member(user_ids=[bo])
    memory.import_file(io.BytesIO(file.getvalue().replace(b"5433", b"6543")))
    assert [(each.user_id, each.text[-4:]) for each in memory.list()] == [(bo, "6543")]
    assert list(source.list()) == [original]


def test_a_request_id_does_not_fetch_another_tokens_answer(team, ana):
    planner, coder = (team.member(user_ids=[ana], agent=name) for name in ("planner", "coder"))
    first = planner.add(PORT, visibility="agent", request_id=ana).memory
    assert planner.add(PORT, visibility="agent", request_id=ana).memory.id == first.id
    assert coder.add(PORT, visibility="agent", request_id=ana).memory.id != first.id


def test_a_token_makes_the_daemon_open_no_file_that_an_admin_did_not(team, ana, tmp_path):
    for name in ("read.md", "left.txt"):
        (tmp_path / name).write_text("One")
    admin, memory = team.connect(user_id=ana), team.member(user_ids=[ana])
    admin.sources.watch(tmp_path, include_globs=["*.md"])
    admin.sources.sync()
    read = memory.add(PORT, files=[str(tmp_path / "read.md")])
    left = memory.add("Lunch is at noon", files=[str(tmp_path / "left.txt")])
    for name in ("left.txt", "read.md"):
        (tmp_path / name).write_text("Another")
    admin.sources.sync()
    wait_for(lambda: memory.get(read).stale)
    assert not memory.get(left).stale
    admin.sources.unwatch(tmp_path)


def test_a_remote_client_finds_its_project_on_its_own_disk(team, ana, tmp_path):
    shop = repository(tmp_path / "shop", "git@example.com:ana/shop.git")
    found = team.member(user_ids=[ana]).sources.project_of(shop)
    assert found == team.connect(user_id=ana).sources.project_of(shop)
    assert found.name == "example.com/ana/shop"


def test_the_async_client_sends_its_token_with_calls_and_streams(team, ana):
    async def use():
        async with cofio.aio.connect(
            **team.reaching(team.token("write", user_ids=[ana]))
        ) as memory:
            await memory.add(PORT)
            async with memory.stream(["the staging database"]) as answers:
                return [hit.memory.text async for answer in answers for hit in answer.hits]

    assert asyncio.run(use()) == [PORT]
