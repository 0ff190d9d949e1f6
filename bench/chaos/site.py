"""A whole vetline on loopback: its own servers, a scripted model, and workers under a supervisor."""

import asyncio
import os
import re
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

import httpx

from bench.chaos.workload import ALARM
from deploy.local.kafka import Kafka
from deploy.local.postgres import Postgres
from deploy.local.process import HOST, free_port
from deploy.local.redis import Redis
from tests.support.scripted_model import Request, ScriptedModel, findings, plan, signal

ROOT = Path(__file__).resolve().parents[2]
SETTINGS = {
    "TOPIC_PARTITIONS": "4",
    "TAKEOVER_SECONDS": "4",
    "AUDIT_KEY": "for the chaos run only",
    "MODEL_TIMEOUT_SECONDS": "15",
    "MODEL_BREAKER_SECONDS": "2",
}


async def within(seconds: float, condition: Callable[[], Awaitable[object]], every: float = 0.2) -> bool:
    deadline = time.monotonic() + seconds
    while not await condition():
        if time.monotonic() > deadline:
            return False
        await asyncio.sleep(every)
    return True


class Worker:
    def __init__(self, site: "Site", stages: Sequence[str]) -> None:
        self.stages, self._http, port = stages, site.http, free_port()
        self._address = f"http://{HOST}:{port}"
        command = [sys.executable, "-m", site.program, "worker", *stages, "--quiet", "--port", str(port)]
        with (site.folder / f"{'-'.join(stages)}.log").open("ab") as log:
            self.process = subprocess.Popen(command, cwd=site.folder, env=site.environment, stderr=log)

    async def ready(self) -> bool:
        return await self._get("/readyz") == "ok\n"

    async def finished(self) -> float:
        """How many messages it has finished."""
        return sum(map(float, re.findall(r"^vetline_stage_messages_total\S+ (.+)", await self._get("/metrics"), re.M)))

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    async def _get(self, path: str) -> str:
        try:
            return (await self._http.get(self._address + path)).text
        except httpx.TransportError:
            return ""


class Site:
    """Whatever it starts ends with `stack`. `program` is the module that workers run."""

    def __init__(self, stack: ExitStack, folder: Path, http: httpx.AsyncClient, program: str) -> None:
        self.folder, self.http, self.program = folder, http, program
        self.kafka, self.redis = stack.enter_context(Kafka()), stack.enter_context(Redis())
        self.postgres, self.model = stack.enter_context(Postgres()), stack.enter_context(ScriptedModel(delay=0.2))
        self.workers: list[Worker] = []
        self.crashes: list[str] = []  # workers that ended though no fault ended them
        stack.callback(self._kill_workers)
        addresses = {"KAFKA": self.kafka.address, "REDIS": self.redis.url, "DATABASE": self.postgres.url}
        own = {f"VETLINE_{name}": value for name, value in (SETTINGS | addresses | {"HOME": str(folder)}).items()}
        # The caller's own settings and proxies must not lead anything off this site.
        inherited = {name: value for name, value in os.environ.items() if not re.search("(?i)^vetline_|proxy$", name)}
        self.environment = inherited | own | self.model.env | {"PYTHONPATH": str(ROOT)}

    def mend_model(self) -> None:
        def read(request: Request) -> object:
            return findings(signal(ALARM)) if ALARM in request.text else findings()

        self.model.answers = {"extract": read, "assess": findings(), "plan": plan()}

    def spawn(self, stages: Sequence[str]) -> Worker:
        self.workers.append(Worker(self, stages))
        return self.workers[-1]

    def worker(self, stage: str) -> Worker:
        return next(worker for worker in self.workers if stage in worker.stages)

    def replace(self, worker: Worker) -> None:
        worker.kill()
        if worker in self.workers:
            self.workers.remove(worker)
            self.spawn(worker.stages)

    async def supervise(self) -> None:
        while True:
            await asyncio.sleep(1)
            for worker in [each for each in self.workers if each.process.poll() is not None]:
                self.crashes.append(f"{' '.join(worker.stages)} with status {worker.process.returncode}")
                self.replace(worker)

    async def command(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        def run() -> subprocess.CompletedProcess[str]:
            command, env = [sys.executable, "-m", "vetline", *arguments], self.environment
            return subprocess.run(command, cwd=self.folder, env=env, capture_output=True, text=True, timeout=600)

        return await asyncio.to_thread(run)

    def _kill_workers(self) -> None:
        for worker in self.workers:
            worker.kill()
