"""Every number that ranking depends on. docs/ranking.md says what each signal is for."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Weights:
    """How much of each signal goes into the score. The names are those of `Hit.signals`."""

    tokens: float = 1.0
    context: float = 0.7
    meaning: float = 0.25
    words: float = 0.25
    all_words: float = 0.3
    file_name: float = 0.4
    reply: float = 0.45
    follow_up: float = 0.2
    speaker: float = 0.2
    side: float = 0.35
    period: float = 0.2
    says_when: float = 0.1
    recency: float = 0.1
    importance: float = 0.1
    confidence: float = 0.1


WEIGHTS = Weights()

BM25_K1, BM25_B = 1.2, 0.75
#: How much of a message's words count for the next two messages, and for the two before it.
CARRIED_FORWARD, CARRIED_BACK = (0.5, 0.3), (0.3, 0.2)
#: A word that more rows have is not carried: it says little, and would take most of the time.
CARRIED_UP_TO = 2000
#: The context of what is in no conversation: this, plus a share of its cosine.
LONE_CONTEXT, LONE_CONTEXT_PER_COSINE = 0.15, 0.5
#: A message passes on to its neighbours what it matches above this.
PASSED_ON_ABOVE = 0.15
#: A query's token weighs its rarity times its salience to this power.
SALIENCE_POWER = 0.5
RECENCY_HALF_LIFE_DAYS = 30
#: A chunk loses this share of its score for each better one of its document, up to so many.
CROWDING, CROWDED_BY = 0.05, 3
#: An outdated message gets the first share of the score of what replaced it, if that has the
#: second share of the message's relevance.
BEHIND_SUCCESSOR, SUCCESSOR_RELEVANCE = 0.9, 0.45

#: How many rows the second stage sees, and how many of each one's passages.
CANDIDATES, PASSAGES_EACH = 100, 3
#: Above this many passages, a scan of signs picks the rows whose cosines are worked out.
EXACT_UP_TO, RESCORED = 20_000, 2000

#: The graph draws a memory towards the score of the match that leads to it, by this share of the
#: gap for each step: along a stated link or relation, a name beside another, or an automatic link.
PULL_STATED, PULL_NAMED_TOGETHER, PULL_AUTOMATIC = 0.6, 0.5, 0.2
#: A memory with another name of the same entity.
PULL_ALIAS = 0.9
#: From this pull on, a memory is a hit though it matches nothing itself.
PULL_ENOUGH = 0.3
#: Links are followed from this many of the best matches, if they are this relevant.
SEEDS, SEED_RELEVANCE = 3, 0.3
#: A name that more memories have draws each of them less.
PULLED_BY_A_NAME = 10
#: The best of what a name leads to stands no lower than this among the hits.
PLACE_OF_THE_GRAPH = 4
#: A name pulls in full if it has this share of the query's words.
NAME_SHARE_OF_QUERY = 0.25

#: A query is answered if a leading hit is as close as GATE + GATE_PER_LOG * ln(rows searched),
#: or has this share of its words. The more rows, the higher the best of them gets by chance.
GATE, GATE_PER_LOG, GATE_COVER, GATE_HITS = 0.15, 0.02, 0.5, 10
#: A preference bears on questions that it hardly resembles, so its gate is this much lower.
PREFERENCE_LEEWAY = 0.035
#: A hit needs this share of the best one's score.
LEAST_SHARE_OF_BEST = 0.4
#: By chance, tokens match this much better than whole texts do.
TOKENS_BY_CHANCE = 0.04
#: A hit with none of the query's words must be this close.
LEAST_CLOSENESS = 0.10
#: A message of a few words ranks by its conversation. In a block it needs this much of its own.
CHATTER_RELEVANCE = 0.2
STRONG_MATCH = 0.45
#: Having all of the query's words is as relevant as this cosine.
FULL_COVER_RELEVANCE = 0.5

RRF_K = 60
RRF_WEIGHTS = {"meaning": 1.0, "words": 1.0, "graph": 0.8, "recency": 0.5}
