"""What is read from a topic, and what is written to one."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

Headers = Sequence[tuple[str, bytes | None]]


class Incoming(Protocol):
    """aiokafka's record, handed on without a copy. `timestamp` is in milliseconds."""

    topic: str
    partition: int
    offset: int
    timestamp: int
    key: bytes | None
    value: bytes | None
    headers: Headers


class Outgoing(NamedTuple):
    topic: str
    key: bytes | None
    value: bytes | None
    headers: Headers = ()


def size(message: Incoming | Outgoing) -> int:
    headers = sum(len(name.encode()) + len(value or b"") + 8 for name, value in message.headers)
    return len(message.key or b"") + len(message.value or b"") + headers


def text_headers(message: Incoming | Outgoing) -> dict[str, str]:
    return {name: (value or b"").decode(errors="replace") for name, value in message.headers}
