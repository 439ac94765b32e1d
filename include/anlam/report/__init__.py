"""What people see of a run: one view, shown as text, as a tab in Airflow, and as a file beside each release."""

from anlam.run import Run
from anlam.storage.output import Output

REFRESH, TRAINING = "corpus_refresh", "model_training"


def save_report(run: Run, release: Output) -> None:
    """Written once, like the rest of a release: it tells of the run that published it."""
    from anlam.report.page import saved_page

    key = f"{release.ref}/report.html"
    if key not in run.store.keys(release.ref):
        run.store.create(key, saved_page(run, release).encode())
