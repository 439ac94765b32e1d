#!/bin/sh
# Builds the images and starts the services. Safe to run again, and the way to apply a new version.
set -eu
cd "$(dirname "$0")/.."

fail() {
    echo "$1" >&2
    exit 1
}

service=""
case "${1:-}" in
"") options="" ;;
gpu) options="--profile gpu" ;;
llm) options="--profile gpu --profile llm" ;;
llm-host) options="-f docker-compose.yaml -f deploy/gpu-host.yaml" service="gpu-worker vllm" ;;
gpu-host) options="-f docker-compose.yaml -f deploy/gpu-host.yaml" service=gpu-worker ;;
*) fail "usage: deploy/up.sh [gpu | llm | gpu-host | llm-host]" ;;
esac
docker compose version >/dev/null 2>&1 || fail "This needs Docker with its Compose plugin."

[ -z "$service" ] || grep -qs '^FERNET_KEY=' .env || fail "Copy .env from the main host first."
touch .env && chmod 600 .env
for secret in $(deploy/secrets.sh); do # a new version may bring a new one
    grep -q "^${secret%%=*}=" .env || printf '\n%s' "$secret" >>.env
done

docker compose $options build $service
docker compose $options up --detach --wait $service
[ -n "$service" ] || echo "Airflow is at http://localhost:8080. Log in as admin, with ADMIN_PASSWORD from .env."
