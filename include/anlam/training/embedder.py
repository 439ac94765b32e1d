"""Running a trained embedder."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from torch.nn import functional

from anlam.training.encoder import encode, load_base
from anlam.training.hardware import best_device
from anlam.training.tokens import tokenize


def prompt_for(base: str) -> str:
    """The e5 models were trained with a prefix, and take the query's on both sides of a symmetric task."""
    return "query: " if re.search(r"(^|[/_-])e5-", base, re.IGNORECASE) else ""


class Embedder:
    def __init__(self, folder: Path | str) -> None:
        self.model = SentenceTransformer(str(folder), device=str(best_device()), local_files_only=True).eval()

    @torch.no_grad()
    def embed(self, terms: Sequence[str]) -> np.ndarray:
        """The unit vectors of `SentenceTransformer.encode`, to bf16's precision and sooner."""
        transformer, _pooling, *rest = self.model
        texts = [self.model.prompts["query"] + term for term in terms]
        features = {"sentence_embedding": encode(transformer.model, tokenize(self.model.tokenizer, texts, marks=True))}
        return torch.nn.Sequential(*rest)(features)["sentence_embedding"].cpu().numpy()


def embed_untrained(base: str, terms: Sequence[str]) -> np.ndarray:
    transformer, prompt = load_base(base), prompt_for(base)
    tokens = tokenize(transformer.tokenizer, [prompt + term for term in terms], marks=True)
    return functional.normalize(encode(transformer.model, tokens)).cpu().numpy()
