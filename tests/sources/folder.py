"""A folder of notes, as a test sees it."""

from pathlib import Path

from tests.daemons import wait_for

KEY = "The spare key is under the blue flowerpot."
BOILER = "The boiler is serviced every October by Hartley and Sons."
BIKE = "The bicycle needs a new chain and brake pads."


class Notes:
    def __init__(self, path, memory):
        self.path, self.memory = path, memory
        path.mkdir(parents=True, exist_ok=True)

    def __truediv__(self, name):
        return self.path / name

    def write(self, name, content):
        (file := self.path / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def watch(self, files=None, **options):
        for name, content in (files or {}).items():
            self.write(name, content)
        self.memory.sources.watch(self.path, **options)
        return self.sync()

    def sync(self):
        self.memory.sources.sync()
        return self

    def chunks(self, name=""):
        found = self.memory.list(kinds=["semantic"], path=self.path / name)
        return sorted(found, key=lambda chunk: (chunk.source.path, chunk.source.position))

    def texts(self):
        """Each file's chunks, joined."""
        texts = {}
        for chunk in self.chunks():
            name = self.name_of(chunk.source.path)
            texts[name] = f"{texts[name]}\n{chunk.text}" if name in texts else chunk.text
        return texts

    def becomes(self, texts):
        """Without being asked to look."""
        try:
            wait_for(lambda: self.texts() == texts)
        except AssertionError:
            assert self.texts() == texts

    def files(self):
        return {self.name_of(file.path): file for file in self.memory.sources.files(self.path)}

    def indexed(self):
        return {name for name, file in self.files().items() if file.state == "indexed"}

    def name_of(self, path):
        return str(Path(path).relative_to(self.path))
