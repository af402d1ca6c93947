"""What two memories have in common. The daemon links by this, and `explain` shows it."""

from dataclasses import dataclass
from math import prod

from cofio_daemon.domain.limits import TEXT_BYTES
from cofio_daemon.domain.memory import Memory
from cofio_daemon.graph.nodes import Graph
from cofio_daemon.graph.pulling import names_of
from cofio_daemon.index.reader import View
from cofio_daemon.text.words import terms, terms_of_word, words

LINKED_FROM = 0.6

# Each is the chance that it alone makes two memories belong together.
_BY_NAME, _BY_WORD, _BY_RELATION, _BY_SESSION = 0.25, 0.08, 0.25, 0.15
_MOST_OF_EACH = 3
# Meaning counts from the first cosine, and is all that it takes at the second.
_UNALIKE, _ALIKE = 0.3, 0.85
# A word is uncommon if at most so many rows have it, or this share of them.
_FEW_ROWS, _FEW_SHARE = 4, 0.005
_MOST_WORDS = 20


@dataclass(frozen=True, slots=True)
class Likeness:
    similarity: float | None
    shared_names: list[str]
    shared_words: list[str]
    relations: list[Memory]
    same_session: bool

    @property
    def score(self) -> float:
        meaning = min(max(((self.similarity or 0) - _UNALIKE) / (_ALIKE - _UNALIKE), 0), 1)
        chances = [
            meaning,
            *[_BY_NAME] * min(len(self.shared_names), _MOST_OF_EACH),
            *[_BY_WORD] * min(len(self.shared_words), _MOST_OF_EACH),
            _BY_RELATION * bool(self.relations),
            _BY_SESSION * self.same_session,
        ]
        return 1 - prod(1 - chance for chance in chances)


def likeness(view: View, one: Memory, other: Memory, similarity: float | None) -> Likeness:
    graph = Graph(view)
    ours, theirs = ({n.keys: n for n in map(graph.node, names_of(m))} for m in (one, other))
    shared = [node.names[0] for keys, node in ours.items() if keys in theirs]
    pairs = ((a, b) for a in ours.values() for b in theirs.values() if a.keys != b.keys)
    relations = {relation.id: relation for pair in pairs for relation in graph.between(*pair)}
    return Likeness(
        similarity,
        shared,
        _uncommon_words(view, one, other, but={term for name in shared for term in terms(name)}),
        list(relations.values()),
        one.session_id is not None and one.session_id == other.session_id,
    )


def similarity_of(view: View, one: Memory, other: Memory) -> float | None:
    ours, theirs = view.index_of(one), view.index_of(other)
    row, other_row = ours.row_of(one), theirs.row_of(other)
    if ours.vectors is None or theirs.vectors is None or row is None or other_row is None:
        return None
    vector = ours.vectors.of_row(row)
    if vector is None or theirs.vectors.of_row(other_row) is None:
        return None
    return float(theirs.vectors.closeness(vector, [other_row])[0])


def _uncommon_words(view: View, one: Memory, other: Memory, but: set[str]) -> list[str]:
    index = view.index_of(one)
    most = max(_FEW_ROWS, _FEW_SHARE * len(index.rows))
    shared = set(terms(other.text[:TEXT_BYTES])) - but - {"user"}
    found: dict[str, str] = {}
    for word in words(one.text[:TEXT_BYTES]):
        for term in terms_of_word(word)[:1]:
            if term in shared and index.postings.count(term) <= most:
                found.setdefault(term, word.lower())
    return list(found.values())[:_MOST_WORDS]
