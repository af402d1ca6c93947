"""Each limit and rule: the refusal names the field, and nothing is stored."""

from functools import reduce

import grpc
import pytest

import cofio
from cofio.v1 import memory_pb2, memory_pb2_grpc
from cofio_daemon.domain.errors import Refusal
from cofio_daemon.rpc.parsing import parsed

KIB = 1024


def nested(levels):
    return reduce(lambda inner, _: {"a": inner}, range(levels), 1)


def of_bytes(size):
    """As JSON."""
    return {"a": "x" * (size - len('{"a":""}'))}


# The field, its limit, how the refusal words that, and a value of a given size.
LIMITS = [
    ("text", 8 * KIB, "8 KiB.*semantic.ingest", lambda n: "é" * (n // 2) + "x" * (n % 2)),
    ("metadata", 64 * KIB, "64 KiB", of_bytes),
    ("metadata", 32, "32 levels", nested),
    ("evidence", 64 * KIB, "64 KiB", of_bytes),
    ("decided_by", 32, "32 levels", nested),
    ("scopes", 32, "32", lambda n: [f"s{i}" for i in range(n)]),
    ("files", 64, "64", lambda n: [f"f{i}" for i in range(n)]),
    ("key", 256, "256", lambda n: "é" * n),
    ("session_id", 256, "256", lambda n: "é" * n),
]


def refusal(memory, call, match=None):
    """Checks that the call is refused, and leaves no trace."""
    with pytest.raises(cofio.InvalidInput, match=match) as refused:
        call()
    assert list(memory.export()) == []
    assert str(refused.value).startswith(f"{refused.value.field}: ")
    return refused.value.field, refused.value.reason


@pytest.mark.parametrize(("field", "limit", "worded", "make"), LIMITS)
def test_a_fields_limit(memory, field, limit, worded, make):
    def add(size):
        return memory.add(**{"text": "a", field: make(size)}).memory

    assert refusal(memory, lambda: add(limit + 1), worded) == (field, "LIMIT_EXCEEDED")
    assert getattr(add(limit), field) == make(limit)


def test_a_message_may_have_a_mebibyte(memory):
    def say(size):
        return memory.conversation("s").add_messages([cofio.Message("tool", "ok".ljust(size))])

    assert refusal(memory, lambda: say(KIB**2 + 1), "1 MiB")[0] == "messages[0].text"
    assert len(memory.get(say(KIB**2)[0]).text) == KIB**2


def test_a_batch_may_have_a_thousand_items(memory):
    items, talk = [{"text": "a"}] * 1001, [cofio.Message("user", "a")] * 1001
    assert refusal(memory, lambda: memory.add_many(items), "1,000")[0] == "memories"
    assert refusal(memory, lambda: memory.conversation("s").add_messages(talk))[0] == "messages"
    assert len(memory.add_many(items[:1000])) == 1000


def test_a_call_may_have_64_mebibytes(memory):
    with pytest.raises(cofio.InvalidInput, match="64 MiB"):
        memory.add_many([{"text": "a" * KIB**2, "kind": "message"}] * 64)


def test_a_call_may_have_half_a_million_fields(memory):
    items = [{"text": "a", "scopes": ["ab"] * 501}] * 1000
    assert refusal(memory, lambda: memory.add_many(items), "500,000")[0] == "scopes"
    assert refusal(memory, lambda: memory.add_many(items[:900]), "limit of 32")
    assert refusal(memory, lambda: memory.add("a", scopes=["ab"] * 300_000), "any list")


def test_a_field_that_the_daemon_does_not_know_is_refused(memory, daemon):
    kept = memory.add("The gate sticks").memory
    request = memory_pb2.ForgetRequest(caller={"user_id": kept.user_id}, all=True)
    request.caller.MergeFromString(b"\xf8\x07\x01")  # Field 127, set to 1.
    with grpc.insecure_channel(daemon.address) as channel, pytest.raises(grpc.RpcError) as raised:
        memory_pb2_grpc.MemoryServiceStub(channel).Forget(request)
    assert "newer than this daemon" in raised.value.details()
    assert memory.get(kept) == kept


def test_a_large_call_that_is_cut_off_is_refused_before_it_is_parsed():
    """The parser would first make all that it has room for, at a hundred times the size."""

    class Unparsed:
        DESCRIPTOR = memory_pb2.AddMemoryRequest.DESCRIPTOR

    whole = memory_pb2.AddMemoryRequest(memory={"links": [{}] * 600_000}).SerializeToString()
    with pytest.raises(Refusal, match="is no AddMemoryRequest"):
        parsed(Unparsed, whole + b"\x80")


@pytest.mark.parametrize("verb", ["search", "recall"])
def test_a_query_may_have_32_kibibytes(memory, verb):
    ask, query = getattr(memory, verb), "tea " * 8 * KIB
    assert refusal(memory, lambda: ask(query + "x"), "32 KiB") == ("query", "LIMIT_EXCEEDED")
    memory.add("Green tea")
    assert "Green tea" in str(ask(query, min_relevance=0))


@pytest.mark.parametrize("k", [200, 201, 10**12])
def test_k_is_clamped_to_200(memory, k):
    memory.add_many({"text": "tea", "kind": "episode"} for _ in range(205))
    assert len(memory.search("tea", k=k, min_relevance=0)) == 200


def test_a_user_id_may_have_128_characters(memory):
    assert refusal(memory, lambda: memory.for_user("é" * 129).add("a"), "128")[0] == "user_id"
    assert memory.for_user("é" * 128).add("a").memory.user_id == "é" * 128


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *(("text", text) for text in ("", " \n\t", "\u3000\u200b\ufeff", None, "half \ud83d")),
        *(("kind", kind) for kind in ("note", "", "schema")),
        *(("importance", number) for number in (-0.01, 1.01, float("nan"))),
        ("confidence", float("inf")),
        *(("scopes", [s]) for s in ("", "a b", "a..b", "a.", "a.*", "é", "a\n")),
        *(("source_agent", name) for name in ("a", "Review", "1st", "a" * 65)),
        ("source_phase", "two words"),
        *(("occurred_at", t) for t in ("soon", "", "2026-02-30", "03/04/2026", "9999-12-31")),
        ("expires_at", "0001-01-01T00:00+14:00"),
        *(("metadata", m) for m in ([1], "a", {"n": float("nan")}, {"s": {1}}, nested(5000))),
        ("metadata", {1: "one", "1": "another"}),
        ("evidence_type", "hearsay"),
        ("actor_type", "cat"),
        *(("visibility", level) for level in ("private", "agent")),
        *((name, " ") for name in ("key", "namespace", "session_id", "run_id", "captured_by")),
        ("request_id", "r" * 129),
    ],
    ids=lambda value: ascii(value)[:20] if not isinstance(value, dict) else "dict",
)
def test_a_bad_value(memory, field, value):
    assert refusal(memory, lambda: memory.add(**{"text": "a", field: value}))[0] == field


def test_a_working_slot_needs_a_session(memory):
    assert refusal(memory, lambda: memory.add("a", kind="working"))[0] == "session_id"


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("kinds", ["note"]),
        ("statuses", ["gone"]),
        ("scope", "a*"),
        ("scope", ""),
        ("since", "soon"),
        ("metadata", [1]),
    ],
)
def test_a_bad_filter_is_refused_even_with_nothing_stored(memory, field, value):
    assert refusal(memory, lambda: memory.list(**{field: value}))[0] == field
    assert refusal(memory, lambda: memory.search("a", **{field: value}))[0] == field
