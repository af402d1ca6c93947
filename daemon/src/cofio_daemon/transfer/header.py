"""The first line of a Cofio export: its version, whose memories follow, and how many records."""

from collections.abc import Sequence
from typing import NamedTuple

from cofio_daemon.domain.errors import invalid
from cofio_daemon.domain.memory import NAMESPACE_MARK
from cofio_daemon.transfer import lines
from cofio_daemon.transfer.entries import Record
from cofio_daemon.write.check import check_identifier


class Header(NamedTuple):
    user_id: str | None = None
    namespace: str | None = None
    records: int = 0

    @property
    def owner(self) -> str | None:
        return self.user_id if self.namespace is None else NAMESPACE_MARK + self.namespace


def is_header(record: Record) -> bool:
    return record.fields.get("record") == lines.HEADER or "format" in record.fields


def read_header(headers: Sequence[Record]) -> Header:
    """Lines that were picked out of an export have none, and exports that were joined several."""
    found = list(map(_read, headers))
    if len({header.owner for header in found}) > 1:
        raise invalid("file", "joins the exports of several owners; import each by itself")
    return found[0]._replace(records=sum(h.records for h in found)) if found else Header()


def _read(record: Record) -> Header:
    version, at = record.fields.get("version"), f"line {record.place.line}"
    if type(version) is not int or not 0 < version < 2**31:
        raise invalid("file", f"{at}: the header must have the format's version, {lines.VERSION}")
    if version > lines.VERSION:
        message = f"is in version {version} of Cofio's format, and this Cofio reads up to version"
        raise invalid("file", f"{message} {lines.VERSION}; upgrade Cofio")
    user_id, namespace = record.name("user_id"), record.name("namespace")
    if namespace is not None and not check_identifier("namespace", namespace).isprintable():
        raise invalid("file", f"{at}: the namespace has a control character; remove it")
    counts = (record.fields.get(name) for name in ("definitions", "memories", "links"))
    return Header(user_id, namespace, sum(n for n in counts if type(n) is int and n < 2**63))
