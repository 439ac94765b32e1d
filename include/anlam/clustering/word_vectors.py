"""FastText: checking a model's file, training a small model, and the vectors of terms."""

import logging
import re
import struct
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from anlam.errors import AnlamError
from anlam.local_files import atomic_path

log = logging.getLogger(__name__)

_MAGIC = struct.pack("<i", 793712314)
_HEADER = struct.Struct("<8xi24xii20x4xii")  # dimension, kind, buckets, words, labels
_MATRIX = struct.Struct("<?qq")  # quantised, rows, columns
_SUPERVISED = 3

DIMENSION = 120  # a few million words do not fill more, and time goes with it

_WORD = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*")
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")


def check_model(path: Path) -> None:
    """Refuses what fastText would fail on, or hang on, only after reading gigabytes."""
    try:
        with path.open("rb") as file:
            fault = _fault(file, path.stat().st_size)
    except OSError as error:
        raise AnlamError(f"Cannot read the FastText model {path}: {error.strerror}.") from error
    if fault:
        raise AnlamError(f"The FastText model {path} {fault}.")


def _fault(file: BinaryIO, size: int) -> str | None:
    head = file.read(_HEADER.size)
    if head.startswith(b"\x1f\x8b"):
        return "is compressed: unpack it with gunzip and give the .bin file"
    if re.match(rb"\d+ \d+\s*\n", head):
        return "is in a word-list format (.vec or word2vec), which has no subwords: give FastText's .bin file"
    if not head.startswith(_MAGIC):
        return "is not in FastText's format: give a .bin file such as cc.tr.300.bin"
    if len(head) < _HEADER.size or not _ends_with_its_matrices(file, size, *_HEADER.unpack(head)):
        return "is truncated, damaged or quantised: download or copy the whole .bin file again"
    return None


def _ends_with_its_matrices(
    file: BinaryIO, size: int, dimension: int, kind: int, buckets: int, words: int, labels: int
) -> bool:
    # Going backwards from the end spares reading the millions of words that come before the matrices.
    for rows in (labels if kind == _SUPERVISED else words, words + buckets):
        size -= _MATRIX.size + 4 * rows * dimension
        if size < _HEADER.size or min(rows, dimension) < 0:
            return False
        file.seek(size)
        if _MATRIX.unpack(file.read(_MATRIX.size)) != (False, rows, dimension):
            return False
    return True


def train_model(texts: Iterable[str], out: Path, *, dimension: int = DIMENSION, epochs: int | None = None) -> None:
    """Trains on lowercased texts. Two trainings never give the same vectors, so keep the model."""
    import fasttext

    with atomic_path(out) as unfinished, TemporaryDirectory(dir=out.parent) as scratch:
        corpus = Path(scratch, "corpus.txt")
        words = _write_corpus(texts, corpus)
        if not words:
            raise AnlamError("The documents hold no words to train vectors on: add documents, or set vectors.model.")
        settings = _settings(words, epochs)
        log.info("Training FastText on %s words, %s epochs", f"{words:,}", settings["epoch"])
        model = fasttext.train_unsupervised(str(corpus), dim=dimension, **settings)
        _remove_common_direction(model)
        model.save_model(str(unfinished))
        check_model(unfinished)  # fastText does not notice a full disk


def _write_corpus(texts: Iterable[str], path: Path) -> int:
    count = 0
    with path.open("w", encoding="utf-8") as file:
        for text in texts:
            # A paragraph a line: fastText's window stops at a line's end, and documents wrap in mid-sentence.
            for words in filter(None, map(_WORD.findall, _PARAGRAPH_BREAK.split(text))):
                file.write(" ".join(words) + "\n")
                count += len(words)
    return count


def _settings(words: int, epochs: int | None) -> dict[str, Any]:
    """The shorter the text, the more of it is kept, the more often it is read and the smaller the file."""
    return {
        "epoch": epochs or min(max(round(6_500 / words**0.5), 2), 25),
        "lr": 0.1,
        "minCount": min(max(words // 250_000, 1), 5),
        "t": max(30 / words, 1e-4),
        "minn": 3,
        "maxn": 5,
        "bucket": min(max(words, 10_000), 80_000),
        "thread": 11,  # each thread initialises a tenth of the matrix, rounded down: fewer leave garbage, then NaN
        "verbose": 0,
    }


def _remove_common_direction(model: Any) -> None:
    """Vectors learnt from little text all lean one way, which would put every term in one cluster."""
    rows = model.get_input_matrix()
    common = np.mean([model.get_word_vector(word) for word in model.words], axis=0)
    common /= np.linalg.norm(common)
    rows -= np.outer(rows @ common, common)
    model.set_matrices(rows, model.get_output_matrix())


def embed(model: Path, terms: Sequence[str]) -> NDArray[np.float32]:
    """A row for each term: the mean of its words' vectors, or zeros if it has no words."""
    from scipy.sparse import csr_array

    check_model(model)
    index: dict[str, int] = {}
    words = [[index.setdefault(word, len(index)) for word in term.split()] for term in terms]
    counts = np.array([len(term) for term in words], dtype=np.int64)
    columns = np.array([word for term in words for word in term], dtype=np.int64)
    shares = (1 / np.repeat(counts, counts)).astype(np.float32)
    means = csr_array((shares, columns, np.append(0, counts.cumsum())), shape=(len(terms), len(index)))
    return means @ _word_vectors(model, list(index))


def _word_vectors(path: Path, words: list[str]) -> NDArray[np.float32]:
    import fasttext

    with path.open("rb") as file:
        dimension = _HEADER.unpack(file.read(_HEADER.size))[0]
    vectors = np.empty((len(words), dimension), np.float32)
    if words:  # loading cc.tr.300 takes 7 GB
        model = fasttext.load_model(str(path))
        for row, word in enumerate(words):
            vectors[row] = model.get_word_vector(word)
    return vectors
