"""Which files are read, and as what."""

from enum import StrEnum, auto
from typing import NamedTuple


class Syntax(StrEnum):
    MARKDOWN = auto()
    TEXT = auto()
    RST = auto()
    CODE = auto()
    HTML = auto()
    PDF = auto()
    DOCX = auto()


class Format(NamedTuple):
    syntax: Syntax
    language: str | None = None


_DOCUMENTS = {
    Syntax.MARKDOWN: "md markdown mdown mkd mdx qmd rmd",
    Syntax.TEXT: "txt text org adoc asciidoc tex",
    Syntax.RST: "rst rest",
    Syntax.HTML: "html htm xhtml",
    Syntax.PDF: "pdf",
    Syntax.DOCX: "docx",
}
_LANGUAGES = {
    "c": "c",
    "clojure": "clj cljs",
    "cpp": "cpp cc cxx h hh hpp hxx",
    "csharp": "cs",
    "css": "css scss sass less",
    "dart": "dart",
    "elixir": "ex exs",
    "erlang": "erl",
    "go": "go",
    "graphql": "graphql",
    "haskell": "hs",
    "hcl": "tf hcl",
    "ini": "ini cfg",
    "java": "java",
    "javascript": "js jsx mjs cjs",
    "julia": "jl",
    "kotlin": "kt kts",
    "lua": "lua",
    "nix": "nix",
    "objective-c": "m mm",
    "ocaml": "ml mli",
    "perl": "pl pm",
    "php": "php",
    "powershell": "ps1",
    "protobuf": "proto",
    "python": "py pyi pyw",
    "r": "r",
    "ruby": "rb",
    "rust": "rs",
    "scala": "scala",
    "shell": "sh bash zsh fish bat",
    "sql": "sql",
    "svelte": "svelte",
    "swift": "swift",
    "toml": "toml",
    "tsx": "tsx",
    "typescript": "ts mts cts",
    "vue": "vue",
    "yaml": "yaml yml",
    "zig": "zig",
}
_BY_EXTENSION = {
    **{end: Format(syntax) for syntax, ends in _DOCUMENTS.items() for end in ends.split()},
    **{end: Format(Syntax.CODE, name) for name, ends in _LANGUAGES.items() for end in ends.split()},
}
_BY_NAME = {
    **dict.fromkeys(
        ("readme", "changelog", "changes", "contributing", "install", "news", "notes", "todo"),
        Format(Syntax.TEXT),
    ),
    "makefile": Format(Syntax.CODE, "make"),
    "dockerfile": Format(Syntax.CODE, "dockerfile"),
}


def format_of(file_name: str) -> Format | None:
    name = file_name.lower()
    # Sphinx publishes its sources under this ending.
    if name.endswith(".rst.txt"):
        return Format(Syntax.RST)
    stem, _, extension = name.rpartition(".")
    return _BY_EXTENSION.get(extension) if stem else _BY_NAME.get(name)
