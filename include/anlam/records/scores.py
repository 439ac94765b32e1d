"""How a model scored."""

from typing import Literal

from anlam.records.base import Stored, stored_as

TestName = Literal["wordnet", "unseen", "validation"]
TEST_TITLES: dict[TestName, str] = {
    "wordnet": "human labels, unseen terms",
    "unseen": "the corpus's labels, unseen terms",
    "validation": "the corpus's labels, unseen pairs of seen terms",
}


class Score(Stored):
    size: int
    """Pairs for the classifier, and queries for the embedder."""
    score: float


class ClassScore(Score):
    precision: float
    recall: float


class TestResult(Score):
    name: TestName
    domains: dict[str, Score]
    classes: dict[str, ClassScore] = {}
    confusion: dict[str, dict[str, int]] = {}
    """From the true label, to the answer, to the count."""
    measures: dict[str, float] = {}
    """Further figures, each under the words that describe it."""
    candidates: int = 0

    @property
    def title(self) -> str:
        return TEST_TITLES[self.name]


class Decision(Score):
    """On the pairs that decide on promotion, which are not those of any test that is reported."""

    baselines: dict[str, float] = {}
    gains: dict[str, float] = {}
    """Over each baseline: the lower end of a one-sided 95% interval."""
    acted_on: Score | None = None
    """How many synonyms and antonyms a classifier is confident of, and the share that is right."""


class Scores(Stored):
    """The facts of an evaluation."""

    kind: str
    base: str
    release: str
    metric: str
    tests: list[TestResult] = stored_as("exams")
    """The hardest first."""
    compared_with: str | None = stored_as("rival")
    """The evaluation of the model that was current at the time."""
    compared_score: float | None = stored_as("rival_score")
    own_score: float | None = None
    """On the same pairs as that."""
    trained: str | None = None
    """The digest of the model that was scored, before it learnt from all the pairs. Version 0.1 has none of these."""
    decision: Decision | None = None
    objections: list[str] = []
    """Why it is not worth promoting."""

    def __str__(self) -> str:
        test = self.tests[0]
        return f"{self.metric} {test.score:.3f} ({test.title})"
