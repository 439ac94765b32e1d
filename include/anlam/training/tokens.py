"""The tokenizer that is saved with a model, and the tokens of terms in training."""

import json
import math
import random
from collections.abc import Iterable, Sequence
from functools import cache

from tokenizers import Regex, normalizers, processors
from transformers import PreTrainedTokenizerBase, PreTrainedTokenizerFast

from anlam.training.presets import LanguageModels

MAX_TOKENS = 64
SPLITS_KEPT = 3


def lowercasing(rules: LanguageModels) -> list[normalizers.Normalizer]:
    capitals = (normalizers.Replace(capital, small) for capital, small in rules.capitals)
    return [normalizers.NFC(), *capitals, normalizers.Lowercase()]


def adapt_tokenizer(base: PreTrainedTokenizerBase, rules: LanguageModels) -> PreTrainedTokenizerFast:
    """Lowercases as the language does, and adds no closing token: a term has about three, so each one counts."""
    backend = base.backend_tokenizer
    # The rewrites come last: after text is put in at a term's start, a Unicode normaliser crashes.
    rewrites = (normalizers.Replace(Regex(pattern), text) for pattern, text in rules.rewrites)
    its_own = [backend.normalizer] if backend.normalizer else []
    backend.normalizer = normalizers.Sequence([*lowercasing(rules), *its_own, *rewrites])
    backend.post_processor = processors.TemplateProcessing(
        single=[base.cls_token, "$A"],
        pair=[base.cls_token, "$A", base.sep_token, "$B"],
        special_tokens=[(base.cls_token, base.cls_token_id), (base.sep_token, base.sep_token_id)],
    )
    # The model's own class would rebuild the normaliser when it is loaded.
    return PreTrainedTokenizerFast(tokenizer_object=backend, model_max_length=MAX_TOKENS, **base.special_tokens_map)


def symmetric_template(rules: LanguageModels) -> str:
    """Sorts a pair. sentence-transformers applies it, so the order of two terms cannot matter to anyone's call."""
    capitals = "".join(f" | map('replace', {json.dumps(a)}, {json.dumps(b)})" for a, b in rules.capitals)
    terms = f"messages | map(attribute='content'){capitals} | map('lower') | sort(case_sensitive=true)"
    return f"{{{{ cls_token }}}}{{{{ {terms} | join(sep_token) }}}}"


def tokenize(tokenizer: PreTrainedTokenizerBase, texts: Sequence[str], *, marks: bool) -> list[list[int]]:
    backend = tokenizer.backend_tokenizer
    backend.no_padding()
    backend.enable_truncation(MAX_TOKENS)
    return [encoding.ids for encoding in backend.encode_batch_fast(texts, add_special_tokens=marks)]


class TermTokens:
    """Each term is tokenised once, and then put together with others as often as it is drawn."""

    def __init__(
        self, tokenizer: PreTrainedTokenizerBase, terms: list[str], splitting: float, prompt: str = ""
    ) -> None:
        self.backend, self.splitting = tokenizer.backend_tokenizer, splitting
        self.opening = tokenize(tokenizer, [prompt.strip()], marks=True)[0]
        self.separator = tokenizer.sep_token_id
        self.tokens = tokenize(tokenizer, terms, marks=False)
        self.halves = cache(self._halves)

    def singles(self, terms: Iterable[int], rng: random.Random) -> list[list[int]]:
        return [[*self.opening, *self._varied(term, rng)][:MAX_TOKENS] for term in terms]

    def pairs(self, ends: Iterable[Sequence[int]], rng: random.Random) -> list[list[int]]:
        joined = ([*self.opening, *self._varied(a, rng), self.separator, *self._varied(b, rng)] for a, b in ends)
        return [tokens[:MAX_TOKENS] for tokens in joined]

    def _varied(self, term: int, rng: random.Random) -> list[int]:
        varied: list[int] = []
        for token in self.tokens[term]:
            if rng.random() < self.splitting and (halves := self.halves(token)):
                varied += rng.choice(halves)
            else:
                varied.append(token)
        return varied

    def _halves(self, token: int) -> list[tuple[int, int]]:
        """The likeliest ways to spell a token with two. Vocabularies list their common pieces first."""
        piece, find = self.backend.id_to_token(token), self.backend.token_to_id
        inner = getattr(self.backend.model, "continuing_subword_prefix", None) or ""
        cuts = (cut for cut in range(1, len(piece)) if piece[cut - 1].isalpha())
        found = [(find(piece[:cut]), find(inner + piece[cut:])) for cut in cuts]
        return sorted((halves for halves in found if None not in halves), key=math.prod)[:SPLITS_KEPT]
