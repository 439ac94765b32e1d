"""Which releases are published, and which of them is current."""

from itertools import count

from anlam.errors import AnlamError
from anlam.storage.manifest import Format, Stored
from anlam.storage.output import Output, find_output, open_output
from anlam.storage.store import Store, as_json

POINTER = "releases/current.json"


class Pointer(Stored):
    format: Format = 1
    current: str
    published: list[str]
    """By month, then revision."""


def month_and_revision(ref: str) -> tuple[str, int]:
    _, month, revision = ref.split("/")
    return month, int(revision.removeprefix("r"))


def published_refs(store: Store) -> list[str]:
    pointer = store.load(POINTER, Pointer)
    return pointer.published if pointer else []


def current_release(store: Store) -> Output:
    refs = published_refs(store)
    if not refs:
        raise AnlamError(f"{store.location} holds no release yet: `anlam run` makes one")
    return open_output(store, refs[-1])


def previous_release(store: Store, month: str) -> Output | None:
    """The newest sound release of this month or an earlier one."""
    earlier = (ref for ref in reversed(published_refs(store)) if month_and_revision(ref)[0] <= month)
    return next((output for ref in earlier if (output := find_output(store, ref)) and output.passed), None)


def claim_revision(store: Store, month: str, recipe: str) -> str:
    """The month's last revision if it has this recipe and is sound, or else a new one."""
    for revision in count(1):
        ref = f"releases/{month}/r{revision}"
        if store.create(f"{ref}/.claim", recipe.encode()):
            break
        is_last = store.read(f"releases/{month}/r{revision + 1}/.claim") is None
        if is_last and store.read(f"{ref}/.claim") == recipe.encode():
            verdict = (output := find_output(store, ref)) and output.verdict
            if not verdict or verdict.lets_through:
                break
    return ref


def publish_release(release: Output) -> bool:
    """Returns whether the release is now current: the pointer never moves back."""

    def add(data: bytes | None) -> bytes:
        refs = {*(Pointer.model_validate_json(data).published if data else []), release.ref}
        published = sorted(refs, key=month_and_revision)
        return as_json(Pointer(current=published[-1], published=published))

    release.store.update(POINTER, add)
    return published_refs(release.store)[-1] == release.ref
