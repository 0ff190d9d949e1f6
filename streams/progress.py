"""Which offsets may be committed."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from streams.messages import Incoming

Partition = tuple[str, int]


class Progress:
    """The messages of one assignment of partitions. An offset is safe once all that was fetched before it is done.

    It never assumes that offsets are consecutive, since compaction and transactions leave gaps.
    """

    def __init__(self, max_messages: int, max_bytes: int) -> None:
        self.closed = asyncio.Event()  # the partitions are being given up: start nothing more
        self._max_messages, self._max_bytes = max_messages, max_bytes
        self._pending: defaultdict[Partition, set[int]] = defaultdict(set)
        self._next: dict[Partition, int] = {}
        self._messages = self._bytes = self._working = 0
        self._changed = asyncio.Event()

    def fetched(self, messages: Sequence[Incoming]) -> None:
        for message in messages:
            partition = message.topic, message.partition
            self._pending[partition].add(message.offset)
            self._next[partition] = message.offset + 1
            self._bytes += len(message.value or b"")
        self._messages += len(messages)

    def done(self, messages: Sequence[Incoming]) -> None:
        for message in messages:
            self._pending[message.topic, message.partition].discard(message.offset)
            self._bytes -= len(message.value or b"")
        self._messages -= len(messages)
        self._changed.set()

    def safe_offsets(self) -> dict[Partition, int]:
        return {partition: min(self._pending[partition], default=end) for partition, end in self._next.items()}

    async def room(self) -> int:
        """Waits until more may be fetched, and says how many."""
        while self._messages >= self._max_messages or self._bytes >= self._max_bytes:
            await self._change()
        return self._max_messages - self._messages

    @contextmanager
    def working(self) -> Iterator[None]:
        self._working += 1
        try:
            yield
        finally:
            self._working -= 1
            self._changed.set()

    async def idle(self) -> None:
        while self._working:
            await self._change()

    async def _change(self) -> None:
        self._changed.clear()
        await self._changed.wait()
