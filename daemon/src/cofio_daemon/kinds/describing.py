"""Words a kind's own fields as the text that is searched and shown."""

from collections.abc import Callable
from dataclasses import asdict
from typing import TypeVar

from cofio_daemon.domain import limits
from cofio_daemon.domain.details import Described
from cofio_daemon.write.check import Checker, Draft
from cofio_daemon.write.compose import Proposal, propose

Own = TypeVar("Own", bound=Described)


def propose_described(checker: Checker, draft: Draft, details: Described) -> Proposal:
    text = described(checker, details, type(details).describe)
    # The text is not redacted again: "For reset password: <approach>" would lose its approach.
    draft = {**draft, "text": "not yet described", "details": details}
    proposal = propose(draft, checker.caller, checker.now, checker)
    return proposal._replace(memory=proposal.memory._replace(text=text))


def described(checker: Checker, details: Own, describe: Callable[[Own], str]) -> str:
    """Each field is redacted first, since the words around it could hide a secret in it."""
    text = describe(checker.fields({"details": details})["details"])
    if len(text.encode()) > limits.TEXT_BYTES:
        sizes = {name: len(str(value).encode()) for name, value in asdict(details).items()}
        longest = max(sizes.keys() - {"body"}, key=lambda name: (sizes[name], name))
        limits.check_bytes(
            longest, text, limits.TEXT_BYTES, "the other fields count too; shorten it"
        )
    return text
