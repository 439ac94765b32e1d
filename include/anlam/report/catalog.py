"""The releases and models of a store, as they stand now. `anlam releases --json` prints these models as they are."""

from contextlib import suppress

from anlam.corpus.identity import has_own_releases, store_language
from anlam.records.base import Stored
from anlam.records.scores import Scores
from anlam.records.statistics import Statistics
from anlam.storage import models, releases
from anlam.storage.base import Damaged, Store
from anlam.storage.history import Event, Standing
from anlam.storage.output import Output, find_output
from anlam.storage.releases import release_name


class ListedRelease(Stored):
    name: str
    ref: str
    standing: Standing
    statistics: Statistics | None
    """None if its manifest is damaged."""


class ListedModel(Stored):
    name: str
    ref: str
    standing: Standing
    scores: Scores | None


class Catalog(Stored):
    store: str
    language: str | None
    is_starter: bool
    current: str | None
    releases: list[ListedRelease]
    models: list[ListedModel]
    history: list[Event]
    """Oldest first."""

    @property
    def rollbacks(self) -> list[Event]:
        return [event for event in self.history if event.action == "rollback"]


def read_catalog(store: Store) -> Catalog:
    published, promoted = releases.read_pointer(store), models.read_pointer(store)
    listed = [
        ListedRelease(
            name=release_name(ref),
            ref=ref,
            standing=published.versions.standing(ref),
            statistics=Statistics.model_validate(release.facts) if (release := _readable(store, ref)) else None,
        )
        for ref in published.published
    ]
    trained = [
        ListedModel(
            name=name,
            ref=ref,
            standing=promoted.versions(models.kind_of(name)).standing(name),
            scores=Scores.model_validate(evaluation.facts) if (evaluation := _readable(store, ref)) else None,
        )
        for name, ref in sorted(promoted.promoted.items(), key=lambda entry: models.kind_of(entry[0]))
    ]
    return Catalog(
        store=store.location,
        language=store_language(store),
        is_starter=bool(listed) and not has_own_releases(store),
        current=published.current,
        releases=listed,
        models=trained,
        history=sorted([*published.history, *promoted.history], key=lambda event: event.at),
    )


def _readable(store: Store, ref: str) -> Output | None:
    with suppress(Damaged):
        return find_output(store, ref)
    return None
