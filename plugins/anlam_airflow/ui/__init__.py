"""The tab on a DAG run, and a local Airflow to show it in."""
