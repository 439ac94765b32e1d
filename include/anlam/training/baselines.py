"""What a model must beat: its own base before any training, and spelling alone."""

from collections.abc import Callable, Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from anlam.training.embedder import Untrained
from anlam.training.pairs import Pairs

Embed = Callable[[Sequence[str]], np.ndarray]
RESAMPLES = 200
RISK = 0.05  # of taking luck for a gain


def baselines(base: str) -> dict[str, Embed]:
    return {"its untrained base": Untrained(base).embed, "spelling alone": by_spelling}


def by_spelling(terms: Sequence[str]) -> np.ndarray:
    """Each term's runs of three letters, as a sparse matrix."""
    return TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), lowercase=False).fit_transform(terms)


def answers_by_similarity(embed: Embed, pairs: Pairs) -> np.ndarray:
    """The best that thresholds on the cosine can do. They are fitted to these very pairs, which favours them."""
    if len(np.unique(pairs.labels)) < 2:
        return pairs.labels
    vectors = embed(pairs.terms)
    first, second = (vectors[side] for side in pairs.ends.T)
    cosines = np.asarray((first * second if isinstance(first, np.ndarray) else first.multiply(second)).sum(1))
    cosines = StandardScaler().fit_transform(cosines.reshape(-1, 1))
    return LogisticRegression(class_weight="balanced").fit(cosines, pairs.labels).predict(cosines)


def least_gain(score: Callable[[np.ndarray], float], baseline: Callable[[np.ndarray], float], size: int) -> float:
    """What the gain is all but sure to be at least. Both score the same draws from the test's `size` items."""
    draws = np.random.default_rng(0).integers(size, size=(RESAMPLES, size))
    return float(np.quantile([score(draw) - baseline(draw) for draw in draws], RISK))
