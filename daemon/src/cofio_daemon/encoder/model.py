"""Runs the ONNX model. One call gives a text's pooled vector and a vector for each token."""

import hashlib
import os
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

# Read when the library is imported. Without it, the runtime reports its use to its makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime
from tokenizers import Encoding

from cofio_daemon.domain.passage import Passage
from cofio_daemon.encoder.cores import Embed
from cofio_daemon.encoder.counting import TokenLimit, open_tokenizer
from cofio_daemon.encoder.splitting import passage_spans
from cofio_daemon.settings import EncoderSettings
from cofio_daemon.text.words import is_stop_word

Floats = NDArray[np.float32]

# Raise this when the same model and text would give other passages: it has all embedded again.
_LAYOUT = 1

# Sentences that have nothing to do with each other. Their cosines show what "unrelated" is worth
# to a model: about 0 to MiniLM, about 0.75 to E5.
_UNRELATED = (
    "The invoice was paid by bank transfer.",
    "Penguins huddle together through the polar winter.",
    "How do I rebase a branch in git?",
    "She practises the cello every evening.",
    "Simmer the lentils until they are soft.",
    "Which emperor built the wall?",
    "My knee hurts when I climb stairs.",
    "The goalkeeper saved two penalties.",
)


@dataclass(frozen=True, slots=True)
class EncodedQuery:
    vector: NDArray[np.int8]
    #: One row of packed signs for each content token, and the word that each is part of.
    token_bits: NDArray[np.uint8]
    token_words: list[str]
    #: How far each token's vector points the way of the whole query's.
    token_salience: Floats
    #: What two unrelated texts score with this encoder.
    unrelated_cosine: float


class Encoder:
    """Safe to call from several threads."""

    def __init__(self, model: Path, tokenizer: Path, settings: EncoderSettings) -> None:
        self._settings = settings
        self._tokenizer = open_tokenizer(tokenizer)
        self.limit = TokenLimit(settings.passage_tokens, tokenizer.absolute())
        self._session = _open_session(model)
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._output = [self._session.get_outputs()[0].name]
        self.fingerprint = _fingerprint(model, tokenizer, settings)
        probes = [self._pool(self._run(settings.passage_prefix + text)[1]) for text in _UNRELATED]
        self.dimensions = len(probes[0])
        self.unrelated_cosine = float(np.mean([a @ b for a, b in combinations(probes, 2)]))

    def encode_query(self, query: str) -> EncodedQuery:
        prefix = self._settings.query_prefix
        spans = self._spans(query)
        # A long prompt mostly says what it wants at its start or its end.
        parts = spans if len(spans) < 3 else [spans[0], spans[-1]]
        encoded = [self._encode(prefix, query[start:end]) for start, end in parts]
        return EncodedQuery(
            _quantize(sum((pooled for pooled, _, _ in encoded[1:]), encoded[0][0])),
            _signs(np.concatenate([tokens for _, tokens, _ in encoded])),
            [word for _, _, token_words in encoded for word in token_words],
            np.concatenate([tokens @ pooled for pooled, tokens, _ in encoded]),
            self.unrelated_cosine,
        )

    def passages(self, text: str, label: str | None = None) -> list[Embed]:
        """A call for each, since the int8 model's vectors depend on what shares a batch."""
        prefix = self._settings.passage_prefix + (f"{label}: " if label else "")

        def embed(start: int, end: int) -> Passage:
            pooled, tokens, _ = self._encode(prefix, text[start:end])
            return Passage(start, end, _quantize(pooled).tobytes(), _signs(tokens).tobytes())

        return [partial(embed, *span) for span in self._spans(text)]

    def _spans(self, text: str) -> list[tuple[int, int]]:
        return passage_spans(text, self._settings.passage_tokens, self._token_offsets)

    def _token_offsets(self, text: str) -> list[tuple[int, int]]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).offsets)

    def _encode(self, prefix: str, text: str) -> tuple[Floats, Floats, list[str]]:
        """The pooled vector, and the vector and the word of each content token."""
        whole = prefix + text
        encoding, states = self._run(whole)
        positions, token_words = _content_tokens(encoding, whole, len(prefix))
        return self._pool(states), states[positions], token_words

    def _run(self, text: str) -> tuple[Encoding, Floats]:
        encoding = self._tokenizer.encode(text)
        ids = np.array([encoding.ids], dtype=np.int64)
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        states = self._session.run(self._output, {name: known[name] for name in self._inputs})[0]
        if states.ndim != 3:
            raise ValueError("the model's first output must hold a vector for each token")
        return encoding, states[0]

    def _pool(self, states: Floats) -> Floats:
        pooled: Floats = states[0] if self._settings.pooling == "cls" else states.sum(axis=0)
        return pooled / np.float32(np.sqrt(pooled @ pooled))


def _open_session(model: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # A second thread gains a short text nothing unless it spins, and then one busy core doubles
    # its time. Two texts on a core each take half as long.
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])


def _content_tokens(encoding: Encoding, text: str, start: int) -> tuple[list[int], list[str]]:
    """The positions and words of the tokens past `start` that are no stop word or punctuation."""
    spans: dict[int, tuple[int, int]] = {}
    word_ids = encoding.word_ids
    for word_id, (begin, end) in zip(word_ids, encoding.offsets, strict=True):
        if word_id is not None and end > start:
            spans[word_id] = (spans.get(word_id, (begin, end))[0], end)
    content = {
        word_id: word
        for word_id, (begin, end) in spans.items()
        if _is_content(word := text[begin:end].strip(), text[begin - 1 : begin], text[end:][:2])
    }
    positions = [at for at, word_id in enumerate(word_ids) if word_id in content]
    return positions, [content[word_ids[at]] for at in positions]


def _is_content(word: str, before: str, after: str) -> bool:
    # Tokenizers cut "didn't" in three.
    if (before in ("'", "’") and len(word) < 3) or after in ("'t", "’t"):
        return False
    return any(map(str.isalnum, word)) and not is_stop_word(word)


def _signs(vectors: Floats) -> NDArray[np.uint8]:
    return np.packbits(vectors > 0, axis=1)


def _quantize(vector: Floats) -> NDArray[np.int8]:
    quantized: NDArray[np.int8] = np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8)
    return quantized


def _fingerprint(model: Path, tokenizer: Path, settings: EncoderSettings) -> str:
    """Names all that a stored vector depends on."""
    shaping = (_LAYOUT, settings.pooling, settings.passage_prefix, settings.passage_tokens)
    digest = hashlib.sha256(repr(shaping).encode())
    for path in (model, tokenizer):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:32]
