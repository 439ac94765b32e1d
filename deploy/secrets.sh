#!/bin/sh
# Prints a fresh set of secrets, in the form of a .env file.
set -eu

for name in ADMIN_PASSWORD POSTGRES_PASSWORD REDIS_PASSWORD S3_SECRET_KEY; do
    echo "$name=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')"
done
for name in API_SECRET_KEY JWT_SECRET SERVE_TOKEN; do
    echo "$name=$(od -An -N32 -tx1 /dev/urandom | tr -d ' \n')"
done
echo "FERNET_KEY=$(head -c 32 /dev/urandom | base64 | tr '+/' '-_')"
