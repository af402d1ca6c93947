"""Times the peers, in process and with Cofio's model. It runs in an environment of their own.

It reads a job as JSON from standard input, and writes the latencies to the file that it is given.
"""

import json
import os
import sys
import tempfile
from functools import cache
from pathlib import Path

from tests.bench.bare_encoder import DIMENSIONS, BareEncoder
from tests.bench.timing import latency

USER, K = "ana", 10

_encode = BareEncoder()
# The stored texts are embedded once for all three. No timed text is among them, or comes twice.
_encode_once = cache(lambda text: _encode(text).tolist())


class Mem0Embedder:
    def __init__(self, config):
        self.config = config

    def embed(self, text, memory_action=None):
        return _encode_once(text)

    def embed_batch(self, texts, memory_action=None):
        return list(map(self.embed, texts))


class Mem0UnusedModel:
    def __init__(self, config):
        self.config = config


def mem0(folder, texts, queries, saves):
    os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=folder)
    from mem0 import Memory
    from mem0.configs.llms.base import BaseLlmConfig
    from mem0.utils.factory import EmbedderFactory, LlmFactory

    EmbedderFactory.provider_to_class["openai"] = f"{__name__}.Mem0Embedder"
    LlmFactory.provider_to_class["openai"] = (f"{__name__}.Mem0UnusedModel", BaseLlmConfig)
    qdrant = {"path": f"{folder}/qdrant", "embedding_model_dims": DIMENSIONS, "on_disk": True}
    memory = Memory.from_config({"vector_store": {"provider": "qdrant", "config": qdrant}})

    def save(text):
        memory.add(text, user_id=USER, infer=False)

    def search(query):
        assert memory.search(query, filters={"user_id": USER}, top_k=K, threshold=0)["results"]

    for text in texts:
        save(text)
    return {"Mem0 search": latency(search, queries), "Mem0 save": latency(save, saves)}


def chroma(folder, texts, queries, saves):
    os.environ["ANONYMIZED_TELEMETRY"] = "False"
    import chromadb

    collection = chromadb.PersistentClient(folder).create_collection(
        "memories", embedding_function=None, configuration={"hnsw": {"space": "cosine"}}
    )
    for start in range(0, len(texts), 1000):
        batch = texts[start : start + 1000]
        collection.add(
            ids=[str(start + n) for n in range(len(batch))],
            embeddings=list(map(_encode_once, batch)),
            documents=batch,
            metadatas=[{"user": USER}] * len(batch),
        )

    def search(query):
        assert collection.query([_encode(query)], n_results=K, where={"user": USER})["ids"][0]

    return {"Chroma search": latency(search, queries)}


def lance(folder, texts, queries, saves):
    import lancedb
    from lancedb.index import FTS, HnswSq

    rows = [{"text": text, "vector": _encode_once(text)} for text in texts]
    table = lancedb.connect(folder).create_table("memories", rows)
    table.create_index("text", config=FTS())

    def search(query):
        hybrid = table.search(query_type="hybrid").vector(_encode(query)).text(query)
        assert hybrid.distance_type("cosine").limit(K).to_arrow().num_rows

    # It is given the better of its two ways.
    scanning = latency(search, queries)
    table.create_index("vector", config=HnswSq(distance_type="cosine"))
    return {"LanceDB hybrid search": min(scanning, latency(search, queries))}


def main():
    job, results = json.load(sys.stdin), {}
    for peer in (mem0, chroma, lance):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            results |= peer(folder, **job)
    Path(sys.argv[1]).write_text(json.dumps(results))


if __name__ == "__main__":
    main()
