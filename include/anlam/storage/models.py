"""Which models are promoted, and which are current. Reading this imports neither torch nor polars."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from anlam.errors import AnlamError
from anlam.records.base import Stored
from anlam.records.scores import Scores
from anlam.storage.base import Store, as_json
from anlam.storage.history import Event, Versions
from anlam.storage.manifest import Format
from anlam.storage.output import Output, find_output

POINTER = "models/current.json"


class Pointer(Stored):
    format: Format = 1
    evaluations: dict[str, str] = {}
    """For `embedder` and `classifier`, the evaluation of the current model."""
    promoted: dict[str, str] = {}
    """From a name such as `embedder/v2` to its evaluation, oldest first."""
    rolled_back: list[str] = []
    """By name. Those that only left with their release are not listed, and come back with it."""
    history: list[Event] = []

    def versions(self, kind: str) -> Versions:
        names = [name for name in self.promoted if kind_of(name) == kind]
        current = next((name for name in names if self.promoted[name] == self.evaluations.get(kind)), None)
        return Versions(names, current, self.rolled_back)

    def after(self, event: Event, ref: str, **changes: object) -> "Pointer":
        """With the event's version as the current one of its kind."""
        kind, promoted = kind_of(event.version), self.promoted | {event.version: ref}
        lists = {"evaluations": self.evaluations | {kind: ref}, "promoted": promoted, "history": [*self.history, event]}
        return self.model_copy(update=lists | changes)


def is_model_name(name: str) -> bool:
    return kind_of(name) in ("embedder", "classifier")


def kind_of(name: str) -> str:
    return name.partition("/")[0]


@dataclass(frozen=True)
class Evaluated:
    evaluation: Output

    @property
    def scores(self) -> Scores:
        return Scores.model_validate(self.evaluation.facts)

    @cached_property
    def model(self) -> Output:
        return self.evaluation.input("model")

    @property
    def digest(self) -> str:
        """Of the model."""
        return self.evaluation.manifest.inputs["model"]

    @property
    def address(self) -> str:
        """Of the model's folder in the store."""
        return self.evaluation.store.address(f"{self.model.manifest.folder}/model")

    def folder(self) -> Path:
        """On this machine, checked, and ready for sentence-transformers."""
        return self.model.folder("model")

    def card(self) -> Path:
        return self.evaluation.path("README.md")


def read_pointer(store: Store) -> Pointer:
    return _parsed(store, store.read(POINTER))


def _parsed(store: Store, data: bytes | None) -> Pointer:
    pointer = store.parse(POINTER, Pointer, data) or Pointer()
    return pointer if pointer.promoted else _with_predecessors(store, pointer)


def _with_predecessors(store: Store, pointer: Pointer) -> Pointer:
    """Version 0.1 named only the current models. Each one's scores name the model that it replaced."""
    evaluations: dict[str, str] = {}
    promoted: dict[str, str] = {}
    for kind, newest in pointer.evaluations.items():
        refs: list[str] = []
        ref: str | None = newest
        while ref and (evaluation := find_output(store, ref)):
            refs, ref = [ref, *refs], evaluation.facts.get("rival")
        evaluations |= {kind: newest} if refs else {}
        promoted |= {f"{kind}/v{number}": ref for number, ref in enumerate(refs, 1)}
    return Pointer(evaluations=evaluations, promoted=promoted)


def _update(store: Store, change: Callable[[Pointer], Pointer]) -> None:
    store.update(POINTER, lambda data: as_json(change(_parsed(store, data))))


def promoted_models(store: Store) -> dict[str, Evaluated]:
    """The current ones, by kind. Empty until a training run has ended."""
    models = {}
    for kind, ref in read_pointer(store).evaluations.items():
        if (evaluation := find_output(store, ref)) is None or not evaluation.passed:
            raise AnlamError(f"the current {kind} is damaged ({store.address(ref)}): `anlam doctor` says what to do")
        models[kind] = Evaluated(evaluation)
    return models


def named_models(store: Store) -> dict[str, Evaluated]:
    """Every promoted model that is still there, oldest first."""
    found = {name: find_output(store, ref) for name, ref in read_pointer(store).promoted.items()}
    return {name: Evaluated(evaluation) for name, evaluation in found.items() if evaluation}


def promote_models(store: Store, winners: list[Evaluated], run_id: str) -> None:
    """In one write, and only over the very models that they were compared with."""

    def promote(pointer: Pointer) -> Pointer:
        for winner in winners:
            kind, ref = winner.scores.kind, winner.evaluation.ref
            if pointer.evaluations.get(kind) == ref:
                continue
            if pointer.evaluations.get(kind) != winner.scores.compared_with:
                raise AnlamError(f"another {kind} is current by now: clear {kind}.evaluate, to compare with it")
            given = {*pointer.promoted, *(event.version for event in pointer.history)}
            last = max((int(name.rpartition("v")[2]) for name in given if kind_of(name) == kind), default=0)
            replaced = pointer.versions(kind).current
            event = Event(action="publish", version=f"{kind}/v{last + 1}", replaced=replaced, by=run_id)
            pointer = pointer.after(event, ref)
        return pointer

    _update(store, promote)


def choose_model(store: Store, name: str, person: str, *, replacing: str | None, with_release: bool = False) -> None:
    """`replacing` is the model that the person saw as current."""

    def choose(pointer: Pointer) -> Pointer:
        versions = pointer.versions(kind_of(name))
        if versions.current != replacing or name not in versions.names:
            raise AnlamError("the models have changed meanwhile: look at them again")
        rolled_back = pointer.rolled_back if with_release else versions.rolled_back_by_choosing(name)
        event = Event(action="rollback", version=name, replaced=replacing, by=person)
        return pointer.after(event, pointer.promoted[name], rolled_back=rolled_back)

    _update(store, choose)


def unlist_models(store: Store, names: Collection[str], person: str) -> None:
    """Before they are deleted. The history keeps their names from being given again."""

    def unlist(pointer: Pointer) -> Pointer:
        if any(pointer.versions(kind_of(name)).current == name for name in names):
            raise AnlamError("there has been a rollback meanwhile: prune again")
        return Pointer(
            evaluations=pointer.evaluations,
            promoted={name: ref for name, ref in pointer.promoted.items() if name not in names},
            rolled_back=[name for name in pointer.rolled_back if name not in names],
            history=[*pointer.history, *(Event(action="prune", version=name, by=person) for name in names)],
        )

    _update(store, unlist)


def move_models_out_of_work(store: Store) -> None:
    """Version 0.1 kept promoted models under `work/`, which people may delete. A damaged one stays where it is."""
    moved = {}
    for model in named_models(store).values():
        if (evaluation := model.evaluation).ref.startswith("work/"):
            with suppress(AnlamError):
                trained = model.model.copy_to(_kept(model.model.ref))
                moved[evaluation.ref] = evaluation.copy_to(_kept(evaluation.ref), model=trained.ref).ref

    def repoint(pointer: Pointer) -> Pointer:
        lists = {"evaluations": pointer.evaluations, "promoted": pointer.promoted}
        update = {field: {name: moved.get(ref, ref) for name, ref in refs.items()} for field, refs in lists.items()}
        return pointer.model_copy(update=update)

    if moved:
        _update(store, repoint)


def _kept(ref: str) -> str:
    return f"models/{ref.removeprefix('work/')}"
