import pytest

from cofio_daemon.domain.errors import CannotStart
from cofio_daemon.settings import load_settings

CLEAN = '# Zoë\'s\nram_budget_mb = 512\n\n[encoder]\npassage_prefix = "résumé: "\n'


def load(home, data):
    (home / "cofio.toml").write_bytes(data)
    return load_settings(home)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_bom_and_line_ends_change_nothing(tmp_path, encoding, newline):
    settings = load(tmp_path, CLEAN.replace("\n", newline).encode(encoding))
    assert (settings.ram_budget_mb, settings.encoder.passage_prefix) == (512, "résumé: ")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"ram_budget = 5", "ram_budget is not a setting"),
        (b"[Encoder]\nmodel = 'a/b'", "Encoder is not a setting"),
        (b"[encoder]\nram_budget_mb = 5", "encoder.ram_budget_mb is not a setting"),
        (b"ram_budget_mb = '512'", "ram_budget_mb: .*integer"),
        (b"ram_budget_mb = true", "ram_budget_mb: .*integer"),
        (b"ram_budget_mb = 0", "ram_budget_mb: .*greater than"),
        (b"encoder = 'a/b'", r"encoder must be a table, headed \[encoder\]"),
        (b"encoder.model = ''", "encoder.model: .*at least 1 character"),
        (b"encoder.pooling = 'max'", "encoder.pooling: .*'mean' or 'cls'"),
        (b"\n[encoder]\nmodel = a/b", "line 3"),
        (CLEAN.encode("utf-16"), "save it as UTF-8"),
        (CLEAN.encode("cp1252"), "save it as UTF-8"),
    ],
)
def test_a_mistake_is_named(tmp_path, data, cause):
    with pytest.raises(CannotStart, match=f"cofio.toml.*{cause}"):
        load(tmp_path, data)


def test_the_daemon_does_not_start_on_a_typo(own_daemon):
    own_daemon.configure("[encoder]\npoolling = 'cls'")
    path = own_daemon.home / "cofio.toml"
    assert own_daemon.refusal() == (1, f"cofio: {path}: encoder.poolling is not a setting\n")
