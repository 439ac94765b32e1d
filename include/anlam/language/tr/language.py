import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from unicodedata import normalize

from anlam.language import spelling
from anlam.language.base import Found, Language, Occurrence

# Turkish letters as they come out of a PDF's private font, or of Windows-1254 read as Western European.
_CHARACTERS = spelling.translation(dict(zip("ĐÝýÞþÐðȘș", "İİıŞşĞğŞş", strict=True)))
_CONJUNCTIONS = frozenset({"ve", "veya", "ve/veya", "ile", "yahut", "veyahut"})


class Turkish(Language):
    code = "tr"
    name = "Turkish"

    def lower(self, text: str) -> str:
        dotted = normalize("NFC", text).replace("I", "ı").replace("İ", "i")
        return normalize("NFC", dotted.lower().replace("i\u0307", "i"))

    def tidy(self, raw: str) -> str:
        return spelling.tidy(raw.replace("i\u0307", "i"), _CHARACTERS)

    def fault(self, key: str) -> str | None:
        return spelling.fault(key, _CONJUNCTIONS)

    def natural_spelling(self, spellings: Sequence[str]) -> str:
        acronyms = [each for each in spellings if each.isupper() and len(each) <= 4]
        return min(acronyms) if acronyms else self.key(spellings[0])

    def fold(self, keys: Collection[str]) -> dict[str, str]:
        return {}

    def extract(self, documents: Iterable[str]) -> list[Found]:
        defined = {term for text in documents for term in re.findall(r"(?m)^\w\) ([\w ]{2,60}):", text)}
        return [Found(self.key(term), "definition") for term in sorted(defined)]

    def occurrences(self, text: str, keys: Collection[str]) -> Iterator[Occurrence]:
        for word in re.finditer(r"\w+", text):
            if (key := self.key(word[0])) in keys:
                yield Occurrence(key, *word.span())


LANGUAGE = Turkish()
