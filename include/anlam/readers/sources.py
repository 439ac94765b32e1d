"""The files that the settings name."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from anlam.errors import AnlamError
from anlam.knowledge.glossary import BUILT_IN, built_in_glossary
from anlam.language.wordnet import packaged_wordnet
from anlam.local_files import version_of
from anlam.readers.files import is_system_file, list_files
from anlam.run import Run
from anlam.settings.section import LEGAL, WORDNET

if TYPE_CHECKING:
    from anlam.storage.s3 import S3Store


@dataclass(frozen=True)
class Source:
    role: str
    name: str
    """From the listed file or folder down, so that it is the same on every machine."""
    stamp: str
    """Its address and version: a file with a known stamp need not be read again."""
    fetch: Callable[[Path], Path]
    """Gives a local path, using the empty scratch folder if it must."""


def list_sources(run: Run, *roles: str) -> list[Source]:
    inputs, model = run.settings.inputs, run.settings.vectors.model
    locations = {
        "terms": inputs.terms,
        "documents": inputs.documents,
        "dictionaries": [at for at in inputs.dictionaries if at != LEGAL],
        "glossaries": sorted(
            [*inputs.glossaries, *[LEGAL] * (LEGAL in inputs.dictionaries)], key=lambda at: at != LEGAL
        ),
        "reviews": inputs.reviews,
        "checks": inputs.checks,
        "vectors": [model] if model else [],
    }
    return [source for role in roles or locations for at in locations[role] for source in _sources(run, role, at)]


def _sources(run: Run, role: str, location: str) -> list[Source]:
    if location == WORDNET:
        return [Source(role, _wordnet_name(role), "", partial(_write_wordnet, run, role))]
    if location == LEGAL:
        if role != "glossaries":
            raise AnlamError(f"{LEGAL} can stand for a dictionary or a glossary, but not for {role}")
        glossary = built_in_glossary(run.settings.language)  # `anlam init` lists it, whatever the language
        return [Source(role, BUILT_IN, "", lambda _: glossary)] if glossary else []
    if location.startswith("s3://"):
        from anlam.storage.s3 import S3Store

        parent, _, name = location.rstrip("/").removeprefix("s3://").rpartition("/")
        bucket = S3Store(f"s3://{parent or name}", run.access.s3_client)
        sources = list(_in_bucket(role, bucket, name if parent else ""))
    else:
        sources = list(_on_disk(role, Path(location)))
        if role == "vectors":
            from anlam.clustering.word_vectors import check_model

            check_model(Path(location))
    if not sources and role != "reviews":
        raise AnlamError(f"{location}: there are no files there")
    return sources


def _on_disk(role: str, location: Path) -> Iterator[Source]:
    if location.is_dir() and not any(location.iterdir()):
        return
    for path in list_files([location]):
        name = path.relative_to(location.parent).as_posix()
        yield Source(role, name, f"{path} {version_of(path)}", lambda _, path=path: path)  # type: ignore[misc]


def _in_bucket(role: str, bucket: "S3Store", name: str) -> Iterator[Source]:
    def download(key: str, scratch: Path) -> Path:
        bucket.download(key, scratch / Path(key).name)
        return scratch / Path(key).name

    version = bucket.version(name) if name else None
    for key, etag in ({name: version} if version else bucket.versions(name)).items():
        if not is_system_file(key):
            yield Source(role, key, f"{bucket.address(key)} {etag}", partial(download, key))


def _wordnet_name(role: str) -> str:
    names = {"terms": "wordnet-terms.txt", "documents": "wordnet-text.txt", "dictionaries": "wordnet.xml"}
    if role not in names:
        raise AnlamError(f"{WORDNET} can stand for terms, documents or a dictionary, but not for {role}")
    return f"builtin/{names[role]}"


def _write_wordnet(run: Run, role: str, scratch: Path) -> Path:
    if role == "dictionaries":
        return packaged_wordnet(run.knowledge.meanings.wordnet)
    text = "\n".join(run.knowledge.starter_terms()) if role == "terms" else run.knowledge.starter_text()
    (scratch / role).write_text(text, encoding="utf-8")
    return scratch / role
