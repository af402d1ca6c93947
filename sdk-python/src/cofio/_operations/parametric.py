"""Memory that is trained into a model: datasets, tuned models, and what each has learned."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Any

from cofio._arguments import MemoryRef, id_of
from cofio._calls import Bound, Call, Carrier, Steps, followed, gathered, single, stepped, told
from cofio._decoding import decode, each, growing, nothing, one
from cofio._files import Download, File, checked
from cofio._results.memories import Memory
from cofio.errors import InvalidInput

_MEMORIES = each(Memory, "memories")


@dataclass(frozen=True, kw_only=True)
class Dataset:
    """What a fine-tuning dataset holds."""

    format: str
    rows: int
    #: The versions that it teaches. Pass them to `mark_consolidated` after training.
    memories: list[Memory]
    #: Candidates about which no fair question could be written.
    skipped: list[Memory]
    notes: list[str]
    done: int
    total: int


@dataclass(frozen=True, kw_only=True)
class TunedModel:
    name: str
    base_model: str | None
    model_type: str | None
    registered_at: datetime
    #: How many memories it is marked as knowing.
    known: int


@dataclass(frozen=True, kw_only=True)
class Marks:
    marked: int
    #: Those that have been changed or erased since the version passed, and so are not marked.
    changed_ids: list[str]


@dataclass(frozen=True, kw_only=True)
class ProbeAnswer:
    memory_id: str
    version: int
    question: str
    reply: str
    right: bool


@dataclass(frozen=True, kw_only=True)
class Probe:
    #: The share of the marked memories that kept their mark.
    score: float
    kept_ids: list[str]
    dropped_ids: list[str]
    answers: list[ProbeAnswer]


class Parametric(Bound[Carrier]):
    @gathered
    def candidates(
        self, *, min_recalls: int = 3, min_age_days: float = 30, namespace: str | None = None
    ) -> Call[list[Memory]]:
        """Current memories that are often recalled and have long been unchanged."""
        return self._call(
            "ListCandidates",
            _MEMORIES,
            min_recalls=min_recalls,
            min_age_days=min_age_days,
            namespace=namespace,
            page_size=1000,
        )

    @followed
    def export_dataset(
        self,
        path: File,
        *,
        format: str = "openai-chat",
        min_recalls: int = 3,
        min_age_days: float = 30,
        namespace: str | None = None,
        on_progress: Callable[[Dataset], object] | None = None,
    ) -> Call[Dataset]:
        """Writes the candidates as questions and answers, to a path or a binary file.

        The formats are "openai-chat", "sharegpt" and "alpaca", each as JSON Lines.
        """
        download, so_far = Download(checked(path, "write", "path")), growing(Dataset, "dataset")

        def read(response: Any) -> Dataset:
            download.write(response.data)
            return told(on_progress, so_far(response))

        call = self._call(
            "ExportDataset",
            read,
            long=True,
            format=format,
            min_recalls=min_recalls,
            min_age_days=min_age_days,
            namespace=namespace,
        )
        return replace(call, around=download.opened())

    @single
    def register_model(
        self,
        name: str,
        *,
        base_model: str | None = None,
        model_type: str | None = None,
        request_id: str | None = None,
    ) -> Call[TunedModel]:
        return self._call(
            "RegisterModel",
            one(TunedModel, "model"),
            name=name,
            base_model=base_model,
            model_type=model_type,
            request_id=request_id,
        )

    @gathered
    def models(self) -> Call[list[TunedModel]]:
        return self._call("ListModels", each(TunedModel, "models"))

    @single
    def remove_model(self, model: str, *, request_id: str | None = None) -> Call[None]:
        """Removes a model with its marks."""
        return self._call("RemoveModel", nothing, model=model, request_id=request_id)

    @single
    def mark_consolidated(
        self, memories: Iterable[MemoryRef], *, model: str, request_id: str | None = None
    ) -> Call[Marks]:
        """Marks memories as known by a model: a result's own version, or an id's current one."""
        several = isinstance(memories, Iterable) and not isinstance(memories, str)
        items: Iterable[Any] = memories if several else [memories]
        taught = [{"memory_id": id_of(item), "version": _version_of(item)} for item in items]
        read = partial(decode, Marks)
        return self._call(
            "MarkConsolidated", read, model=model, memories=taught, request_id=request_id
        )

    @gathered
    def known(self, model: str) -> Call[list[Memory]]:
        """The memories that a model is marked as knowing."""
        return self._call("ListKnown", _MEMORIES, model=model, page_size=1000)

    @stepped
    def probe(
        self,
        model: str,
        ask: Callable[[str], str | Awaitable[str]] | None = None,
        *,
        request_id: str | None = None,
    ) -> Steps[Probe]:
        """Asks about each marked memory in held-back phrasings, and unmarks what the model fails.

        Without `ask`, the questions go to the model of this name at the configured endpoint.
        """
        answers = []
        if ask is not None:
            read = each(ProbeAnswer, "questions")
            for asked in (yield self._call("ListProbeQuestions", read, model=model)):
                if (reply := (yield partial(ask, asked.question))) is None:
                    # The daemon would refuse it too, but only after every question had been asked.
                    raise InvalidInput(
                        "reply: must be a string, not None", "INVALID_FIELD", "reply"
                    )
                answers.append(replace(asked, reply=reply))
        probe: Probe = yield self._call(
            "ProbeModel",
            partial(decode, Probe),
            long=True,
            model=model,
            answers=answers,
            ask_endpoint=ask is None,
            request_id=request_id,
        )
        return probe


def _version_of(item: MemoryRef) -> int | None:
    return getattr(getattr(item, "memory", item), "version", None)
