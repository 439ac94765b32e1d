"""A BERT-like model run on packed sequences."""

import math
from collections.abc import Sequence
from pathlib import Path

import torch
import transformers
from huggingface_hub import try_to_load_from_cache
from sentence_transformers.base.modules import Transformer
from torch import Tensor

from anlam.errors import AnlamError
from anlam.training.hardware import best_device, mixed_precision
from anlam.training.packing import pack

SEQUENCES_AT_ONCE = {"cpu": 192, "cuda": 2048}  # on a CPU, few enough to stay in its cache
APART = -1e9

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def load_base(name: str, layers: float = 1) -> Transformer:
    """A pretrained model from a folder or the Hugging Face hub, with this share of its layers, from the lowest up."""
    # On a CPU, the fused attention's backward pass takes a third of a step on rows this narrow.
    attention = {"attn_implementation": "eager"} if best_device().type == "cpu" else {}
    try:
        base = Transformer(name, model_kwargs={"dtype": torch.float32, **attention})
    except (OSError, ValueError) as error:
        where = "the folder holds no model" if Path(name).is_dir() else "it is no folder, and the hub did not give it"
        raise AnlamError(f"cannot load the model {name}: {where} ({str(error).strip().splitlines()[0]})") from error
    if None in (base.tokenizer.cls_token, base.tokenizer.sep_token) or not _can_pack(base.model.eval()):
        raise AnlamError(f"cannot train {name}: choose an encoder like BERT, XLM-RoBERTa, ELECTRA or MPNet")
    if layers < 1 and hasattr(base.model.encoder, "layer"):
        base.config.num_hidden_layers = math.ceil(layers * base.config.num_hidden_layers)
        del base.model.encoder.layer[base.config.num_hidden_layers :]
    return base.to(best_device())


def revision_of(name: str) -> str | None:
    """The hub's commit of a model that has just been loaded, which its name alone does not fix."""
    config = None if Path(name).is_dir() else try_to_load_from_cache(name, "config.json")
    return Path(config).parent.name if isinstance(config, str) else None


def pooled(model: transformers.PreTrainedModel, packed: Tensor, count: int, noise: float = 0) -> Tensor:
    """The mean vector of each of the `count` sequences. A token attends to its own sequence alone."""
    tokens, positions, owners = packed
    words = model.get_input_embeddings()(tokens)
    first_position = getattr(model.embeddings, "padding_idx", -1) + 1  # RoBERTa's family does not count from 0
    states = model(
        inputs_embeds=words + noise * torch.randn_like(words) if noise else words,
        position_ids=positions + first_position,
        attention_mask=(owners[:, None, :, None] != owners[:, None, None, :]) * APART,
    ).last_hidden_state
    return mean_by_owner(states.flatten(0, 1).float(), owners.flatten(), count)


def mean_by_owner(states: Tensor, owners: Tensor, count: int) -> Tensor:
    sums = states.new_zeros(count + 1, states.shape[1]).index_add(0, owners, states)
    lengths = states.new_zeros(count + 1).index_add(0, owners, states.new_ones(len(owners)))
    return sums[:count] / lengths[:count, None]


@torch.no_grad()
def encode(model: transformers.PreTrainedModel, sequences: Sequence[Sequence[int]], *, exact: bool = False) -> Tensor:
    """In bf16 where the hardware has it, unless `exact`."""
    step = SEQUENCES_AT_ONCE[model.device.type]
    vectors = torch.empty(len(sequences), model.config.hidden_size, device=model.device)
    with mixed_precision(model.device, enabled=not exact):
        for start in range(0, len(sequences), step):
            some = sequences[start : start + step]
            vectors[start : start + step] = pooled(model, torch.from_numpy(pack(some)).to(model.device), len(some))
    return vectors


@torch.no_grad()
def _can_pack(model: transformers.PreTrainedModel) -> bool:
    """Some architectures ignore the mask or the positions, and would be trained on nonsense without complaint."""
    sequences = [[5, 6, 7, 8], [9, 10, 11]]
    try:
        alone = torch.cat([model(torch.tensor([tokens])).last_hidden_state.mean(1) for tokens in sequences])
        return torch.allclose(encode(model, sequences, exact=True), alone, atol=1e-3)
    except (AttributeError, RuntimeError, TypeError, ValueError):
        return False
