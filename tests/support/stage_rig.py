"""One stage with a test's own handler, on the real broker."""

import asyncio
from contextlib import asynccontextmanager

from prometheus_client import CollectorRegistry

from streams import reader
from streams.dead_letters import DeadLetter
from streams.faust_app import Subscription
from streams.messages import Outgoing
from streams.metrics import Metrics
from streams.producer import Producer
from streams.runner import Runner, Stage
from streams.topics import create_missing
from tests.support.kafka import at_least, fresh_topics, records, until


class Rig:
    def __init__(self, connection, partitions=1):
        self.connection = connection
        self.topics = fresh_topics(partitions)
        self.source, self.target, self.group = self.topics.orders, self.topics.stage("next"), self.topics.group("rig")
        self.registry = CollectorRegistry()
        self.metrics = Metrics(self.registry)

    async def create(self):
        await create_missing(self.connection, self.topics, [self.source, self.target, self.topics.dead_letters])
        return self

    async def send(self, values):
        async with Producer(self.connection) as producer:
            await producer.send(Outgoing(self.source, value and value[:20], value) for value in values)

    async def forward(self, messages):
        return [Outgoing(self.target, each.key, each.value) for each in messages]

    @asynccontextmanager
    async def running(self, handle=None, slow=False, hooks=None, **subscription):
        """Yields the stage's task, once the stage has joined its group."""
        subscription = Subscription(self.group, [self.source], **{"session_seconds": 4, **subscription})
        stage, stop = Stage("rig", subscription, handle or self.forward, slow, **hooks or {}), asyncio.Event()
        async with Producer(self.connection, patience=None) as producer:
            runner = Runner(stage, self.connection, self.topics, producer, self.metrics)
            task = asyncio.create_task(runner.run(stop))
            try:
                await until(lambda: "joining" not in runner.not_ready() or task.done())
                yield task
            finally:
                stop.set()
                if not task.done():
                    await task

    async def output(self, count=0):
        found = await (
            at_least(count, self.connection, self.target) if count else records(self.connection, self.target)
        )
        return [record.value for record in found]

    async def dead_letters(self):
        return [DeadLetter.read(record) for record in await records(self.connection, self.topics.dead_letters)]

    async def committed(self):
        return sum((await reader.committed(self.connection, self.group, self.source)).values())

    async def until_committed(self, offset):
        async def reached():
            return await self.committed() >= offset

        await until(reached)

    def metric(self, name):
        return self.registry.get_sample_value(f"vetline_stage_{name}", {"stage": "rig"})
