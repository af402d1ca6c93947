"""Fuzzes each target with atheris. It goes on past a fault, and keeps an input for each."""

import hashlib
import multiprocessing
import os
import re
import sys
import traceback
import warnings
from contextlib import suppress
from random import Random

import atheris

with atheris.instrument_imports(include=["cofio_daemon"]):
    from cofio_daemon.domain.errors import Refusal
    from tests.fuzz import mutating, seeds
    from tests.fuzz.parsers import TARGETS, chosen
    from tests.fuzz.patience import patience

FAULTS = seeds.WORK / "faults"


def main():
    seconds, names = chosen(__doc__, seconds=180)
    FAULTS.mkdir(parents=True, exist_ok=True)
    warnings.filterwarnings("ignore", "lancedb fork")  # It is imported, and no target uses it.
    failed = False
    for name in names:
        for earlier in FAULTS.glob(f"{name}-*"):
            earlier.replace(seeds.corpus_folder(name) / earlier.name)
        log = seeds.WORK / f"{name}.log"
        # libFuzzer ends its process, and instrumenting is too slow to do again for each.
        run = multiprocessing.get_context("fork").Process(target=fuzz, args=(name, seconds, log))
        run.start()
        run.join()
        done = re.search(r"Done (\d+ runs in \d+) second", log.read_text(errors="replace"))
        faults = sorted(FAULTS.glob(f"{name}-*"))
        outcome = f"{done[1]} s" if done else f"broke off, see {log}"
        print(f"{name}: {outcome}", *faults, sep="\n  fault: ", flush=True)
        failed |= bool(faults or not done)
    return failed


def fuzz(name, seconds, log):
    os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), sys.stderr.fileno())
    target, corpus = TARGETS[name], seeds.corpus_folder(name)
    examples, words = seeds.examples(name, target), seeds.vocabulary(target.sources)
    for example in map(str.encode, examples):
        (corpus / hashlib.sha1(example).hexdigest()).write_bytes(example)

    def mutate(data, most, seed):
        random, text = Random(seed), data.decode(errors="ignore")
        if random.random() < 0.3:
            return atheris.Mutate(data, most)
        if random.random() < 0.7 and text.startswith(("{", "[")):
            with suppress(ValueError, RecursionError):
                return mutating.by_values(text, random, words).encode()[:most]
        return mutating.by_words(text, random, words, examples).encode()[:most]

    def run(data):
        text = data.decode(errors="ignore")
        for parser in target.parsers.values():
            try:
                with patience(3):
                    parser.read(text)
            except Refusal as refusal:
                # It travels as UTF-8.
                str(refusal).encode()
            except Exception as error:  # noqa: BLE001 - any other is what is looked for
                keep(name, error, text.encode())

    flags = [f"-max_total_time={seconds}", f"-max_len={2 * seeds.LONGEST}", "-timeout=60"]
    flags.append(f"-artifact_prefix={FAULTS}/{name}-")
    atheris.Setup([sys.argv[0], str(corpus), *flags], run, custom_mutator=mutate)
    atheris.Fuzz()


def keep(name, error, data):
    """The shortest input for each place that raises. Its traceback goes to the log."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    kept = FAULTS / f"{name}-{type(error).__name__}-{place.name}-{place.lineno}"
    if not kept.exists():
        traceback.print_exception(error)
    if not kept.exists() or len(data) < kept.stat().st_size:
        kept.write_bytes(data)


if __name__ == "__main__":
    sys.exit(main())
