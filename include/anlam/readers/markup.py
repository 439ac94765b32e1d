"""The text of web pages, Word documents and the courts' UDF files."""

from collections.abc import Iterable, Iterator
from typing import IO

from lxml import etree

from anlam.readers.files import Unreadable, open_office

HIDDEN = ("head", "script", "style", "template", "noscript", "svg", "nav")
BLOCKS = (
    *("address", "article", "aside", "blockquote", "br", "caption", "dd", "div", "dt", "figcaption", "footer"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "li", "main", "p", "pre", "section", "tr"),
)
BREAK = "\u2029"
GAPS = {"td": " ", "th": " ", **dict.fromkeys(BLOCKS, BREAK)}

WORD_PARTS = ("word/document.xml", "word/footnotes.xml", "word/endnotes.xml")
WORD_SYMBOLS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Text that tracked changes moved away, and the second copy of a text box that Word keeps for old readers.
WORD_COPIES = ("{*}moveFrom", "{*}Fallback")


def html_text(source: str) -> str:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(source.encode(), parser)
    if parser.error_log.filter_from_fatals():
        raise Unreadable("the HTML is nested past the limit of 2,048 levels")
    if root is None:
        return ""
    etree.strip_elements(root, *HIDDEN, with_tail=False)
    pieces = []
    for event, element in etree.iterwalk(root, events=("start", "end")):
        pieces += [GAPS.get(element.tag, ""), (element.text if event == "start" else element.tail) or ""]
    return _joined(" ".join(block.split()) for block in "".join(pieces).split(BREAK))


def docx_text(content: bytes) -> str:
    archive = open_office(content)
    parts = [part for part in WORD_PARTS if part in archive.namelist()]
    if not parts:
        raise Unreadable("is not a Word document")
    try:
        return _joined(paragraph for part in parts for paragraph in _word_paragraphs(archive.open(part)))
    except etree.XMLSyntaxError as error:
        raise Unreadable(f"is damaged, or nested past the limit of 256 levels ({error.msg})") from None


def udf_text(content: bytes) -> str:
    archive = open_office(content)
    try:
        root = etree.fromstring(archive.read("content.xml"), etree.XMLParser(resolve_entities=False, huge_tree=True))
    except (KeyError, etree.XMLSyntaxError):
        raise Unreadable("is damaged, or is not a UDF document: save it again, or as PDF") from None
    return _joined(line.strip() for line in root.findtext("content", "").replace("\u200b", "").splitlines())


def _word_paragraphs(part: IO[bytes]) -> Iterator[str]:
    for _, paragraph in etree.iterparse(part, tag="{*}p", resolve_entities=False):
        etree.strip_elements(paragraph, *WORD_COPIES)
        if next(paragraph.iterancestors(*WORD_COPIES), None) is None:
            pieces = paragraph.iter("{*}t", *(f"{{*}}{tag}" for tag in WORD_SYMBOLS))
            yield "".join(WORD_SYMBOLS.get(piece.tag.rpartition("}")[2], piece.text or "") for piece in pieces).strip()
        paragraph.clear()


def _joined(paragraphs: Iterable[str]) -> str:
    return "\n\n".join(filter(None, paragraphs))
