"""Running a trained classifier."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from sentence_transformers import CrossEncoder
from torch import Tensor

from anlam.errors import AnlamError
from anlam.language import load_language
from anlam.training.encoder import encode
from anlam.training.hardware import best_device
from anlam.training.pairs import LABELS, NONE
from anlam.training.presets import is_classifier
from anlam.training.tokens import tokenize
from anlam.training.towers import has_towers, tower_logits

EXACT_UP_TO = 256  # pairs: too few for bf16 to save any time worth having
CLOSE_CALL = 0.1  # between two logits: bf16 could change the answer, so float32 decides
PAIRS_AT_ONCE = 50_000


class Classifier:
    def __init__(self, folder: Path | str) -> None:
        if not is_classifier(folder):
            raise AnlamError(f"{folder} holds no classifier: `anlam train classifier` makes one")
        try:
            self.model = CrossEncoder(str(folder), device=str(best_device()), local_files_only=True).eval()
            self.language = self.model.config.language
        except Exception as error:  # each of the libraries beneath has its own for a damaged file
            raise AnlamError(f"cannot load the classifier in {folder}: {str(error).splitlines()[0]}") from error

    def classify(self, pairs: Iterable[tuple[str, str]], *, related: bool = False) -> list[tuple[str, float]]:
        """Each pair's relation, and the chance that it is right. `related` rules out `unrelated`."""
        pairs = list(pairs)
        key = load_language(self.language).key
        keys = {term: key(term) for term in {term for pair in pairs for term in pair}}
        probabilities = self.probabilities([(keys[first], keys[second]) for first, second in pairs], related=related)
        return [
            (LABELS[label], chance)
            for label, chance in zip(probabilities.argmax(1), probabilities.max(1).tolist(), strict=True)
        ]

    def probabilities(self, keys: Sequence[tuple[str, str]], *, related: bool = False) -> np.ndarray:
        """A column for each of LABELS. A pair that comes twice, either way round, is computed once."""
        pairs = [(min(pair), max(pair)) for pair in keys]
        distinct = sorted(set(pairs))
        places = {pair: place for place, pair in enumerate(distinct)}
        logits = torch.empty(len(distinct), NONE if related else len(LABELS))
        for start in range(0, len(distinct), PAIRS_AT_ONCE):
            logits[start : start + PAIRS_AT_ONCE] = self._decide(
                distinct[start : start + PAIRS_AT_ONCE], logits.shape[1]
            )
        return logits.softmax(1).numpy()[[places[pair] for pair in pairs]]

    def _decide(self, pairs: list[tuple[str, str]], labels: int) -> Tensor:
        if has_towers(self.model):
            return tower_logits(self.model, pairs)[:, :labels]
        texts, is_few = pair_texts(self.model, pairs), len(pairs) <= EXACT_UP_TO
        logits = pair_logits(self.model, texts, exact=is_few)[:, :labels]
        best, second = logits.topk(2).values.T
        if not is_few and (close := (best - second < CLOSE_CALL).nonzero().flatten().tolist()):
            logits[close] = pair_logits(self.model, [texts[place] for place in close], exact=True)[:, :labels]
        return logits


def pair_texts(model: CrossEncoder, keys: Iterable[tuple[str, str]]) -> list[str]:
    """What the saved template makes of pairs of keys."""
    opening, separator = model.tokenizer.cls_token, model.tokenizer.sep_token
    return [opening + separator.join(sorted(pair)) for pair in keys]


@torch.no_grad()
def pair_logits(model: CrossEncoder, texts: Sequence[str], *, exact: bool = False) -> Tensor:
    transformer, _pooling, head = model
    return head.linear(encode(transformer.model, tokenize(model.tokenizer, texts, marks=False), exact=exact)).cpu()
