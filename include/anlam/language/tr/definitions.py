"""The ways in which Turkish legal texts define a term."""

import re
from collections.abc import Iterator

import polars as pl

from anlam.language.abbreviations import expansion_of, is_abbreviation
from anlam.language.rules import Definition, RuleLanguage
from anlam.language.tr.articles import IS_CALLED, MEANS, Article, defining_articles
from anlam.language.tr.morphology import NAMES, analyse
from anlam.language.tr.phrases import SHAPES, tag
from anlam.language.tr.words import WORDS

_MAX_WORDS = 9
_CAPITAL = "[A-ZÇĞİÖŞÜÂ]"
_MARKER = r"(?:\(?(?:[a-zçğıöşü]{1,3}|[A-ZÇĞİÖŞÜ]|\d{1,3})\)|(?:\d\d?\.){0,3}(?:\d\d?|[a-zçğıöşüA-Z]) ?[.-]|[-•])"
_MARKED = rf"(?<![^\s,;:]){_MARKER} ?"
_UNMARKED = r"(?:^|[,;:.]) ?(?:\d\d? )?"  # Word keeps a list's letters apart from its text; the digits are a footnote
_NAMING = r"(?:deyim|terim|tabir|ibare|söz)(?:i|ü|si|leri)(?:nden|yle| ile)?\b"
_QUOTED = r'" ?([^\W_][^"]{1,90})"'
_GLOSSARY = [
    re.compile(rf'{_MARKED}(?=((?:\d{{4}} )?[^\W\d_][^:;"]{{0,110}}?)(?: ?[:;] ?\S| {_NAMING}))'),  # a) Term: …
    re.compile(rf"{_UNMARKED}(?=({_CAPITAL}(?:(?! [-•] )[^:;,.|]){{1,70}}?) ?[:;] ?\S{{1,50}} \S)"),  # Term; …
    re.compile(rf"(?:^|\| )\| ({_CAPITAL}[^|]{{1,70}}?) (?=\|)"),  # a table's first column
    re.compile(rf"(?:{_MARKED}|{_UNMARKED})(?={_QUOTED})"),  # a) "Term" …
    re.compile(rf"{_QUOTED} ?(?::|sayılır)"),
]
_BEFORE_COMMA = re.compile(rf"{_MARKED}({_CAPITAL}\w+(?: \w+){{0,3}}), ")
_NAMED = re.compile(rf'{_QUOTED} (?:deyim|terim|tabir)(?:i|inden)\b(?=[^"]{{0,400}}?(?:{MEANS}))')
_ENCLOSED = re.compile(r'\b(\w+),? (?:d[ae] )?["(]([^\W\d_][^"()]{1,60})[")]')
_CLAUSE_END = re.compile(rf"(?<=\w)(?:(?:{IS_CALLED})\b|[,;])")
_SPELT_OUT = re.compile(
    r'[\s:;"|]*([^;:.()|\d]{4,150}?)(?:[,;.] (?:\d\d? )?(?:\w\w?\)|\w+ ?:)|,? [İi]fade|[,.;]? ?(?:\||$))'
)
_NO_TERM = re.compile(r"[.,]\d|\. |^[ıvx]+$|^\w\.$|^\w+\) |^(?:bu|şu|her) |^\w+ bölüm \w+ ")


def definitions(documents: pl.Series, language: RuleLanguage) -> Iterator[Definition]:
    for article in defining_articles(documents):
        found = [each for pattern in _GLOSSARY for each in _listed(pattern, article.glossary, language)]
        if len(found) < 2 and re.search(MEANS, article.glossary):  # a comma is too weak a sign beside any other
            found += _listed(_BEFORE_COMMA, article.glossary, language)
        yield from found
        yield from _listed(_NAMED, article.text, language)
        yield from (Definition(term) for name in _called(article, language) for term in _terms(name, language))


def _listed(pattern: re.Pattern[str], text: str, language: RuleLanguage) -> Iterator[Definition]:
    for match in pattern.finditer(text):
        for term in _terms(match[1], language):
            yield Definition(term, _spelt_out(term, text[match.end(1) : match.end(1) + 200], language))


def _spelt_out(term: str, meaning: str, language: RuleLanguage) -> str:
    """`TOBB: Türkiye Odalar ve Borsalar Birliğini,`"""
    if " " in term or not is_abbreviation(term) or not (match := _SPELT_OUT.match(meaning)):
        return ""
    words = match[1].split()
    is_name = len(words) > 1 and all(word[0].isupper() or word in WORDS["minor_words"] for word in words)
    if '"' in match[1] or not (is_name or expansion_of(term, words, language) == match[1]):
        return ""
    return match[1] if is_name or match[0][match.end(1) :][:1] != "," else _without_accusative(words)


def _without_accusative(words: list[str]) -> str:
    """`petrolü` may be possessed; but each meaning in the list is an object, and as one that would be `petrolünü`."""
    readings = analyse(words[-1]).readings
    is_object = any(each.possessed and each.nominative == words[-1] and not each.plural for each in readings[:1])
    bare = (each.base for each in readings if is_object and not each.possessed and each.base == readings[0].base)
    return " ".join([*words[:-1], next(bare, words[-1])])


def _called(article: Article, language: RuleLanguage) -> Iterator[str]:
    """`… çalışan kişiye işçi, … kuruluşlara "işveren" denir.`"""
    start = 0
    for verb in re.finditer(rf"(?:{IS_CALLED})\w*", article.text):
        sentence, start = article.text[start : verb.end()], verb.end()
        if not article.is_headed:
            sentence = sentence.rpartition(". ")[2]
        for match in _ENCLOSED.finditer(sentence):
            if _is_dative(language.lower(match[1])) or sentence[match.end() : match.end() + 30] == verb[0]:
                yield match[2]
        for end in _CLAUSE_END.finditer(sentence):
            if article.is_headed or len(end[0]) > 1:
                yield _after_dative(sentence[max(0, end.start() - 100) : end.start()], language)


def _after_dative(clause: str, language: RuleLanguage) -> str:
    words = [word for word in clause.split() if word not in ("da", "de")]
    keys = [language.lower(word) for word in words]
    for length in range(1, min(5, len(words))):
        if not keys[-length].isalpha() or tag(keys[-length]) not in SHAPES.modifiers + "v":
            break
        if _is_dative(keys[-length - 1].rstrip(",")):
            return " ".join(words[-length:])
    return ""


def _is_dative(word: str) -> bool:
    analysis = analyse(word)
    is_cased = analysis.kinds <= NAMES and any(reading.nominative != word for reading in analysis.readings[:1])
    is_dative = is_cased and word.endswith(("a", "e")) and not re.search("(?:[dtl]|nc).$", word)
    return is_dative or word in ("buna", "bunlara", "senede")


def _terms(name: str, language: RuleLanguage) -> list[str]:
    """`Radyodifüzyon (Radyo yayını)` and `Pilot ve pilot adayı` define two terms each."""
    name = name.replace('"', "").strip(" ,")
    two = re.fullmatch(r"([^()]+)\(([^()]+)\)", name) or re.fullmatch(r"(?i)(.+) ve (\1 .+)", name)
    return [
        term
        for term in map(str.strip, two.groups() if two else [name])
        if _is_short(term) or _is_term(language.lower(term))
    ]


def _is_short(term: str) -> bool:
    """An abbreviation may spell a verb: TEP."""
    return term.isalpha() and len(term) <= 4 and is_abbreviation(term) and not _NO_TERM.search(term.lower())


def _is_term(key: str) -> bool:
    """A term ends in a noun or an adjective that no sentence has put in a case."""
    words = key.split()
    if not 0 < len(words) <= _MAX_WORDS or _NO_TERM.search(key) or WORDS["drafting_words"] & {words[0], words[-1]}:
        return False
    head = words[-1].strip("()")
    word = analyse(head)
    if word.kinds - {"Verb", "Postp", "Conj", "Inf", "Adv", "WithoutHavingDoneSo"} or not word.has_common_root:
        return True
    return any(reading.nominative == head for reading in word.readings)
