"""Whether running again could do anything. Starting Airflow to find every stage done takes seconds."""

import sysconfig
from collections.abc import Mapping
from pathlib import Path

from anlam.local_files import source_versions, version_of, versions_in
from anlam.readers.sources import list_sources
from anlam.run import Run
from anlam.storage.digests import digest_of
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
            [versions_in(Path(model)) for model in (*training.embedder.models, *training.classifier.models)],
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
    return [version_of(Path(sysconfig.get_path("purelib"))), *map(source_versions, PACKAGES)]
