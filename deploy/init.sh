#!/bin/sh
# Makes the tables, the pools, the first user and the bucket. What exists is kept.
set -eu

airflow db migrate
airflow pools import "$(dirname "$0")/pools.json"
# Airflow shows a plugin's tab only to those who may list the plugins.
airflow sync-perm
airflow roles add-perms Viewer User --action can_read --resource Plugins
airflow users create --username admin --password "$ADMIN_PASSWORD" --role Admin \
    --firstname Admin --lastname anlam --email admin@localhost
python - <<'PYTHON'
import boto3

s3 = boto3.client("s3")
if "anlam" not in [bucket["Name"] for bucket in s3.list_buckets()["Buckets"]]:
    s3.create_bucket(Bucket="anlam")
PYTHON
