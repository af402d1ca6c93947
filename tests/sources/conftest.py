import pytest

from tests.sources.folder import Notes


@pytest.fixture
def notes(tmp_path, memory):
    """A folder that is not watched yet. At the end, nothing of this test's user is."""
    yield Notes(tmp_path / "notes", memory)
    memory.forget_all()
