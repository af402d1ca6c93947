"""A home with a row in every table, whose private words are easy to look for."""

import secrets
import zipfile
from contextlib import closing, contextmanager, suppress

import lancedb
import pyarrow as pa

from cofio_daemon.domain.clock import system_clock
from cofio_daemon.domain.health import Health
from cofio_daemon.settings import load_settings
from cofio_daemon.store.store import Store
from cofio_daemon.store.tables import TABLES
from tests.daemons import settle, wait_for
from tests.store.files import files

USER = "quillon"
FACT, QUESTION = "The puppy zorvex barks at the postman", "noisy dog"
#: One in each sort of place: a text, an earlier version, metadata, names and paths.
PRIVATE = (
    *(USER, "zorvex", "vimothy", "metamark", "keymark", "projmark", "scopemark", "sessionmark"),
    *("foldermark", "filemark", "chunkmark", "aliasmark", "subjectmark", "runmark", "Maritmark"),
)


def furnish(daemon, folder):
    """`folder` gets a watched one within it."""
    (notes := folder / "foldermark").mkdir()
    (note := notes / "filemark.md").write_text("# Boiler\n\nThe chunkmark valve sticks.\n")
    with daemon.connect(user_id=USER) as client:
        fact = client.add(FACT, metadata={"shelf": "metamark"}, scopes=["scopemark"])
        client.add("My editor is vimothy", key="keymark")
        client.add("My editor is Zed", key="keymark")
        client.for_project("projmark").add("We deploy on Fridays")
        client.conversation("sessionmark").add_turn("Is the tap fixed?", "It is.")
        client.graph.add("Maritmark", "leads", "Atlas")
        client.graph.link(fact, client.add("The neighbours have a copy"), "supports")
        client.concepts.define_subject("subjectmark", "Business trips", priority=1)
        client.sources.watch(notes)
        client.sources.sync()
        client.add("The note on the boiler is right", files=[str(note)])
        client.admin.alias_source("agentmark", shown_as="aliasmark")
        client.add("An old scrap", key="scrap")
        client.cleanup(key="scrap", apply=True)
        client.admin.schedule(decay=False)
        client.recall("puppy", run_id="runmark")
        settle(client)


def texts(daemon, **identity):
    with daemon.connect(**identity) as client:
        return [record.memory.text for record in client.export()]


def exported(daemon):
    with daemon.connect(user_id=USER, see_all=True) as client:
        return list(client.export())


def answer(daemon):
    """It shares no word with the question, so it is found by its vector."""
    with daemon.connect(user_id=USER) as client:
        wait_for(lambda: not client.search(QUESTION, peek=True).degraded)
        return client.search(QUESTION, min_relevance=0, peek=True)[0].memory.text


def readable(folder, *more):
    """Which private words stand in which files and their names.

    LanceDB and backups compress, so their rows are looked at too, as they are without the key.
    """
    seen = {path: bytes(path) + path.read_bytes() for path in files(folder)}
    for path in folder.rglob("*.lance/_versions"):
        table = lancedb.connect(path.parent.parent).open_table(path.parent.stem)
        seen[path] = repr(table.to_arrow().to_pylist()).encode()
    for path in folder.rglob("*.zip"):
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                with suppress(pa.ArrowInvalid, OSError):
                    rows = pa.ipc.open_stream(archive.read(name)).read_all()
                    seen[path / name] = repr(rows.to_pylist()).encode()
    words = [*(word.lower().encode() for word in PRIVATE), *(word.lower() for word in more)]
    return {(path, word) for path, data in seen.items() for word in words if word in data.lower()}


def encrypt(daemon, name="key", settings=""):
    """Makes a key beside the home, and names it in the settings."""
    (key := daemon.home.with_name(name)).touch(0o600)
    key.write_text(secrets.token_hex(32))
    daemon.configure(f"{settings}\n[encryption]\nkey_file = '{key}'\n")
    return key


@contextmanager
def opened(home):
    """The store of a home that no daemon serves."""
    with closing(Store(home, load_settings(home), system_clock, Health())) as store:
        yield store


def contents(home):
    """The rows of each table, by key."""
    with opened(home) as store:
        return {
            table.name: {table.key_of(row): _plain(row) for row in store.read(table)}
            for table in TABLES
        }


def _plain(row):
    return [value.tobytes() if hasattr(value, "tobytes") else value for value in row]
