# The GPU worker alone, on another machine. An SSH tunnel brings the main host's services to this one's loopback.
services:
  gpu-worker:
    network_mode: host
    extra_hosts: ["postgres:127.0.0.1", "redis:127.0.0.1", "s3:127.0.0.1", "api-server:127.0.0.1"]
    depends_on: !reset {}
    # On the host's network, the log server would listen on every interface.
    command: airflow celery worker --queues gpu --concurrency 1 --pid /run/anlam/worker.pid --skip-serve-logs
