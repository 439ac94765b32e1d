import os
import subprocess
import sys

import numpy as np
import pytest

from anlam.clustering.products import Int8Block, error_of

KINDS = {
    "normal": lambda random, size: random.normal(size=size),
    "a few large numbers": lambda random, size: random.standard_cauchy(size=size),
    "the largest sums": lambda random, size: np.ones(size) * random.choice([-1, 1], (size[0], 1)),
    "one number": lambda random, size: np.eye(size[1])[random.integers(size[1], size=size[0])],
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("width", [1, 7, 120, 300, 4096])
def test_an_int8_product_is_within_its_bound(kind, width):
    random = np.random.default_rng(width)
    left, right = (KINDS[kind](random, (rows, width)) for rows in (37, 100))
    left, right = (rows / np.linalg.norm(rows, axis=1, keepdims=True) for rows in (left, right))
    right[::2] *= 10 ** random.uniform(-30, 0, (50, 1))  # the means of clusters are shorter
    blocks = Int8Block(left), Int8Block(right)
    assert np.abs(blocks[0].times(blocks[1]) - left @ right.T).max() <= error_of(blocks)
    assert np.abs(blocks[1].times(blocks[0]) - right @ left.T).max() <= error_of(blocks)
    assert kind != "normal" or error_of(blocks) < 0.04


def test_a_large_input_takes_int8_and_leaves_no_telemetry(tmp_path):
    """ONNX Runtime's would begin by keeping an identifier in the home folder."""
    script = (
        "import sys, numpy, anlam; anlam.cluster_vectors(numpy.random.default_rng(0).normal(size=(9000, 64)));"
        "assert 'onnxruntime' in sys.modules and 'torch' not in sys.modules"
    )
    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    subprocess.run([sys.executable, "-c", script], env=home, check=True)
    assert not list(tmp_path.iterdir())
