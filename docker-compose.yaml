# Start with deploy/up.sh, which writes the secrets to .env. The stack tests run these same settings and commands.
name: anlam

x-store: &store
  ANLAM_CONFIG: /etc/anlam/anlam.toml
  ANLAM_CACHE: /var/cache/anlam

  # For the logs, and for the store unless connections.aws names another server.
  AWS_ENDPOINT_URL: http://s3:8333
  AWS_DEFAULT_REGION: us-east-1
  AWS_ACCESS_KEY_ID: anlam-store
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?run deploy/up.sh}

x-environment: &environment
  <<: *store
  ANLAM_LATE_AFTER_HOURS: ${ANLAM_LATE_AFTER_HOURS:-72}
  HF_HOME: /var/cache/anlam/huggingface
  OPENAI_API_KEY: ${OPENAI_API_KEY:-}

  AIRFLOW__CORE__EXECUTOR: CeleryExecutor
  AIRFLOW__CORE__AUTH_MANAGER: airflow.providers.fab.auth_manager.fab_auth_manager.FabAuthManager
  AIRFLOW__CORE__DAGS_FOLDER: /opt/airflow/dags
  AIRFLOW__CORE__LOAD_EXAMPLES: "false"
  AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://api-server:8080/execution/
  AIRFLOW__CORE__FERNET_KEY: ${FERNET_KEY:?run deploy/up.sh}
  AIRFLOW__API__BASE_URL: ${ANLAM_URL:-http://localhost:8080}
  AIRFLOW__API__SECRET_KEY: ${API_SECRET_KEY:?run deploy/up.sh}
  AIRFLOW__API_AUTH__JWT_SECRET: ${JWT_SECRET:?run deploy/up.sh}
  AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql+psycopg://airflow:${POSTGRES_PASSWORD:?run deploy/up.sh}@postgres:5432/airflow
  AIRFLOW__CELERY__BROKER_URL: redis://:${REDIS_PASSWORD:?run deploy/up.sh}@redis:6379/0

  # A task that no worker takes is queued anew each hour, without end: so training outwaits an absent GPU worker.
  # Its token expires with that hour, so the check must come within the 10 seconds of leeway that tokens have.
  AIRFLOW__SCHEDULER__TASK_QUEUED_TIMEOUT: "3600"
  AIRFLOW__SCHEDULER__TASK_QUEUED_TIMEOUT_CHECK_INTERVAL: "5"
  AIRFLOW__SCHEDULER__NUM_STUCK_IN_QUEUED_RETRIES: "1000000"
  # Redis hands a task out again if it runs for longer than this: a week, beyond any task's own timeout.
  AIRFLOW__CELERY_BROKER_TRANSPORT_OPTIONS__VISIBILITY_TIMEOUT: "604800"

  # Each task is a fork of its worker, and so starts with these imported.
  AIRFLOW__CELERY__EXTRA_CELERY_CONFIG: '{"imports": ["anlam_airflow.preload"]}'

  AIRFLOW__LOGGING__REMOTE_LOGGING: "true"
  AIRFLOW__LOGGING__REMOTE_BASE_LOG_FOLDER: s3://anlam/logs

x-health: &health
  interval: 30s
  timeout: 30s
  retries: 5
  start_period: 2m

x-airflow: &airflow
  image: anlam:cpu
  platform: linux/amd64 # akana has no wheel for ARM
  pull_policy: never
  init: true
  restart: unless-stopped
  environment: *environment
  volumes:
    - &settings ./deploy/settings:/etc/anlam:ro
  depends_on:
    init: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

x-worker: &worker
  <<: *airflow
  tmpfs: [/run/anlam:mode=1777] # a killed worker's pid file must not outlive it
  stop_grace_period: 1m
  depends_on:
    api-server: { condition: service_healthy }
  healthcheck:
    <<: *health
    test: celery --app airflow.providers.celery.executors.celery_executor.app inspect ping --timeout 10 --destination "celery@$$HOSTNAME"

services:
  postgres:
    image: postgres:15-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: airflow
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    ports: ["127.0.0.1:15432:5432"]
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      <<: *health
      test: pg_isready --host 127.0.0.1 --port 5432 --username airflow

  redis:
    image: redis:7.2-bookworm
    restart: unless-stopped
    command: redis-server --port 6379 --dir /data --appendonly yes --requirepass ${REDIS_PASSWORD}
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    ports: ["127.0.0.1:16379:6379"]
    volumes: [redis:/data]
    healthcheck:
      <<: *health
      test: redis-cli -p 6379 ping | grep PONG

  # SeaweedFS's other ports ask for no credentials, and it opens a gRPC port wherever it serves S3. So it has no
  # network, and `s3` relays that one protocol from its socket.
  seaweedfs:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    network_mode: none
    command: >-
      server -dir=/data -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.peers=none -master.telemetry=false
      -master.volumePreallocate=false -master.volumeSizeLimitMB=1024 -volume.max=1000 -volume.preStopSeconds=0
      -filer -s3 -s3.port=8334 -s3.port.iceberg=0 -s3.localSocket=/data/s3.sock
    environment:
      AWS_ACCESS_KEY_ID: anlam-store
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY}
    volumes: [s3:/data]
    healthcheck:
      <<: *health
      test: wget -q -O /dev/null http://127.0.0.1:8334/healthz

  s3:
    image: alpine/socat:1.8.0.3
    restart: unless-stopped
    command: -b 262144 TCP-LISTEN:8333,bind=0.0.0.0,fork,reuseaddr,nodelay,backlog=256 UNIX-CONNECT:/seaweedfs/s3.sock
    ports: ["127.0.0.1:8333:8333"]
    volumes: [s3:/seaweedfs:ro]
    depends_on:
      seaweedfs: { condition: service_healthy }
    healthcheck:
      <<: *health
      test: wget -q -O /dev/null http://127.0.0.1:8333/healthz

  init:
    <<: *airflow
    build: { context: ., target: cpu }
    restart: "no"
    command: sh /opt/deploy/init.sh
    environment:
      <<: *environment
      ADMIN_PASSWORD: ${ADMIN_PASSWORD:?run deploy/up.sh}
    depends_on:
      postgres: { condition: service_healthy }
      s3: { condition: service_healthy }

  api-server:
    <<: *airflow
    command: airflow api-server --host 0.0.0.0 --port 8080
    ports: ["127.0.0.1:8080:8080"]
    healthcheck:
      <<: *health
      test: python -c "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/api/v2/version')"

  scheduler:
    <<: *airflow
    command: airflow scheduler
    healthcheck:
      <<: *health
      test: airflow jobs check --job-type SchedulerJob --local

  dag-processor:
    <<: *airflow
    command: airflow dag-processor
    healthcheck:
      <<: *health
      test: airflow jobs check --job-type DagProcessorJob --local

  triggerer:
    <<: *airflow
    command: airflow triggerer
    healthcheck:
      <<: *health
      test: airflow jobs check --job-type TriggererJob --local

  worker:
    <<: *worker
    command: >-
      airflow celery worker --queues ${WORKER_QUEUES:-default} --concurrency ${WORKER_CONCURRENCY:-4}
      --pid /run/anlam/worker.pid
    volumes: [*settings, worker-cache:/var/cache/anlam]

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    image: anlam:gpu
    build:
      context: .
      target: gpu
      args: { TORCH_GPU_INDEX: "${TORCH_GPU_INDEX:-}" }
    command: airflow celery worker --queues gpu --concurrency 1 --pid /run/anlam/worker.pid
    volumes: [*settings, gpu-cache:/var/cache/anlam]
    shm_size: 2gb
    deploy: &gpu
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

  serve:
    <<: *airflow
    command: anlam serve --host 0.0.0.0 --port 8090
    environment:
      <<: *store
      ANLAM_TOKEN: ${SERVE_TOKEN:?run deploy/up.sh}
    ports: ["127.0.0.1:8090:8090"]
    volumes: [*settings, serve-cache:/var/cache/anlam]
    depends_on:
      init: { condition: service_completed_successfully }
    healthcheck:
      <<: *health
      test: python -c "import urllib.request as r; r.urlopen('http://127.0.0.1:8090/health')"

  # It takes its share of the card when it starts, and never more. The rest, 20 GB of an L40S, is training's.
  vllm:
    profiles: [llm]
    image: vllm/vllm-openai:v0.13.0
    restart: unless-stopped
    command: >-
      --model ${VLLM_MODEL:-Qwen/Qwen3-14B-FP8} --served-model-name ${VLLM_MODEL:-Qwen/Qwen3-14B-FP8}
      --port 8000 --max-model-len 8192 --gpu-memory-utilization ${VLLM_GPU_SHARE:-0.55}
      --structured-outputs-config '{"backend": "xgrammar", "disable_any_whitespace": true}'
    environment:
      VLLM_API_KEY: ${OPENAI_API_KEY:-}
      VLLM_NO_USAGE_STATS: "1"
      HF_HUB_DISABLE_TELEMETRY: "1"
    ports: ["127.0.0.1:8000:8000"]
    volumes: [vllm-cache:/root/.cache]
    shm_size: 2gb
    deploy: *gpu
    healthcheck:
      <<: *health
      start_period: 30m # it downloads the model first
      test: python3 -c "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"

volumes:
  postgres:
  redis:
  s3:
  worker-cache:
  serve-cache:
  gpu-cache:
  vllm-cache:
