"""What the promoted models say of terms that the corpus lacks. A model is loaded only when there is such a term."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from anlam.applications.thesaurus import Thesaurus
from anlam.storage.models import Evaluated, promoted_models

if TYPE_CHECKING:
    from anlam.training.classifier import Classifier

Basis = Literal["corpus", "model"]
CONFIDENT = 0.8


def models_for(thesaurus: Thesaurus, *kinds: str) -> list[Evaluated]:
    """All of these kinds, or none."""
    promoted = promoted_models(thesaurus.release.store)
    return [promoted[kind] for kind in kinds] if promoted.keys() >= set(kinds) else []


def guess_synonyms(keys: Collection[str], thesaurus: Thesaurus) -> dict[str, dict[str, str]]:
    """The embedder proposes the corpus's nearest terms, and the classifier must agree. Nearest first, as spelled."""
    if not keys or not (models := models_for(thesaurus, "embedder", "classifier")):
        return {}
    from anlam.applications.neighbours import nearest_terms

    embedder, classifier = models
    asked, spellings = sorted(keys), dict(thesaurus.spellings().rows())
    folded = thesaurus.language.fold(asked)
    entries = [folded.get(key, key) for key in asked]
    nearest = nearest_terms(entries, list(spellings), embedder, thesaurus.release)
    pairs = [
        (entry, other) for entry, others in zip(entries, nearest, strict=True) for other in others if other != entry
    ]
    confirmed = set(_confirmed(pairs, "synonym", classifier))
    return {
        key: {other: spellings[other] for other in others if (entry, other) in confirmed}
        for key, entry, others in zip(asked, entries, nearest, strict=True)
    }


def guess_antonyms(pairs: Sequence[tuple[str, str]], thesaurus: Thesaurus) -> list[tuple[str, str]]:
    return _confirmed(pairs, "antonym", *models_for(thesaurus, "classifier")) if pairs else []


def _confirmed(pairs: Sequence[tuple[str, str]], relation: str, classifier: Evaluated) -> list[tuple[str, str]]:
    answers = zip(pairs, load_classifier(classifier.folder()).classify(pairs), strict=True)
    return [pair for pair, (answer, confidence) in answers if answer == relation and confidence >= CONFIDENT]


@lru_cache(maxsize=1)
def load_classifier(folder: Path) -> "Classifier":
    from anlam.training.classifier import Classifier

    return Classifier(folder)
