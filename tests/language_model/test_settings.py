import pytest

from cofio_daemon.domain.errors import CannotStart
from cofio_daemon.settings import load_settings

URL = "http://localhost:11434/v1"


def load(home, url=URL, more=""):
    (home / "cofio.toml").write_text(f"[language_model]\nurl = '{url}'\nmodel = 'm'\n{more}")
    return load_settings(home)


def test_there_is_no_model_unless_one_is_set(tmp_path):
    settings = load_settings(tmp_path)
    assert settings.language_model is None
    assert "language_model" not in settings.model_dump()


@pytest.mark.parametrize("url", [URL, f"{URL}/", f"{URL}/chat/completions"])
def test_a_url_and_a_model_are_enough(tmp_path, url):
    shown = load(tmp_path, url).model_dump()["language_model"]
    assert shown == {"url": URL, "model": "m", "timeout_seconds": 60}


@pytest.mark.parametrize(
    ("url", "more", "cause"),
    [
        ("localhost:11434", "", "url must be an http or https URL"),
        ("ftp://localhost/v1", "", "url must be an http or https URL"),
        ("http://localhost:port/v1", "", "url must be an http or https URL"),
        ("http://me:hunter2@localhost/v1", "", "url must hold no password"),
        (f"{URL}?key=hunter2", "", "url must hold no password"),
        (URL, "api_key_env = 'hf_hunter2'", "api_key_env must be the name"),
        (URL, "api_key = 'hunter2'", "api_key is not a setting"),
        (URL, "timeout_seconds = 0", "timeout_seconds: .*greater than 0"),
        (URL, "timeout_seconds = nan", "timeout_seconds"),
    ],
)
def test_a_mistake_is_named_without_its_value(tmp_path, url, more, cause):
    with pytest.raises(CannotStart, match=f"language_model.{cause}") as caught:
        load(tmp_path, url, more)
    assert "hunter2" not in str(caught.value)
