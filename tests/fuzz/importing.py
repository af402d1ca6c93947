"""An import up to its first write: a file is read, and each record checked as a save is."""

from datetime import UTC, datetime
from types import SimpleNamespace

from cofio_daemon.domain.caller import Caller
from cofio_daemon.transfer import reading
from cofio_daemon.transfer.adding import Adding
from cofio_daemon.transfer.entries import Entry, Options, Problem, Record, each
from cofio_daemon.transfer.header import is_header, read_header
from cofio_daemon.transfer.ids import Ids
from cofio_daemon.transfer.restoring import Restoring
from cofio_daemon.transfer.run import Run

_NO_STORE = SimpleNamespace(clock=lambda: datetime(2026, 3, 31, tzinfo=UTC))


def check_file(named, text):
    """Half of the files are left to be recognised."""
    options = Options(format=named if ord(text[-1:] or " ") % 2 else None)
    name, content, _ = reading.read(text.encode(), options, (), [])
    found = list(content)
    run = Run(_NO_STORE, None, Caller(UTC), "default", Ids("default", {}), name, None)
    if name == reading.COFIO:
        records = [item for item in found if isinstance(item, Record)]
        header = read_header(list(filter(is_header, records)))
        found += each([r for r in records if not is_header(r)], Restoring(run, header)._read)
    else:
        adding = Adding(run, options, None, None)
        entries = [item for item in found if isinstance(item, Entry)]
        for ready in adding._ready(adding._of_one_user(entries)):
            assert ready.memory.text.encode().strip()
    for item in found:
        if isinstance(item, Problem):
            run.skip(item)
    # The report travels as UTF-8.
    for problem in run.report(last=True)["problems"]:
        assert problem["message"].encode()
        assert 1 <= problem["line"] <= text.count("\n") + text.count("\r") + 1
