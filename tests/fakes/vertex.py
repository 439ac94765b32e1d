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
import threading
import time
from collections import Counter, defaultdict, deque
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import google_crc32c

from tests.fakes.batch import Fate, Job, is_importable, items_of, output_files, reply_to
from tests.fakes.teacher import Teacher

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
    "objects": ("GET", r"/storage/v1/b/([^/]+)/o"),
    "download": ("GET", r"/download/storage/v1/b/([^/]+)/o/(.+)"),
    "delete": ("DELETE", r"/storage/v1/b/([^/]+)/o/(.+)"),
}


def refusal(status, message="as scripted"):
    return status, {"error": {"code": status, "message": message}}


class FakeVertex(ThreadingHTTPServer):
    def __init__(self, teacher=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.teacher = teacher or Teacher()
        self.fate = lambda job: Fate()
        self.list_lag = 0.0
        """Seconds before a new job shows in a list."""
        self.jobs, self.objects, self.created_at = [], {}, {}
        self.answered = Counter()
        """How often each term or passage was in a row that was answered, and so billed."""
        self.rows_billed, self.tokens = 0, Counter()
        self.upsets = defaultdict(deque)
        self.lock = threading.RLock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def settings(self, **changes):
        endpoints = {"endpoint": self.url, "storage_endpoint": self.url}
        pace = {"poll_seconds": 0.02, "settle_seconds": 1.0}
        return {"kind": "vertex", "project": "test", "staging": f"gs://{BUCKET}/anlam"} | endpoints | pace | changes

    def upset(self, route, *troubles):
        """The next calls of a route each meet one trouble: a status to refuse with, "lose the reply", or a function
        that is given the means to carry the call out, after which the caller is cut off."""
        self.upsets[route].extend(troubles)

    def paid_twice(self):
        return [item for item, times in self.answered.items() if times > 1]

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
            if (fault := job.fate.spoil(number, items_of(row))) != "missing":
                replies.append(reply_to(row, fault, self.teacher, job.fate.wrong))
                usage = replies[-1].get("response", {}).get("usageMetadata", {})
                self.rows_billed += bool(usage)
                self.tokens.update(usage)
                self.answered.update([] if fault else items_of(row))
        if job.fate.code not in (3, 7, 9):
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
        if not job.fate.held:
            self._run(job)
        return 200, job.describe()

    def list(self, call, location):
        name = re.fullmatch(r'display_name="(.*)"', call.query["filter"])[1]
        shown = [job for job in self.jobs if time.monotonic() - self.created_at[job.name] >= self.list_lag]
        found = [job.describe() for job in shown if job.spec["displayName"] == name]
        if found and "pageToken" not in call.query:
            return 200, {"nextPageToken": "more"}  # a page may be empty
        return 200, {"batchPredictionJobs": found} if found else {}

    def poll(self, call, location, number):
        job = self.jobs[int(number) - 1]
        job.polls += 1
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

    def objects_in(self, call, bucket):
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


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        self.query = dict(parse_qsl(address.query))
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        for route, (method, pattern) in ROUTES.items():
            if method == self.command and (match := re.fullmatch(pattern, address.path)):
                return self._serve(route, match.groups())
        return self._reply(*refusal(404, "No such route"))

    do_POST = do_PUT = do_DELETE = do_GET

    def _serve(self, route, parts):
        def carry_out():
            with self.server.lock:
                return getattr(self.server, "objects_in" if route == "objects" else route)(self, *parts)

        with self.server.lock:
            trouble = self.server.upsets[route].popleft() if self.server.upsets[route] else None
        if trouble is None:
            self._reply(*carry_out())
        elif isinstance(trouble, int):
            self._reply(*refusal(trouble))
        else:
            carry_out() if trouble == "lose the reply" else trouble(carry_out)

    def _reply(self, status, content, headers=None):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass
