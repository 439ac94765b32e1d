"""Training only those word embeddings that the terms use: a multilingual vocabulary is most of a model's weights."""

from collections.abc import Iterable
from itertools import chain

import torch
from torch import Tensor, nn


class TunedRows(nn.Module):
    """A fixed table, and a change to each row in use. `gain` multiplies their learning rate."""

    def __init__(self, table: Tensor, used: Iterable[Iterable[int]], gain: float) -> None:
        super().__init__()
        self.table, self.gain = table.detach(), gain * table.std().item()
        self.used = torch.tensor(sorted(set(chain.from_iterable(used))), dtype=torch.long, device=table.device)
        self.rows = torch.zeros(len(table), dtype=torch.long, device=table.device)
        self.rows[self.used] = torch.arange(1, len(self.used) + 1, device=table.device)
        zeros = table.new_zeros(len(self.used) + 1, table.shape[1])
        self.changes = nn.Embedding.from_pretrained(zeros, freeze=not gain, padding_idx=0)

    def forward(self, tokens: Tensor) -> Tensor:
        return self.table[tokens] + self.change(tokens)

    def change(self, tokens: Tensor) -> Tensor:
        return self.gain * self.changes(self.rows[tokens])

    @torch.no_grad()
    def merged(self) -> Tensor:
        return self.table.index_add(0, self.used, self.change(self.used))
