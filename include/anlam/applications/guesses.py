"""What the promoted models say of terms that the corpus lacks. A model is loaded only when there is such a term."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Literal

from anlam.applications.thesaurus import Thesaurus
from anlam.training.presets import CONFIDENT

if TYPE_CHECKING:
    from anlam.training.classifier import Classifier

Basis = Literal["corpus", "model"]
MOST_REMEMBERED = 100_000

_IN_USE = RLock()  # a tokenizer serves one thread at a time


def can_guess_synonyms(thesaurus: Thesaurus) -> bool:
    return thesaurus.models.keys() >= {"embedder", "classifier"}


def prepare_models(thesaurus: Thesaurus) -> None:
    """Fetches their files, so that they load with the store down; and loads them if models are in use already."""
    for model in thesaurus.models.values():
        model.folder()
    if load_classifier.cache_info().currsize and can_guess_synonyms(thesaurus):
        _guessed(["x"], thesaurus)


def guess_synonyms(keys: Collection[str], thesaurus: Thesaurus) -> dict[str, dict[str, str]]:
    """The embedder proposes the corpus's nearest terms, and the classifier must agree. Nearest first, as spelled."""
    if not keys or not can_guess_synonyms(thesaurus):
        return {}
    found = {key: known for key in keys if (known := thesaurus.guesses.get(key)) is not None}
    if asked := sorted(set(keys) - found.keys()):
        found |= _guessed(asked, thesaurus)
        if len(thesaurus.guesses) > MOST_REMEMBERED:
            thesaurus.guesses.clear()
        thesaurus.guesses |= found
    return found


def _guessed(asked: list[str], thesaurus: Thesaurus) -> dict[str, dict[str, str]]:
    from anlam.applications.neighbours import nearest_terms

    folded, (keys, spellings) = thesaurus.language.fold(asked), thesaurus.spellings
    entries = [folded.get(key, key) for key in asked]
    with _IN_USE:
        places = nearest_terms(entries, keys, thesaurus.models["embedder"], thesaurus.release)
    nearest = [{keys[place]: spellings[place] for place in own} for own in places]
    pairs = [
        (entry, other) for entry, others in zip(entries, nearest, strict=True) for other in others if other != entry
    ]
    confirmed = set(_confirmed(pairs, "synonym", thesaurus))
    return {
        key: {other: term for other, term in others.items() if (entry, other) in confirmed}
        for key, entry, others in zip(asked, entries, nearest, strict=True)
    }


def guess_antonyms(pairs: Sequence[tuple[str, str]], thesaurus: Thesaurus) -> list[tuple[str, str]]:
    return _confirmed(pairs, "antonym", thesaurus) if pairs else []


def _confirmed(pairs: Sequence[tuple[str, str]], relation: str, thesaurus: Thesaurus) -> list[tuple[str, str]]:
    answers = zip(pairs, classify(pairs, thesaurus), strict=True)
    return [pair for pair, (answer, confidence) in answers if answer == relation and confidence >= CONFIDENT]


def classify(
    pairs: Sequence[tuple[str, str]], thesaurus: Thesaurus, *, related: bool = False
) -> list[tuple[str, float]]:
    with _IN_USE:
        return load_classifier(thesaurus.models["classifier"].folder()).classify(pairs, related=related)


@lru_cache(maxsize=2)  # the one in use, and the one that takes its place
def load_classifier(folder: Path) -> "Classifier":
    from anlam.training.classifier import Classifier

    return Classifier(folder)
