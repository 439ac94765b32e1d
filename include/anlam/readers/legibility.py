"""Whether a text reads as the language."""

import re

from anlam.language.rules import RuleLanguage
from anlam.readers.files import Unreadable

LEAST_KNOWN = 0.7
MOST_DAMAGED = 0.03
LEAST_WORDS, SAMPLE = 12, 300
STRETCHES, STRETCH = 20, 1000
LOST = "\ufffd\ufffe\ue000-\uf8ff"
WORD = re.compile(rf"(?<![\w'’{LOST}])(?:[^\W\d_]|[{LOST}\u0300-\u036f\u00ad\u200b¡-ª¬-º¼-¿]|\?(?=\w)){{3,}}")
DAMAGED = re.compile(rf"[{LOST}?]")
BROKEN_WORD = re.compile(r"-(?<=[^\W\d_]{2}-)\n(?=([^\W\d_]{1,40}))")
LAST_WORD = re.compile(r"[^\W\d_]*$")


def check_legible(text: str, language: RuleLanguage) -> None:
    step = max(len(text) // STRETCHES, STRETCH)
    stretches = (text[start : start + STRETCH] for start in range(0, len(text), step))
    words = [word for stretch in stretches for word in WORD.findall(stretch)]
    if len(words) < LEAST_WORDS:
        return
    if len(damaged := list(filter(DAMAGED.search, words))) > MOST_DAMAGED * len(words):
        raise Unreadable(f"letters are lost, as in {damaged[0]!r}: get a sound copy, or run OCR on it")
    words = words[:: len(words) // SAMPLE + 1]
    unknown = [word for word in words if not language.knows(word)]
    if (known := 1 - len(unknown) / len(words)) < LEAST_KNOWN:
        raise Unreadable(
            f"only {known:.0%} of its words are {language.name}, unlike {max(unknown[:9], key=len)[:40]!r}: it is in "
            "another language, or garbled. Get a sound copy, or save it as UTF-8"
        )


def without_hyphenation(text: str, language: RuleLanguage) -> str:
    """A hyphen at a line's end stays only between two words that make no one word."""

    def joint(found: re.Match[str]) -> str:
        first, second = LAST_WORD.findall(text[max(found.start() - 40, 0) : found.start()])[0], found[1]
        is_pair = not language.knows(first + second) and language.knows(first) and language.knows(second)
        return "-" if is_pair or (second[0].isupper() and not first.isupper()) else ""

    return BROKEN_WORD.sub(joint, text)
