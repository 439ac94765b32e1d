"""Which releases are published, and which of them is current."""

import logging
import re
from collections.abc import Callable, Collection
from itertools import count

from anlam.errors import AnlamError
from anlam.records.base import Stored
from anlam.storage.base import Damaged, Store, as_json
from anlam.storage.history import Event, Versions
from anlam.storage.manifest import Format
from anlam.storage.output import Output, find_output

log = logging.getLogger(__name__)

POINTER = "releases/current.json"
REF_PATTERN = r"releases/\d{4}-\d\d/r\d+"
WAY_OUT = "Restore it from a backup; or `anlam rollback`; or run the month again, which publishes a new revision"


class Pointer(Stored):
    format: Format = 1
    current: str | None = None
    published: list[str] = []
    """By month, then revision."""
    rolled_back: list[str] = []
    history: list[Event] = []

    @property
    def versions(self) -> Versions:
        """`current` alone decides, so editing it by hand is a rollback too."""
        listed = Versions(self.published, self.current, self.rolled_back)
        return listed._replace(rolled_back=listed.rolled_back_by_choosing(self.current)) if self.current else listed

    def ref_named(self, name: str) -> str:
        """From a ref, a name such as `2027-01/r2`, or a month, which stands for its last usable revision."""
        ref = f"releases/{name.removeprefix('releases/').rstrip('/')}"
        of_month = (each for each in (*self.versions.usable, *reversed(self.published)) if each.startswith(f"{ref}/"))
        if found := ref if ref in self.published else next(of_month, None):
            return found
        if any((event.action, event.version) == ("prune", ref) for event in self.history):
            raise AnlamError(f"the release {release_name(ref)} has been pruned")
        raise AnlamError(f"there is no release {name!r}: `anlam releases` lists them")


def release_name(ref: str) -> str:
    return ref.removeprefix("releases/")


def month_and_revision(ref: str) -> tuple[str, int]:
    _, month, revision = ref.split("/")
    return month, int(revision.removeprefix("r"))


def read_pointer(store: Store) -> Pointer:
    return _parsed(store, store.read(POINTER))


def _parsed(store: Store, data: bytes | None) -> Pointer:
    pointer = store.parse(POINTER, Pointer, data) or Pointer()
    if pointer.published and pointer.current not in pointer.published:
        raise AnlamError(f'{store.address(POINTER)}: "current" must be one of the refs under "published"')
    return pointer


def _update(store: Store, change: Callable[[Pointer], dict[str, object]]) -> Pointer:
    def changed(data: bytes | None) -> bytes:
        pointer = _parsed(store, data)
        return as_json(pointer.model_copy(update={"rolled_back": pointer.versions.rolled_back, **change(pointer)}))

    store.update(POINTER, changed)
    return read_pointer(store)


def open_release(store: Store, name: str | None = None) -> Output:
    """The named release, or else the current one."""
    pointer = read_pointer(store)
    if pointer.current is None:
        raise AnlamError(f"{store.location} holds no release yet: `anlam run` makes one")
    ref = pointer.ref_named(name) if name else pointer.current
    release = find_output(store, ref)
    if release is None or not release.passed:
        raise AnlamError(f"{store.address(ref)} is damaged: it has no manifest with a passing verdict. {WAY_OUT}")
    return release


def release_language(release: Output) -> str | None:
    return release.manifest.settings.get("language")


def is_starters(release: Output) -> bool:
    """Whether it was built from the built-in inputs alone. Of a release of version 1, only the data card tells."""
    if "starter" in release.manifest.settings:
        return release.manifest.settings["starter"]
    card = (release.store.read(f"{release.ref}/README.md") or b"").decode(errors="replace")
    sources = re.findall(r"(?m)^\| (.*) \| (?:terms|documents|dictionaries|reviews)(?:, [\d,]+ files)? \| ", card)
    return set(sources) == {"the wordnet"}


def release_faults(store: Store, ref: str, files: Collection[str] | None = None) -> list[str]:
    """What is wrong with these files of a release; by default, with all of them and its verdict."""
    try:
        if (release := find_output(store, ref)) is None:
            return ["manifest.json"]
        return release.damaged_files(files) + ["verdict.json"] * (files is None and not release.passed)
    except Damaged as error:
        return [error.key.removeprefix(f"{ref}/")]


def describe_damage(ref: str, files: list[str]) -> str:
    return f"the release {release_name(ref)} is damaged ({', '.join(files)})"


def claim_revision(store: Store, month: str, recipe: str) -> str:
    """The current release or the month's last revision, if it has this recipe and is sound; or else a new revision."""
    pointer = read_pointer(store)
    published = {*pointer.published, *(event.version for event in pointer.history)}
    stored = {found[0] for key in store.keys(f"releases/{month}") if (found := re.match(REF_PATTERN, key))}
    refs = sorted((ref for ref in published | stored if month_and_revision(ref)[0] == month), key=month_and_revision)
    for ref in refs:
        if ref in (pointer.current, refs[-1]) and _is_reusable(store, ref, recipe, ref in published):
            return ref
    for revision in count(month_and_revision(refs[-1])[1] + 1 if refs else 1):
        ref = f"releases/{month}/r{revision}"
        if store.create(f"{ref}/.claim", recipe.encode()) or store.read(f"{ref}/.claim") == recipe.encode():
            break
    return ref


def _is_reusable(store: Store, ref: str, recipe: str, is_published: bool) -> bool:
    """The manifest says what a release is made of. The claim only matters until that is written."""
    if is_published and (faults := release_faults(store, ref)):
        log.warning("Going on with a new revision, since %s", describe_damage(ref, faults))
        return False
    if (release := find_output(store, ref)) is None:
        return store.read(f"{ref}/.claim") == recipe.encode()
    return release.manifest.recipe == recipe and (release.verdict is None or not release_faults(store, ref))


def publish_release(release: Output, run_id: str) -> bool:
    """Returns whether the release is now current. A run never moves the pointer back, nor undoes a rollback."""

    def publish(pointer: Pointer) -> dict[str, object]:
        if release.ref in pointer.published:
            return {}
        if (previous := release.facts.get("previous") or "") in pointer.versions.rolled_back:
            raise AnlamError(
                f"this corpus was compared with {release_name(previous)}, which has since been rolled back: "
                "clear `merge` with its downstream"
            )
        current = max(filter(None, (pointer.current, release.ref)), key=month_and_revision)
        replaced = pointer.current if current == release.ref else None
        return {
            "current": current,
            "published": sorted([*pointer.published, release.ref], key=month_and_revision),
            "history": [*pointer.history, Event(action="publish", version=release.ref, replaced=replaced, by=run_id)],
        }

    return _update(release.store, publish).current == release.ref


def choose_release(store: Store, ref: str, person: str, *, replacing: str | None) -> None:
    """`replacing` is the release that the person saw as current."""

    def choose(pointer: Pointer) -> dict[str, object]:
        if pointer.current != replacing or ref not in pointer.published:
            raise AnlamError("the releases have changed meanwhile: look at them again")
        return {
            "current": ref,
            "rolled_back": pointer.versions.rolled_back_by_choosing(ref),
            "history": [*pointer.history, Event(action="rollback", version=ref, replaced=replacing, by=person)],
        }

    _update(store, choose)


def unlist_releases(store: Store, refs: Collection[str], person: str) -> None:
    """Before they are deleted. The history keeps their names from being given again."""

    def unlist(pointer: Pointer) -> dict[str, object]:
        if not pointer.versions.kept(1).isdisjoint(refs):
            raise AnlamError("there has been a rollback meanwhile: prune again")
        return {
            "published": [ref for ref in pointer.published if ref not in refs],
            "rolled_back": [ref for ref in pointer.versions.rolled_back if ref not in refs],
            "history": [*pointer.history, *(Event(action="prune", version=ref, by=person) for ref in refs)],
        }

    _update(store, unlist)
