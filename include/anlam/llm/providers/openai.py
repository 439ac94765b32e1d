"""Any OpenAI-compatible chat server, through the official client."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

import msgspec

from anlam.llm.providers.base import CUT_OFF, NO_REPLY, Busy, ChatProvider, Refused, Reply
from anlam.llm.requests import Request
from anlam.llm.tasks.base import Task
from anlam.settings.labeller import OpenAi

KEY_VARIABLE = "OPENAI_API_KEY"
NOT_RUN = (408, 409, 425, 429, 503)
ADVICE = {
    401: f"set ${KEY_VARIABLE} to the server's key",
    402: "add credit to the account",
    403: f"check what the key in ${KEY_VARIABLE} may do",
    404: "check labeller.model and labeller.base_url, which mostly ends in /v1",
}


class Message(msgspec.Struct):
    content: str | None = None
    refusal: str | None = None


class Choice(msgspec.Struct):
    message: Message | None = None
    finish_reason: str | None = None


class Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None


class Completion(msgspec.Struct):
    choices: list[Choice] | None = None
    usage: Usage | None = None


class Row(msgspec.Struct, omit_defaults=True):
    """With no status if no reply came."""

    id: str
    status: int = 0
    body: str = ""


class OpenAiProvider(ChatProvider):
    name = "the chat server"
    settings: OpenAi
    # Ollama ignores the newer name, and would run with no cap. A server that wants it says so.
    cap_name = "max_tokens"

    @cached_property
    def _client(self) -> Any:
        from openai import OpenAI

        key, timeout = os.environ.get(KEY_VARIABLE) or "none", self.settings.timeout_seconds
        # The client's own retries would pay twice for a lost reply, and unseen.
        return OpenAI(base_url=self.settings.base_url, api_key=key, timeout=timeout, max_retries=0)

    def body(self, task: Task, request: Request) -> dict[str, Any]:
        schema = {"name": task.subject, "strict": True, "schema": _strict(task.schema)}
        thinking = self.settings.thinking
        return {
            "model": self.settings.model,
            "messages": [
                {"role": "system", "content": task.instruction},
                {"role": "user", "content": request.question},
            ],
            "response_format": {"type": "json_schema", "json_schema": schema},
            "max_tokens": request.max_output,
            **({"reasoning_effort": thinking.lower()} if thinking else {}),
        }

    def send(self, request: str, body: dict[str, Any]) -> bytes:
        from openai import APIConnectionError, APIStatusError

        cap_name = self.cap_name
        arguments = {cap_name if name == "max_tokens" else name: value for name, value in body.items()}
        try:
            with self._calling():
                reply = self._client.chat.completions.with_raw_response.create(**arguments)
            return msgspec.json.encode(Row(request, reply.status_code, reply.text))
        except APIConnectionError:
            return self.unanswered(request)
        except APIStatusError as error:
            if (
                error.status_code == 400
                and cap_name == "max_tokens"
                and error.param == cap_name
                and "max_completion_tokens" in error.message
            ):
                self.cap_name = "max_completion_tokens"
                return self.send(request, body)
            return msgspec.json.encode(Row(request, error.status_code, _without_key(error.response.text)[:1000]))

    @contextmanager
    def _calling(self) -> Iterator[None]:
        """Tells apart the errors after which nothing can have been billed."""
        from httpx2 import ConnectError, ConnectTimeout
        from openai import APIConnectionError, APIStatusError

        address = self.settings.base_url
        try:
            yield
        except APIConnectionError as error:
            if isinstance(error.__cause__, ConnectError | ConnectTimeout):
                raise Busy(f"cannot connect to {address}: {error.__cause__}") from None
            raise
        except APIStatusError as error:
            said = f"{address} answered {error.status_code}: {_without_key(error.response.text)[:300]}"
            if error.status_code in ADVICE:
                raise Refused(f"{said}: {ADVICE[error.status_code]}") from None
            if error.status_code in NOT_RUN:
                wait = error.response.headers.get("retry-after", "")
                raise Busy(said, int(wait) if wait.isdecimal() else 0) from None
            raise

    @staticmethod
    def unanswered(request: str) -> bytes:
        return msgspec.json.encode(Row(request))

    @staticmethod
    def parse(line: bytes) -> Reply:
        row = msgspec.json.decode(line, type=Row)
        if 400 <= row.status < 500:
            return Reply(row.id, "", f"failed: {row.status} {row.body[:200]}", False, 0, 0)
        completion = Completion()
        with suppress(ValueError):
            completion = msgspec.json.decode(row.body, type=Completion)
        usage, choice = completion.usage or Usage(), next(iter(completion.choices or []), None)
        if choice is None:  # a gateway's error may come after the model has run
            failure = f"{NO_REPLY} but {row.status} {row.body[:200]}" if row.status else f"{NO_REPLY} from the server"
            return Reply(row.id, "", failure, True, None, None)
        # Some servers count thinking in the total alone.
        rest = (usage.total_tokens or 0) - (usage.prompt_tokens or 0)
        output = (
            max(usage.completion_tokens, rest) if usage.prompt_tokens and usage.completion_tokens is not None else None
        )
        text = (choice.message or Message()).content or ""
        return Reply(row.id, text, _failure(choice), True, usage.prompt_tokens or None, output)

    def checks(self) -> Iterator[tuple[str, Callable[[], str], str]]:
        yield "server", self._check_model, "start the server, or correct labeller.base_url and labeller.model"

    def _check_model(self) -> str:
        from openai import APIError

        model, address = self.settings.model, self.settings.base_url
        try:
            with self._calling():
                served = {each.id: getattr(each, "max_model_len", None) for each in self._client.models.list()}
        except APIError as error:
            raise Refused(f"{address} does not list its models: {_without_key(error.message)[:300]}") from None
        if (context := served.get(model)) and context < self.settings.context_tokens:
            raise Refused(f"{model} is served with a context of {context:,} tokens: lower labeller.context_tokens")
        if model not in served and f"{model}:latest" not in served and len(served) != 1:  # llama.cpp takes any name
            raise Refused(f"{address} does not serve {model}, but {', '.join(list(served)[:10]) or 'nothing'}")
        return f"{address} serves {model if len(served) > 1 else next(iter(served))}"


def _strict(schema: dict[str, Any]) -> dict[str, Any]:
    """What every server takes: all properties required, and no others."""
    if "items" in schema:
        return schema | {"items": _strict(schema["items"])}
    if "properties" not in schema:
        return schema
    properties = {name: _strict(part) for name, part in schema["properties"].items()}
    return schema | {"properties": properties, "required": list(properties), "additionalProperties": False}


def _failure(choice: Choice) -> str | None:
    if refusal := (choice.message or Message()).refusal:
        return f"blocked: {refusal[:200]}"
    return {"stop": None, "length": CUT_OFF}.get(choice.finish_reason or "stop", f"cut off: {choice.finish_reason}")


def _without_key(text: str) -> str:
    """A server's error may quote it."""
    key = os.environ.get(KEY_VARIABLE)
    return " ".join((text.replace(key, "***") if key else text).split())


PROVIDER = OpenAiProvider
