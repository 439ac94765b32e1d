"""The text layer of a PDF, without what is printed around it on each page."""

import logging
import re
from collections import Counter
from io import BytesIO
from itertools import pairwise
from unicodedata import normalize

from pypdf import PdfReader
from pypdf.errors import FileNotDecryptedError

from anlam.readers.files import MAX_BYTES, Unreadable

logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it reports each flaw that it gets past

MAX_PAGES = 20_000
MARGIN_LINES = 3
SHORT_LINE = 60
PAGE_NUMBER = re.compile(r"-? ?\d{1,5} ?-?")
ACCENTS = {"¸": "\u0327", "˘": "\u0306", "˙": "\u0307", "¨": "\u0308", "ˆ": "\u0302"}
LOOSE_ACCENT = re.compile(rf"([{''.join(ACCENTS)}]) ?([^\W\d_])")
"""TeX draws an accent as a sign of its own, before its letter."""
Page = list[str]


def pdf_text(content: bytes) -> str:
    pages = _without_margins(_pages(content))
    blank = sum(not any(map(str.isalpha, "".join(page))) for page in pages)
    if blank == len(pages):
        raise Unreadable("the PDF has no text layer: run OCR on it first")
    if 2 * blank > len(pages):
        raise Unreadable(f"{blank:,} of its {len(pages):,} pages have no text, as in a scan: run OCR on it first")
    text = "\n".join(line for page in pages for line in page).replace("\0", "\ufffd")
    return LOOSE_ACCENT.sub(lambda found: normalize("NFC", found[2] + ACCENTS[found[1]]), text)


def _pages(content: bytes) -> list[Page]:
    pages, length = [], 0
    try:
        reader = PdfReader(BytesIO(content))
        if len(reader.pages) > MAX_PAGES:
            raise Unreadable(f"has more than the limit of {MAX_PAGES:,} pages: split it into smaller files")
        for page in reader.pages:
            text = page.extract_text()
            pages.append([" ".join(line.split()) for line in text.splitlines() if line.strip()])
            if (length := length + len(text)) > MAX_BYTES:
                raise Unreadable(f"holds more than the limit of {MAX_BYTES:,} characters: split it into smaller files")
    except FileNotDecryptedError:
        raise Unreadable("the PDF is encrypted: save a copy without its password") from None
    except Unreadable:
        raise
    except Exception:  # a damaged file can raise nearly anything there
        raise Unreadable("is damaged, or is not a PDF") from None
    return pages


def _without_margins(pages: list[Page]) -> list[Page]:
    """Page numbers, and the lines that most pages begin or end with."""

    def shape(line: str) -> str:
        return re.sub(r"\d+", "0", line)

    edges = Counter(each for page in pages for each in {*map(shape, page[:MARGIN_LINES] + page[-MARGIN_LINES:])})
    running = {each for each, count in edges.items() if count > max(1, len(pages) / 2)}
    for page in pages:
        for end in (0, -1):
            for _ in range(MARGIN_LINES):
                if page and (shape(page[end]) in running or PAGE_NUMBER.fullmatch(page[end])):
                    del page[end]
    for before, page in pairwise(pages):
        if before and _is_running_head(before[-1], page):
            del page[0]
    return pages


def _is_running_head(last: str, page: Page) -> bool:
    """A short title in the middle of a sentence. In a document of two pages, it need not be repeated."""
    if len(page) < 2 or last.endswith((".", ":", ";", "!", "?")) or len(page[0]) > SHORT_LINE:
        return False
    return page[1][0].islower() and all(not word[0].islower() or len(word) < 4 for word in page[0].split())
