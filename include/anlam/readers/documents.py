"""Documents, as plain text."""

import html
import re
from pathlib import Path

from anlam.readers.files import Unreadable, naming, read_bytes, read_text, suffix_of

MARKDOWN = {".md", ".markdown"}
HTML = {".html", ".htm", ".xhtml"}
NOT_DOCUMENTS = {".doc", ".rtf", ".odt", ".udf", ".xls", ".xlsx", ".pptx", ".zip", ".tar", ".png", ".jpg", ".tiff"}

LOWER_CASE = "".join(letter for letter in map(chr, range(0x500)) if letter.islower())
LIST_MARKER = r"(?:\(?\w{1,3}\)|\w{1,2}\.|[-*+•])\s|[#>|]"
# A line break inside a sentence: before a small letter, or after a full line that does not end one.
WRAP = re.compile(rf"\n(?:(?=[{LOWER_CASE}])(?<!\n\n)|(?=\S)(?<=[^\n]{{59}}[^\n.:;!?|]\n))(?!{LIST_MARKER})")

MARKDOWN_MARKS = re.compile(r"\n(?:#{1,6} +([^\n]*)|(?:> ?)+|[-*_=]{3,} *(?=\n)|```[^\n]*)")
MARKDOWN_LINK = re.compile(r"\[([^\[\]\n]*)\]\([^()\s]*\)")
# Each starts with its bare mark, which the regex engine can skip to.
MARKDOWN_EMPHASIS = [re.compile(rf"{m}(?<![\w{m}]{m}){m}*+([^\s{m}][^{m}]*+)(?<!\s){m}+") for m in (r"\*", "_")]


def read_document(path: Path, *, as_typed: bool = False) -> str:
    """Each paragraph is on a line of its own. `as_typed` leaves text and Markdown be, so that positions hold."""
    with naming(path):
        text = _text(path, as_typed)
        if not text.strip():
            raise Unreadable("holds no text")
        return text


def _text(path: Path, as_typed: bool) -> str:
    suffix = suffix_of(path)
    if suffix in NOT_DOCUMENTS:
        raise Unreadable(f"a {suffix} file cannot be read as a document: save it as docx, PDF, HTML or text")
    if suffix == ".pdf":
        from anlam.readers.pdf import pdf_text

        return unwrapped(pdf_text(read_bytes(path)))
    if suffix == ".docx" or suffix in HTML:
        from anlam.readers.markup import docx_text, html_text

        return docx_text(read_bytes(path)) if suffix == ".docx" else html_text(read_text(path))
    text = read_text(path)
    return text if as_typed else unwrapped(_without_markdown(text) if suffix in MARKDOWN else text)


def unwrapped(text: str) -> str:
    """Each character keeps its position."""
    return WRAP.sub(" ", text)


def _without_markdown(text: str) -> str:
    """Only the marks go. A Markdown parser is far slower, and drops the numbers of a statute's paragraphs."""
    text = MARKDOWN_MARKS.sub(lambda mark: f"\n{mark[1]}\n" if mark[1] else "\n", f"\n{text}")
    for pattern in (MARKDOWN_LINK, *MARKDOWN_EMPHASIS):
        text = pattern.sub(r"\1", text)
    return html.unescape(text.lstrip("\n"))
