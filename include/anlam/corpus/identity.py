"""Whose store it is. Its releases and answers tell, so a copy or a backup knows as much as the original."""

from collections.abc import Iterator
from contextlib import suppress

from anlam.errors import AnlamError
from anlam.llm.ledger import PROBE, first_intents
from anlam.settings import Settings
from anlam.storage.base import Damaged, Store
from anlam.storage.output import Output, find_output
from anlam.storage.releases import is_starters, read_pointer, release_language


def store_language(store: Store) -> str | None:
    if release := next(_readable_releases(store), None):
        return release_language(release)
    topics = (intent.topic.partition("-") for intent in first_intents(store))
    return next((language for task, _, language in topics if task != PROBE), None)


def has_own_releases(store: Store) -> bool:
    return not all(map(is_starters, _readable_releases(store)))


def check_store(store: Store, settings: Settings) -> None:
    """Refuses settings that would mix two corpora in one store."""
    if (language := store_language(store)) not in (None, settings.language):
        raise AnlamError(
            f'{store.location} holds a corpus in "{language}", and the settings say language = "{settings.language}": '
            "give each language a `store` of its own"
        )
    if settings.is_starter and has_own_releases(store):
        raise AnlamError(
            f"{store.location} holds releases of your own inputs, and these are the starter's: "
            "give your settings file with --config, or run the starter with another store or in another folder"
        )


def _readable_releases(store: Store) -> Iterator[Output]:
    for ref in read_pointer(store).versions.usable:
        with suppress(Damaged):
            yield from filter(None, [find_output(store, ref)])
