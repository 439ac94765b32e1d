"""Imported once by a Celery worker, so that the tasks forked from it do not each spend seconds on these.

Nothing here may run a polars query, open a connection or touch CUDA: none of them survives a fork.
"""

from importlib import import_module
from pkgutil import iter_modules

from anlam import stages

for module in (
    "anlam_airflow.operators",
    "anlam.llm.providers.openai",
    "anlam.llm.providers.vertex",
    *(stage.name for stage in iter_modules(stages.__path__, "anlam.stages.")),
    "anlam.storage.s3",
    "google.cloud.aiplatform_v1",
    "google.cloud.storage",
):
    import_module(module)

import_module("anlam.gates.validation").batch_definition()  # Great Expectations' context
