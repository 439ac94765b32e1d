"""Keeping a model with its scores, and making it the current one."""

import logging

from anlam.handoffs.models import EVALUATION
from anlam.records.scores import Scores
from anlam.run import Run
from anlam.stages.models.card import model_card
from anlam.storage import models, releases
from anlam.storage.models import Evaluated, named_models, promote_models, promoted_models
from anlam.storage.output import Output

log = logging.getLogger(__name__)


def record_evaluation(run: Run, model: Output, scores: Output) -> Output:
    """All that a later comparison needs, so that the work can be pruned."""
    recipe = EVALUATION.recipe(run.store, 2, {"model": model, "scores": scores})
    if done := recipe.find():
        return done
    scored = Scores.model_validate(scores.facts)
    card = model_card(scored.kind, run.settings.language, model.facts, scored).encode()
    tables = {name: scores.table(name) for name in EVALUATION.tables}
    return recipe.write(tables, {"README.md": lambda path: path.write_bytes(card)}, scores.facts)


def promote(run: Run, embedder: Output, classifier: Output) -> list[str]:
    """Returns the kinds whose new model is now the current one."""
    winners, current = [], promoted_models(run.store)
    for new in map(Evaluated, (embedder, classifier)):
        if objections := _rolled_back(run, new) or new.scores.objections:
            kind = new.scores.kind
            outcome = "The current one stays" if kind in current else "The applications go without one"
            log.warning("The new %s is not promoted: %s. %s", kind, "; ".join(objections), outcome)
        else:
            winners.append(new)
    promote_models(run.store, winners, run.id)
    return [winner.scores.kind for winner in winners]


def _rolled_back(run: Run, new: Evaluated) -> list[str]:
    """A run never undoes a rollback."""
    release, rolled_back = new.scores.release, models.read_pointer(run.store).rolled_back
    if release in releases.read_pointer(run.store).versions.rolled_back:
        return [f"it was trained on {releases.release_name(release)}, which has been rolled back"]
    same = (name for name, earlier in named_models(run.store).items() if earlier.digest == new.digest)
    return [f"it is {name}, which has been rolled back" for name in same if name in rolled_back]
