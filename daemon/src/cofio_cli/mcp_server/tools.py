"""The tools. A model reads their docstrings and the descriptions of their arguments."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from inspect import getdoc
from pathlib import Path
from typing import Annotated, Literal

from mcp.server.mcpserver import Context, MCPServer, Resolve
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

import cofio
from cofio import Changes
from cofio_cli.mcp_server import answers
from cofio_cli.mcp_server.workspace import workspace

_INSTRUCTIONS = """\
Cofio is the user's long-term memory, shared by all of their AI tools. Call `recall` when you \
start a task, unless a <cofio-memory> block already covers it, and `search` before you ask the \
user something that they may have told before. Call `remember` when you learn something that will \
matter in a later conversation, and with a handoff before you leave work unfinished. You see this \
project's memories, and those saved for every project. A memory may be out of date: what the user \
says now comes first, and `update` corrects it."""

# Within the minute that Codex gives a tool.
_LANGUAGE_MODEL_SECONDS = 40
# A decision on the same matter is about this relevant, and one that only shares a word is less.
_SAME_MATTER, _MOST_DECISIONS = 0.4, 3

Workspace = Annotated[Path, Resolve(workspace)]
Id = Annotated[str, Field(min_length=8, description="A memory's id, as another tool gave it.")]
Time = Annotated[str | None, Field(description="ISO 8601, or words such as 'last week'.")]
SavedKind = Literal["fact", "preference", "rule", "decision", "lesson", "episode", "handoff"]
# Not "supersedes", which retires its target: `link` only adds.
Bond = Literal["associates", "supports", "contradicts", "refines", "caused", "resolves", "part_of"]


class _Tools:
    def __init__(self, user_id: str, project: str | None) -> None:
        self._user_id = user_id
        self._project = project

    def remember(
        self,
        text: Annotated[
            str, Field(description="One statement that makes sense on its own. At most 8 KiB.")
        ],
        kind: Annotated[
            SavedKind,
            Field(
                description="rule: a standing instruction from the user, shown in every later "
                "conversation. decision: a choice, with its reason. lesson: what worked or failed. "
                "episode: an event. handoff: where unfinished work stands, shown at the next start."
            ),
        ] = "fact",
        key: Annotated[
            str | None,
            Field(description="A name such as 'staging.port'. A later save with it replaces this."),
        ] = None,
        everywhere: Annotated[
            bool,
            Field(description="For every project, as a personal preference is. Else for this one."),
        ] = False,
        files: Annotated[
            list[str] | None,
            Field(
                description="The paths of the files that it is about. If their folder is watched, "
                "it is flagged as stale when one changes."
            ),
        ] = None,
        *,
        folder: Workspace,
        context: Context,
    ) -> str:
        """Save something for later conversations, in this and the user's other AI tools.

        Save lasting facts, preferences, decisions and lessons, one a call, and not what the code
        already says. There is no need to search first: a repeat is recognised, and a changed fact
        replaces the old one or is flagged as disagreeing with it. Secrets are left out.
        """
        if kind == "handoff":
            # Or each list of things to do would be recalled long after the next one.
            key = key or "handoff"
        with self._memory(folder) as memory:
            saved = memory.add(
                text,
                kind=kind,
                key=key,
                everywhere=everywhere,
                files=files,
                source_agent=_name_of(context),
            )
            return answers.of_save(saved, _decisions_like(memory, saved.memory))

    def recall(
        self,
        query: Annotated[
            str | None, Field(description="The task or question, in a sentence.")
        ] = None,
        budget_tokens: Annotated[
            int, Field(ge=100, le=3000, description="The block's largest size.")
        ] = 800,
        *,
        folder: Workspace,
    ) -> str:
        """Get the background for a task: the user's rules, profile and goals, and what is relevant.

        Call it when you start a task. With no query it gives the brief for a new conversation,
        with where the last one left off. To look up one thing, use `search`.
        """
        with self._memory(folder) as memory:
            return answers.of_recall(memory.recall(query, budget_tokens=budget_tokens))

    def search(
        self,
        query: Annotated[str, Field(description="A question, or words and identifiers to find.")],
        limit: Annotated[int, Field(ge=1, le=20, description="The most hits to give.")] = 5,
        since: Time = None,
        until: Time = None,
        *,
        folder: Workspace,
    ) -> str:
        """Look something up in memories, past conversations and the user's indexed files.

        It matches by meaning and by words, best first. No hits means that nothing relevant is
        stored. Long texts are shortened, the less the lower `limit` is. A `stale` memory is about
        a file that has changed since.
        """
        with self._memory(folder) as memory:
            return answers.of_search(memory.search(query, limit, since=since, until=until))

    def update(
        self,
        id: Id,
        text: Annotated[str | None, Field(description="Replaces the whole text.")] = None,
        pinned: Annotated[
            bool | None, Field(description="A pinned memory is part of every recall.")
        ] = None,
        outdated: Annotated[
            bool | None,
            Field(description="True keeps it out of recall and search. False brings it back."),
        ] = None,
        *,
        folder: Workspace,
    ) -> str:
        """Correct a memory's text, pin it, or mark it as outdated. Its history is kept.

        If a fact has changed rather than been wrong, `remember` the new one instead. A stale
        memory is fresh again with a new text, or with outdated=false if it still holds.
        """
        if (text, pinned, outdated) == (None, None, None):
            raise ToolError("nothing to change: give text, pinned or outdated")
        changes: Changes = {} if text is None else {"text": text}
        if pinned is not None:
            changes["pinned"] = pinned
        with self._memory(folder) as memory:
            found = memory.get(id, by_prefix=True)
            if found.stale and (text is not None or outdated is False):
                # Naming them again has the daemon take them as they are now.
                changes["files"] = found.files
            if changes:
                found = memory.update(found, **changes)
            if outdated is not None:
                found = memory.feedback(found, "outdated") if outdated else memory.restore(found)
        return answers.of_change(found)

    def forget(
        self,
        id: Id,
        with_sources: Annotated[
            bool, Field(description="Also erase the messages that it was learned from.")
        ] = False,
        *,
        folder: Workspace,
    ) -> str:
        """Erase a memory for good, with its history and what was derived from it.

        It cannot be undone, so use it only when the user asks. For a memory that is merely wrong
        or old, use `update`.
        """
        with self._memory(folder) as memory:
            found = memory.get(id, by_prefix=True)
            return answers.of_erasure(found, memory.forget(found, with_sources=with_sources))

    def link(
        self,
        source_id: Id,
        target_id: Id,
        type: Annotated[Bond, Field(description="Reads as 'source <type> target'.")] = "associates",
        *,
        folder: Workspace,
    ) -> str:
        """Link two memories, so that finding one brings up the other.

        Memories on one topic are linked without it. Use it for what their words do not show, such
        as the incident that caused a decision.
        """
        with self._memory(folder) as memory:
            source, target = (memory.get(end, by_prefix=True) for end in (source_id, target_id))
            memory.graph.link(source, target, type)
            return answers.of_link(memory.get(source), type, memory.get(target))

    def consolidate(
        self,
        query: Annotated[str | None, Field(description="Only the episodes on this topic.")] = None,
        apply: Annotated[bool, Field(description="False only shows what would be done.")] = False,
        *,
        folder: Workspace,
    ) -> str:
        """Tidy this project's memories: summarise related episodes, and merge repeated facts.

        Preview first, and apply once the user agrees. The originals are archived, not erased, and
        the user can undo it.
        """
        with self._memory(folder) as memory:
            report = memory.consolidate(query, apply=apply, timeout=_LANGUAGE_MODEL_SECONDS)
        return answers.of_consolidation(report, apply)

    @contextmanager
    def _memory(self, folder: Path) -> Iterator[cofio.Client]:
        """A connection a call, so that a daemon that has stopped meanwhile is started again."""
        try:
            with cofio.connect(user_id=self._user_id, start=True) as client:
                yield client.for_project(self._project or client.sources.project_of(folder).name)
        except cofio.CofioError as error:
            raise ToolError(str(error)) from error


def _decisions_like(memory: cofio.Client, new: cofio.Memory) -> list[cofio.Memory]:
    """The daemon compares no decisions that lack a title, so the model is asked to."""
    if new.kind != "decision":
        return []
    hits = memory.search(
        new.text, _MOST_DECISIONS + 1, kinds=["decision"], min_relevance=_SAME_MATTER, peek=True
    )
    return [hit.memory for hit in hits if hit.memory.id != new.id][:_MOST_DECISIONS]


def _name_of(context: Context) -> str:
    """The client's name, in the shape of a `source_agent`."""
    client = context.session.client_params
    words = re.findall("[a-z][a-z0-9]+", client.client_info.name.lower() if client else "")
    return "-".join(words)[:64] or "mcp"


def server(user_id: str, project: str | None) -> MCPServer:
    made: MCPServer = MCPServer(
        "cofio", "Cofio", instructions=_INSTRUCTIONS, version=cofio.__version__, log_level="WARNING"
    )
    tools = _Tools(user_id, project)
    for tool, read_only, destructive, idempotent in (
        (tools.remember, False, False, False),
        (tools.recall, True, False, True),
        (tools.search, True, False, True),
        (tools.update, False, True, True),
        (tools.forget, False, True, True),
        (tools.link, False, False, True),
        (tools.consolidate, False, True, False),
    ):
        hints = ToolAnnotations(
            read_only_hint=read_only,
            destructive_hint=destructive,
            idempotent_hint=idempotent,
            open_world_hint=False,
        )
        made.add_tool(tool, description=getdoc(tool), annotations=hints, structured_output=False)
    return made
