"""The signals. Each is a pure function that gives one number for each row."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import simsimd
from numpy.typing import NDArray

from cofio_daemon.domain.details import Role
from cofio_daemon.domain.memory import CONFIDENCE_BY_EVIDENCE, EvidenceType
from cofio_daemon.index.arrays import Floats, Mask, Rows
from cofio_daemon.index.threads import NONE, Threads
from cofio_daemon.index.traits import Traits
from cofio_daemon.recall import weights
from cofio_daemon.recall.plan import Plan
from cofio_daemon.text.words import terms

#: For each term, the rows that have it and how often.
Occurrences = Mapping[str, tuple[Rows, Floats]]

_MICROS_PER_DAY = 86_400e6
# A text that says "last year" is not about each day of that year.
_LONGEST_MENTION_DAYS = 31


def words(
    found: Occurrences, idf: Mapping[str, float], lengths: Floats, average: float, threads: Threads
) -> Floats:
    """BM25 over the sum of the IDFs, for every row. A message shares its neighbours' words."""
    # One slot more, where whatever is carried to NONE lands.
    total, scratch = np.zeros((2, len(lengths) + 1), np.float32)
    k1, b, rarity = weights.BM25_K1, weights.BM25_B, sum(idf.values()) or 1
    for term, (rows, own) in found.items():
        at, count = rows, own
        if threads.any and len(rows) <= weights.CARRIED_UP_TO:
            at, count = _with_neighbours(threads, rows, own, scratch)
        # A row that comes twice is assigned the same value twice.
        damping = k1 * (1 - b) + k1 * b / average * lengths.take(at)
        total[at] = total.take(at) + idf[term] / rarity * (k1 + 1) * count / (count + damping)
    scores: Floats = total[:-1]
    return scores


def _with_neighbours(
    threads: Threads, rows: Rows, own: Floats, zeros: Floats
) -> tuple[Rows, Floats]:
    """The rows and those around them, with a term's count in each. `zeros` is left as it was."""
    zeros[rows] = own
    touched = [rows]
    links = (threads.after, weights.CARRIED_FORWARD), (threads.before, weights.CARRIED_BACK)
    for link, shares in links:
        reached = rows
        for share in shares:
            reached = np.where(reached == NONE, NONE, link.values[reached])
            zeros[reached] += share * own
            touched.append(reached)
    at = np.concatenate(touched)
    counts, zeros[at] = zeros[at], 0
    return at, counts


def cover(
    found: Occurrences, idf: Mapping[str, float], topic: Collection[str], rows: Rows
) -> Floats:
    """The share, by IDF, of the query's topic words that the row itself has."""
    have = np.zeros(len(rows), np.float32)
    whole = np.float32(0)
    for term in topic:
        whole += np.float32(idf[term])
        if term in found:
            holders = found[term][0]
            have += np.float32(idf[term]) * (
                holders.take(holders.searchsorted(rows), mode="clip") == rows
            )
    return have / whole if whole else have


def file_name(names: Sequence[str], idf: Mapping[str, float], topic: Collection[str]) -> Floats:
    """The share, by IDF, of the query's topic words that a chunk's file is named or tagged with."""
    whole = sum(idf[term] for term in topic) or 1
    shares = {
        name: sum(idf[term] for term in set(terms(name)).intersection(topic)) / whole
        for name in set(names)
    }
    return np.array([shares[name] for name in names], np.float32)


def tokens(query_bits: NDArray[np.uint8], shares: Floats, passages: Sequence[bytes]) -> Floats:
    """For each passage, how well each of the query's tokens matches its closest one there."""
    width = query_bits.shape[1]
    sizes = np.fromiter(map(len, passages), np.intp, len(passages)) // width
    matches = np.zeros(len(passages), np.float32)
    if len(query_bits) and sizes.any():
        bits = np.frombuffer(b"".join(passages), np.uint8).reshape(-1, width)
        distances = np.asarray(
            simsimd.cdist(query_bits, bits, "hamming", dtype="bin8", out_dtype="float32")
        )
        filled = sizes > 0
        closest = np.minimum.reduceat(distances, (np.cumsum(sizes) - sizes)[filled], axis=1)
        # Unrelated vectors differ in half of their signs.
        matches[filled] = shares @ (1 - closest / (width * 4))
    return matches


def context(sessions: Rows, matches: Floats, cosines: Floats) -> Floats:
    """A message is as good as the best match in its conversation. Anything else stands alone."""
    codes, places = np.unique(sessions, return_inverse=True)
    best = np.zeros(len(codes), np.float32)
    np.maximum.at(best, places, matches)
    alone = weights.LONE_CONTEXT + weights.LONE_CONTEXT_PER_COSINE * cosines
    return np.where(sessions == NONE, alone, best[places])


def reply(traits: Traits, threads: Threads, rows: Rows, matches: Floats) -> Floats:
    """An answer seldom repeats the question that someone else asked, so it inherits its match."""
    before, voices = threads.before.values[rows], traits.voice.values
    answers = traits.asks.values[before] & (voices[before] != voices[rows])
    inherited: Floats = answers * _passed_on(rows, before, matches)
    return inherited


def follow_up(threads: Threads, rows: Rows, matches: Floats) -> Floats:
    """What brings up a subject is often vaguer than the message that takes it up."""
    return _passed_on(rows, threads.after.values[rows], matches)


def _passed_on(rows: Rows, neighbours: Rows, matches: Floats) -> Floats:
    """From each row's neighbour, if that is among the rows too. Rows ascend."""
    places = rows.searchsorted(neighbours)
    among = rows.take(places, mode="clip") == neighbours
    surplus = matches.take(places, mode="clip") - np.float32(weights.PASSED_ON_ABOVE)
    passed: Floats = among * np.maximum(surplus, 0)
    return passed


def speaker(traits: Traits, found: Occurrences, name: Collection[str]) -> Mask:
    """Whether the person with this name said it, or it is no message and names them."""
    theirs = np.zeros(len(traits.voices), bool)
    theirs[[code for term in name for code in traits.voices_by_term.get(term, ())]] = True
    by_row: Mask = theirs.take(traits.voice.values)
    no_message = np.array([voice.role is None for voice in traits.voices])
    for term in name:
        if term in found:
            naming = found[term][0]
            by_row[naming[no_message.take(traits.voice.values[naming])]] = True
    return by_row


def side(traits: Traits, role: Role) -> Mask:
    """Whether it comes from this side of a chat. What is no message is on both."""
    theirs = np.array([voice.role in (role, None) for voice in traits.voices])
    return theirs.take(traits.voice.values)


def period(traits: Traits, plan: Plan) -> Mask:
    """Whether it happened in a period that the query names, or speaks of one."""
    occurred = traits.occurred.values
    within = np.zeros(len(occurred), bool)
    speaking, first, last = traits.mentions.values.T
    for (start, end), (first_day, last_day) in zip(plan.instants, plan.days, strict=True):
        within |= (occurred >= start) & (occurred < end)
        longest = max(last_day - first_day, _LONGEST_MENTION_DAYS)
        within[speaking[(first <= last_day) & (last >= first_day) & (last - first <= longest)]] = (
            True
        )
    return within


def recency(occurred: NDArray[np.int64], now: int) -> Floats:
    """1 for what is new, and half for what is one half-life old. It never reaches 0."""
    half_life = np.float32(weights.RECENCY_HALF_LIFE_DAYS * _MICROS_PER_DAY)
    return half_life / (half_life + np.abs((now - occurred).astype(np.float32)))


def importance(values: Floats) -> Floats:
    """0 for an ordinary fact, so that it shows only where it makes a difference."""
    return values - np.float32(0.5)


def confidence(values: Floats) -> Floats:
    """0 for what was plainly stated."""
    return values - np.float32(CONFIDENCE_BY_EVIDENCE[EvidenceType.EXPLICIT_STATEMENT])
