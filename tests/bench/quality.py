"""How much of the evidence Cofio finds, through the SDK with default settings."""

import argparse
from collections import defaultdict
from contextlib import contextmanager
from itertools import groupby
from operator import attrgetter
from statistics import fmean
from uuid import uuid4

import cofio
import cofio.testing
from tests.bench import baselines, datasets, report
from tests.bench.baselines import Baselines

_PASSAGES, _MIXED_STORES = 300, 10


class Store:
    """One user's items in the daemon."""

    def __init__(self, memory):
        self.memory = memory
        self._names = {}

    def add(self, items):
        """Returns the memories."""
        stored = []
        for session, members in groupby(items, attrgetter("session")):
            if session is None:
                saved = self.memory.add_many({"text": i.text, "kind": i.kind} for i in members)
                stored += [entry.memory for entry in saved]
            else:
                said = [cofio.Message(i.role, i.text, i.speaker, i.at) for i in members]
                stored += self.memory.conversation(session).add_messages(said)
        self._names |= {memory.id: item.name for memory, item in zip(stored, items, strict=True)}
        return stored

    def search(self, query, k=10, **options):
        hits = self.memory.search(query, k, **options)
        if hits.degraded:
            raise RuntimeError(f"the encoder is not there: {self.memory.admin.status().warnings}")
        return [self._names.get(hit.memory.id) for hit in hits]

    def block(self, query):
        return [self._names.get(memory.id) for memory in self.memory.recall(query).memories]


@contextmanager
def stored(client, items):
    store = Store(client.for_user(uuid4().hex))
    store.add(items)
    yield store
    store.memory.forget_all()


def found(question, names):
    """The share of the question's evidence among these, in percent."""
    return 100 * len(question.evidence & set(names)) / len(question.evidence)


def compare(client, title, cases, k, by_category=False):
    """Rows of a table: Cofio beside the baselines."""
    scores = defaultdict(lambda: defaultdict(list))
    for case in report.progress(title, [case for case in cases if case.questions]):
        peers = Baselines(case.items)
        with stored(client, case.items) as store:
            for question in case.questions:
                rankings = {
                    "Cofio": store.search(question.text, k),
                    "Floor off": store.search(question.text, k, min_relevance=0),
                    **peers.rankings(question.text),
                }
                for row in (title, f"- {question.category}") if by_category else (title,):
                    for name, ranking in rankings.items():
                        scores[row][name].append(found(question, ranking[:k]))
    return [
        (row, len(by_name["Cofio"]), *map(fmean, by_name.values()))
        for row, by_name in sorted(scores.items(), key=lambda e: (e[0] != title, e[0]))
    ]


def beside_baselines(client, data, assistant):
    talks = list(map(datasets.locomo, data.locomo))
    rows = compare(client, "LoCoMo, recall@10", talks, 10, by_category=True)
    chats = map(datasets.longmemeval, data.longmemeval)
    rows += compare(client, "LongMemEval, user turns, recall@10", chats, 10)
    if assistant:
        chats = (datasets.longmemeval(r, ("user", "assistant")) for r in data.longmemeval)
        rows += compare(client, "LongMemEval, all turns, recall@10", chats, 10)
    rows += compare(client, "PrefEval, right one first", datasets.prefeval(data.prefeval), 1)
    report.table(("Data", "Questions", "Cofio", "Floor off", *baselines.NAMES), rows)


def floor_and_mixing(client, data):
    """What other questions, and other kinds in the same store, do to each conversation."""
    shares = defaultdict(list)
    preferences = iter(datasets.prefeval(data.prefeval))
    for case in report.progress("Floor and mixing", list(map(datasets.locomo, data.locomo))):
        with stored(client, case.items) as store:
            shares["Unrelated questions with no hits"] += [
                100 * (not store.search(question)) for question in datasets.unrelated_questions()
            ]
            if data.prefeval:
                mix(store, case, preferences, shares)
    report.table(
        ("LoCoMo", "Questions", "Cofio"), [(row, len(s), fmean(s)) for row, s in shares.items()]
    )


def mix(store, case, preferences, shares):
    def measure(row):
        shares[row] += [found(q, store.search(q.text)) for q in case.questions]

    measure("recall@10 alone")
    store.add(datasets.documentation(_PASSAGES))
    for number, tastes in zip(range(_MIXED_STORES), preferences, strict=False):
        added = store.add(tastes.items)
        if number == 0:
            measure(f"recall@10 beside {len(added)} preferences and {_PASSAGES} passages")
        shares["The right preference is in the block"] += [
            found(question, store.block(question.text)) for question in tastes.questions
        ]
        for memory in added:
            store.memory.forget(memory)


def main():
    parser = argparse.ArgumentParser(prog="make bench-recall", description=__doc__)
    parser.add_argument("DATA", nargs="+", help="files of the public sets, or folders of them")
    parser.add_argument(
        "--assistant", action="store_true", help="LongMemEval with the assistant's turns too (slow)"
    )
    arguments = parser.parse_args()
    try:
        data = datasets.read(arguments.DATA)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    with cofio.testing.daemon() as daemon, daemon.connect(timezone="UTC") as client:
        beside_baselines(client, data, arguments.assistant)
        floor_and_mixing(client, data)


if __name__ == "__main__":
    main()
