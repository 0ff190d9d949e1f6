"""Kafka helpers: topics of a test's own, reading them back, and waiting."""

import asyncio
import inspect
import time
import uuid

from streams import reader
from streams.topics import Topics


def fresh_topics(partitions=2):
    return Topics(f"test-{uuid.uuid4().hex[:8]}", partitions)


async def records(connection, topic):
    return [record async for record in reader.read(connection, topic)]


async def until(condition, seconds=90):
    """Waits for a true answer from a function, async or not, and returns it."""
    deadline = time.monotonic() + seconds
    while True:
        answer = condition()
        if answer := (await answer if inspect.isawaitable(answer) else answer):
            return answer
        assert time.monotonic() < deadline, f"still false after {seconds} s: {inspect.getsource(condition)}"
        await asyncio.sleep(0.1)


async def at_least(count, connection, topic):
    async def enough():
        found = await records(connection, topic)
        return len(found) >= count and found

    return await until(enough)
