"""A hand-off, and the writer that derives from it."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

import polars as pl

from anlam import handoffs
from anlam.handoffs.checks import Check, Rows, count_rows
from anlam.settings import Settings
from anlam.storage.base import Store, as_json
from anlam.storage.digests import digest_of, file_digest
from anlam.storage.manifest import Manifest
from anlam.storage.output import TRANSFERS, Output, find_output, scan_table

REJECTS = pl.Schema({"item": pl.String, "reason": pl.String})
ROW_GROUP = 2**16  # fixed, so that equal tables are equal bytes however their rows arrive

Writer = Callable[[Path], object]


@dataclass(frozen=True)
class Handoff:
    name: str
    tables: Mapping[str, pl.Schema]
    expectations: Callable[[Output, Settings], Iterable[Check]]
    """Besides those on files, schemas, row counts and nulls, which every gate has."""
    root: str = "work"
    """The store's folder for its outputs."""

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
        return self.place or f"{self.handoff.root}/{self.handoff.name}/{self.digest[:20]}"

    @property
    def _input_digests(self) -> dict[str, str]:
        return {name: output.digest for name, output in self.inputs.items()}

    @property
    def _input_refs(self) -> dict[str, str]:
        return {name: output.ref for name, output in self.inputs.items()}

    def find(self) -> Output | None:
        """The finished output, unless its gate has failed it."""
        output = find_output(self.store, self.ref)
        verdict = output and output.verdict
        if not output or (verdict and verdict.state == "failed"):
            return None
        # It may have been made of equal inputs in other places, which have since been deleted.
        elsewhere = set(output.manifest.input_refs.values()) - set(self._input_refs.values())
        if self.place or all(find_output(self.store, ref) for ref in elsewhere):
            return output
        return output.saved_with(self.ref, input_refs=self._input_refs)

    def write(
        self,
        tables: Mapping[str, Rows] | None = None,
        files: Mapping[str, Path | Writer] | None = None,
        facts: Mapping[str, Any] | None = None,
    ) -> Output:
        """`files` may name folders, and tables that are Parquet already. Of two writers, the first to finish wins."""
        schemas = self.handoff.tables
        contents: dict[str, Path | Writer] = {
            f"{name}.parquet": partial(_write_table, rows, schemas[name]) for name, rows in (tables or {}).items()
        }
        contents |= _each_file(files or {})
        with self.store.scratch() as scratch, ThreadPoolExecutor(TRANSFERS) as pool:
            paths = {name: _as_file(content, Path(scratch, name)) for name, content in sorted(contents.items())}
            rows = {name: count_rows(scan_table(paths[f"{name}.parquet"])) for name in schemas}
            digests = dict(zip(paths, pool.map(file_digest, paths.values()), strict=True))
            manifest = self._manifest(digests, rows, facts or {})

            def keep(name: str) -> None:
                put = self.store.upload if isinstance(contents[name], Path) else self.store.take
                put(f"{manifest.folder}/{name}", paths[name])

            list(pool.map(keep, paths))
        return self._commit(manifest)

    def _manifest(self, files: dict[str, str], rows: dict[str, int], facts: Mapping[str, Any]) -> Manifest:
        return Manifest(
            handoff=self.handoff.name,
            version=self.version,
            recipe=self.digest,
            inputs=self._input_digests,
            input_refs=self._input_refs,
            settings=dict(self.settings),
            folder=self.place or f"{self.ref}/{digest_of(files)[:12]}",  # two trainings give different files
            files=files,
            rows=rows,
            facts=dict(facts),
        )

    def _commit(self, manifest: Manifest) -> Output:
        if not self.store.create(f"{self.ref}/manifest.json", as_json(manifest)):
            if first := self.find():
                return first
            self.store.save(f"{self.ref}/manifest.json", manifest)
            self.store.delete(f"{self.ref}/verdict.json")
        return Output(self.store, self.ref, manifest, fresh=True)


def _write_table(rows: Rows, schema: pl.Schema, path: Path) -> None:
    declared = rows.lazy().select(pl.col(name).cast(dtype) for name, dtype in schema.items())
    declared.sink_parquet(path, row_group_size=ROW_GROUP)


def _as_file(content: Path | Writer, spare: Path) -> Path:
    if isinstance(content, Path):
        return content
    content(spare)
    return spare


def _each_file(files: Mapping[str, Path | Writer]) -> Iterable[tuple[str, Path | Writer]]:
    for name, path in files.items():
        if isinstance(path, Path) and path.is_dir():
            yield from ((f"{name}/{file.relative_to(path)}", file) for file in path.rglob("*") if file.is_file())
        else:
            yield name, path
