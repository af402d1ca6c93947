"""Prints results as Markdown tables."""

from tqdm import tqdm


def progress(title, items):
    return tqdm(items, title, leave=False, disable=None)


def table(header, rows, digits=1):
    if not rows:
        return
    cells = [header, *([_cell(value, digits) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for line in (cells[0], ["-" * width for width in widths], *cells[1:]):
        print("|", " | ".join(map(str.ljust, line, widths)), "|")
    print(flush=True)


def _cell(value, digits):
    return f"{value:,.{digits}f}" if isinstance(value, float) else str(value)
