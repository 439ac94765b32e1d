"""Two labellers, one interface."""

from typing import TYPE_CHECKING

from anlam.run import Run
from anlam.settings.labeller import Vertex
from anlam.storage.plans import Subject

if TYPE_CHECKING:
    from anlam.labelling.base import Labeller


def labeller_for(run: Run, subject: Subject) -> "Labeller":
    if isinstance(run.settings.labeller, Vertex):
        from anlam.labelling.vertex.labeller import VertexLabeller

        return VertexLabeller(run, subject, run.settings.labeller)
    from anlam.labelling.offline_labeller import OfflineLabeller

    return OfflineLabeller(run, subject)
