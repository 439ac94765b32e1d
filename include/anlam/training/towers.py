"""A classifier of two towers: each term is the mean of its words' vectors, and a small network compares the two.

`CrossEncoder` loads no code but its own, so the saved model is put together from sentence-transformers' modules.
"""

from collections.abc import Sequence
from itertools import accumulate, chain
from tempfile import TemporaryDirectory

import torch
from sentence_transformers import CrossEncoder
from sentence_transformers.base.modules import Dense, Transformer
from sentence_transformers.sentence_transformer.modules import Pooling
from torch import Tensor, nn
from torch.nn import functional
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

from anlam.training.pairs import LABEL_NAMES, LABELS
from anlam.training.tokens import tokenize

DIFFERENCES, SUMS, HIDDEN = 512, 256, 128
DROPOUT = 0.2
MARKS = torch.tensor([[0.0, 0, 0], [1, 0, -1], [0, 1, -1]])
"""Added to each token's vector, by its type: the first two columns say which term it belongs to."""
HEAD_MODULES = 3
PAIRS_AT_ONCE = 1024


class Head(nn.Module):
    """The order of the two terms cannot matter: it sees their sum, and even functions of their difference."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.differences, self.sums = nn.Linear(width, DIFFERENCES, bias=False), nn.Linear(width, SUMS)
        self.hidden, self.out = nn.Linear(DIFFERENCES + width + SUMS, HIDDEN), nn.Linear(HIDDEN, len(LABELS))
        self.dropout = nn.Dropout(DROPOUT)

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        difference, total = first - second, first + second
        agreement = _even(total) - _even(difference)  # like a product, which no saved module can take
        features = torch.cat([_even(self.differences(difference)), agreement, functional.gelu(self.sums(total))], 1)
        return self.out(functional.gelu(self.hidden(self.dropout(features))))

    @torch.no_grad()
    def as_modules(self) -> list[Dense]:
        """The same function of both marked vectors, side by side."""
        width = self.sums.in_features
        same = torch.eye(width, width + len(MARKS), device=self.out.weight.device)
        difference, total = torch.cat([same, -same], 1), torch.cat([same, same], 1)
        even = torch.cat([self.differences.weight @ difference, total, difference])
        first = torch.cat([even, -even, self.sums.weight @ total])
        of_differences, of_agreement, of_sums = self.hidden.weight.split([DIFFERENCES, width, SUMS], 1)
        of_even = torch.cat([of_differences, of_agreement, -of_agreement], 1)
        return [
            _dense(first, functional.pad(self.sums.bias, (2 * len(even), 0)), nn.GELU()),
            _dense(torch.cat([of_even, of_even, of_sums], 1), self.hidden.bias, nn.GELU()),
            _dense(self.out.weight, self.out.bias, None, module_output_name="scores"),
        ]


def _even(values: Tensor) -> Tensor:
    return functional.gelu(values) + functional.gelu(-values)


def _dense(weight: Tensor, bias: Tensor | None, activation: nn.Module | None, **names: str) -> Dense:
    rows, columns = weight.shape
    bias = torch.zeros(rows) if bias is None else bias
    return Dense(columns, rows, True, activation, weight.detach().clone(), bias.detach().clone(), **names)


def assemble(tokenizer: PreTrainedTokenizerFast, vectors: Tensor, head: Head, language: str) -> CrossEncoder:
    """Each term's mark becomes the mask of one pooling, and the second pooling keeps the first's result too."""
    width = vectors.shape[1] + len(MARKS)
    same, masking = torch.eye(width), {"module_input_name": "token_embeddings", "module_output_name": "attention_mask"}
    first, second = (_dense(same[None, mark - len(MARKS)], None, nn.Flatten(), **masking) for mark in (0, 1))
    keep = _dense(same, None, None, module_output_name="cls_token_embeddings")
    modules = [_look_up(tokenizer, vectors, language), first, Pooling(width, "mean"), keep]
    modules += [second, Pooling(width, ("cls", "mean")), *head.as_modules()]
    return CrossEncoder(modules=modules, device=str(vectors.device), local_files_only=True).eval()


@torch.no_grad()
def _look_up(tokenizer: PreTrainedTokenizerFast, vectors: Tensor, language: str) -> Transformer:
    """A BERT with no layers and no positions. Every vector has mean 0 and variance 1, so its norm can be undone."""
    count, width = len(vectors), vectors.shape[1] + len(MARKS)
    shape = {"vocab_size": count, "hidden_size": width, "num_hidden_layers": 0, "num_attention_heads": 1}
    config = BertConfig(**shape, type_vocab_size=len(MARKS), max_position_embeddings=tokenizer.model_max_length)
    config.update(LABEL_NAMES | {"language": language})
    with TemporaryDirectory() as folder:
        BertModel(config).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        module = Transformer(folder)
    embeddings = module.model.embeddings
    embeddings.word_embeddings.weight.copy_(functional.pad(vectors, (0, len(MARKS))))
    embeddings.token_type_embeddings.weight.copy_(functional.pad(MARKS, (vectors.shape[1], 0)))
    embeddings.position_embeddings.weight.zero_()
    embeddings.LayerNorm.weight.fill_(((vectors.shape[1] + MARKS[1].square().sum()) / width).sqrt())
    return module


def has_towers(model: CrossEncoder) -> bool:
    return model.config.num_hidden_layers == 0


@torch.no_grad()
def tower_logits(model: CrossEncoder, pairs: Sequence[tuple[str, str]]) -> Tensor:
    """What the modules give, with each term looked up once."""
    numbers = {term: number for number, term in enumerate(dict.fromkeys(chain.from_iterable(pairs)))}
    vectors = mean_vectors(
        model[0].model.get_input_embeddings().weight, tokenize(model.tokenizer, list(numbers), marks=False)
    )
    ends = torch.tensor([(numbers[first], numbers[second]) for first, second in pairs], dtype=torch.long).view(-1, 2)
    head = nn.Sequential(*list(model)[-HEAD_MODULES:])
    parts = (head({"sentence_embedding": vectors[some].flatten(1)})["scores"] for some in ends.split(PAIRS_AT_ONCE))
    return torch.cat(list(parts)).cpu()


def mean_vectors(table: Tensor, sequences: Sequence[Sequence[int]]) -> Tensor:
    tokens, starts = list(chain.from_iterable(sequences)), [0, *accumulate(map(len, sequences))][:-1]
    tokens_at, starts_at = (torch.tensor(each, dtype=torch.long, device=table.device) for each in (tokens, starts))
    return functional.embedding_bag(tokens_at, table, starts_at, mode="mean")
