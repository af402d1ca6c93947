"""Skills: prompts, tools and code that are kept as text, with the record of their use."""

import re
from dataclasses import replace
from math import isfinite

from cofio_daemon.domain import limits
from cofio_daemon.domain.details import SkillDetails, SkillType
from cofio_daemon.domain.errors import invalid, too_large
from cofio_daemon.domain.memory import Memory
from cofio_daemon.domain.phrasing import as_text
from cofio_daemon.index.reader import View
from cofio_daemon.kinds.describing import propose_described
from cofio_daemon.kinds.named import check_success, look_up
from cofio_daemon.text.free_form import read_object
from cofio_daemon.write.check import Checker, Draft
from cofio_daemon.write.naming import check_title, title_key
from cofio_daemon.write.outcome import Saved
from cofio_daemon.write.reconcile import key_holder, reconcile
from cofio_daemon.write.saving import save
from cofio_daemon.write.transaction import Transaction

_PLACEHOLDER = re.compile(r"\{\{ ?([^\W\d][\w-]*) ?\}\}|\{([^\W\d][\w-]*)\}")
_RECORD = ("successes", "failures", "timed_uses", "mean_latency_ms")


def add(
    tx: Transaction,
    memory: Draft,
    name: str,
    inputs: tuple[str, ...],
    description: str | None = None,
    body: str | None = None,
    skill_type: str = SkillType.PROMPT,
) -> Saved:
    if not inputs and skill_type == SkillType.PROMPT:
        inputs = tuple(dict.fromkeys(map(_name_in, _PLACEHOLDER.finditer(body or ""))))
    details = SkillDetails(
        check_title("name", name), description, body, SkillType(skill_type), inputs
    )
    draft = {**memory, "kind": "skill", "key": title_key("skill", "name", name)}
    proposal = propose_described(Checker(tx.caller, tx.now), draft, details)
    return save(tx, proposal, _keeping_record)


def render(view: View, name: str, inputs: str = "null") -> dict[str, str]:
    _, skill = look_up(view, SkillDetails, name)
    given = read_object("inputs", inputs) or {}
    if skill.body is None:
        raise invalid("name", "this skill has no body to fill; add it again with one")
    if missing := [name for name in skill.inputs if name not in given]:
        raise invalid("inputs", f"lacks {', '.join(missing)}; give a value for each input")
    if given.keys() - set(skill.inputs):
        takes = ", ".join(skill.inputs) or "none"
        raise invalid("inputs", f"names an input that the skill does not take; it takes {takes}")
    values = {name: as_text(value) for name, value in given.items()}
    filled = sum(len(values.get(_name_in(at), "")) for at in _PLACEHOLDER.finditer(skill.body))
    if filled > limits.MESSAGE_BYTES:
        raise too_large("inputs", "would fill the body past the limit of 1 MiB; shorten them")
    return {"text": _PLACEHOLDER.sub(lambda at: values.get(_name_in(at), at[0]), skill.body)}


def record_use(
    tx: Transaction, name: str, success: bool | None = None, latency_ms: float | None = None
) -> Memory:
    memory, known = look_up(tx, SkillDetails, name)
    worked = check_success(success)
    counted = replace(
        known, successes=known.successes + worked, failures=known.failures + (not worked)
    )
    if latency_ms is not None:
        if latency_ms < 0 or not isfinite(latency_ms):
            raise invalid("latency_ms", f"must be 0 or more, not {latency_ms}")
        uses, mean = known.timed_uses + 1, known.mean_latency_ms or 0.0
        counted = replace(
            counted, timed_uses=uses, mean_latency_ms=mean + (latency_ms - mean) / uses
        )
    return tx.put(memory._replace(details=counted))


def _name_in(placeholder: re.Match[str]) -> str:
    return placeholder[1] or placeholder[2]


def _keeping_record(tx: Transaction, new: Memory) -> Saved:
    """The record belongs to the body, so it outlives any other change."""
    old, ours = key_holder(tx, new), new.details
    theirs = old and old.details
    if (
        isinstance(ours, SkillDetails)
        and isinstance(theirs, SkillDetails)
        and ours.body == theirs.body
    ):
        new = new._replace(
            details=replace(ours, **{name: getattr(theirs, name) for name in _RECORD})
        )
    return reconcile(tx, new)
