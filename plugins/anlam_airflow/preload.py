"""Imported once by a Celery worker, so that the tasks forked from it do not each spend seconds on these.

Nothing here may start a thread pool, a connection or CUDA: none of them survives a fork.
"""

from importlib import import_module

for module in (
    "anlam_airflow.operators",
    "anlam.gates.validation",
    "anlam.labelling.vertex.jobs",
    "anlam.storage.s3",
    "google.cloud.aiplatform_v1",
    "google.cloud.storage",
):
    import_module(module)
