"""A list's cell, without what a dictionary or a web page prints around a term."""

import html
import re

from anlam.readers.headers import Headers

INLINE_TAG = re.compile(
    r"</?(?:[abiup]|em|strong|span|font|su[bp]|br|div|li|td|mark|small)\b[^<>]{0,200}>", re.IGNORECASE
)
ENTITY = re.compile(r"&#?\w{2,8};")
MARKS = re.compile(r"(?<=[^\s(])(?:\s{1,9}\([^()]{1,80}\)|, ?-\w{1,4}|(?<=[^\W\d]{3})[¹²³⁴-⁹]{1,2}){1,4}\s*$")
"""A note or a homograph's number, and the ending that the word takes: `hak (I)`, `rehin¹`, `senet, -di`."""
HAS_SIGNS = re.compile(r"[<&(,.¹²³⁴-⁹]")


def without_markup(cell: str) -> str:
    return ENTITY.sub(lambda entity: html.unescape(entity[0]), INLINE_TAG.sub("", cell)).strip()


def bare_entry(cell: str, headers: Headers) -> str:
    if not HAS_SIGNS.search(cell):
        return cell
    words = MARKS.sub("", without_markup(cell)).split(" ")
    for end in (0, -1):
        while (
            len(words) > 1 and words[end].endswith((".", ".)")) and headers.role(words[end]) in ("label", "word class")
        ):
            del words[end]
    return " ".join(words)
