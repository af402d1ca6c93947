"""reStructuredText. Only its sections are taken from the parser, so Sphinx's directives survive."""

import re
from collections.abc import Iterator, Sequence

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser

from cofio_daemon.documents.blocks import Block, Heading, under_headings

_ROLE = re.compile(r":[\w:-]{1,64}:`!?|`")
# The parser would take these for line ends, and an editor does not.
_NO_LINE_END = re.compile("[\v\f\x1c-\x1e\x85\u2028\u2029]")


def read(lines: Sequence[str]) -> Iterator[Block]:
    text = _NO_LINE_END.sub(" ", "\n".join(lines))
    settings = frontend.get_default_settings(Parser)
    # A document must not make the daemon read another file or an address.
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.report_level = settings.halt_level = 5
    settings.syntax_highlight, settings.line_length_limit = "none", len(text)
    document = utils.new_document("", settings)
    Parser().parse(text, document)
    return under_headings(lines, _headings(document, lines, 1))


def _headings(parent: nodes.Element, lines: Sequence[str], level: int) -> Iterator[Heading]:
    for section in parent.children:
        if isinstance(section, nodes.section):
            # A title's line is that of its underline.
            end = section[0].line or 0
            if end >= 2:
                overlined = end > 2 and lines[end - 3].strip() == lines[end - 1].strip()
                yield Heading(level, _ROLE.sub("", lines[end - 2]), end - 2 - overlined, end)
            yield from _headings(section, lines, level + 1)
