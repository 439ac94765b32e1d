"""From a path to bytes or text, within the limits."""

import gzip
import lzma
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BytesIO, TextIOWrapper
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from charset_normalizer import from_bytes

from anlam.errors import AnlamError

MIB = 2**20
MAX_BYTES = 256 * MIB
PART = 2 * MIB  # characters
PACKERS = {".xz": lzma.open, ".gz": gzip.open}
# Left beside users' files by Office, macOS and Windows.
SYSTEM_FILES = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini")
# Office wraps a file that has a password in its older container, which starts so.
OLD_OFFICE = b"\xd0\xcf\x11\xe0"


class Unreadable(Exception):
    """The cause alone; `naming` adds the file."""


@contextmanager
def naming(path: Path) -> Iterator[None]:
    try:
        yield
    except (Unreadable, EOFError, lzma.LZMAError, zlib.error, BadZipFile, OSError, UnicodeError) as cause:
        raise AnlamError(f"{path}: {_explain(cause)}") from cause


def _explain(cause: Exception) -> str:
    if isinstance(cause, Unreadable):
        return str(cause)
    return getattr(cause, "strerror", None) or f"damaged, or not what its name says ({cause})"


def is_system_file(name: str) -> bool:
    return any(part.startswith(SYSTEM_FILES) for part in Path(name).parts)


def list_files(paths: Iterable[Path]) -> list[Path]:
    """A folder stands for the files at any depth in it."""
    files = []
    for path in paths:
        if not path.exists():
            raise AnlamError(f"{path}: no such file or folder")
        found = _files_in(path) if path.is_dir() else [path]
        if not found:
            raise AnlamError(f"{path}: the folder has no files")
        files += found
    return files


def _files_in(folder: Path) -> list[Path]:
    return sorted(
        path for path in folder.rglob("*") if path.is_file() and not is_system_file(str(path.relative_to(folder)))
    )


def suffix_of(path: Path) -> str:
    """The format's suffix, under any packer's."""
    return (path.with_suffix("") if path.suffix.lower() in PACKERS else path).suffix.lower()


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    if path.stat().st_size > limit:
        raise _too_large(limit)
    content = BytesIO()
    with PACKERS.get(path.suffix.lower(), open)(path, "rb") as file:  # type: ignore[operator]
        while content.write(file.read(MIB)):
            if content.tell() > limit:
                raise _too_large(limit)
    return content.getvalue()


def _too_large(limit: int) -> Unreadable:
    return Unreadable(f"holds more than the limit of {limit // MIB:,} MiB: split it into smaller files")


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    return "".join(text_parts(read_bytes(path, limit)))


def text_parts(content: bytes) -> Iterator[str]:
    """In parts of whole lines, so that a long text need not be held whole."""
    # Validity alone decides. Judged by how natural the text looks, short lists are refused or misread.
    match = from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "cp1254"],
        preemptive_behaviour=False,
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
    ).best()
    text = match is not None and TextIOWrapper(BytesIO(content), match.encoding.replace("utf_8", "utf_8_sig"))
    del match  # it holds the whole text
    # Binary formats start with many NULs; a database export pads the odd cell with one.
    if not text or (part := text.read(PART)).count("\0", 0, 64) > 3:
        raise Unreadable("is not text in UTF-8, UTF-16 with a BOM, or Windows-1254: save it as UTF-8")
    while part:
        yield (part + text.readline(PART)).replace("\0", "")
        part = text.read(PART)


def open_office(content: bytes) -> ZipFile:
    if content.startswith(OLD_OFFICE):
        raise Unreadable("has a password or an old Office format: save it again as xlsx or docx, without a password")
    archive = ZipFile(BytesIO(content))
    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
        raise _too_large(MAX_BYTES)
    return archive
