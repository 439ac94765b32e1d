"""The device, and the precision that it is fast at."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from anlam.errors import AnlamError


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_bf16(device: torch.device) -> bool:
    """In hardware: emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return any(torch.cpu.get_capabilities().get(feature) for feature in ("avx512_bf16", "amx_bf16"))


def mixed_precision(device: torch.device, enabled: bool = True) -> torch.autocast:
    # Weights that are being trained change, so their bf16 copies are kept only for inference.
    keep = not torch.is_grad_enabled()
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled and has_bf16(device), cache_enabled=keep)


@contextmanager
def explaining_memory(advice: str) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if isinstance(error, MemoryError) or "out of memory" in str(error) or "can't allocate memory" in str(error):
            raise AnlamError(f"out of memory: {advice}") from error
        raise


DRIVERS = {"12": 525, "13": 580}
"""The oldest NVIDIA driver for each major version of CUDA."""


def gpu_advice(cuda: str | None = torch.version.cuda) -> str:
    """On too old a driver, torch finds no GPU while `nvidia-smi` looks healthy."""
    if cuda is None:
        return f"Its PyTorch is for the CPU alone: use the GPU image, with NVIDIA driver {DRIVERS['13']} or later"
    driver = DRIVERS.get(cuda.partition(".")[0])
    needs = f"NVIDIA driver {driver} or later" if driver else "an NVIDIA driver that supports it"
    return (
        f"Its PyTorch is built for CUDA {cuda}, which needs {needs}: compare the version that `nvidia-smi` shows, "
        "and update the driver or build the image with another TORCH_GPU_INDEX"
    )
