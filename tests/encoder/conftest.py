from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download, try_to_load_from_cache

from cofio_daemon.settings import EncoderSettings


@pytest.fixture(scope="session")
def model_folder():
    """The default model's files, as the hub lays them out."""
    default = EncoderSettings()
    for name in (default.file, "tokenizer.json"):
        found = try_to_load_from_cache(default.model, name) or hf_hub_download(default.model, name)
    return Path(found).parent


@pytest.fixture
def no_cache(tmp_path):
    """The environment of a machine that has never fetched a model."""
    return {"HF_HOME": str(tmp_path / "hf"), "HF_HUB_CACHE": str(tmp_path / "hf" / "hub")}
