"""Keeping the current release in memory, whatever becomes of the store."""

import gc
import logging
from threading import Event, Thread

from anlam.applications.current import Follower
from anlam.applications.guesses import prepare_models
from anlam.applications.thesaurus import Thesaurus
from anlam.settings import Settings
from anlam.storage.releases import release_name

log = logging.getLogger(__name__)

SECONDS_BETWEEN_LOOKS = 2


class Following(Thread):
    def __init__(self, settings: Settings, seconds: float = SECONDS_BETWEEN_LOOKS) -> None:
        super().__init__(daemon=True)
        self.follower, self.seconds, self.stopped = Follower(settings), seconds, Event()
        self.problem: str | None = None
        """Why the last look failed."""

    @property
    def thesaurus(self) -> Thesaurus | None:
        return self.follower.thesaurus

    def run(self) -> None:
        while not self.stopped.wait(self.seconds):
            self.look()

    def look(self) -> None:
        try:
            before = id(self.thesaurus)
            if id(self.follower.refresh(_prepare)) != before:
                gc.collect()  # the last release's indexes refer to each other
            self.problem = None
        except Exception as error:  # whatever it is, the release in memory is still good
            if str(error) != self.problem:
                log.warning("%s: %s", "The last release is still served" if self.thesaurus else "Waiting", error)
            self.problem = str(error)


def _prepare(thesaurus: Thesaurus) -> None:
    thesaurus.read_all()
    prepare_models(thesaurus)
    log.info("Serving the release %s", release_name(thesaurus.release.ref))
