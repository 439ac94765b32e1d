"""What anlam adds to Airflow. Every Airflow process loads this, so it imports nothing heavy."""

from typing import Any

from airflow.plugins_manager import AirflowPlugin


async def routes(scope: Any, receive: Any, send: Any) -> None:
    """Imported at the first request, which only the API server gets, and after it has forked."""
    from anlam_airflow.ui.routes import app

    await app(scope | {"airflow": scope["app"]}, receive, send)


class AnlamPlugin(AirflowPlugin):
    name = "anlam"
    fastapi_apps = [{"name": "anlam", "app": routes, "url_prefix": "/anlam"}]
    external_views = [
        {
            "name": "anlam",
            "destination": "dag_run",
            "url_route": "anlam",
            "href": "anlam/dags/{DAG_ID}/runs/{RUN_ID}",  # relative, since Airflow may be served under a path
            "applies_to": {"dag.dag_id": ["corpus_refresh", "model_training"]},
        }
    ]
