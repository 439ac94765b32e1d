#!/bin/sh
# Installs the servers and the browser that the stack tests start, on Debian. Does nothing when all is there.
set -eu
tools="$(cd "$(dirname "$0")/../.." && pwd)/build/stack-tools"

packages=""
ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || packages="$packages postgresql"
command -v redis-server >/dev/null || packages="$packages redis-server"
command -v socat >/dev/null || packages="$packages socat"
command -v chromium >/dev/null || packages="$packages chromium"
if [ -n "$packages" ]; then
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get update -qq
    # shellcheck disable=SC2086
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $packages
fi

if ! [ -x "$tools/bin/weed" ] || ! [ -x "$tools/bin/docker-compose" ] || ! [ -x "$tools/bin/llama-server" ]; then
    if ! command -v micromamba >/dev/null; then
        echo "SeaweedFS, docker-compose and llama.cpp come from conda-forge: install micromamba, then run this again." >&2
        exit 1
    fi
    micromamba create --quiet --yes --prefix "$tools" --channel conda-forge seaweedfs docker-compose 'llama.cpp=*=cpu*'
fi

engine=/var/tmp/anlam-opensearch # it refuses to run as root, so it must be where any user can read it
[ -x "$engine/bin/opensearch" ] || micromamba create --quiet --yes --prefix "$engine" --channel conda-forge opensearch
mkdir -p "$engine/libexec/opensearch/plugins" # the package lacks it, and the server does not start without it
