"""The variant terms in a text, each with the term to prefer."""

from dataclasses import dataclass

from anlam.applications.guesses import Basis, guess_synonyms, models_for
from anlam.applications.positions import Lines
from anlam.applications.thesaurus import Config, Thesaurus, open_thesaurus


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


def standardize(text: str, config: Config = None, *, models: bool = True, release: str | None = None) -> list[Variant]:
    """In order; `text[start:end]` is the variant as written."""
    thesaurus, lines = open_thesaurus(config, release), Lines(text)
    guessed = _guessed(text, thesaurus) if models and models_for(thesaurus, "embedder", "classifier") else {}
    # Every term is looked for, so that no word is replaced inside a longer term.
    found = thesaurus.occurrences(text, thesaurus.keys.union(guessed) if guessed else thesaurus.keys)
    preferred = thesaurus.preferred({term.key for term in found}) | guessed
    return [
        Variant(
            text[start:end], key, preferred[key], start, end, *lines.at(start), "model" if key in guessed else "corpus"
        )
        for key, start, end in found
        if key in preferred
    ]


def _guessed(text: str, thesaurus: Thesaurus) -> dict[str, str]:
    """For each missing term, the nearest synonym that is fit to be preferred."""
    guesses = guess_synonyms(thesaurus.missing_terms(text), thesaurus)
    standard = thesaurus.standard({other for synonyms in guesses.values() for other in synonyms})
    fit = {key: [term for other, term in synonyms.items() if other in standard] for key, synonyms in guesses.items()}
    return {key: terms[0] for key, terms in fit.items() if terms}
