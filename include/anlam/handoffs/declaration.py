"""A hand-off, and the writer that derives from it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from anlam import handoffs
from anlam.handoffs.checks import Check
from anlam.settings import Settings
from anlam.storage.digests import digest_of, file_digest
from anlam.storage.manifest import Manifest
from anlam.storage.output import Output, find_output
from anlam.storage.store import Store, as_json

REJECTS = pl.Schema({"item": pl.String, "reason": pl.String})


@dataclass(frozen=True)
class Handoff:
    name: str
    tables: Mapping[str, pl.Schema]
    expectations: Callable[[Output, Settings], Iterable[Check]]
    """Besides those on files, schemas, row counts and nulls, which every gate has."""

    def recipe(
        self, store: Store, version: int, inputs: Mapping[str, Output] | None = None, **settings: Any
    ) -> "Recipe":
        """Bump `version` when the stage would make something else of the same inputs and settings."""
        return Recipe(self, store, version, inputs or {}, settings)


def handoff_named(name: str) -> Handoff:
    modules = (import_module(f"{handoffs.__name__}.{module.name}") for module in iter_modules(handoffs.__path__))
    declared = (value for module in modules for value in vars(module).values() if isinstance(value, Handoff))
    return next(handoff for handoff in declared if handoff.name == name)


@dataclass(frozen=True)
class Recipe:
    """All that decides an output. Outputs are stored under its digest, so no run can overwrite another's."""

    handoff: Handoff
    store: Store
    version: int
    inputs: Mapping[str, Output]
    settings: Mapping[str, Any] = field(default_factory=dict)
    place: str | None = None
    """A readable ref in place of the digest. The caller sees to it that no other recipe gets the same."""

    @property
    def digest(self) -> str:
        return digest_of([self.handoff.name, self.version, self._input_digests, self.settings])

    @property
    def ref(self) -> str:
        return self.place or f"work/{self.handoff.name}/{self.digest[:20]}"

    @property
    def _input_digests(self) -> dict[str, str]:
        return {name: output.digest for name, output in self.inputs.items()}

    def find(self) -> Output | None:
        """The finished output, unless its gate has failed it."""
        output = find_output(self.store, self.ref)
        verdict = output and output.verdict
        return None if verdict and verdict.state == "failed" else output

    def write(
        self,
        tables: Mapping[str, pl.DataFrame] | None = None,
        files: Mapping[str, Path] | None = None,
        facts: Mapping[str, Any] | None = None,
    ) -> Output:
        """`files` may name folders, and tables that are Parquet already. A rival that finished first wins."""
        tables = {name: _conform((tables or {})[name], schema) for name, schema in self.handoff.tables.items()}
        with TemporaryDirectory() as scratch:
            paths = dict(_each_file(files or {}))
            for name, table in tables.items():
                if f"{name}.parquet" not in paths:
                    table.write_parquet(paths.setdefault(f"{name}.parquet", Path(scratch, name)))
            manifest = self._manifest(paths, {name: len(table) for name, table in tables.items()}, facts or {})
            for name, path in paths.items():
                self.store.upload(f"{manifest.folder}/{name}", path)
        return self._commit(manifest)

    def _manifest(self, paths: Mapping[str, Path], rows: dict[str, int], facts: Mapping[str, Any]) -> Manifest:
        files = {name: file_digest(path) for name, path in sorted(paths.items())}
        return Manifest(
            handoff=self.handoff.name,
            version=self.version,
            recipe=self.digest,
            inputs=self._input_digests,
            input_refs={name: output.ref for name, output in self.inputs.items()},
            settings=dict(self.settings),
            folder=self.place or f"{self.ref}/{digest_of(files)[:12]}",  # training is not repeatable; rivals differ
            files=files,
            rows=rows,
            facts=dict(facts),
        )

    def _commit(self, manifest: Manifest) -> Output:
        if not self.store.create(f"{self.ref}/manifest.json", as_json(manifest)):
            if rival := self.find():
                return rival
            self.store.save(f"{self.ref}/manifest.json", manifest)
            self.store.delete(f"{self.ref}/verdict.json")
        return Output(self.store, self.ref, manifest, fresh=True)


def _conform(table: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    # One chunk, so that equal tables are equal bytes.
    return table.select(pl.col(name).cast(dtype) for name, dtype in schema.items()).rechunk()


def _each_file(files: Mapping[str, Path]) -> Iterable[tuple[str, Path]]:
    for name, path in files.items():
        if path.is_dir():
            yield from ((f"{name}/{file.relative_to(path)}", file) for file in path.rglob("*") if file.is_file())
        else:
            yield name, path
