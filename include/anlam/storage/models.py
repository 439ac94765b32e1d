"""Which models are promoted, and how they scored. Reading this imports neither torch nor polars."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from anlam.errors import AnlamError
from anlam.storage.manifest import Format, Stored
from anlam.storage.output import Output, open_output
from anlam.storage.store import Store, as_json

POINTER = "models/current.json"

ExamName = Literal["wordnet", "unseen", "validation"]
EXAMS: dict[ExamName, str] = {
    "wordnet": "human labels, unseen terms",
    "unseen": "the corpus's labels, unseen terms",
    "validation": "the corpus's labels, unseen pairs of seen terms",
}


class Part(Stored):
    size: int
    """Pairs for the classifier, and queries for the embedder."""
    score: float


class ClassScore(Part):
    precision: float
    recall: float


class Exam(Part):
    name: ExamName
    domains: dict[str, Part]
    classes: dict[str, ClassScore] = {}
    confusion: dict[str, dict[str, int]] = {}
    """From the true label, to the answer, to the count."""
    measures: dict[str, float] = {}
    """Further figures, each under the words that describe it."""
    candidates: int = 0

    @property
    def title(self) -> str:
        return EXAMS[self.name]


class Scores(Stored):
    """The facts of an evaluation."""

    kind: str
    base: str
    release: str
    metric: str
    exams: list[Exam]
    """The hardest first."""
    rival: str | None
    """The evaluation of the model that was current at the time."""
    rival_score: float | None
    """What that model scores on the first of these exams."""

    @property
    def is_no_worse(self) -> bool:
        return self.rival_score is None or self.exams[0].score >= self.rival_score

    def __str__(self) -> str:
        exam = self.exams[0]
        return f"{self.metric} {exam.score:.3f} ({exam.title})"


class Pointer(Stored):
    format: Format = 1
    evaluations: dict[str, str] = {}
    """For `embedder` and `classifier`, the evaluation that promoted it."""


@dataclass(frozen=True)
class Evaluated:
    evaluation: Output

    @property
    def scores(self) -> Scores:
        return Scores.model_validate(self.evaluation.facts)

    @property
    def model(self) -> Output:
        return self.evaluation.input("model")

    @property
    def address(self) -> str:
        """Of the model's folder in the store."""
        return self.evaluation.store.address(f"{self.model.manifest.folder}/model")

    def folder(self) -> Path:
        """On this machine, checked, and ready for sentence-transformers."""
        return self.model.folder("model")

    def card(self) -> Path:
        return self.evaluation.path("README.md")


def promoted_models(store: Store) -> dict[str, Evaluated]:
    """By kind. Empty until a training run has ended."""
    pointer = store.load(POINTER, Pointer) or Pointer()
    return {kind: Evaluated(open_output(store, ref)) for kind, ref in pointer.evaluations.items()}


def promote_models(store: Store, winners: list[Evaluated]) -> None:
    """In one write, and only over the very models that they were compared with."""

    def replace(data: bytes | None) -> bytes:
        current = Pointer.model_validate_json(data).evaluations if data else {}
        for winner in winners:
            kind, ref = winner.scores.kind, winner.evaluation.ref
            if current.get(kind) not in (ref, winner.scores.rival):
                raise AnlamError(f"another {kind} was promoted meanwhile: clear {kind}.evaluate, to compare with it")
            current = current | {kind: ref}
        return as_json(Pointer(evaluations=current))

    store.update(POINTER, replace)
