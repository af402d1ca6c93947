"""Documents, made by other libraries than those that read them."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import docx
from reportlab.pdfgen.canvas import Canvas


def pdf(*pages, password=None):
    """A page is its lines. One that starts with # gets a bookmark, and no lines make a picture."""
    canvas = Canvas(data := BytesIO(), encrypt=password)
    for page, lines in enumerate(pages):
        canvas.rect(20, 20, 100, 100, fill=not lines)
        for row, line in enumerate(lines):
            canvas.drawString(72, 760 - 16 * row, line.lstrip("# "))
            if line.startswith("#"):
                canvas.bookmarkPage(f"{page}.{row}")
                canvas.addOutlineEntry(line.lstrip("# "), f"{page}.{row}", line.count("#") - 1)
        canvas.showPage()
    canvas.save()
    return data.getvalue()


def word(*paragraphs, table=()):
    document = docx.Document()
    for text in paragraphs:
        if text.startswith("#"):
            document.add_heading(text.lstrip("# "), text.count("#"))
        else:
            document.add_paragraph(text)
    if table:
        grid = document.add_table(len(table), len(table[0]))
        for row, cells in zip(grid.rows, table, strict=True):
            for cell, text in zip(row.cells, cells, strict=True):
                cell.text = text
    document.save(data := BytesIO())
    return data.getvalue()


def zip_of_spaces(megabytes):
    with ZipFile(data := BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", b" " * (megabytes << 20))
    return data.getvalue()
