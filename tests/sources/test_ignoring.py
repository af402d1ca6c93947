import subprocess

import pytest

from cofio_daemon.sources.patterns import Patterns
from tests.sources.folder import KEY, Notes

NAMES = ["a.md", "b.txt", "keep.txt", "build/a.md", "build/keep.md", "src/a.md", "src/build/c.md"]


@pytest.mark.parametrize(
    "rules",
    [
        {".gitignore": "*.txt\n!keep.txt\n/build\n# src"},
        {".gitignore": "build/\n!build/keep.md\nbad\\"},
        {".gitignore": "build/*\n!build/keep.md"},
        {".gitignore": "build/**\n!build/keep.md"},
        {".gitignore": "*\n!*/\n!*.md"},
        {".gitignore": "a.md\n**/c.md", "src/.gitignore": "!a.md"},
        {".gitignore": "*.md", "src/.gitignore": "!build/"},
        {".gitignore": "/src[!x]a.md\n[j-l]*p.???\nbuild /\n[b\nsrc/**/**/*u*d/\n\\b.txt"},
    ],
    ids=repr,
)
def test_a_gitignore_means_what_it_does_to_git(notes, rules):
    notes.watch(dict.fromkeys(NAMES, KEY) | rules)
    subprocess.run(["git", "init", "-q", notes.path], check=True)
    listing = [
        "git",
        "-C",
        notes.path,
        "ls-files",
        "--others",
        "--exclude-per-directory=.gitignore",
    ]
    assert notes.indexed() == set(subprocess.check_output(listing, text=True).split()) & set(NAMES)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_ignore_file_from_windows_is_obeyed(notes, encoding):
    rules = "a.md\r\nb.md\r\n".encode(encoding)
    assert notes.watch({"a.md": KEY, "b.md": KEY, "c.md": KEY, ".gitignore": rules}).indexed() == {
        "c.md"
    }


def test_a_cofioignore_has_the_last_word(notes):
    files = dict.fromkeys(["a.md", "b.md", "node_modules/c.md", "x/__pycache__/d.md"], KEY)
    notes.watch(files | {".gitignore": "a.md", ".cofioignore": "!a.md\nb.md\n!node_modules/"})
    assert notes.indexed() == {"a.md", "node_modules/c.md"}
    assert notes.files()["b.md"].reason == f"it is ignored by {notes / '.cofioignore'}"


def test_a_folder_in_a_repository_obeys_the_rules_above_it_but_those_that_ignore_it(notes, memory):
    notes.write(".git/HEAD", "")
    notes.write(".gitignore", "b.md\nprivate/")
    docs, private = (Notes(notes / name, memory) for name in ("docs", "private"))
    assert docs.watch({"a.md": KEY, "b.md": KEY}).indexed() == {"a.md"}
    assert private.watch({"a.md": KEY}).indexed() == {"a.md"}
    notes.write(".gitignore", "/docs/a.md")
    docs.becomes({"b.md": KEY})


def test_hidden_files_key_files_and_links_are_skipped(notes, tmp_path):
    (outside := tmp_path / "outside.md").write_text(KEY)
    reasons = {".env": "hidden", ".obsidian": "hidden", "id_rsa.txt": "key file"}
    reasons |= {"server.PEM": "key file", "secrets.yaml": "key file"}
    reasons |= {"out.md": "leaves", "up": "leaves", "in.md": "within"}
    for name in (
        "secrets.md",
        ".env",
        ".obsidian/a.md",
        "id_rsa.txt",
        "server.PEM",
        "secrets.yaml",
    ):
        notes.write(name, KEY)
    for name, target in (("out.md", outside), ("up", tmp_path), ("in.md", notes / ".env")):
        (notes / name).symlink_to(target)
    assert notes.watch().texts() == {"secrets.md": KEY}
    files = notes.files()
    assert all(word in files[name].reason for name, word in reasons.items())


def test_globs_choose_the_files_in_any_letter_case(notes):
    notes.watch(dict.fromkeys([*NAMES, "C.MD"], KEY), include_globs="*.md", exclude_globs=["build"])
    assert notes.indexed() == {"a.md", "C.MD", "src/a.md"}
    assert notes.watch(include_globs=["src/**/*.md"]).texts().keys() == {
        "src/a.md",
        "src/build/c.md",
    }


def test_a_cofioignore_outranks_a_deeper_gitignore(notes):
    rules = {".cofioignore": "private*\n!b.txt", "x/.gitignore": "*\n!*.md"}
    notes.watch(dict.fromkeys(["x/private.md", "x/a.md", "x/b.txt", "x/c.txt"], KEY) | rules)
    assert notes.indexed() == {"x/a.md", "x/b.txt"}


def test_an_ignored_folder_that_is_asked_for_keeps_the_other_rules(notes, memory):
    for name, text in {".git/HEAD": "", ".gitignore": "*", ".cofioignore": "x/\nb.md"}.items():
        notes.write(name, text)
    assert Notes(notes / "x", memory).watch({"a.md": KEY, "b.md": KEY}).indexed() == {"a.md"}


@pytest.mark.parametrize("glob", ["./drafts", "notes/drafts/", "./notes/drafts", "{}/drafts"])
def test_a_path_as_a_shell_completes_it_is_a_glob(notes, glob):
    notes.watch({"a.md": KEY, "drafts/b.md": KEY}, exclude_globs=[glob.format(notes.path)])
    assert notes.indexed() == {"a.md"}


def test_where_the_rules_cannot_be_read_nothing_comes_or_goes(notes):
    notes.watch({"x/a.md": KEY}).write("x/.gitignore", "Черновики и заметки/".encode("cp1251"))
    notes.write("x/b.md", KEY)
    assert (notes.sync().texts(), notes.files()["x"].state) == ({"x/a.md": KEY}, "failed")


@pytest.mark.parametrize("glob", ["*" * 40 + "b", "*a" * 40 + "*b", "**/a*/" * 40 + "b"])
def test_a_pattern_full_of_wildcards_comes_to_an_end(glob):
    path = "/".join(["a" * 200] * 80)
    assert Patterns([glob]).verdict(path, is_folder=False) is None
    assert Patterns([glob]).verdict(f"{path}/{'a' * 200 * ('/' not in glob)}b", is_folder=False)
