"""The queues and latencies in the status, and what a full queue answers."""

import re
import threading
from collections import Counter
from contextlib import ExitStack
from uuid import uuid4

import grpc
import pytest

import cofio
from cofio._calls import methods
from cofio._channel import OPTIONS, error_from
from cofio_daemon.domain.errors import Refusal
from cofio_daemon.rpc.latencies import Latencies
from cofio_daemon.rpc.queues import Queue
from tests.cli.conftest import Cli
from tests.daemons import wait_for
from tests.language_model.stand_in import StandIn

PORT = "The staging database listens on port 5433"


def queue(admin, name):
    return next(each for each in admin.status().queues if each.name == name)


def sent_at_once(channel, rpc, count, **fields):
    method = methods()[rpc]
    send = channel.unary_unary(*method.stub)
    return [send.future(method.request(**fields)) for _ in range(count)]


def test_status_has_each_queues_depth_and_each_rpcs_latency(team):
    memory = team.connect(user_id=uuid4().hex)

    def searches():
        return [each for each in team.admin.status().latencies if each.rpc == "Search"]

    before = sum(each.calls for each in searches())
    for _ in range(3):
        memory.search(PORT)
    (latency,) = searches()
    assert latency.calls == before + 3 and 0 < latency.p50_ms <= latency.p95_ms
    with memory.events(), memory.events():
        wait_for(lambda: queue(team.admin, "streams").depth == 2)
        printed = Cli(team)("status").stdout
    assert re.search(r"^queues +reads 0/1024, .*streams 2/1024", printed, re.MULTILINE)
    assert re.search(r"calls +median ms +95th ms\n\w+ +[\d,]+ +[\d.]+ +[\d.]+\n", printed)


def test_latencies_are_of_the_last_calls():
    latencies = Latencies()
    for seconds in [9] * 100 + [ms / 1000 for ms in range(256, 0, -1)]:
        latencies.note("Search", seconds)
    assert latencies.summary() == [("Search", 356, 128, 244)]


def test_a_queue_also_bounds_the_bytes_that_it_holds():
    bounded = Queue("writes", most_bytes=2 << 20)
    with bounded.place(1 << 20) as grow:
        grow(1 << 20)
        with pytest.raises(Refusal, match="limit of 2 MiB"), bounded.place(1):
            pass
    with bounded.place(2 << 20):
        assert (bounded.depth, bounded.refused) == (1, 1)


def test_a_full_queue_refuses_holds_up_no_other_and_recovers(own_daemon):
    answering = threading.Event()
    with StandIn(lambda request: answering.wait(120) and "On 5433") as model, ExitStack() as ending:
        ending.callback(answering.set)
        own_daemon.configure(model.toml(timeout_seconds=120))
        memory = own_daemon.start().connect()
        memory.parametric.register_model("mini", base_model="smol")
        memory.parametric.mark_consolidated([memory.add(PORT)], model="mini")
        channel = ending.enter_context(own_daemon.endpoint.channel(grpc, OPTIONS))
        # More than gRPC itself lets wait by default, which it would cancel with no reason.
        probes = sent_at_once(channel, "ProbeModel", 5000, model="mini", ask_endpoint=True)
        wait_for(lambda: sum(probe.done() for probe in probes) >= 5000 - 1024)
        codes = Counter(probe.code() for probe in probes if probe.done())
        assert codes == {grpc.StatusCode.RESOURCE_EXHAUSTED: 5000 - 1024}
        refused = next(probe for probe in probes if probe.done())
        assert error_from(refused, own_daemon.endpoint).reason == "QUEUE_FULL"
        assert queue(memory.admin, "long") == cofio.Queue(
            name="long", depth=1024, limit=1024, refused=5000 - 1024
        )

        with pytest.raises(cofio.Exhausted, match="'long' is at its limit of 1,024 calls"):
            memory.add_many([{"text": "Lunch is at noon"}])
        memory.add("The boiler is new")
        assert memory.search("the test DB")[0].memory.text == PORT

        for probe in probes:
            probe.cancel()
        wait_for(lambda: queue(memory.admin, "long").depth == 0)
        answering.set()
        assert memory.add_many([{"text": "Lunch is at noon"}])[0].outcome == "created"


def test_one_token_cannot_take_every_stream(team):
    made = team.admin.create_token(uuid4().hex, role="read")
    greedy, other = team.bearing(made.secret), team.member("read")
    with ExitStack() as streams:
        for _ in range(512):
            streams.enter_context(greedy.events())
        with pytest.raises(cofio.Exhausted, match="has 512 calls and streams open"):
            next(greedy.events())
        assert queue(greedy.admin, "streams").depth == 512
        assert list(other.events(follow=False)) == []
    wait_for(lambda: queue(team.admin, "streams").depth == 0)
    assert list(greedy.events(follow=False)) == []
