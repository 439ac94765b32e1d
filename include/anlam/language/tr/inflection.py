"""How Turkish puts an ending on a stem. In an ending, I and A follow vowel harmony, D is d or t, and C is c or ç."""

from collections.abc import Iterator

VOWELS = "aâeıiîoöuûü"
HIGH = dict(zip(VOWELS, "ııiıiiuüuuü", strict=True))
LOW = dict(zip(VOWELS, "aaeaeeaeaae", strict=True))
FRONTED = {"a": "e", "â": "e", "o": "ö", "u": "ü"}
SOFTENED = {"p": "b", "ç": "c", "t": "d", "k": "ğ"}
HARDENED = {soft: hard for hard, soft in SOFTENED.items()}

# Each ending, as it follows a consonant and as it follows a vowel.
ENDINGS = {
    "possessive": ("I", "sI"),
    "genitive": ("In", "nIn"),
    "dative": ("A", "yA"),
    "ablative": ("DAn", "dAn"),
    "locative": ("DA", "dA"),
    "plural": ("lAr", "lAr"),
    "plural possessive": ("lArI", "lArI"),
    "plural genitive": ("lArIn", "lArIn"),
    "possessive genitive": ("InIn", "sInIn"),
    "possessive dative": ("InA", "sInA"),
    "possessive ablative": ("IndAn", "sIndAn"),
    "possessive locative": ("IndA", "sIndA"),
}


def harmonised(ending: str, vowel: str, last_letter: str) -> str:
    letters = []
    for letter in ending.translate(str.maketrans("DC", "tç" if last_letter in "çfhkpsşt" else "dc")):
        letters.append({"I": HIGH[vowel], "A": LOW[vowel]}.get(letter, letter))
        vowel = letters[-1] if letters[-1] in VOWELS else vowel
    return "".join(letters)


def inflect(stem: str, ending: str) -> Iterator[str]:
    """Every way in which it may be spelled. Only a dictionary, or the analyser, knows which is right."""
    if not ending or not harmony_of(stem):
        yield stem
        return
    shape = ENDINGS[ending][stem[-1] in VOWELS]
    for body in before_vowel(stem) if shape[0] in "IA" else [stem]:
        yield from (body + harmonised(shape, vowel, stem[-1]) for vowel in harmony_of(stem))


def harmony_of(stem: str) -> list[str]:
    """The vowels that its endings may follow. A loan may take front ones after a back one: usulü, ihlali."""
    last = [letter for letter in stem if letter in VOWELS][-1:]
    return last + [FRONTED[vowel] for vowel in last if vowel in FRONTED and stem[-1] in "lt"]


def softened(stem: str) -> str:
    return stem[:-1] + SOFTENED.get(stem[-1], stem[-1])


def before_vowel(stem: str) -> Iterator[str]:
    """kural-ı, borc-u, hakk-ı, hükm-ü, akd-i"""
    yield from dict.fromkeys([stem, softened(stem)])
    if len(stem) == 3:
        yield stem + stem[-1]
    if len(stem) > 3 and stem[-2] in "ıiuü" and stem[-1] not in VOWELS:
        yield softened(stem[:-2] + stem[-1])


def stems_of(body: str) -> Iterator[str]:
    """The reverse of `before_vowel`."""
    hard = HARDENED.get(body[-1], body[-1])
    yield from dict.fromkeys([body, body[:-1] + hard])
    if body[-1] == body[-2]:
        yield body[:-1]
    elif body[-1] not in VOWELS and body[-2] not in VOWELS:
        yield from (body[:-1] + vowel + hard for vowel in "ıiuü")
