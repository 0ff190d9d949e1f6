"""An OpenAI-compatible server on loopback that answers as it is told.

    with ScriptedModel(delay=1.3) as model:
        model.answers["extract"] = findings(signal("held by Norvale Ltd", "Norvale Ltd", 0.87))
        model.queue(error(503), HANG)   # these come first, one for each request
        ...                             # VETLINE_MODEL_URL=model.url, or **model.env
        assert len(model.requests) == 3

An answer is a dict (sent as the JSON content), a str (the content as it is), a `Raw` response, HANG, TRICKLE, or a
function from the `Request` to one of those. Without a script, the model finds nothing and plans nothing.
"""

import asyncio
import json
import threading
import time
from dataclasses import dataclass, field

from aiohttp import web

HANG = object()
TRICKLE = object()


@dataclass
class Raw:
    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    path: str
    headers: dict
    body: dict
    time: float

    @property
    def text(self):
        return self.body["messages"][-1]["content"] if "messages" in self.body else self.body.get("input", "")

    @property
    def task(self):
        if "messages" not in self.body:
            return "embed" if self.path.endswith("/embeddings") else "other"
        prompt = self.body["messages"][0]["content"]
        return "plan" if '"steps"' in prompt else "assess" if "submitted record" in prompt else "extract"


def fact(quote, value, kind="registered_address", confidence=0.9):
    return {"quote": quote, "kind": kind, "value": value, "confidence": confidence}


def signal(quote, value="", confidence=0.87, kind="anomaly", message="This is unusual"):
    return {"quote": quote, "kind": kind, "value": value, "message": message, "confidence": confidence}


def findings(*items):
    return {"facts": [i for i in items if "message" not in i], "signals": [i for i in items if "message" in i]}


def plan(*steps):
    return {"steps": [{"reason": "To check", "tool": tool, "query": query} for tool, query in steps]}


def completion(content, finish_reason="stop", prompt_tokens=100, **message):
    content = json.dumps(content, ensure_ascii=False) if isinstance(content, dict) else content
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish_reason}
    return Raw({"choices": [choice], "usage": {"prompt_tokens": prompt_tokens, "completion_tokens": 20}})


def error(status, message="Something went wrong", code=None, headers=None):
    return Raw({"error": {"message": message, "code": code}}, status, headers or {})


class ScriptedModel:
    def __init__(self, delay=0.0, hang=False):
        self.delay = delay
        self.answers = {"extract": findings(), "assess": findings(), "plan": plan()}
        self.requests = []
        self.in_flight = self.most_in_flight = 0
        self._queue = []
        if hang:
            self.always(HANG)

    def queue(self, *answers):
        self._queue += answers

    def always(self, answer):
        self.answers = dict.fromkeys(("extract", "assess", "plan", "embed", "other"), answer)

    def asked(self, task):
        return [request for request in self.requests if request.task == task]

    @property
    def env(self):
        return {"VETLINE_MODEL_URL": self.url, "VETLINE_MODEL_NAME": "scripted"}

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self):
        app = web.Application(client_max_size=2**24)
        app.router.add_route("*", "/{path:.*}", self._handle)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"

    async def _handle(self, http):
        body = await http.json() if http.can_read_body else {}
        request = Request(http.path_qs, dict(http.headers), body, time.monotonic())
        self.requests.append(request)
        answer = self._queue.pop(0) if self._queue else self.answers.get(request.task, error(404))
        answer = answer(request) if callable(answer) else answer
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            await asyncio.sleep(3600 if answer is HANG else self.delay)
            if answer is TRICKLE:
                response = web.StreamResponse()
                await response.prepare(http)
                while True:
                    await response.write(b"\n")
                    await asyncio.sleep(0.02)
        finally:
            self.in_flight -= 1
        raw = answer if isinstance(answer, Raw) else completion(answer)
        text = raw.body if isinstance(raw.body, str) else json.dumps(raw.body)
        return web.Response(text=text, status=raw.status, headers=raw.headers, content_type="application/json")
