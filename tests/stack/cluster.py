"""The running stack as an operator has it: Airflow's REST API, the bucket and the settings file."""

import json
from dataclasses import dataclass
from urllib.parse import quote
from uuid import uuid4

import boto3
import httpx

from anlam.storage.s3 import S3Store
from tests.fakes.project import Project

REFRESH, TRAINING = "corpus_refresh", "model_training"
ENDED = ("success", "failed")


class Cluster:
    def __init__(self, services):
        self.services, self.wait_for = services, services.wait_for
        self.passwords = {"admin": services.secrets["ADMIN_PASSWORD"]}
        self.secrets = list(services.secrets.values())
        self.admin = self.client("admin")
        given = services.environment("worker")
        self.s3_login = {
            "aws_access_key_id": given["AWS_ACCESS_KEY_ID"],
            "aws_secret_access_key": given["AWS_SECRET_ACCESS_KEY"],
            "endpoint_url": given["AWS_ENDPOINT_URL"],
            "region_name": given["AWS_DEFAULT_REGION"],
        }
        self.s3 = boto3.Session().client("s3", **self.s3_login)

    def client(self, user=None):
        # A fresh connection each time, or the server might close an idle one under a request.
        client = httpx.Client(base_url=self.services.url, timeout=300, headers={"Connection": "close"}, trust_env=False)
        if user:
            reply = client.post("/auth/token", json={"username": user, "password": self.passwords[user]})
            client.headers["Authorization"] = f"Bearer {reply.raise_for_status().json()['access_token']}"
        return client

    def call(self, method, path, body=None, **query):
        reply = self.admin.request(method, path if path[0] == "/" else f"/api/v2/{path}", json=body, params=query)
        assert reply.is_success, f"{method} {path}: {reply.status_code} {reply.text}"
        return reply.json() if reply.content else None

    def new_secret(self):
        self.secrets.append(uuid4().hex)
        return self.secrets[-1]

    def add_user(self, role):
        name = f"{role.lower()}-{uuid4().hex[:6]}"
        self.passwords[name] = self.new_secret()
        person = {"username": name, "first_name": name, "last_name": role, "email": f"{name}@example.com"}
        self.call("POST", "/auth/fab/v1/users", person | {"password": self.passwords[name], "roles": [{"name": role}]})
        return name

    def add_connection(self, name, kind, extra=None, **fields):
        body = {"connection_id": name, "conn_type": kind, "extra": json.dumps(extra or {}), **fields}
        self.call("PATCH", "connections", {"actions": [_overwrite(body)]})

    def new_project(self, **settings):
        """Points the cluster at an empty store, with inputs that only the bucket holds."""
        root = f"s3://anlam/{uuid4().hex[:8]}"
        project = Project(self.services.folder / "project", **settings)
        self.inputs, self.store = S3Store(f"{root}/inputs", self.s3), S3Store(f"{root}/store", self.s3)
        for name in ("terms.txt", "statutes/piyasa.md", "dictionary.csv"):
            self.inputs.upload(name, project.folder / name)
        self.inputs.upload("model.bin", project.settings.vectors.model)
        inputs = {role: [self.inputs.address(name)] for role, (name,) in project.document["inputs"].items()}
        project.configure(store=self.store.location, inputs=inputs, vectors={"model": self.inputs.address("model.bin")})
        return project

    def pause(self, dag, paused=True):
        self.wait_for(f"{dag} to be parsed", lambda: self._is_parsed(dag))
        self.call("PATCH", f"dags/{dag}", {"is_paused": paused})

    def _is_parsed(self, dag):
        errors = self.services.sql("SELECT stacktrace FROM import_error")
        assert not errors, errors
        return self.services.sql("SELECT 1 FROM serialized_dag WHERE dag_id = %s", dag)

    def start_refresh(self):
        """The first is the schedule's own run, which unpausing sets off. Later ones are triggered by hand."""
        self.pause(REFRESH, False)
        if self.services.sql("SELECT 1 FROM dag_run WHERE dag_id = %s AND end_date IS NOT NULL", REFRESH):
            run = self.call("POST", f"dags/{REFRESH}/dagRuns", {"logical_date": None})
            return DagRun(self, REFRESH, run["dag_run_id"])
        return self.latest_run(REFRESH, "scheduled")

    def latest_run(self, dag, kind):
        query = "SELECT run_id FROM dag_run WHERE dag_id = %s AND run_type = %s ORDER BY id DESC"
        return DagRun(self, dag, self.wait_for(f"a {kind} run", lambda: self.services.sql(query, dag, kind))[0][0])


def _overwrite(entity):
    return {"action": "create", "entities": [entity], "action_on_existence": "overwrite"}


@dataclass
class DagRun:
    """Watched through the database, which costs the stack far less than the API."""

    cluster: Cluster
    dag: str
    id: str

    @property
    def path(self):
        return f"dags/{self.dag}/dagRuns/{quote(self.id)}"

    @property
    def page(self):
        return f"/dags/{self.dag}/runs/{quote(self.id)}"

    def sql(self, query, *parameters):
        return self.cluster.services.sql(f"{query} WHERE dag_id = %s AND run_id = %s", *parameters, self.dag, self.id)

    @property
    def state(self):
        return self.sql("SELECT state FROM dag_run")[0][0]

    def tasks(self, column="state"):
        rows = self.sql(f"SELECT task_id, region_index, {column}, working_set FROM task_instance")
        return {(task, index): value for task, index, value, is_latest_try in rows if is_latest_try}

    def tasks_in(self, state):
        return sorted(task for task, found in self.tasks().items() if found == state)

    def wait_until(self, what, condition):
        def check():
            has_ended, result = self.state in ENDED, condition()
            assert result or not has_ended, f"the run ended before {what}\n{self._failures()}"
            return result

        return self.cluster.wait_for(what, check)

    def wait_to_end(self, expected="success"):
        self.cluster.wait_for(f"{self.id} to end", lambda: self.state in ENDED)
        assert self.state == expected, f"the run is {self.state}\n{self._failures()}"

    def wait_for_rerun(self, task, index=-1, expected="success"):
        """A cleared task has its next try's number at once, and the run is queued in the same transaction."""
        self.cluster.wait_for(f"{task} to run again", lambda: self.tasks("try_number")[task, index] > 1)
        self.wait_to_end(expected)

    def clear(self, task):
        body = {"dag_run_id": self.id, "task_ids": [task], "include_downstream": True, "only_failed": False}
        self.cluster.call("POST", f"dags/{self.dag}/clearTaskInstances", body | {"dry_run": False})

    def log(self, task, index=-1):
        attempt = self.tasks("try_number")[task, index]
        return self.cluster.call("GET", f"{self.path}/taskInstances/{task}/logs/{attempt}", map_index=index)["content"]

    def _failures(self):
        lines = ((task, line) for task in self.tasks_in("failed") for line in self.log(*task)[-15:])
        return "\n".join(f"{task}: {line['event']} {line.get('error_detail', '')}" for task, line in lines)

    def age(self, column, tasks, hours):
        """Moves a time into the past, so that Airflow's real timeouts need no waiting for."""
        change = f"UPDATE task_instance SET {column} = {column} - %s * interval '1 hour'"
        for task in tasks:  # one by one, which cannot deadlock with the scheduler
            self.cluster.services.sql(
                f"{change} WHERE run_id = %s AND task_id = %s AND working_set", hours, self.id, task
            )
