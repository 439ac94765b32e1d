"""How a model scored."""

from typing import Literal

from anlam.storage.manifest import Stored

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
