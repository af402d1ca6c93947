"""Source code, along its definitions."""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib import import_module
from itertools import groupby

from tree_sitter import Language, Node, Parser

from cofio_daemon.documents.blocks import Block, Trail, paragraphs

#: Each grammar's module, and the function in it. Other languages are cut at blank lines.
_GRAMMARS = {
    **{
        name: (f"tree_sitter_{name}", "language")
        for name in ("c", "cpp", "go", "java", "javascript", "python", "ruby", "rust")
    },
    "csharp": ("tree_sitter_c_sharp", "language"),
    "typescript": ("tree_sitter_typescript", "language_typescript"),
    "tsx": ("tree_sitter_typescript", "language_tsx"),
}
# The grammars' names for definitions that hold others, and for those whose inside is one piece.
_HOLDERS = frozenset(
    {
        *("class", "class_declaration", "class_definition", "class_specifier"),
        *("abstract_class_declaration", "interface_declaration", "record_declaration"),
        *("struct_declaration", "struct_specifier", "enum_declaration"),
        *("impl_item", "mod_item", "trait_item", "module", "internal_module"),
    }
)
_LEAVES = frozenset(
    {
        *("function_declaration", "function_definition", "function_item"),
        *("generator_function_declaration", "constructor_declaration"),
        *("method", "method_declaration", "method_definition", "singleton_method"),
        *("enum_item", "enum_specifier", "struct_item", "macro_definition"),
        *("type_alias_declaration", "type_spec", "variable_declarator"),
    }
)
_PREAMBLES = ("comment", "decorator", "attribute_item")
# Each level is gone over again for those within it, and a chunk has room for few.
_DEEPEST = 16


def read(lines: Sequence[str], language: str | None) -> Iterator[Block]:
    trails: list[Trail] = [()] * len(lines)
    if language in _GRAMMARS:
        root = _parser(language).parse("\n".join(lines).encode()).root_node
        for trail, start, end in _definitions(root):
            trails[start:end] = [trail] * len(trails[start:end])
    start = 0
    for trail, run in groupby(trails):
        end = start + len(list(run))
        yield from paragraphs(lines, start, end, trail)
        start = end


@cache
def _parser(language: str) -> Parser:
    module, function = _GRAMMARS[language]
    return Parser(Language(getattr(import_module(module), function)()))


def _definitions(root: Node) -> Iterator[tuple[Trail, int, int]]:
    """The lines of each, with the comments above it. An outer one comes before those in it."""
    waiting: list[tuple[Node, Trail, int]] = [(root, (), 0)]
    while waiting:
        node, trail, start = waiting.pop()
        if name := _name(node):
            trail = (*trail, name)
            yield trail, start, _last_row(node) + 1
            if node.type in _LEAVES or len(trail) == _DEEPEST:
                continue
        # What only wraps a definition, as `export` does, hands on the comments above it.
        above, next_row = (None, 0) if name else (start, node.start_point.row)
        for child in node.named_children:
            row = child.start_point.row
            begins = above if above is not None and row <= next_row else row
            if child.type.endswith(_PREAMBLES):
                above, next_row = begins, _last_row(child) + 1
                continue
            above = None
            # Definitions of one line stay with their neighbours.
            if _last_row(child) > row:
                waiting.append((child, trail, begins))


def _last_row(node: Node) -> int:
    row, column = node.end_point
    return row - (column == 0)


def _name(node: Node) -> str | None:
    if node.type not in _HOLDERS and node.type not in _LEAVES:
        return None
    named = node.child_by_field_name("name")
    if node.type == "impl_item":
        named = node.child_by_field_name("type")
    # C wraps a function's name in one declarator for its parameters, and one for each pointer.
    while not node.child_by_field_name("name") and (
        inner := node.child_by_field_name("declarator")
    ):
        node = named = inner
    return " ".join(named.text.decode().split()) if named and named.text else None
