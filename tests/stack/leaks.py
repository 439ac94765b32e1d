"""Looking for the cluster's secrets wherever they must not be."""

from anlam.storage.s3 import S3Store

# All but those that are meant to hold secrets.
TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename NOT IN ('connection', 'session')"


def everything_written(cluster):
    services, bucket = cluster.services, S3Store("s3://anlam", cluster.s3)
    return {
        **{key: bucket.read(key) for key in bucket.keys("")},
        **{str(path): path.read_bytes() for path in services.folder.glob("**/logs/**/*.log")},
        **{
            table: str(services.sql(f'SELECT row::text FROM "{table}" AS row')).encode()
            for (table,) in services.sql(TABLES)
        },
    }


def assert_no_secret_was_written(cluster):
    written = everything_written(cluster)
    assert any(b"releases/" in data for place, data in written.items() if place.startswith("xcom"))
    assert any(place.startswith("logs/") for place in written)
    assert any(place.endswith("corpus.jsonl") for place in written)
    found = [
        (place, secret) for place, data in written.items() for secret in cluster.secrets if secret.encode() in data
    ]
    assert not found, f"secrets were written to {found}"
