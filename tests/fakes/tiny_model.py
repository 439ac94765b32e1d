"""A random BERT, small enough to train in a second, so that no test needs a download."""

import string
from pathlib import Path

import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

SPECIAL = {"cls_token": "[CLS]", "pad_token": "[PAD]", "sep_token": "[SEP]", "unk_token": "[UNK]"}
LETTERS = string.ascii_lowercase + string.digits + string.punctuation + "çğıöşü"
SYLLABLES = [consonant + vowel for consonant in "bdklmnrst" for vowel in "aeıi"]


def build_tiny_model(folder, architecture="bert", seed=0):
    """Returns the folder, as the name of a model."""
    pieces = [*SPECIAL.values(), *(inner + piece for piece in [*LETTERS, *SYLLABLES] for inner in ("", "##"))]
    tokenizer = Tokenizer(models.WordPiece({piece: number for number, piece in enumerate(pieces)}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, **SPECIAL).save_pretrained(folder)
    shape = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = AutoConfig.for_model(architecture, vocab_size=len(pieces), pad_token_id=1, **shape)
    torch.manual_seed(seed)
    AutoModel.from_config(config).save_pretrained(folder)
    return str(Path(folder))
