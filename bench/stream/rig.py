"""One deployment on the benchmark's servers: its topics, its store, its processes and their cost."""

import asyncio
import os
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import orjson
import psutil

from pipeline.graph import stage_names
from streams import reader
from streams.connection import Connection
from streams.messages import Outgoing
from streams.producer import Producer
from streams.stages import SINK
from streams.topics import Topics, create_missing

WORKER = ("vetline", "worker")
PATIENCE_SECONDS = 1800


@dataclass(frozen=True)
class Cost:
    cpu: dict[str, float]  # seconds a review, for each process
    megabytes: float  # the largest process at its largest
    seconds: float

    @property
    def total(self) -> float:
        return sum(self.cpu.values())


class Rig:
    def __init__(self, kafka: str, redis: str, home: str) -> None:
        self.connection, self.topics = Connection(kafka), Topics(f"bench-{uuid4().hex[:8]}")
        self.producer = Producer(self.connection, patience=None)
        self.processes: dict[str, psutil.Popen] = {}
        self._sent = 0
        own = {"KAFKA": kafka, "REDIS": redis, "HOME": home, "TOPIC_PREFIX": self.topics.prefix}
        self._environment = {name: value for name, value in os.environ.items() if not name.startswith("VETLINE_")}
        self._environment |= {f"VETLINE_{name}": value for name, value in own.items()}

    def run(self, *module: object, kafka: bool = True) -> str:
        environment = self._environment | ({} if kafka else {"VETLINE_KAFKA": ""})
        command = [sys.executable, "-m", *map(str, module)]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout

    def start(self, name: str, *module: str) -> None:
        command = [sys.executable, "-m", *module]
        self.processes[name] = psutil.Popen(command, env=self._environment, stderr=subprocess.DEVNULL)

    async def send(self, events: Iterable[tuple[bytes, bytes]]) -> None:
        messages = [Outgoing(self.topics.orders, key, value) for key, value in events]
        self._sent += len(messages)
        await self.producer.send(messages)

    async def measure(self, events: Iterable[tuple[bytes, bytes]]) -> Cost:
        """Works off a backlog, until every event has a decision and the sink has stored every record."""
        before, sent_before, started = self._cpu(), self._sent, time.monotonic()
        await self.send(events)
        memory = 0
        while not await self._drained():
            if time.monotonic() > started + PATIENCE_SECONDS or any(
                p.poll() is not None for p in self.processes.values()
            ):
                raise RuntimeError("the workers stopped, or did not finish in time")
            memory = max(memory, *(process.memory_info().rss for process in self.processes.values()))
            await asyncio.sleep(0.5)
        cpu = {name: (now - before[name]) / (self._sent - sent_before) for name, now in self._cpu().items()}
        return Cost(cpu, memory / 2**20, time.monotonic() - started)

    async def latencies(self, events: Sequence[tuple[bytes, bytes]], rate: float) -> list[float]:
        """From when each event was due to be sent to when a consumer has its decision, in order of size."""
        due: dict[str, float] = {}
        start = await reader.ends(self.connection, self.topics.decisions)

        async def receive() -> list[float]:
            taken = []
            async for record in reader.read(self.connection, self.topics.decisions, follow=True, start=start):
                if sent := due.pop(orjson.loads(record.value)["request_id"], None):
                    taken.append(time.monotonic() - sent)
                if len(taken) == len(events):
                    break
            return sorted(taken)

        async with asyncio.timeout(PATIENCE_SECONDS), asyncio.TaskGroup() as tasks:
            receiving, first = tasks.create_task(receive()), time.monotonic() + 2
            for number, event in enumerate(events):
                when = due[orjson.loads(event[1])["id"]] = first + number / rate
                await asyncio.sleep(when - time.monotonic())
                tasks.create_task(self.send([event]))
        return receiving.result()

    def _cpu(self) -> dict[str, float]:
        return {name: sum(process.cpu_times()[:2]) for name, process in self.processes.items()}

    async def _drained(self) -> bool:
        connection, topics = self.connection, self.topics
        if sum((await reader.ends(connection, topics.decisions)).values()) < self._sent:
            return False
        stored = await reader.committed(connection, topics.group(SINK), topics.audit)
        return sum(stored.values()) >= sum((await reader.ends(connection, topics.audit)).values())


@asynccontextmanager
async def deployment(kafka: str, redis: str, watchlist: Path | None) -> AsyncIterator[Rig]:
    with TemporaryDirectory() as home:
        rig = Rig(kafka, redis, home)
        await create_missing(rig.connection, rig.topics, rig.topics.all(stage_names()))
        if watchlist:
            rig.run("vetline", "lists", "add", "sdn", watchlist, kafka=False)
        try:
            yield rig
        finally:
            for process in rig.processes.values():
                process.kill()
                process.wait()
            await rig.producer.close()
