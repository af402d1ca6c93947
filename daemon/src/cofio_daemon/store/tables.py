"""The tables of the store. Each one's columns are the fields of a named tuple."""

from collections.abc import Collection, Iterator
from itertools import repeat
from operator import attrgetter
from typing import Any, Generic, NamedTuple, TypeVar, get_type_hints

import pyarrow as pa
import pyarrow.compute as pc

from cofio_daemon.domain.definitions import Definition
from cofio_daemon.domain.folders import Baseline, FileRecord, Folder
from cofio_daemon.domain.links import Link
from cofio_daemon.domain.memory import Memory, Usage
from cofio_daemon.domain.operations import Operation, Switch
from cofio_daemon.domain.recall_log import RecallEntry
from cofio_daemon.store.columns import Column, Int8s, column_for
from cofio_daemon.store.digests import EDITION, Digest, digest_of

Row = TypeVar("Row", bound=tuple[Any, ...])


class Table(Generic[Row]):
    """Every row has an `id`, by which it is erased, and an `owner`, by which it is read.

    A `durable` table's rows go through the journal. The others' can be made again or spared, and
    a crash may lose the last of them. Rows of an `append_only` table are never replaced.
    """

    def __init__(
        self,
        name: str,
        row_type: type[Row],
        key: tuple[str, ...] = ("id",),
        *,
        durable: bool = False,
        append_only: bool = False,
        without: Collection[str] = (),
    ) -> None:
        self.name = name
        self.key = key
        self.key_of = attrgetter(*key)
        self.durable = durable
        self.append_only = append_only
        self.row_type: Any = row_type
        self._defaults: dict[str, Any] = vars(row_type)["_field_defaults"]
        hints = get_type_hints(row_type)
        self._columns = {name: column_for(hints[name]) for name in hints if name not in without}
        self.schema = pa.schema([(name, col.arrow_type) for name, col in self._columns.items()])
        self.own_fields = tuple(self._columns)

    def column(self, name: str) -> Column:
        return self._columns[name]

    def up_to_date(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        return batch

    def to_plain(self, row: Row) -> dict[str, Any]:
        """The row as JSON takes it, without the fields that have their default."""
        defaults = self._defaults
        return {
            name: column.dump(value)
            for name, column in self._columns.items()
            if (value := getattr(row, name)) is not None and value is not defaults.get(name)
        }

    def from_plain(self, plain: dict[str, Any]) -> Row:
        row: Row = self.row_type(**{k: self._columns[k].load(v) for k, v in plain.items()})
        return row

    def to_arrow(self, rows: Collection[Row]) -> pa.Table:
        values = dict(zip(self.row_type._fields, zip(*rows, strict=True), strict=True))
        values |= self._derived(rows)
        arrays = [self.column(name).to_arrow(values[name]) for name in self.schema.names]
        return pa.Table.from_arrays(arrays, schema=self.schema)

    def from_arrow(self, batch: pa.RecordBatch) -> Iterator[Row]:
        columns = [
            self._columns[name].from_arrow(batch[name])
            if name in self._columns
            else repeat(self._defaults[name], len(batch))
            for name in self.row_type._fields
        ]
        return map(self.row_type._make, zip(*columns, strict=True))

    def _derived(self, rows: Collection[Row]) -> dict[str, tuple[Any, ...]]:
        return {}


class _Memories(Table[Memory]):
    """Each row also has its digest's columns. They are filled in at a flush, not journalled."""

    def __init__(self) -> None:
        super().__init__("memories", Memory, durable=True, without=_COUNTED_APART)
        self._digest = {name: column_for(hint) for name, hint in get_type_hints(Digest).items()}
        for name, column in self._digest.items():
            self.schema = self.schema.append(pa.field(name, column.arrow_type))

    def column(self, name: str) -> Column:
        return self._digest.get(name) or super().column(name)

    def up_to_date(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        """With the digests of another edition made again."""
        current = pc.equal(batch["edition"], EDITION)
        if current.false_count == 0:
            return batch
        again = self.to_arrow(list(self.from_arrow(batch.filter(pc.invert(current)))))
        return pa.concat_batches([batch.filter(current), *again.to_batches()])

    def _derived(self, rows: Collection[Memory]) -> dict[str, tuple[Any, ...]]:
        return dict(zip(Digest._fields, zip(*map(digest_of, rows), strict=True), strict=True))


class StoredPassage(NamedTuple):
    """A `Passage`, with what it was made from and by."""

    id: str
    owner: str
    #: The encoder's fingerprint. Vectors of two encoders are never read together.
    model: str
    #: Which of the memory's texts, over its history, this is a passage of.
    text_hash: int
    start: int
    end: int
    vector: Int8s
    token_bits: bytes


class SourceAlias(NamedTuple):
    id: str
    owner: str
    shown_as: str


#: The owner of rows that belong to the daemon as a whole. No user's id can be blank.
NO_OWNER = ""

_COUNTED_APART = ("recall_count", "last_recalled_at")

MEMORIES: Table[Memory] = _Memories()
HISTORY = Table("history", Memory, ("id", "version"), durable=True, without=_COUNTED_APART)
LINKS = Table("links", Link, durable=True)
DEFINITIONS = Table("definitions", Definition, durable=True)
ALIASES = Table("aliases", SourceAlias, durable=True)
FOLDERS = Table("folders", Folder, durable=True)
FILES = Table("files", FileRecord, durable=True)
BASELINES = Table("baselines", Baseline, durable=True)
OPERATIONS = Table("operations", Operation, durable=True)
SWITCHES = Table("switches", Switch, durable=True)
VECTORS = Table("vectors", StoredPassage, ("id", "model", "text_hash", "start"), append_only=True)
USAGE = Table("usage", Usage)
RECALLS = Table("recalls", RecallEntry, append_only=True)

TABLES: tuple[Table[Any], ...] = (
    MEMORIES,
    HISTORY,
    LINKS,
    DEFINITIONS,
    ALIASES,
    FOLDERS,
    FILES,
    BASELINES,
    OPERATIONS,
    SWITCHES,
    VECTORS,
    USAGE,
    RECALLS,
)
