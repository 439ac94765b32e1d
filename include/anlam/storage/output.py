"""Reading what a stage stored."""

from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from anlam.errors import AnlamError
from anlam.storage.base import Damaged, Store
from anlam.storage.digests import digest_of
from anlam.storage.manifest import Manifest, Verdict

if TYPE_CHECKING:
    import polars as pl

VALIDATION = "validation.json"  # beside a verdict: the same results, as Great Expectations writes them
TRANSFERS = 3  # files at once; on S3 a large one takes ten connections


@dataclass(frozen=True)
class Output:
    store: Store
    ref: str
    """The folder of its manifest: all that travels between tasks."""
    manifest: Manifest
    fresh: bool = False
    """Whether it was just written, rather than found."""

    @property
    def digest(self) -> str:
        """Of the content alone, so that equal results of different recipes spare all later work."""
        return digest_of([self.manifest.files, self.manifest.facts])

    @property
    def facts(self) -> dict[str, Any]:
        return self.manifest.facts

    @property
    def verdict(self) -> Verdict | None:
        verdict = self.store.load(f"{self.ref}/verdict.json", Verdict)
        return verdict if verdict and verdict.manifest == self.manifest.digest else None

    @property
    def passed(self) -> bool:
        verdict = self.verdict
        return verdict is not None and verdict.lets_through

    def record(self, verdict: Verdict) -> None:
        self.store.save(f"{self.ref}/verdict.json", verdict)

    def path(self, name: str) -> Path:
        """A file on this machine, checked against the manifest."""
        return self.store.fetch(f"{self.manifest.folder}/{name}", self.manifest.files[name])

    def damaged_files(self, names: Collection[str] | None = None) -> list[str]:
        def is_damaged(name: str) -> bool:
            try:
                return not self.path(name)
            except Damaged:
                return True

        names = [name for name in self.manifest.files if names is None or name in names]
        with ThreadPoolExecutor(TRANSFERS) as pool:
            return list(compress(names, pool.map(is_damaged, names)))

    def copy_to(self, ref: str, **input_refs: str) -> "Output":
        folder = ref + self.manifest.folder.removeprefix(self.ref)
        for name in self.manifest.files:
            self.store.upload(f"{folder}/{name}", self.path(name))
        return self.saved_with(ref, folder=folder, input_refs=self.manifest.input_refs | input_refs)

    def saved_with(self, ref: str, **places: object) -> "Output":
        """With a manifest that names other places for the same content, for which the verdict still holds."""
        saved = Output(self.store, ref, self.manifest.model_copy(update=places))
        if verdict := self.verdict:
            saved.record(verdict.model_copy(update={"manifest": saved.manifest.digest}))
        self.store.save(f"{ref}/manifest.json", saved.manifest)
        return saved

    def folder(self, name: str) -> Path:
        """A folder of files on this machine, each checked against the manifest."""
        paths = {file: self.path(file) for file in self.manifest.files if file.startswith(f"{name}/")}
        file, path = paths.popitem()
        return path.parents[file.count("/")] / name

    def scan(self, table: str) -> "pl.LazyFrame":
        return scan_table(self.path(f"{table}.parquet"))

    def table(self, table: str, columns: Sequence[str] = ("*",)) -> "pl.DataFrame":
        return self.scan(table).select(columns).collect()

    def table_or_empty(self, table: str, schema: "pl.Schema") -> "pl.DataFrame":
        """For a table that the releases of version 0.1 lack."""
        return self.table(table) if table in self.manifest.rows else schema.to_frame()

    def input(self, name: str) -> "Output":
        return open_output(self.store, self.manifest.input_refs[name])

    def numbered(self, name: str) -> list["Output"]:
        return [self.input(key) for key in self.manifest.input_refs if key.startswith(f"{name} ")]


def scan_table(path: Path) -> "pl.LazyFrame":
    import polars as pl

    return pl.scan_parquet(path, glob=False, hive_partitioning=False)


def numbered(name: str, outputs: Sequence[Output]) -> dict[str, Output]:
    """A list of outputs, as inputs to a recipe."""
    return {f"{name} {number}": output for number, output in enumerate(outputs, 1)}


def find_output(store: Store, ref: str) -> Output | None:
    """Whatever has a manifest, judged or not. For its own stage, its gate and reports."""
    manifest = store.load(f"{ref}/manifest.json", Manifest)
    return Output(store, ref, manifest) if manifest else None


def open_output(store: Store, ref: str) -> Output:
    """What a later stage or a user may read."""
    output = find_output(store, ref)
    if output is None:
        raise AnlamError(f"{store.address(ref)} is not there, perhaps pruned: clear the run from its first task")
    if not output.passed:
        raise AnlamError(f"{store.address(ref)} has not passed its gate: run that gate, and fix what it reports")
    return output


def follow_ref(store: Store, key: str) -> Output | None:
    """The output whose ref is written in this object, if it is there and has passed its gate."""
    ref = store.read(key)
    output = find_output(store, ref.decode(errors="replace")) if ref else None
    return output if output and output.passed else None
