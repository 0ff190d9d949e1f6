"""Where replies are kept: Redis, or the database when there is none."""

import asyncio
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa
from redis.asyncio import BlockingConnectionPool, Redis
from redis.exceptions import RedisError

from adapters.sql.database import Database, upsert
from adapters.sql.schema import model_replies
from pipeline.errors import Refused, Unavailable

_TIMEOUT_SECONDS = 15
_PURGE_EVERY = timedelta(hours=1)


class RedisReplies:
    def __init__(self, url: str, prefix: str, keep: timedelta) -> None:
        waits = dict.fromkeys(("timeout", "socket_timeout", "socket_connect_timeout"), _TIMEOUT_SECONDS)
        try:
            self._redis = Redis.from_pool(BlockingConnectionPool.from_url(url, max_connections=16, **waits))
        except ValueError as error:
            raise Refused(f"not a Redis address: {error}") from None
        self._prefix, self._keep = f"{prefix}:reply:", keep

    async def get(self, key: str) -> bytes | None:
        try:
            reply = await self._redis.get(self._prefix + key)
        except RedisError as error:
            raise Unavailable(f"Redis: {error}") from error
        return reply if isinstance(reply, bytes) else None

    async def put(self, key: str, reply: bytes) -> None:
        try:
            await self._redis.set(self._prefix + key, reply, px=self._keep)
        except RedisError as error:
            raise Unavailable(f"Redis: {error}") from error

    async def aclose(self) -> None:
        await self._redis.aclose()


class SqlReplies:
    def __init__(
        self, database: Database, keep: timedelta, clock: Callable[[], datetime] = lambda: datetime.now(UTC)
    ) -> None:
        self._database, self._keep, self._clock = database, keep, clock
        self._next_purge = clock()

    async def get(self, key: str) -> bytes | None:
        return await asyncio.to_thread(self._get, key)

    async def put(self, key: str, reply: bytes) -> None:
        await asyncio.to_thread(self._put, key, reply)

    async def aclose(self) -> None:
        pass

    def _get(self, key: str) -> bytes | None:
        reply = model_replies.c
        query = sa.select(reply.value).where(reply.key == key, reply.expires > self._clock())
        with self._database.read() as connection:
            return connection.execute(query).scalar()

    def _put(self, key: str, reply: bytes) -> None:
        now = self._clock()
        with self._database.write() as connection:
            upsert(connection, model_replies, [{"key": key, "value": reply, "expires": now + self._keep}])
            if now >= self._next_purge:
                self._next_purge = now + _PURGE_EVERY
                connection.execute(model_replies.delete().where(model_replies.c.expires <= now))
