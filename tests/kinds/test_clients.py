"""Every accessor's operations, through the asyncio client and with memory switched off."""

import asyncio
import inspect
import re
from uuid import uuid4

import cofio

WRITE, CHANGE, READ = "write", "change", "read"

#: In an order in which each finds what it needs. `...` stands for the last memory saved.
STEPS = [
    (WRITE, "profile.set", ["name", "Ana"]),
    (READ, "profile.get", []),
    (READ, "profile.history", ["name"]),
    (READ, "profile.remove", ["name"]),
    (WRITE, "facts.add", ["The office is in Porto"]),
    (CHANGE, "facts.verify", [...]),
    (READ, "facts.search", ["office"]),
    (READ, "concepts.define", ["diet", "What they eat"]),
    (READ, "concepts.define_subject", ["home", "The house", 1]),
    (WRITE, "concepts.save", ["diet", "vegan"]),
    (READ, "concepts.load", ["diet"]),
    (READ, "concepts.list", []),
    (READ, "concepts.find", ["diet"]),
    (WRITE, "semantic.add", ["Water boils at 100 C"]),
    (CHANGE, "semantic.ingest", ["Otters swim well"], {"source": "zoo.md"}),
    (READ, "semantic.search", ["otters"]),
    (CHANGE, "semantic.forget_source", ["zoo.md"]),
    (WRITE, "episodes.record", ["Ran 5 km"]),
    (READ, "episodes.timeline", []),
    (READ, "episodes.recent", []),
    *((WRITE, "working.set", [slot, "value"]) for slot in "abc"),
    (READ, "working.get", ["a"]),
    (READ, "working.snapshot", []),
    (READ, "working.remove", ["a"]),
    (WRITE, "working.promote", ["b"]),
    (READ, "end_session", ["s"]),
    (WRITE, "goals.add", ["Ship it"]),
    (CHANGE, "goals.update", [...], {"progress": 0.5}),
    (READ, "goals.list", []),
    (READ, "goals.tree", []),
    (CHANGE, "goals.complete", [...]),
    (WRITE, "procedures.add_rule", ["Never push to main"]),
    (WRITE, "procedures.add", ["Release"]),
    (CHANGE, "procedures.record_outcome", [...], {"success": True}),
    (READ, "procedures.find", ["release"]),
    (WRITE, "skills.add", ["Greet"], {"body": "Hello"}),
    (CHANGE, "skills.record_use", [...], {"success": True}),
    (READ, "skills.find", ["greet"]),
    (READ, "skills.render_prompt", [...]),
    (WRITE, "strategies.reflect", ["migration", "Batches", "success"]),
    (WRITE, "strategies.reflect", ["migration", "Locks", "failure"]),
    (READ, "strategies.recommend", ["migration"]),
    (READ, "strategies.avoid", ["migration"]),
    (WRITE, "decisions.record", ["Queue"], {"chosen": "Redis"}),
    (WRITE, "decisions.supersede", ["Queue"], {"chosen": "SQS"}),
    (CHANGE, "decisions.set_outcome", ["Queue", "Slow"]),
    (CHANGE, "decisions.revert", ["Queue"]),
    (READ, "decisions.get", ["Queue"]),
    (READ, "decisions.chain", ["Queue"]),
]


def accessor(client, name):
    return client.working("s") if name == "working" else getattr(client, name) if name else client


async def results_of(client):
    results, last = [], None
    for sort, path, arguments, *options in STEPS:
        name, _, operation = path.rpartition(".")
        call = getattr(accessor(client, name), operation)
        try:
            result = call(*(last if a is ... else a for a in arguments), **dict(*options))
            result = await result if inspect.isawaitable(result) else result
        except cofio.NotFound as error:
            result = error
        last = result if sort == WRITE else last
        results.append((sort, path, result))
    return results


def test_the_steps_leave_out_no_operation():
    paths = {step[1] for step in STEPS}
    for name in {path.partition(".")[0] for path in paths if "." in path}:
        offered = vars(type(accessor(cofio.disabled(), name)))
        assert {f"{name}.{each}" for each in offered if not each.startswith("_")} <= paths


def test_the_asyncio_client_gives_what_the_blocking_one_does(daemon, memory):
    async def through_twin():
        async with cofio.aio.connect(address=daemon.address, user_id=uuid4().hex) as twin:
            return await results_of(twin)

    def steady(results):
        return [re.sub(r"\b[0-9a-f]{20}\b|\d\.\d{3,}(e-\d+)?", "_", repr(r)) for r in results]

    results = asyncio.run(results_of(memory))
    empty = [path for _, path, result in results if not result or isinstance(result, Exception)]
    assert empty == ["concepts.define", "concepts.define_subject"]
    assert steady(asyncio.run(through_twin())) == steady(results)


def test_with_memory_off_writes_are_discarded_and_reads_find_nothing():
    results = asyncio.run(results_of(cofio.disabled()))
    assert {result.outcome for sort, _, result in results if sort == WRITE} == {"discarded"}
    missing = [path for _, path, result in results if isinstance(result, cofio.NotFound)]
    assert missing == ["skills.render_prompt", "decisions.get"]
    assert [path for sort, path, result in results if sort == READ and result] == missing
