"""Documents, as plain text."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from anlam.language.rules import RuleLanguage
from anlam.readers.datasets import data_set_separator, delimited_records, record_texts
from anlam.readers.files import OLD_OFFICE, Unreadable, naming, read_bytes, suffix_of, text_parts
from anlam.readers.headers import load_headers
from anlam.readers.json_values import JSON_SUFFIXES, parse_values
from anlam.readers.legibility import check_legible, without_hyphenation
from anlam.readers.tables import DELIMITED

MARKDOWN = {".md", ".markdown"}
HTML = {".html", ".htm", ".xhtml"}
NOT_DOCUMENTS = {".rtf", ".odt", ".xls", ".xlsx", ".pptx", ".zip", ".tar", ".png", ".jpg", ".tiff"}
STARTS_AS_HTML = re.compile(r"(?i)\s*<(?:!doctype|\?xml|!--|html|head|body|meta|div|p|table|span)\b")

LOWER_CASE = "".join(letter for letter in map(chr, range(0x500)) if letter.islower())
LIST_MARKER = r"(?:\(?\w{1,3}\)|\w{1,2}\.|[-*+•])\s|[#>|]"
# A line break inside a sentence: before a small letter, or after a full line that does not end one.
WRAP = re.compile(rf"\n(?:(?=[{LOWER_CASE}])(?<!\n\n)|(?=\S)(?<=[^\n]{{59}}[^\n.:;!?|]\n))(?!{LIST_MARKER})")

MARKDOWN_MARKS = re.compile(r"\n(?:#{1,6} +([^\n]*)|(?:> ?)+|[-*_=]{3,} *(?=\n)|```[^\n]*)")
MARKDOWN_LINK = re.compile(r"\[([^\[\]\n]*)\]\([^()\s]*\)")
# Each starts with its bare mark, which the regex engine can skip to.
MARKDOWN_EMPHASIS = [re.compile(rf"{m}(?<![\w{m}]{m}){m}*+([^\s{m}][^{m}]*+)(?<!\s){m}+") for m in (r"\*", "_")]


def read_document(path: Path, language: RuleLanguage, *, as_typed: bool = False) -> str:
    """Each paragraph is on a line of its own. `as_typed` leaves text and Markdown be, so that positions hold."""
    return "".join(document_parts(path, language, as_typed=as_typed))


def document_parts(path: Path, language: RuleLanguage, *, as_typed: bool = False) -> Iterator[str]:
    """Any but a text of megabytes is one part. Whatever makes a document unreadable is found before its first."""
    with naming(path):
        parts = iter(_parts(read_bytes(path), suffix_of(path), language, as_typed))
        if not (first := next(parts, "")).strip():
            raise Unreadable("holds no text")
        check_legible(first, language)
        yield from chain([first], parts)


def _parts(content: bytes, suffix: str, language: RuleLanguage, as_typed: bool) -> Iterable[str]:
    def reflowed(text: str) -> str:
        return unwrapped(without_hyphenation(text, language))

    def of_records(records: list) -> list[str]:
        texts = record_texts(records, load_headers(language.code))
        return ["\n\n".join(_html_text(text) if STARTS_AS_HTML.match(text) else reflowed(text) for text in texts)]

    if (
        suffix in NOT_DOCUMENTS
        or content.startswith(b"{\\rtf")
        or (suffix == ".doc" and content.startswith(OLD_OFFICE))
    ):
        raise Unreadable(f"this {suffix} file cannot be read as a document: save it as docx, PDF, HTML or text")
    if suffix == ".pdf" or content.startswith(b"%PDF-"):
        from anlam.readers.pdf import pdf_text

        return [reflowed(pdf_text(content))]
    if suffix in (".docx", ".udf") or content.startswith(b"PK\x03\x04"):
        from anlam.readers.markup import docx_text, udf_text

        return [udf_text(content) if suffix == ".udf" else docx_text(content)]
    if suffix == ".parquet":
        from anlam.readers.records import parquet_records

        return of_records(parquet_records(content))
    rest = text_parts(content)
    first = next(rest, "")
    texts = chain([first], rest)
    if suffix in JSON_SUFFIXES:
        return of_records(parse_values("".join(texts)))
    if suffix in DELIMITED and (separator := data_set_separator(first, load_headers(language.code))):
        return of_records(delimited_records("".join(texts), separator))
    if suffix in HTML or (STARTS_AS_HTML.match(first) and suffix not in MARKDOWN):
        return [_html_text("".join(texts))]
    return texts if as_typed else map(reflowed, map(_without_markdown, texts) if suffix in MARKDOWN else texts)


def _html_text(source: str) -> str:
    from anlam.readers.markup import html_text

    return html_text(source)


def unwrapped(text: str) -> str:
    """Each character keeps its position."""
    return WRAP.sub(" ", text)


def _without_markdown(text: str) -> str:
    """Only the marks go. A Markdown parser is far slower, and drops the numbers of a statute's paragraphs."""
    text = MARKDOWN_MARKS.sub(lambda mark: f"\n{mark[1]}\n" if mark[1] else "\n", f"\n{text}")
    for pattern in (MARKDOWN_LINK, *MARKDOWN_EMPHASIS):
        text = pattern.sub(r"\1", text)
    return html.unescape(text.lstrip("\n"))
