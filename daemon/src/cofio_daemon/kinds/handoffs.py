"""A conversation's handoff: how it began and where it stopped, in its own words."""

import re
from collections.abc import Callable, Sequence
from itertools import dropwhile, groupby

from cofio_daemon.domain.details import Role
from cofio_daemon.domain.memory import Memory, Reach, Visibility
from cofio_daemon.recall.session import as_quoted, handoff_key, is_quotable
from cofio_daemon.recall.tokens import estimate_tokens, shorten
from cofio_daemon.text.small_talk import terms_of_matter
from cofio_daemon.write.check import check_identifier
from cofio_daemon.write.compose import propose
from cofio_daemon.write.outcome import Result
from cofio_daemon.write.saving import save
from cofio_daemon.write.transaction import Changed, Transaction

_REQUEST_TOKENS, _ANSWER_TOKENS = 70, 220
# With fewer terms, courtesies apart, it is a "commit it", which tells the next session nothing.
_LEAST_TERMS = 3
# "Can you add retries?" asks for work, and is not among these.
_INQUIRY = re.compile(
    r"\W*+(?:(?:hi|hey|hello|quick question|please|(?:can|could) you)\W++)*+"
    r"(?:what|which|who|where|why|how|explain|tell me|remind me|show me"
    r"|(?:is|are|does|did|do (?:i|we|you)|should|can i)(?=.*\?))\b"
    # Nothing follows that might ask for more.
    r"(?!.*(?:[.!?]\s++\w|\band (?:then|fix|add|change|update|remove|write|make)\b))",
    re.IGNORECASE | re.DOTALL,
)
# With more messages than this in its answer, a question has led to work.
_MOST_IN_A_QUICK_ANSWER = 3
_TERMS_OF_AN_ACCOUNT = 12
_MOST_CHARS_READ = 4000


def hand_off(tx: Transaction, session_id: str) -> Result:
    check_identifier("session_id", session_id)
    said = _said(tx, tx.caller.user_id, session_id, tx.caller.sees)
    return _store(tx, session_id, said)


def follow_changes(tx: Transaction, changes: Sequence[Changed]) -> None:
    """When a message that it may quote changes, a handoff is erased whole and made again."""
    touched = {
        (before.owner, before.session_id, before.reach)
        for before, after in changes
        if before is not None and before.kind == "message" and before.session_id is not None
        if after is None or as_quoted(after, tx.now) != as_quoted(before, tx.now)
    }
    for owner, session_id, reach in touched:
        for handoff in tx.with_key(owner, handoff_key(session_id)):
            said = _said(tx, owner, session_id, reach.__eq__) if handoff.reach == reach else None
            if said is not None and (_wording(said) != handoff.text or tx.past(handoff)):
                tx.erase([handoff])
                if handoff.is_current(tx.now):
                    _store(tx, session_id, said)


def _said(
    tx: Transaction, owner: str, session_id: str, within: Callable[[Reach], bool]
) -> list[Memory]:
    """Newest first, and all of one project. No private message is among them."""
    stored = (tx.find(message.id) for message in tx.indexes[owner].messages_of(session_id))
    said = [
        message
        for message in stored
        if message is not None and message.session_id == session_id and within(message.reach)
        if message.visibility is Visibility.ALL and is_quotable(message, tx.now)
    ]
    return [message for message in said if message.reach == said[0].reach]


def _store(tx: Transaction, session_id: str, said: Sequence[Memory]) -> Result:
    if not (asked := _requests(said)):
        return Result()
    # Dated by the request, so that a handoff written in answer to it is newer, and opens the brief.
    last, text = asked[0], _wording(said)
    draft = {"kind": "handoff", "text": text, "namespace": last.namespace}
    proposal = propose(draft | {"session_id": session_id}, tx.caller, tx.now)
    key = handoff_key(session_id)
    # An earlier date than the last handoff's would file this one as its history.
    dates = [memory.occurred_at for memory in (last, *tx.with_key(last.owner, key))]
    new = proposal.memory._replace(
        key=key, project=last.project, source_agent=last.source_agent, occurred_at=max(dates)
    )
    return Result([save(tx, proposal._replace(memory=new))])


def _wording(newest_first: Sequence[Memory]) -> str:
    """Empty if the user asked for no work."""
    if not (asked := _requests(newest_first)):
        return ""
    last, first = asked
    since = newest_first[: newest_first.index(last)]
    spoken = [message for message in since if message.role in (Role.USER, Role.ASSISTANT)]
    # Of each answer the last message, since those before it tell what is about to be done.
    answers = [
        next(run) for role, run in groupby(spoken, lambda m: m.role) if role is not Role.USER
    ]
    # The answer to a closing "thanks" or "commit it" tells little.
    answer = max(answers, key=lambda m: min(_terms_in(m), _TERMS_OF_AN_ACCOUNT), default=None)
    parts = [f"A session began with {_quote(first, _REQUEST_TOKENS)}"]
    if last is not first:
        parts.append(f"Its last request was {_quote(last, _REQUEST_TOKENS)}")
    parts.append(
        f"It ended with {_quote(answer, _ANSWER_TOKENS)}" if answer else "That was not answered."
    )
    return "\n".join(parts)


def _requests(newest_first: Sequence[Memory]) -> tuple[Memory, Memory] | None:
    """The last and the first. A question in passing leaves nothing to take up."""
    asked = [message for message in newest_first if message.role is Role.USER]
    last, first = (next(filter(_has_matter, order), None) for order in (asked, reversed(asked)))
    if last is None or first is None:
        return None
    since = newest_first[: newest_first.index(first)]
    asks = last is first and _INQUIRY.match(first.text[:_MOST_CHARS_READ])
    return None if asks and not _led_to_work(since[::-1]) else (last, first)


def _led_to_work(since: Sequence[Memory]) -> bool:
    """If its answer is long, or a "fix it" or a "yes" got one that says something."""
    after_reply = dropwhile(lambda message: message.role is not Role.USER, since)
    long = sum(message.role is Role.ASSISTANT for message in since) > _MOST_IN_A_QUICK_ANSWER
    return long or any(map(_has_matter, after_reply))


def _has_matter(message: Memory) -> bool:
    return _terms_in(message) >= _LEAST_TERMS


def _terms_in(message: Memory) -> int:
    return len(terms_of_matter(message.text[:_MOST_CHARS_READ]))


def _quote(message: Memory, tokens: int) -> str:
    """A long message keeps both ends: what is asked, or left to do, mostly stands last."""
    text = " ".join(message.text.split())
    if len(text) > _MOST_CHARS_READ or estimate_tokens(text) > tokens:
        end = shorten(text[: -_MOST_CHARS_READ - 1 : -1], tokens // 2)[-2::-1]
        text = f"{shorten(text, tokens // 2)} {end}"
    return f"“{text}”"
