"""Vertex AI batch prediction and Cloud Storage on loopback, for Google's real clients to talk to.

with FakeVertex() as google:
    google.fate = lambda job: Fate(state="FAILED", code=9) if "icra" in job.items else Fate()
    google.upset("create", "lose the reply")
    ...  # run with google.settings() under [labeller]
    assert google.paid_twice() == []
"""

import base64
import json
import re
import time
from dataclasses import replace
from urllib.parse import unquote

import google_crc32c

from tests.fakes.batch import POLLS, Fate, Job, is_importable, items_of, output_files, reply_to
from tests.fakes.model import Model
from tests.fakes.server import ScriptedServer, refusal

BUCKET = "staging"
MODELS = ("gemini-3.5-flash-lite", "gemini-3.8-flash")
JOBS = r"/v1/projects/[^/]+/locations/([^/]+)/batchPredictionJobs"
ROUTES = {
    "create": ("POST", JOBS),
    "list": ("GET", JOBS),
    "poll": ("GET", JOBS + r"/(\d+)"),
    "cancel": ("POST", JOBS + r"/(\d+):cancel"),
    "upload": ("POST", r"/upload/storage/v1/b/([^/]+)/o"),
    "resume": ("PUT", r"/upload/storage/v1/b/([^/]+)/o"),
    "list_objects": ("GET", r"/storage/v1/b/([^/]+)/o"),
    "download": ("GET", r"/download/storage/v1/b/([^/]+)/o/(.+)"),
    "delete": ("DELETE", r"/storage/v1/b/([^/]+)/o/(.+)"),
}


class FakeVertex(ScriptedServer, Model):
    routes = ROUTES

    def __init__(self, teacher=None):
        ScriptedServer.__init__(self)
        Model.__init__(self, teacher)
        self.fate = lambda job: Fate()
        self.list_lag = 0.0
        """Seconds before a new job shows in a list."""
        self.jobs, self.objects, self.created_at, self.deleted = [], {}, {}, set()

    def settings(self, **changes):
        endpoints = {"endpoint": self.url, "storage_endpoint": self.url}
        pace = {"poll_seconds": 0.02, "settle_seconds": 1.0}
        return {"kind": "vertex", "project": "test", "staging": f"gs://{BUCKET}/anlam"} | endpoints | pace | changes

    def jobs_of(self, task):
        return [job for job in self.jobs if job.task == task]

    def release(self):
        with self.lock:
            for job in self.jobs:
                self._run(job)

    def _run(self, job):
        if job.ended:
            return
        rows = self._rows(job)
        if rows is None or not all(map(is_importable, rows[:1])):
            job.fate, rows = Fate("FAILED", 9 if rows is None else 3), []
        replies = []
        for number, row in enumerate(rows[: round(len(rows) * job.fate.finished)]):
            if (fault := job.fate.spoil(number, items_of(row)) or self.spoil(items_of(row))) != "missing":
                replies.append(reply_to(row, fault, self, job.fate.wrong))
                job.succeeded += "response" in replies[-1]
        if job.fate.code not in (3, 7, 9) and job.fate.exports:
            self.objects |= output_files(job, replies)
        job.ended = True

    def _rows(self, job):
        data = self.objects.get(job.spec["inputConfig"]["gcsSource"]["uris"][0])
        return None if data is None else [json.loads(line) for line in data.splitlines()]

    def create(self, call, location):
        spec = json.loads(call.body)
        if spec["model"].rpartition("/")[2] not in MODELS:
            return refusal(404, "The PublisherModel does not exist")
        if not all(re.fullmatch(r"[a-z0-9_-]{0,63}", text) for label in spec["labels"].items() for text in label):
            return refusal(400, "Invalid label")
        job = Job(f"projects/123456/locations/{location}/batchPredictionJobs/{len(self.jobs) + 1}", spec, Fate())
        job.items = [item for row in self._rows(job) or [] for item in items_of(row)]
        job.fate = self.fate(job)
        self.jobs.append(job)
        self.created_at[job.name] = time.monotonic()
        return 200, job.describe()

    def list(self, call, location):
        name = re.fullmatch(r'display_name="(.*)"', call.query["filter"])[1]
        shown = [job for job in self.jobs if time.monotonic() - self.created_at[job.name] >= self.list_lag]
        found = [job.describe() for job in shown if job.spec["displayName"] == name and job.name not in self.deleted]
        if found and "pageToken" not in call.query:
            return 200, {"nextPageToken": "more"}  # a page may be empty
        return 200, {"batchPredictionJobs": found} if found else {}

    def poll(self, call, location, number):
        job = self.jobs[int(number) - 1]
        if job.name in self.deleted:
            return refusal(404)
        job.polls += 1
        if job.polls >= POLLS and not job.fate.held:
            self._run(job)
        return 200, job.describe()

    def cancel(self, call, location, number):
        job = self.jobs[int(number) - 1]
        if not job.ended:
            job.fate = replace(job.fate, state="CANCELLED", code=1)
            self._run(job)
        return 200, {}

    def upload(self, call, bucket):
        if call.query["uploadType"] == "resumable":
            name = json.loads(call.body)["name"]
            self.objects[f"unfinished/{name}"] = b""
            return 200, {}, {"Location": f"{self.url}/upload/storage/v1/b/{bucket}/o?name={name}"}
        boundary = b"\r\n--" + re.search(r'boundary="?([^";]+)', call.headers["Content-Type"])[1].encode()
        metadata, content = (part.partition(b"\r\n\r\n")[2] for part in call.body.split(boundary)[:2])
        return self._stored(bucket, json.loads(metadata)["name"], content)

    def resume(self, call, bucket):
        name = call.query["name"]
        content = self.objects[f"unfinished/{name}"] = self.objects[f"unfinished/{name}"] + call.body
        if call.headers["Content-Range"].endswith(f"/{len(content)}"):
            return self._stored(bucket, name, self.objects.pop(f"unfinished/{name}"))
        return 308, {}, {"Range": f"bytes=0-{len(content) - 1}"}

    def _stored(self, bucket, name, content):
        if bucket != BUCKET:
            return refusal(404, "The specified bucket does not exist")
        self.objects[f"gs://{bucket}/{name}"] = content
        return 200, {"bucket": bucket, "name": name, "crc32c": _checksum(content)}

    def list_objects(self, call, bucket):
        root = f"gs://{bucket}/"
        names = sorted(uri.removeprefix(root) for uri in self.objects if uri.startswith(root + call.query["prefix"]))
        start = int(call.query.get("pageToken", 0))
        more = {"nextPageToken": str(start + 2)} if start + 2 < len(names) else {}
        return 200, {"items": [{"name": name} for name in names[start : start + 2]]} | more

    def download(self, call, bucket, name):
        content = self.objects.get(f"gs://{bucket}/{unquote(name)}")
        return refusal(404) if content is None else (200, content, {"X-Goog-Hash": f"crc32c={_checksum(content)}"})

    def delete(self, call, bucket, name):
        return refusal(404) if self.objects.pop(f"gs://{bucket}/{unquote(name)}", None) is None else (200, {})


def _checksum(content):
    return base64.b64encode(google_crc32c.Checksum(content).digest()).decode()
