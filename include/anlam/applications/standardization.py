"""The dated terms in a text, each with the wording of the law in force."""

import re
from dataclasses import dataclass

import polars as pl

from anlam.applications.current import Config, open_thesaurus
from anlam.applications.finder import TermFinder
from anlam.applications.guesses import Basis, can_guess_synonyms, guess_synonyms
from anlam.applications.positions import Lines
from anlam.applications.thesaurus import Thesaurus
from anlam.corpus.quotations import digests_at
from anlam.language.matching import longest
from anlam.language.rules import RuleLanguage

NEXT_WORD = re.compile(r"[ \t]+(\w+)")


@dataclass(frozen=True)
class Variant:
    text: str
    term: str
    preferred: str
    start: int
    end: int
    line: int
    column: int
    basis: Basis
    replacement: str | None
    """`preferred`, inflected and capitalised as `text` is; None where that is not certain."""


def standardize(text: str, config: Config = None, *, models: bool = True, release: str | None = None) -> list[Variant]:
    """In order; `text[start:end]` is the variant as written."""
    return variants_in(text, open_thesaurus(config, release), models=models)


def variants_in(text: str, thesaurus: Thesaurus, *, models: bool) -> list[Variant]:
    guessed = _guessed(text, thesaurus) if models and can_guess_synonyms(thesaurus) else {}
    language, lines = thesaurus.language, Lines(text)
    found = thesaurus.dated_terms.in_text(text)
    if guessed:
        found = list(longest(found + TermFinder(language, lambda: pl.Series(sorted(guessed))).in_text(text)))
    preferred = {each.key: term for each in found for term in thesaurus.replacements[each.key]} | guessed
    return [
        Variant(
            text[start:end],
            key,
            preferred[key],
            start,
            end,
            *lines.at(start),
            "model" if key in guessed else "corpus",
            None if _is_in_a_verb(text, end, language) else _fitted(text[start:end], key, preferred[key], language),
        )
        for key, start, end in found
        if key in preferred and not _is_in_a_name(text, start, end) and not _is_quoted(text, start, thesaurus)
    ]


def _is_in_a_name(text: str, start: int, end: int) -> bool:
    """One capitalised word before another: Amme Alacaklarının Tahsil Usulü Hakkında Kanun."""
    following = NEXT_WORD.match(text, end)
    return text[start:end].istitle() and following is not None and following[1][0].isupper()


def _is_in_a_verb(text: str, end: int, language: RuleLanguage) -> bool:
    """The verb must be rewritten too: istifade etmek, yararlanmak."""
    following = NEXT_WORD.match(text, end)
    return following is not None and language.stem(language.lower(following[1])) in language.words.get(
        "light_verbs", ()
    )


def _is_quoted(text: str, start: int, thesaurus: Thesaurus) -> bool:
    return any(digest in thesaurus.quotations for digest in digests_at(text, start, thesaurus.language))


def _fitted(written: str, key: str, preferred: str, language: RuleLanguage) -> str | None:
    fitted = language.inflect_like(language.key(written), key, preferred)
    if fitted and written.isupper():
        return language.upper(fitted)
    return language.upper(fitted[0]) + fitted[1:] if fitted and written[0].isupper() else fitted


def _guessed(text: str, thesaurus: Thesaurus) -> dict[str, str]:
    """For each missing term, the nearest synonym that is the law's wording."""
    guesses = guess_synonyms(thesaurus.missing_terms(text), thesaurus)

    def is_standard(key: str) -> bool:
        return key in thesaurus.statutory and key not in thesaurus.replacements

    fit = {key: [term for other, term in synonyms.items() if is_standard(other)] for key, synonyms in guesses.items()}
    return {key: terms[0] for key, terms in fit.items() if terms}
