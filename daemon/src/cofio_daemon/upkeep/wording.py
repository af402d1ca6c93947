"""Words a summary, a belief or a schema with its sources' own sentences. It needs no model."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from cofio_daemon.domain.details import EpisodeDetails
from cofio_daemon.domain.limits import TEXT_BYTES
from cofio_daemon.domain.memory import Memory
from cofio_daemon.store.digests import day_of
from cofio_daemon.text.common_words import FUNCTION_WORDS
from cofio_daemon.text.english import word_set
from cofio_daemon.text.sentences import sentences
from cofio_daemon.text.words import terms
from cofio_daemon.text.worth import worth
from cofio_daemon.upkeep.plans import counted

# Not `strftime`, whose names follow the locale, while the search reads English dates.
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()  # noqa: SIM905
_EPISODE_BYTES, _CIRCUMSTANCES_BYTES, _FACT_BYTES = 600, 200, 240
_MOST_DATES, _FACTS_SHOWN, _FACTS_IN_A_SENTENCE = 16, 6, 3
_SAID_ALREADY = 0.8
_OUTCOMES = {"success": "it worked", "failure": "it failed", "neutral": ""}
_CLAUSE = re.compile(r"(I|The user|[A-Z]\w+) ([a-z]+) ([^,;:.!?]+)\.")
_JOINS = re.compile(r"\b(?:and|or|but|because|that|when|if|who|which|not|no)\b")
# After any other such word, "I never X, Y and Z" would say something else.
_PLAIN_VERBS = word_set("am is have has like likes")
_NO_VERBS = word_set("always never usually often sometimes rarely used can cannot would will")


def summary_of(episodes: Sequence[Memory]) -> str:
    """A dated line for each thing that happened, and one for all the times that it recurred."""
    days = defaultdict[str, list[date]](list)
    for episode in episodes:
        days[account_of(episode)].append(day_of(episode))
    heading = f"{counted(len(episodes), 'episode')} {_period(episodes)}:"
    if len(set(map(day_of, episodes))) > 1:
        lines = [f"{_dates(dates)}: {account}" for account, dates in days.items()]
    else:
        lines = [f"- {account}{_times(dates)}" for account, dates in days.items()]
    if len("\n".join([heading, *lines]).encode()) > TEXT_BYTES:
        lines = [_cut(line, (TEXT_BYTES - len(heading)) // len(lines) - 1) for line in lines]
    return "\n".join([heading, *lines])


def account_of(episode: Memory) -> str:
    text, details = _gist(episode.text, _EPISODE_BYTES), episode.details
    if not isinstance(details, EpisodeDetails):
        return text
    said = text.casefold()
    others = [name for name in details.who if name.casefold() not in said]
    circumstances = (
        details.where and details.where.casefold() not in said and f"at {details.where}",
        others and f"with {_listed(others)}",
        details.outcome and _OUTCOMES.get(details.outcome, f"outcome: {details.outcome}"),
        details.emotion and f"felt {details.emotion}",
    )
    added = _cut("; ".join(str(each) for each in circumstances if each), _CIRCUMSTANCES_BYTES)
    return f"{text} ({added})" if added else text


def quotes_whole(summary: str, episode: Memory) -> bool:
    return " ".join(episode.text.split()) in summary


def belief_of(successes: Sequence[Memory], trials: Sequence[Memory]) -> str:
    """The record, and the success that has most in common with the others."""
    vocabularies = [set(terms(episode.text)) for episode in successes]
    counts = Counter(term for vocabulary in vocabularies for term in vocabulary)
    shares = [sum(counts[term] for term in each) / (len(each) + 1) for each in vocabularies]
    typical = successes[max(range(len(shares)), key=lambda at: (shares[at], at))]
    record = f"{len(successes)} of {len(trials)} times {_period(trials)}"
    return f"This has worked {record}. For example: {_gist(typical.text, _EPISODE_BYTES)}"


def portrait_of(facts: Sequence[Memory]) -> str:
    """The facts that matter most. Plain ones about the same subject share a sentence."""
    shown: list[Memory] = []
    for fact in sorted(facts, key=lambda fact: (-fact.importance, -fact.sequence)):
        if len(shown) < _FACTS_SHOWN and not any(_overlap(fact, other) for other in shown):
            shown.append(fact)
    predicates = defaultdict[str, list[str]](list)
    for fact in sorted(shown, key=lambda fact: fact.sequence):
        sentence = _gist(fact.text, _FACT_BYTES)
        clause = _CLAUSE.fullmatch(sentence)
        if clause and _is_plain(*clause.groups()):
            predicates[clause[1]].append(f"{clause[2]} {clause[3]}")
        else:
            predicates[sentence] = []
    return " ".join(text for entry in predicates.items() for text in _sentences(*entry))


def _overlap(fact: Memory, other: Memory) -> bool:
    """Whether the other has nearly all of its words."""
    ours = set(terms(fact.text))
    return len(ours.intersection(terms(other.text))) >= _SAID_ALREADY * len(ours)


def _is_plain(subject: str, verb: str, rest: str) -> bool:
    if _JOINS.search(rest) or verb in _NO_VERBS or verb in FUNCTION_WORDS - _PLAIN_VERBS:
        return False
    named = subject == "The user" or subject.lower() not in FUNCTION_WORDS
    # "Likes films about..." has no subject, and a verb in -s shows that there is one.
    return subject == "I" or (named and verb.endswith("s") and not subject.endswith("s"))


def _sentences(subject: str, predicates: Sequence[str]) -> Iterator[str]:
    if not predicates:
        yield subject
    by_verb: list[dict[str, str]] = []
    for predicate in predicates:
        verb = predicate.partition(" ")[0]
        room = (each for each in by_verb if verb not in each and len(each) < _FACTS_IN_A_SENTENCE)
        if (sentence := next(room, None)) is None:
            by_verb.append(sentence := {})
        sentence[verb] = predicate
    yield from (f"{subject} {_listed(list(sentence.values()))}." for sentence in by_verb)


def _gist(text: str, most_bytes: int) -> str:
    """On one line, and with a full stop. Of a long text: its start, and what says most."""
    line = " ".join(text.split())
    if len(line.encode()) > most_bytes and (found := sentences(text)):
        kept, room = {0}, most_bytes - len(found[0].encode())
        for at in sorted(
            range(1, len(found)), key=lambda at: -worth(found[at], by_assistant=False)
        ):
            if (size := len(found[at].encode()) + 1) <= room:
                kept, room = kept | {at}, room - size
        line = " ".join(found[at] for at in sorted(kept))
    line = _cut(line, most_bytes)
    return f"{line}." if line[-1].isalnum() and line[-1].isascii() else line


def _cut(text: str, most_bytes: int) -> str:
    if len(encoded := text.encode()) <= most_bytes:
        return text
    head = encoded[: most_bytes - len("…".encode())].decode(errors="ignore")
    return f"{head.rpartition(' ')[0] or head}…"


def _period(memories: Iterable[Memory]) -> str:
    days = sorted(map(day_of, memories))
    first, last = days[0], days[-1]
    if first == last:
        return f"on {_day(last)}"
    return f"from {_day(first, year=first.year != last.year)} to {_day(last)}"


def _dates(days: Sequence[date]) -> str:
    distinct = sorted(set(days))
    if len(distinct) > _MOST_DATES:
        return f"{len(days)} times from {_day(distinct[0])} to {_day(distinct[-1])}"
    years = [day.year for day in distinct[1:]]
    named = [
        _day(day, year=year != day.year) for day, year in zip(distinct, [*years, 0], strict=True)
    ]
    return _listed(named) + _times(days)


def _times(days: Sequence[date]) -> str:
    """Where the dates do not show how often it happened."""
    return f" ({len(days)} times)" if len(days) > len(set(days)) else ""


def _day(day: date, *, year: bool = True) -> str:
    return f"{day.day} {_MONTHS[day.month - 1]}" + f" {day.year}" * year


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))
