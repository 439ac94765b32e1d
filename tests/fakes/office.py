"""Real workbooks and PDFs, made for tests."""

from io import BytesIO

import openpyxl
import pypdf
from pypdf.generic import ContentStream, DictionaryObject, NameObject


def workbook(*sheets):
    book, content = openpyxl.Workbook(), BytesIO()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet() if number else book.active
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def pdf(*pages, password=None):
    """Each page is its lines, in Western European letters."""
    writer, content = pypdf.PdfWriter(), BytesIO()
    font = _names(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica", Encoding="/WinAnsiEncoding")
    for lines in pages:
        page = writer.add_blank_page(595, 842)
        page[NameObject("/Resources")] = _names(Font=_names(F1=font))
        stream = ContentStream(None, writer)
        shown = "".join(f"<{line.encode('cp1252').hex()}> Tj T* " for line in lines)
        stream.set_data(f"BT /F1 11 Tf 14 TL 50 800 Td {shown}ET".encode())
        page.replace_contents(stream)
    if password:
        writer.encrypt(password)
    writer.write(content)
    return content.getvalue()


def _names(**entries):
    return DictionaryObject(
        {
            NameObject(f"/{key}"): NameObject(value) if isinstance(value, str) else value
            for key, value in entries.items()
        }
    )
