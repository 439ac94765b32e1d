"""Making another release or model the current one."""

from anlam.errors import AnlamError
from anlam.storage import models, releases
from anlam.storage.base import Store
from anlam.storage.models import Evaluated, is_model_name, kind_of, named_models
from anlam.storage.releases import describe_damage, release_faults, release_name


def roll_back(store: Store, name: str | None, person: str) -> list[str]:
    """`name` is a release or a model; or a kind of model, or None, for the one before the current one.

    Returns what was done, a line for each step.
    """
    if name and is_model_name(name):
        return [_roll_back_model(store, name, person)]
    pointer = releases.read_pointer(store)
    if not pointer.current:
        raise AnlamError(f"{store.location} holds no release yet")
    ref, was = pointer.ref_named(name) if name else pointer.versions.before_current, release_name(pointer.current)
    if not ref:
        raise AnlamError(f"there is no release before {was}: run the right month or inputs first, then roll back")
    if ref == pointer.current:
        return [f"{was} is the current release already."]
    if faults := release_faults(store, ref):
        raise AnlamError(f"{describe_damage(ref, faults)}: name another")
    releases.choose_release(store, ref, person, replacing=pointer.current)
    return [f"The current release is now {release_name(ref)}, in place of {was}.", *_follow_releases(store, person)]


def _roll_back_model(store: Store, name: str, person: str) -> str:
    kind = kind_of(name)
    versions, known = models.read_pointer(store).versions(kind), named_models(store)
    chosen = versions.before_current if name == kind else name
    if chosen is None:
        raise AnlamError(f"there is no {kind} before the current one")
    if chosen == versions.current:
        return f"{chosen} is the current {kind} already."
    if chosen not in known:
        raise AnlamError(f"there is no model {chosen!r}: `anlam releases` lists them")
    if not _is_sound(known[chosen]):
        raise AnlamError(f"{chosen} is damaged: name another")
    models.choose_model(store, chosen, person, replacing=versions.current)
    return f"The current {kind} is now {chosen}, in place of {versions.current}."


def _follow_releases(store: Store, person: str) -> list[str]:
    """A model leaves with the release that it was trained on, and comes back with it."""
    pointer, known = models.read_pointer(store), named_models(store)
    rolled_back, done = releases.read_pointer(store).versions.rolled_back, []
    for kind in pointer.evaluations:
        versions = pointer.versions(kind)
        fit = (name for name in versions.usable if name in known and known[name].scores.release not in rolled_back)
        chosen = next((name for name in fit if name == versions.current or _is_sound(known[name])), None)
        if chosen is None:
            done.append(f"{versions.current} stays, for want of another, though its release is rolled back.")
        elif chosen != versions.current:
            models.choose_model(store, chosen, person, replacing=versions.current, with_release=True)
            trained_on = release_name(known[chosen].scores.release)
            done.append(f"The current {kind} is now {chosen}, trained on {trained_on}, in place of {versions.current}.")
    return done


def _is_sound(model: Evaluated) -> bool:
    try:
        return model.evaluation.passed and not model.model.damaged_files()
    except AnlamError:
        return False
