"""An OpenAI-compatible chat server on loopback, for the official client to talk to."""

import json
import time

from tests.fakes.model import Model, items_in
from tests.fakes.server import ScriptedServer, refusal

MODELS = ("open-model", "other-model")


def is_strict(schema):
    """What all of vLLM, llama.cpp, Ollama and OpenAI take."""
    if schema["type"] == "object":
        properties = schema["properties"]
        is_closed = schema["additionalProperties"] is False and schema["required"] == list(properties)
        return is_closed and all(map(is_strict, properties.values()))
    return is_strict(schema["items"]) if schema["type"] == "array" else schema["type"] in ("string", "integer")


class FakeChat(ScriptedServer, Model):
    routes = {"chat": ("POST", "/v1/chat/completions"), "models": ("GET", "/v1/models")}

    def __init__(self, teacher=None):
        ScriptedServer.__init__(self)
        Model.__init__(self, teacher)
        self.context, self.seconds, self.cap_name, self.obeys_cap, self.key = 8192, 0, "max_tokens", True, None
        self.bodies, self.at_once, self.most_at_once = [], 0, 0

    def settings(self, **changes):
        server = {"kind": "openai", "base_url": f"{self.url}/v1", "model": MODELS[0], "poll_seconds": 0.01}
        return server | {"price": {"input": 0.15, "output": 1.25}} | changes

    def carry_out(self, route, call, parts):
        with self.lock:
            self.at_once += 1
            self.most_at_once = max(self.most_at_once, self.at_once)
        time.sleep(self.seconds)
        with self.lock:
            self.at_once -= 1
            if self.key and (given := call.headers["Authorization"]) != f"Bearer {self.key}":
                return refusal(401, f"Incorrect API key provided: {given}")
            return super().carry_out(route, call, parts)

    def models(self, call):
        return 200, {"object": "list", "data": [{"id": name, "max_model_len": self.context} for name in MODELS]}

    def chat(self, call):
        body = json.loads(call.body)
        prompt, question = (
            "".join(each["content"] for each in body["messages"]),
            json.loads(body["messages"][1]["content"]),
        )
        if body["model"] not in MODELS:
            return refusal(404, "The model does not exist")
        if self.cap_name not in body:
            return refusal(400, f"'max_tokens' is not supported. Use '{self.cap_name}' instead", param="max_tokens")
        if not is_strict(body["response_format"]["json_schema"]["schema"]):
            return refusal(400, "Invalid schema")
        if len(prompt) // 3 + body[self.cap_name] > self.context:
            return refusal(400, f"This model's maximum context length is {self.context} tokens")
        self.bodies.append(body)
        fault = self.spoil(items_in(question))
        if fault in ("missing", "error"):
            return refusal(400)
        said = self.complete(prompt, question, body[self.cap_name] * (1 if self.obeys_cap else 10), fault)
        finish = "length" if said.is_cut_off else "content_filter" if fault in ("blocked", "safety") else "stop"
        choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": said.text}}
        usage = {"prompt_tokens": said.input_tokens, "completion_tokens": said.output_tokens + said.thinking_tokens}
        return 200, {"object": "chat.completion", "choices": [choice], "usage": usage}
