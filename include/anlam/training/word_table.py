"""A vector for each word of a language, taken from an encoder once, so that no encoder need run again."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from torch import Tensor
from torch.nn import functional
from transformers import PreTrainedTokenizerFast

from anlam.language.spelling import without_circumflex
from anlam.training.presets import LanguageModels
from anlam.training.tokens import lowercasing

PAD, UNKNOWN, ENDING = "[PAD]", "[UNK]", "##"
MAX_TOKENS = 512
LEAST_STEM = 3
LEAST_USES = 3  # of an ending
SAMPLE = 8192  # words, to find what all have in common
WORD = re.compile(r"[^\W_]+|\S")
"""As the tokenizer cuts a key."""


class WordTable:
    """An unknown word is read as the longest word that it begins with, and then as endings."""

    def __init__(self, terms: Iterable[str], embed: Callable[[list[str]], np.ndarray], rules: LanguageModels) -> None:
        found = {word for term in terms for word in WORD.findall(term)}
        letters = {letter for word in found for letter in word}
        words = sorted(found | letters)
        vectors = torch.from_numpy(embed(words))
        vectors = _standardised(vectors - vectors[:: len(words) // SAMPLE + 1].mean(0))
        endings = _endings(words, vectors)
        spare = [PAD, UNKNOWN, *sorted({ENDING + letter for letter in letters} - endings.keys())]
        bare = {without_circumflex(word): number for number, word in enumerate(words)}
        bare = {word: number for word, number in bare.items() if word not in found and word not in letters}
        noise = torch.randn(len(spare), vectors.shape[1], generator=torch.Generator().manual_seed(0))
        self.numbers = {piece: number for number, piece in enumerate([*spare, *words, *bare, *endings])}
        self.vectors = torch.cat([noise, vectors, vectors[list(bare.values())], *endings.values()])
        self.vectors = _standardised(self.vectors)
        self.tokenizer = _tokenizer(self.numbers, rules)

    def as_if_unknown(self, token: int) -> list[int]:
        """How a word would be read if the table lacked it."""
        word = self.tokenizer.backend_tokenizer.id_to_token(token)
        if word.startswith((ENDING, "[")):
            return [token]
        tokens, start = [], 0
        while start < len(word):
            ends = range(len(word) - (start == 0 and len(word) > 1), start, -1)
            pieces = ((ENDING * bool(start) + word[start:end], end) for end in ends)
            piece, start = next(((piece, end) for piece, end in pieces if piece in self.numbers), (UNKNOWN, len(word)))
            tokens.append(self.numbers[piece])
        return tokens


def _standardised(vectors: Tensor) -> Tensor:
    return functional.layer_norm(vectors, vectors.shape[1:], eps=1e-12)


def _endings(words: Sequence[str], vectors: Tensor) -> dict[str, Tensor]:
    """What each ending does to the words that take it."""
    numbers, uses = {word: number for number, word in enumerate(words)}, defaultdict(list)
    for number, word in enumerate(words):
        for cut in range(LEAST_STEM, len(word)):
            if (stem := numbers.get(word[:cut])) is not None:
                uses[ENDING + word[cut:]].append((number, stem))
    common = {ending: torch.tensor(pairs).T for ending, pairs in uses.items() if len(pairs) >= LEAST_USES}
    return {ending: (vectors[whole] - vectors[stem]).mean(0, True) for ending, (whole, stem) in common.items()}


def _tokenizer(numbers: dict[str, int], rules: LanguageModels) -> PreTrainedTokenizerFast:
    """Type 0 is padding's, so a pair's terms have 1 and 2."""
    backend = Tokenizer(models.WordPiece(numbers, unk_token=UNKNOWN))
    backend.normalizer = normalizers.Sequence(lowercasing(rules))
    backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    backend.post_processor = processors.TemplateProcessing(single="$A:1", pair="$A:1 $B:2")
    inputs = ["input_ids", "token_type_ids", "attention_mask"]
    return PreTrainedTokenizerFast(
        tokenizer_object=backend,
        pad_token=PAD,
        unk_token=UNKNOWN,
        model_max_length=MAX_TOKENS,
        model_input_names=inputs,
    )
