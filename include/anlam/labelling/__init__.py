"""Two labellers, one interface."""

from typing import TYPE_CHECKING

from anlam.records.plans import Subject
from anlam.run import Run
from anlam.settings.labeller import Llm

if TYPE_CHECKING:
    from anlam.labelling.base import Labeller


def labeller_for(run: Run, subject: Subject) -> "Labeller":
    if isinstance(run.settings.labeller, Llm):
        from anlam.labelling.checked import CheckedLabeller
        from anlam.labelling.llm import LlmLabeller

        settings = run.settings.labeller
        return CheckedLabeller(run, settings) if subject == "labelling" else LlmLabeller(run, subject, settings)
    from anlam.labelling.offline import OfflineLabeller

    return OfflineLabeller(run, subject)
