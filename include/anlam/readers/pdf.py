"""The text layer of a PDF."""

import re

import pypdfium2 as pdfium

from anlam.readers.files import MAX_BYTES, Unreadable

MAX_PAGES = 20_000
# PDFium joins a word that is hyphenated over two lines, and leaves this in the hyphen's place.
LINE_END_HYPHEN = "\ufffe"
PAGE_NUMBER = re.compile(rf"\A\d{{1,5}}\n|(?:\n|(?<={LINE_END_HYPHEN}))\d{{1,5}}\Z")
BROKEN_WORD = re.compile(rf"(?<=[^\W\d])[-{LINE_END_HYPHEN}]\f(?=[^\W\d])")


def pdf_text(content: bytes) -> str:
    try:
        with pdfium.PdfDocument(content) as document:
            text = "\f".join(_pages(document))
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise Unreadable("the PDF is encrypted: save a copy without its password") from None
        raise Unreadable("is damaged, or is not a PDF") from None
    if not any(map(str.isalpha, text)):
        raise Unreadable("the PDF has no text layer: run OCR on it first")
    return BROKEN_WORD.sub("", text).replace("\f", "\n").replace(LINE_END_HYPHEN, "")


def _pages(document: pdfium.PdfDocument) -> list[str]:
    if len(document) > MAX_PAGES:
        raise Unreadable(f"has more than the limit of {MAX_PAGES:,} pages: split it into smaller files")
    pages, length = [], 0
    for page in document:
        lines = page.get_textpage().get_text_range().splitlines()
        page.close()
        pages.append(PAGE_NUMBER.sub("", "\n".join(map(str.strip, lines)).strip()))
        if (length := length + len(pages[-1])) > MAX_BYTES:
            raise Unreadable(f"holds more than the limit of {MAX_BYTES:,} characters: split it into smaller files")
    return pages
