"""Running a trained embedder."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl
import torch
from sentence_transformers import SentenceTransformer
from torch.nn import functional

from anlam.local_files import atomic_path, latest_in_cache
from anlam.training.encoder import encode, load_base, revision_of
from anlam.training.hardware import best_device
from anlam.training.presets import RECORD, is_classifier
from anlam.training.tokens import tokenize

INSTRUCTION = "Instruct: Retrieve semantically similar text.\nQuery: "
PROMPTS = {r"e5-.*instruct|turkish-e5-large": INSTRUCTION, r"(^|[/_-])e5-": "query: ", r"nomic-embed": "clustering: "}
"""What each family was trained with, for a task whose two sides are alike. The first that fits a name holds."""


def prompt_for(base: str) -> str:
    name = Path(base).name
    return next((prompt for family, prompt in PROMPTS.items() if re.search(family, name, re.IGNORECASE)), "")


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

    embed_words = embed


class Untrained:
    """A pretrained model, with its own tokenizer."""

    def __init__(self, base: str, layers: float = 1) -> None:
        self.transformer, self.prompt = load_base(base, layers), prompt_for(base)
        self.revision = revision_of(base)

    def embed(self, terms: Sequence[str]) -> np.ndarray:
        tokens = tokenize(self.transformer.tokenizer, [self.prompt + term for term in terms], marks=True)
        return functional.normalize(encode(self.transformer.model, tokens)).cpu().numpy()

    def embed_words(self, words: Sequence[str]) -> np.ndarray:
        """A language's words take minutes, and a model from the hub gives the same each time, so they are cached."""
        if not self.revision:
            return self.embed(words)
        config = self.transformer.config
        path = latest_in_cache("word-vectors", f"{self.revision}-{config.num_hidden_layers}") / "vectors.parquet"
        schema = pl.Schema({"word": pl.String(), "vector": pl.Array(pl.Float32, config.hidden_size)})
        known = pl.read_parquet(path, glob=False) if path.exists() else schema.to_frame()
        if new := sorted(set(words).difference(known["word"])):
            known = pl.concat([known, pl.DataFrame({"word": new, "vector": self.embed(new)}, schema)])
            with atomic_path(path) as draft:
                known.write_parquet(draft, compression="uncompressed")
        wanted = pl.DataFrame({"word": words}).join(known, "word", maintain_order="left")
        return wanted["vector"].to_numpy(writable=True)


def is_embedder(base: str) -> bool:
    """Whether it is the folder of one that anlam has trained."""
    return Path(base, RECORD).is_file() and not is_classifier(base)


def open_encoder(base: str, layers: float) -> Embedder | Untrained:
    return Embedder(base) if is_embedder(base) else Untrained(base, layers)
