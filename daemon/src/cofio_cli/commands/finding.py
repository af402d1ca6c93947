"""`cofio search` and `cofio recall`."""

from collections.abc import Iterator
from typing import Any

from click import argument, command, option

from cofio import Hits
from cofio_cli import options
from cofio_cli.connecting import Caller
from cofio_cli.output import note, report, row
from cofio_tray.wording import memories

_min_relevance: options.Decorator = option(
    "--min-relevance", metavar="0..1", type=float, help="Keep matches this relevant; 0 keeps all."
)


@command
@argument("query")
@option("--limit", "-k", "k", metavar="N", default=5, show_default=True, help="The most to show.")
@option("--explain", is_flag=True, help="Show each part of the score.")
@_min_relevance
@options.filters
@options.common
def search(query: str, explain: bool, caller: Caller, as_json: bool, **choices: Any) -> None:
    """Find memories by meaning, words and time."""
    hits = caller.connect().search(query, **choices)
    report(as_json, {"hits": hits, "degraded": hits.degraded}, _lines(hits, explain))
    if not as_json:
        _remark(empty=not hits, degraded=hits.degraded)


@command
@argument("query", required=False)
@option("--budget-tokens", metavar="N", default=1200, show_default=True, help="Its largest size.")
@option("--history-turns", metavar="N", default=0, help="Show so many of the session's last turns.")
@option("--include-hot", is_flag=True, help="Add the 20 most important hot memories.")
@option("--model", metavar="NAME", help="Leave out what this tuned model knows.")
@_min_relevance
@options.filters
@options.common
def recall(query: str | None, caller: Caller, as_json: bool, **choices: Any) -> None:
    """Print the block that an agent would be given. With no query, a new session's brief."""
    block = caller.connect().recall(query, **choices)
    report(as_json, block, block.text or ())
    if not as_json:
        _remark(empty=not block.text and not block.omitted, degraded=block.degraded)
        if block.omitted:
            note(f"{memories(len(block.omitted))} did not fit the budget.")


def _lines(hits: Hits, explain: bool) -> Iterator[str]:
    for hit in hits:
        yield row(hit.memory, hit.excerpt)
        if explain:
            parts = ", ".join(f"{name} {part:.2f}" for name, part in hit.signals.items())
            yield f"    relevance {hit.relevance:.2f}, score {hit.score:.2f}: {parts}"


def _remark(*, empty: bool, degraded: bool) -> None:
    if empty:
        note("Nothing relevant is remembered.")
    if degraded:
        note("Some memories were matched by words alone; `cofio status` says why.")
