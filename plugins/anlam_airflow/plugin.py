"""What anlam adds to Airflow. Every Airflow process loads this, so it imports nothing heavy."""

from airflow.plugins_manager import AirflowPlugin


class AnlamPlugin(AirflowPlugin):
    name = "anlam"
