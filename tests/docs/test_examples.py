"""Runs the manual's examples. In what they are said to print, "..." stands for anything."""

import io
import os
import re
import shutil
import subprocess
import sys
import tomllib
from contextlib import redirect_stdout
from doctest import ELLIPSIS, OutputChecker
from pathlib import Path

import pytest

import cofio.testing
from cofio_daemon.settings import Settings
from tests.daemons import ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def pages_with(*languages):
    return [page for page in PAGES if any(language in languages for language, _ in blocks(page))]


def check(expected, printed):
    expected = expected.replace("...\n", "...")
    assert OutputChecker().check_output(expected, printed, ELLIPSIS), f"{expected}\n{printed}"


def run_console(block):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for command, expected in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", block, re.MULTILINE):
        if command.startswith("grpcurl") and not shutil.which("grpcurl") and "CI" not in os.environ:
            pytest.skip("grpcurl is not installed")
        env = os.environ | {"PATH": path, "HOME": str(Path.cwd())}
        folder = "/" if "~/" in expected else None
        check(
            expected, subprocess.check_output(command, shell=True, env=env, text=True, cwd=folder)
        )


@pytest.mark.parametrize("page", pages_with("python", "console"), ids=lambda page: page.name)
def test_the_examples_print_what_the_page_says(page, tmp_path, monkeypatch):
    names, printed = {}, None
    monkeypatch.chdir(tmp_path)
    with cofio.testing.daemon() as daemon:
        # The page on storage opens a copy of a home.
        shutil.copytree(daemon.home / "store/lancedb", "copy/store/lancedb")
        for language, block in blocks(page):
            if language == "python":
                with redirect_stdout(printed := io.StringIO()):
                    exec(block, names)
            elif language == "text":
                check(block, printed.getvalue())
            elif language == "console":
                run_console(block)


def test_the_settings_shown_are_valid_and_change_something():
    shown = [block for page in PAGES for language, block in blocks(page) if language == "toml"]
    assert shown
    for example in shown:
        assert Settings.model_validate(tomllib.loads(example)) != Settings()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        heading = f"# {anchor.replace('-', ' ')}\n"
        assert not anchor or heading in target.read_text().lower().replace(",", "")


def test_the_demo_answers_its_questions():
    printed = subprocess.check_output([sys.executable, ROOT / "examples/demo.py"], text=True)
    assert re.findall("  -> (.*)", printed) == [
        "The project deadline is March 3rd",
        "The staging database listens on port 5433",
        "I never eat meat or fish",
        "Biscuit, in the end.",
        "(nothing relevant)",
    ]
    assert "## Earlier decisions\n" in printed
