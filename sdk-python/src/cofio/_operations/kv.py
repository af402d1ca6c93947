"""What saves tokens: the stable prefix, and the block in each provider's format."""

import json
from dataclasses import dataclass
from functools import partial
from typing import Any, Unpack

from cofio._arguments import RecallFilters, RecallOptions
from cofio._calls import Bound, Call, Carrier, single
from cofio._decoding import decode, one
from cofio._results.recall import Block, Omitted, Section

_NO_FILTERS = RecallOptions.__annotations__.keys() - RecallFilters.__annotations__.keys()


@dataclass(frozen=True, kw_only=True)
class Prefix:
    """The start of the block. Its bytes stay the same until one of its members changes."""

    text: str
    hash: str
    tokens: int
    reused: bool
    sections: list[Section]
    omitted: list[Omitted]

    def __str__(self) -> str:
        return self.text


class Prompt(list[Any]):
    """The list that a provider's client takes, with what went into it."""

    def __init__(self, response: Any) -> None:
        super().__init__(json.loads(response.parts_json or "[]"))
        self.prefix = decode(Prefix, response.prefix)
        self.block = decode(Block, response.block)
        #: An estimate for the base system prompt and the prefix together.
        self.stable_tokens: int = response.stable_tokens
        #: Whether those surely reach `min_cache_tokens`.
        self.cacheable: bool = response.cacheable


@dataclass(frozen=True, kw_only=True)
class HitRate:
    hits: int
    misses: int
    rate: float


@dataclass(frozen=True, kw_only=True)
class KvStats:
    prefix: HitRate
    embedding_cache: HitRate
    recall_cache: HitRate


class Kv(Bound[Carrier]):
    @single
    def prefix(
        self, budget_tokens: int = 600, *, include_hot: bool = False, model: str | None = None
    ) -> Call[Prefix]:
        """Rules, profile, open goals and pins, as a recall with twice this budget starts."""
        return self._call(
            "GetPrefix",
            one(Prefix, "prefix"),
            budget_tokens=budget_tokens,
            include_hot=include_hot,
            model=model,
        )

    @single
    def anthropic_system(
        self,
        query: str | None = None,
        *,
        base_system: str | None = None,
        ttl: str | None = None,
        min_cache_tokens: int | None = None,
        **options: Unpack[RecallOptions],
    ) -> Call[Prompt]:
        """The `system` of Anthropic's Messages API, with a cache breakpoint after the prefix."""
        return self._call(
            "LayOutPrompt",
            Prompt,
            provider="anthropic",
            recall=_recall(query, options),
            base_system=base_system,
            ttl=ttl,
            min_cache_tokens=min_cache_tokens,
        )

    @single
    def openai_messages(
        self,
        query: str | None = None,
        *,
        base_system: str | None = None,
        breakpoint: bool = False,
        min_cache_tokens: int | None = None,
        **options: Unpack[RecallOptions],
    ) -> Call[Prompt]:
        """The first `messages` of OpenAI's Chat Completions API. Add the user's own after them."""
        return self._call(
            "LayOutPrompt",
            Prompt,
            provider="openai",
            recall=_recall(query, options),
            base_system=base_system,
            breakpoint=breakpoint,
            min_cache_tokens=min_cache_tokens,
        )

    @single
    def stats(self) -> Call[KvStats]:
        """This user's reuse and hit rates since the daemon started."""
        return self._call("GetKvStats", partial(decode, KvStats))


def _recall(query: str | None, options: RecallOptions) -> dict[str, Any]:
    filters = {name: value for name, value in options.items() if name not in _NO_FILTERS}
    others = {name: value for name, value in options.items() if name in _NO_FILTERS}
    return {"query": query, "filter": filters, **others}
