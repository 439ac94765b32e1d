"""Run first by each service's Python. Airflow makes millions of objects, which every collection goes through."""

import gc

gc.set_threshold(100_000)
