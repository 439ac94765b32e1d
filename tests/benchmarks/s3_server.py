"""SeaweedFS on loopback, as the stack runs it, behind a relay that can add the delay of a real network."""

import asyncio
import os
import subprocess
import threading
import time
from contextlib import contextmanager, suppress

import boto3
import httpx

from tests.stack.compose import REPOSITORY, TOOLS, fresh_secrets, read_services
from tests.stack.services import VARIABLES, free_ports

CREDENTIALS = {"AWS_ACCESS_KEY_ID": "dummy", "AWS_SECRET_ACCESS_KEY": "dummy", "AWS_DEFAULT_REGION": "us-east-1"}


@contextmanager
def s3_store(folder, delay_ms):
    """Yields the address of an empty store, which this process and its children find through the environment."""
    subprocess.run(REPOSITORY / "tests/stack/install.sh", check=True)
    ports = free_ports()
    port, relayed = next(ports), next(ports)
    os.environ |= CREDENTIALS | {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{relayed}",
        "ANLAM_CACHE": str(folder / "cache"),
    }
    os.environ.pop("AWS_SESSION_TOKEN", None)
    (folder / "s3").mkdir()
    inner = ("master.port", "volume.port", "filer.port")
    flags = [f"-{flag}={next(ports)}" for flag in (*inner, *(f"{flag}.grpc" for flag in (*inner, "s3.port")))]
    flags += [f"-dir={folder / 's3'}", "-s3.ip.bind=127.0.0.1", f"-s3.port={port}"]
    command = [TOOLS / "weed", *read_services(fresh_secrets() | VARIABLES)["s3"]["command"], *flags]
    threading.Thread(target=asyncio.run, args=[_relay(relayed, port, delay_ms / 1000)], daemon=True).start()
    with subprocess.Popen(command, cwd=folder / "s3", stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None and not _is_healthy(port):
                time.sleep(0.5)
            boto3.client("s3").create_bucket(Bucket="anlam")
            yield "s3://anlam/store"
        finally:
            server.kill()


def _is_healthy(port):
    with suppress(httpx.TransportError):
        return httpx.get(f"http://127.0.0.1:{port}/healthz", trust_env=False).is_success


async def _relay(port, target, delay):
    async def copy(reader, writer, delay):
        with suppress(ConnectionError):
            while data := await reader.read(2**20):
                if data.startswith(b"HTTP/1.1 "):
                    await asyncio.sleep(delay)
                writer.write(data)
                await writer.drain()
        writer.close()

    async def connect(from_client, to_client):
        from_server, to_server = await asyncio.open_connection("127.0.0.1", target)
        await asyncio.gather(copy(from_client, to_server, 0), copy(from_server, to_client, delay))

    await (await asyncio.start_server(connect, "127.0.0.1", port, backlog=512)).serve_forever()
