# Two targets, `cpu` and `gpu`, that differ only in their build of PyTorch.

FROM python:3.11-slim-bookworm AS builder
# fasttext is compiled on install.
RUN apt-get update && apt-get install -y --no-install-recommends g++ && rm -rf /var/lib/apt/lists/*
RUN python -m venv /opt/venv
ENV PATH=/opt/venv/bin:$PATH PIP_CONSTRAINT=/source/requirements.txt
WORKDIR /source
COPY requirements.txt ./

FROM builder AS cpu-packages
ARG TORCH_CPU_INDEX=https://download.pytorch.org/whl/cpu
RUN --mount=type=cache,target=/root/.cache/pip pip install --no-deps --index-url "$TORCH_CPU_INDEX" torch
COPY . .
RUN --mount=type=cache,target=/root/.cache/pip pip install ".[cluster]"

FROM builder AS gpu-packages
# This build brings its own CUDA libraries, so the host needs only the driver: 580 or later for the default, CUDA 13.
# For an older driver, name PyTorch's index for an older CUDA.
ARG TORCH_GPU_INDEX=
RUN --mount=type=cache,target=/root/.cache/pip pip install ${TORCH_GPU_INDEX:+--extra-index-url "$TORCH_GPU_INDEX"} torch
COPY . .
RUN --mount=type=cache,target=/root/.cache/pip pip install ".[cluster]"

FROM python:3.11-slim-bookworm AS runtime
RUN useradd --uid 50000 --create-home --home-dir /opt/airflow airflow \
    && install --directory --owner airflow /var/cache/anlam
COPY --chown=airflow dags /opt/airflow/dags
COPY --chown=airflow deploy/init.sh deploy/pools.json /opt/deploy/
ENV PATH=/opt/venv/bin:$PATH AIRFLOW_HOME=/opt/airflow PYTHONUNBUFFERED=1
WORKDIR /opt/airflow
USER airflow

FROM runtime AS gpu
COPY --from=gpu-packages /opt/venv /opt/venv

FROM runtime AS cpu
COPY --from=cpu-packages /opt/venv /opt/venv
