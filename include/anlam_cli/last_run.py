"""Whether running again could do anything. Starting Airflow to find every stage done takes seconds."""

import sysconfig
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

from anlam.readers.sources import list_sources
from anlam.run import Run
from anlam.storage.digests import digest_of, version_of
from anlam_airflow.embedded import airflow_home

PACKAGES = ("anlam", "anlam_airflow", "anlam_dags")


class LastRun:
    """Made before a run, so that a file which changes during it counts as changed the next time."""

    def __init__(self, run: Run, options: Mapping[str, object]) -> None:
        training = run.settings.training
        self.store, self.note = run.store, airflow_home(run.settings) / "last-run.txt"
        self.given = [
            options,
            run.settings.model_dump(mode="json"),
            [source.stamp for source in list_sources(run)],
            [_versions(Path(model)) for model in (*training.embedder.models, *training.classifier.models)],
            _software(),
        ]

    def still_stands(self) -> bool:
        return self.note.exists() and self.note.read_text() == self._stamp()

    def record(self) -> None:
        self.note.write_text(self._stamp())

    def _stamp(self) -> str:
        return digest_of([self.given, self.store.versions("")])


def _software() -> list[object]:
    """Installing or removing any package changes the folder that holds them all."""
    folders = [folder for spec in map(find_spec, PACKAGES) if spec for folder in spec.submodule_search_locations or []]
    return [version_of(Path(sysconfig.get_path("purelib"))), *(_versions(Path(folder)) for folder in folders)]


def _versions(folder: Path) -> dict[str, str]:
    paths = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {str(path): version_of(path) for path in paths if path.is_file()}
