"""Finds the passage of a long text that a query matched."""

import re

import numpy as np

from cofio_daemon.encoder.splitting import HEAD_CHARS, TAIL_CHARS
from cofio_daemon.recall.query import Query
from cofio_daemon.recall.ranking import Match
from cofio_daemon.text.words import terms_of_word, words

_WHOLE_UP_TO = 500
_LEAD_IN = 150


def excerpt_of(match: Match, query: Query) -> str:
    text = match.memory.text
    if len(text) <= _WHOLE_UP_TO:
        return text
    # The middle of a very long text has no vectors, so only its words can point there.
    if match.cover and len(text) > HEAD_CHARS + TAIL_CHARS:
        return _around_rarest_word(text, query)
    vectors = match.index.vectors
    if match.closeness is None or vectors is None or query.vector is None:
        return _around_rarest_word(text, query)
    passages, _ = vectors.passages_of(np.array([match.row]))
    fits = query.tokens(vectors.token_bits(passages))
    fits += query.scaled(vectors.cosines(query.vector, passages))
    start, end = vectors.spans.values[passages[fits.argmax()]]
    if match.memory.synthesized:
        # Each line of a summary of episodes starts with its dates.
        start, end = text.rfind("\n", 0, start + 1) + 1, f"{text}\n".index("\n", end - 1)
    return text[start:end].strip()


def _around_rarest_word(text: str, query: Query) -> str:
    forms = {
        term: word
        for word in reversed(dict.fromkeys(words(text)))
        for term in terms_of_word(word)
        if term in query.plan.topic
    }
    rarest = max(forms, key=lambda term: query.idf.get(term, 0), default=None)
    found = rarest and re.search(rf"(?<![a-z]){re.escape(forms[rarest])}(?![a-z])", text)
    at = found.start() if found else 0
    start = text.find(" ", at - _LEAD_IN, at) + 1 or at - _LEAD_IN if at > _LEAD_IN else 0
    end = start + _WHOLE_UP_TO
    if end < len(text):
        end = max(text.rfind(" ", start, end), end - _LEAD_IN)
    return text[start:end].strip()
