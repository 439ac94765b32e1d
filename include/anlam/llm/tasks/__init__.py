"""What an LLM is asked. A task is a module, named after its subject, whose `TASK` is a `Task`."""

from importlib import import_module

from anlam.llm.tasks.base import Task
from anlam.run import Run

TASKS = ("extraction", "labelling", "checking")


def task_for(run: Run, subject: str, name: str = "") -> Task:
    return import_module(f"{__name__}.{subject}").TASK(run, name)
