import json
import tomllib
import zipfile

import pytest

from tests.daemons import ROOT
from tests.editor.code_server import VSIX


@pytest.mark.parametrize("folder", [".", "sdk-python", "sdk-ts", "sdk-ts/vscode"])
def test_each_package_declares_it_and_has_a_copy_to_ship(folder):
    """The packers take no file from above their folder, and npm follows no link."""
    assert (ROOT / folder / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()
    declared = [json.loads(path.read_text()) for path in (ROOT / folder).glob("package.json")]
    for path in (ROOT / folder).glob("pyproject.toml"):
        declared.append(tomllib.loads(path.read_text())["project"])
    assert {package["license"] for package in declared} == {"Apache-2.0"}


@pytest.mark.long
def test_the_extension_has_the_notices_of_what_it_bundles():
    with zipfile.ZipFile(VSIX) as packed:
        assert packed.read("extension/LICENSE.txt") == (ROOT / "LICENSE").read_bytes()
        notices = packed.read("extension/dist/THIRD-PARTY-NOTICES.txt").decode()
    for package in json.loads((ROOT / "sdk-ts/package.json").read_text())["dependencies"]:
        assert f"\n{package} " in notices
    assert "Redistributions in binary form must reproduce" in notices
