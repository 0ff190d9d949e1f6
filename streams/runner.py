"""Runs one stage. The order of its steps is written here and nowhere else."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from pipeline.errors import Refused
from streams import dead_letters
from streams.connection import Connection
from streams.faust_app import Batch, StageApp, Subscription
from streams.messages import Incoming, Outgoing, size, text_headers
from streams.metrics import Metrics
from streams.patience import Abandoned, pause, persist
from streams.producer import Producer
from streams.progress import Progress
from streams.topics import MAX_MESSAGE_BYTES, Topics

LAG_SECONDS = 5

T = TypeVar("T")
log = logging.getLogger(__name__)


class Result(NamedTuple):
    messages: Sequence[Outgoing] = ()
    on_sent: Callable[[], None] | None = None


@dataclass(frozen=True)
class Stage:
    """`handle` may block, and must be safe to repeat.

    A fast stage handles one batch at a time, in order. A slow one handles each message alone, as many at once as its
    subscription's `max_messages`.
    """

    name: str
    subscription: Subscription
    handle: Callable[[Sequence[Incoming]], Result]
    slow: bool = False


class Runner:
    def __init__(self, stage: Stage, connection: Connection, topics: Topics, producer: Producer, metrics: Metrics):
        self.stage = stage
        self._topics, self._producer, self._metrics = topics, producer, metrics
        self._app = StageApp(connection, stage.subscription, self._take)
        self._threads = ThreadPoolExecutor(stage.subscription.max_messages if stage.slow else 1, stage.name)
        self._tasks: set[asyncio.Task[None]] = set()
        metrics.start(stage.name)

    @property
    def ready(self) -> bool:
        return self._app.joined

    async def run(self, stop: asyncio.Event) -> None:
        """Until `stop` is set, or a failure that only a restart mends. Either way, finished work is committed."""
        starting = asyncio.create_task(self._app.start())
        starting.add_done_callback(self._watch)
        measuring = asyncio.create_task(self._measure_lag(stop))
        stopped = asyncio.create_task(stop.wait())
        try:
            ends: list[asyncio.Future[Any]] = [self._app.failure, stopped]
            await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
        finally:
            measuring.cancel()
            stopped.cancel()
            failed = self._app.failure.done()
            await self._app.stop()
            for task in starting, *self._tasks:
                task.cancel()
            self._threads.shutdown(wait=False, cancel_futures=True)
        if failed:
            self._app.failure.result()

    async def _take(self, batch: Batch) -> None:
        if not self.stage.slow:
            await self._work(*batch)
            return
        for message in batch.messages:
            task = asyncio.create_task(self._work([message], batch.progress))
            self._tasks.add(task)
            task.add_done_callback(self._watch)

    def _watch(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self._app.fail(error)

    async def _work(self, messages: Sequence[Incoming], progress: Progress) -> None:
        with progress.working(), suppress(Abandoned):
            await self._process(messages, progress)

    async def _process(self, messages: Sequence[Incoming], progress: Progress) -> None:
        """Handle, send, wait for the broker, and only then let the offset move."""
        if progress.closed.is_set():
            raise Abandoned
        name, started = self.stage.name, time.monotonic()
        try:
            result = await self._call(lambda: self._sendable(self.stage.handle(messages)), progress)
        except Abandoned:
            raise
        except Exception as error:
            self._metrics.errors.labels(name).inc()
            if len(messages) > 1:
                for message in messages:
                    await self._process([message], progress)
                return
            log.error("a message could not be handled", exc_info=error, extra={"stage": name})
            result = Result([dead_letters.bury(self._topics, messages[0], name, _cause(error))])
        await self._producer.send(result.messages)
        if result.on_sent:
            await self._call(result.on_sent, progress)
        progress.done(messages)
        self._record(messages, result, started)

    async def _call(self, work: Callable[[], T], progress: Progress) -> T:
        name, loop = self.stage.name, asyncio.get_running_loop()
        waited = self._metrics.waits.labels(name).inc
        return await persist(name, lambda: loop.run_in_executor(self._threads, work), progress.closed, waited)

    def _sendable(self, result: Result) -> Result:
        """Output that the broker would refuse must not stop the worker at every restart."""
        for message in result.messages:
            if size(message) > MAX_MESSAGE_BYTES - 2**10 and message.topic != self._topics.dead_letters:
                raise Refused(f"the result is {size(message):,} bytes, too large for {message.topic}")
        return result

    def _record(self, messages: Sequence[Incoming], result: Result, started: float) -> None:
        name, metrics = self.stage.name, self._metrics
        metrics.messages.labels(name).inc(len(messages))
        metrics.duration.labels(name).observe(time.monotonic() - started)
        metrics.latency.labels(name).observe(max(0, time.time() - min(each.timestamp for each in messages) / 1000))
        dead_topic = self._topics.dead_letters
        for letter in (each for each in result.messages if each.topic == dead_topic):
            metrics.dead_letters.labels(name).inc()
            request_id = text_headers(letter)[dead_letters.PREFIX + "request-id"]
            log.warning("dead letter", extra={"stage": name, "request_id": request_id})

    async def _measure_lag(self, stop: asyncio.Event) -> None:
        while not stop.is_set():
            await pause(LAG_SECONDS, stop)
            if self.ready:
                try:
                    self._metrics.lag.labels(self.stage.name).set(await asyncio.wait_for(self._app.lag(), LAG_SECONDS))
                except Exception as error:  # a rebalance or an outage, which must not end the measuring
                    log.info("could not measure the lag: %r", error, extra={"stage": self.stage.name})


def _cause(error: Exception) -> str:
    return str(error) if isinstance(error, Refused) else f"{type(error).__name__}: {error}"
