"""A real llama-server on loopback, with a tiny model that knows no Turkish."""

import json
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from anlam.local_files import atomic_path, cache_folder
from tests.stack.compose import TOOLS
from tests.stack.services import PATIENCE, free_ports, tail

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONTEXT, SLOTS = 4096, 2


def tiny_gguf():
    path = cache_folder() / "tests" / "smollm2-135m-q8.gguf"
    if not path.exists():
        from huggingface_hub import snapshot_download

        folder = Path(snapshot_download(MODEL, allow_patterns=["config.json", "tokenizer*.json", "model.safetensors"]))
        with atomic_path(path) as draft:
            _convert(folder, draft)
    return path


def _convert(folder, path):
    import gguf
    from safetensors.torch import load_file

    config, writer = json.loads((folder / "config.json").read_text()), gguf.GGUFWriter(path, "llama")
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(float(config["rope_theta"]))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    vocabulary, special = tokenizer["model"]["vocab"], {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)

    names, q8 = (
        gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"]),
        gguf.GGMLQuantizationType.Q8_0,
    )
    for name, tensor in load_file(folder / "model.safetensors").items():
        weights = tensor.float().numpy()
        if count := heads.get(name.split(".")[-2]):  # llama.cpp rotates neighbouring dimensions, not the two halves
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        own = names.get_name(name, try_suffixes=(".weight",))
        writer.add_tensor(own, gguf.quantize(weights, q8), raw_dtype=q8) if weights.ndim == 2 else writer.add_tensor(
            own, weights
        )
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@contextmanager
def llama_server(folder, key):
    port, log = next(free_ports()), folder / "llama.log"
    options = {"model": tiny_gguf(), "host": "127.0.0.1", "port": port, "api-key": key, "alias": "tiny"}
    options |= {"ctx-size": CONTEXT * SLOTS, "parallel": SLOTS, "temp": 0.3, "repeat-penalty": 1.2, "seed": 1}
    options |= {"threads": 1}  # several would spin while they wait for each other
    command = [TOOLS / "llama-server", *(str(word) for name, value in options.items() for word in (f"--{name}", value))]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            deadline = time.monotonic() + PATIENCE
            while not _is_ready(port):
                assert server.poll() is None and time.monotonic() < deadline, tail(log)
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _is_ready(port):
    with suppress(httpx.TransportError):
        return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
