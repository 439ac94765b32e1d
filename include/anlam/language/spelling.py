"""Cleans terms as people and tokenisers leave them, and tells terms from what is none."""

import re
from collections.abc import Collection, Mapping
from unicodedata import normalize

MAX_TERM_LENGTH = 300

_INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\ufeff"
_CONTROLS = "".join(map(chr, [*range(9), *range(14, 32), *range(127, 160)]))
TYPOGRAPHY = {
    **dict.fromkeys(_INVISIBLE, ""),
    **dict.fromkeys(_CONTROLS + "\u00a0\u2007\u2009\u202f", " "),
    **dict.fromkeys("’‘ʼ´`′", "'"),
    **dict.fromkeys("“”„«»", '"'),
    **dict.fromkeys("‐‑‒–—―−", "-"),
    **{ligature: normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"},
}

_PLAIN = re.compile(r"[A-Za-zÀ-ÏÑ-ÖÙ-Üà-ïñ-öù-üĞğİıŞş]++(?: [A-Za-zÀ-ÏÑ-ÖÙ-Üà-ïñ-öù-üĞğİıŞş]++)*+")
_LETTER = r"[^\W\d_]"
_SPACING = [
    (r" ?([-/_]) ?", r"\1"),
    (r" ' ", "'"),
    (r'" ([^"]+) "', r'"\1"'),
    (r"(?<=\d) ([.,:]) (?=\d)", r"\1"),
    (r"(?<=[(\[]) | (?=[)\],;:!?]|\.(?!\w)|'$)|(?<=%) (?=\d)", ""),
    (rf"(?<=\b{_LETTER}\.) (?={_LETTER}\.)", ""),  # A. Ş.
    (rf"(?<={_LETTER})\((?=[^()]{{3}})", " ("),
]
_EDGES = [
    (r"^(?:[-•·▪◦*/,;:)]|\.(?!\w)|\(?(?:\w|\d\d)\) )+|[-*/,;:!?(…]+$", ""),
    (r"""^\(([^()]*)\)$|^"([^"]*)"$|^'(.*)'$""", r"\1\2\3"),
    (r'^\(([^()]*)$|^([^()]*)\)$|^"([^"]*)$|^([^"]*[^"\d])"$', r"\1\2\3\4"),
    (r"(^| )([^ .]{2,})\.+$", r"\1\2"),  # a full stop, unless it closes initials
]
_RULES = [(re.compile(pattern), replacement) for pattern, replacement in _SPACING + _EDGES]
_GARBLED = re.compile(
    r"\[unk\]|<unk>|^##|^#(?:n/a|ref|name|value|div/0|yok|başv|ad|değer|sayı/0)$|[*|^?\ufffd\ud800-\udfff]|''|,-"
    r"|[ãäå][¡-¿ÿ]"  # UTF-8 that was once read as a Windows code page: alÄ±cÄ±
)


def translation(repairs: Mapping[str, str]) -> dict[int, str]:
    return {ord(character): text for character, text in {**TYPOGRAPHY, **repairs}.items()}


def tidy(raw: str, characters: Mapping[int, str]) -> str:
    if _PLAIN.fullmatch(raw):
        return raw
    # One repair can uncover another, as in `- "( x )"`.
    while (tidier := _tidy_once(raw, characters)) != raw:
        raw = tidier
    return raw


def _tidy_once(raw: str, characters: Mapping[int, str]) -> str:
    text = " ".join(normalize("NFC", raw).translate(characters).split())
    if len(text) > 2 * MAX_TERM_LENGTH:  # it will be refused anyway
        return text
    for pattern, replacement in _RULES:
        if pattern.search(text):
            text = pattern.sub(replacement, text)
    return text


def fault(key: str, conjunctions: Collection[str]) -> str | None:
    if len(key) > MAX_TERM_LENGTH:
        return f"longer than {MAX_TERM_LENGTH} characters"
    if not any(map(str.isalpha, key)):
        return "no letters"
    if len(key) == 1:
        return "a single letter"
    if _GARBLED.search(key):
        return "garbled text"
    if key.count("(") != key.count(")") or key.count("[") != key.count("]"):
        return "a fragment: unpaired bracket"
    if key.partition(" ")[0] in conjunctions or key.rpartition(" ")[2] in conjunctions:
        return "a fragment: dangling conjunction"
    return None


def plain(text: str) -> str:
    """As typed on a keyboard without the language's letters."""
    return re.sub("[\u0300-\u036f]", "", normalize("NFD", text)).replace("ı", "i")


def without_circumflex(text: str) -> str:
    """Whoever types one of the language's letters has them all, but few write its circumflexes."""
    return normalize("NFC", normalize("NFD", text).replace("\u0302", ""))
