"""Checks and redacts the rows of a Cofio export, which anybody may have edited."""

import json
from dataclasses import replace
from typing import Any, get_type_hints

from cofio_daemon.domain import limits
from cofio_daemon.domain.definitions import Definition, Sort
from cofio_daemon.domain.details import ConceptDetails, Described
from cofio_daemon.domain.errors import invalid
from cofio_daemon.domain.kinds import KINDS
from cofio_daemon.domain.memory import Memory, Visibility
from cofio_daemon.text.free_form import read_json
from cofio_daemon.text.secrets import REDACTED, redact
from cofio_daemon.transfer.lines import DETAIL_NAMES, load_time
from cofio_daemon.write.check import CHECKED_FIELDS, Checker, check_identifier

_FREE_FORM = {name for name, hint in get_type_hints(Memory).items() if hint is Any}
#: Their checks read a request's text, or come after the others.
_APART = {"id", "owner", "text", "key", "occurred_at", "expires_at"}
#: Any other details belong to the kind of their name.
_KINDS_WITH = {
    "slot": ("profile", "working"),
    "concept": ("fact",),
    "synthesis": ("summary", "pattern", "schema"),
}

BODIES: dict[Sort, dict[str, Any]] = {
    Sort.SUBJECT: {"description": str, "priority": int},
    Sort.CONCEPT: {"keyword": str, "subject": str, "many": bool, "description": str},
    Sort.ENTITY_TYPE: {"parent": str | None, "terms": list},
    Sort.PREDICATE: {"single_valued": bool},
    Sort.MODEL: {"base_model": str | None, "model_type": str | None, "registered_at": str},
}


def vet_memory(memory: Memory, checker: Checker) -> Memory:
    """By the checks of any save. A field that no save can set is redacted as details are."""
    check_identifier("kind", memory.kind)
    clean: dict[str, Any] = {}
    for name, value in memory._asdict().items():
        if value is None or name in _APART:
            continue
        if name in ("project", "audience"):
            check_identifier(name, value)
        elif name in CHECKED_FIELDS:
            clean |= checker.fields({name: as_json(name, value) if name in _FREE_FORM else value})
        else:
            clean[name] = checker.fields({"details": value})["details"]
    memory = memory._replace(**clean)
    # The daemon's own keys hold a name of the greatest length, and a little more.
    if memory.key is not None and redact(limits.check_name("key", memory.key, 512))[1]:
        raise invalid("key", "looks like a secret, and names are stored as they are; change it")
    if isinstance(concept := memory.details, ConceptDetails):
        value = checker.under(concept.keyword, read_json("value", as_json("value", concept.value)))
        if value is None or (concept.many and not isinstance(value, list)):
            raise invalid("value", "must be given, and be a list in a concept with many")
        memory = memory._replace(details=replace(concept, value=value))
    _check_consistency(memory)
    return memory._replace(text=_text_of(memory, checker))


def vet_definition(definition: Definition) -> Definition:
    _, owner, sort, name, body = definition
    shape = BODIES[sort]
    fits = isinstance(body, dict) and body.keys() == shape.keys()
    if not fits or not all(isinstance(body[field], shape[field]) for field in shape):
        raise invalid("body", f"must have {', '.join(shape)}, each of its type, and no more")

    def clean(field: str, value: Any) -> Any:
        if field == "description":
            return redact(limits.check_name(field, value, limits.PATH_CHARS))[0]
        if field == "registered_at":
            return load_time(field, value).isoformat()
        if isinstance(value, list):
            limits.check_count(field, value, limits.BATCH_ITEMS)
            return [check_identifier(field, str(item)) for item in value]
        return check_identifier(field, value) if isinstance(value, str) else value

    checked = {field: clean(field, value) for field, value in body.items()}
    return Definition.of(owner, sort, check_identifier("name", name), checked)


def as_json(field: str, value: Any) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    except (RecursionError, TypeError):
        raise invalid(field, "is nested too deeply; flatten it") from None


def _check_consistency(memory: Memory) -> None:
    sort = None if memory.details is None else DETAIL_NAMES[type(memory.details)]
    if sort is not None and memory.kind not in _KINDS_WITH.get(sort, (sort,)):
        raise invalid("details", f"are those of a {sort}, and this is a {memory.kind}")
    if sort is None and memory.kind in ("message", "goal"):
        raise invalid("details", f"are missing, and a {memory.kind} has them")
    if (memory.visibility is Visibility.ALL) != (memory.audience is None):
        raise invalid("audience", "must be given when visibility is not 'all', and only then")
    if KINDS[memory.kind].scratch and memory.session_id is None:
        raise invalid("session_id", f"a {memory.kind} memory belongs to a session; name one")


def _text_of(memory: Memory, checker: Checker) -> str:
    if isinstance(memory.details, Described) and memory.details.describe() == memory.text:
        # It words fields that are redacted already, as `kinds.describing` explains.
        limits.check_bytes("text", memory.text, limits.TEXT_BYTES, "shorten it")
        return memory.text
    # Redaction may have made a text longer than it was allowed to arrive.
    limited_as = "message" if REDACTED in memory.text else memory.kind
    return checker.text(memory.text, limited_as, memory.key)
