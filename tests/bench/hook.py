"""Times `cofio hook` as Claude Code runs it, beside what any Python client of gRPC must pay.

python -m tests.bench.hook [--memories 10000] [--runs 50]
"""

import argparse
import random
import socket
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.agents.tools import ClaudeCode, environment
from tests.bench.report import progress, table
from tests.bench.timing import WARM_UP, by_turns
from tests.daemons import Daemon, settle
from tests.repositories import repository

HOOK = [str(Path(sys.executable).with_name("cofio")), "hook"]
PARTS = ("checkout", "billing", "search", "login", "mailer", "export", "gateway", "scheduler")
FAULTS = ("timed out", "ran out of memory", "lost its cache", "sent duplicates", "failed to start")
BATCH = 500


def fill(memory, count):
    chance = random.Random(0)
    memory.add("Always run the linter before a commit", kind="rule")
    for first in progress("Saving", range(0, count, BATCH)):
        memory.add_many(
            {
                "text": f"In build {n} the {chance.choice(PARTS)} service {chance.choice(FAULTS)}",
                "kind": "episode",
            }
            for n in range(first, min(first + BATCH, count))
        )
    settle(memory)


def measure(folder, env, runs):
    def session(env=env):
        return ClaudeCode(HOOK, env, folder / "shop", folder)

    def python(code):
        subprocess.run([sys.executable, "-c", code], env=env, check=True)

    def fire(event, **fields):
        claude = session()
        printed, complaint = claude.run(claude.event(event, **fields))
        # A hook that gave up would pass for one that was quick enough.
        assert not complaint, complaint
        assert printed or len(fields["prompt"]) > 1000

    def hang(prompt):
        claude = session(env | {"COFIO_ADDRESS": str(folder / "hung.sock")})
        assert "in time" in claude.run(claude.event("UserPromptSubmit", prompt=prompt))[1]

    count, chance = WARM_UP + runs, random.Random(1)
    prompts = [
        f"Find the build near {n} in which {chance.choice(PARTS)} {chance.choice(FAULTS)}"
        for n in range(count)
    ]
    pasted = [f"{prompt}\n" * 15_000 for prompt in prompts]
    with socket.socket(socket.AF_UNIX) as hung:
        hung.bind(str(folder / "hung.sock"))
        # A full queue would end the hook early.
        hung.listen(10 * count)
        calls = {
            "A bare interpreter": (python, ["pass"] * count),
            "`import grpc`": (python, ["import grpc"] * count),
            "The brief": (fire, ["SessionStart"] * count),
            "A prompt": (lambda prompt: fire("UserPromptSubmit", prompt=prompt), prompts),
            "A prompt of 1 MB": (lambda prompt: fire("UserPromptSubmit", prompt=prompt), pasted),
            "A prompt, with a hung daemon": (hang, prompts),
        }
        return by_turns(**calls)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=50)
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        daemon = Daemon(folder / "cofio")
        # An installed package has its bytecode, which a checkout may lack.
        cached = {"PYTHONPYCACHEPREFIX": folder / "bytecode", "PYTHONDONTWRITEBYTECODE": ""}
        env = environment(folder, COFIO_HOME=daemon.home, **cached)
        try:
            with daemon.start().connect() as memory:
                project = memory.sources.project_of(repository(folder / "shop"))
                fill(memory.for_project(project.name), options.memories)
            ClaudeCode([*HOOK, "--wait"], env, folder / "shop", folder).start()
            times = measure(folder, env, options.runs)
        finally:
            daemon.kill()
    table(["", "p50, ms", "p95, ms"], [(name, *each) for name, each in times.items()], digits=0)


if __name__ == "__main__":
    main()
