"""Groups and topics as the cluster reports them. Nothing here creates or changes one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from streams.connection import Connection
from streams.reader import find_coordinator


@dataclass(frozen=True)
class Group:
    workers: int
    lag: int  # in offsets, of which a transaction's marker takes one


@dataclass(frozen=True)
class Topic:
    partitions: int
    replicas: int
    config: dict[str, str] | None  # None without the right to read it


async def groups(connection: Connection, topics_by_group: Mapping[str, Sequence[str]]) -> dict[str, Group]:
    async with (
        connection.open(AIOKafkaAdminClient) as admin,
        connection.open(AIOKafkaConsumer, isolation_level="read_committed") as consumer,
    ):
        described = await _described(admin, [topic for topics in topics_by_group.values() for topic in topics])
        partitions = [TopicPartition(name, each["partition"]) for name in described for each in described[name]]
        firsts = await consumer.beginning_offsets(partitions) if partitions else {}
        ends = await consumer.end_offsets(partitions) if partitions else {}
        found = {}
        for group, topics in topics_by_group.items():
            coordinator = await find_coordinator(admin, group)
            done = {at: each.offset for at, each in (await admin.list_consumer_group_offsets(group)).items()}
            (reply,) = await admin.describe_consumer_groups([group], coordinator)
            lag = sum(max(0, ends[at] - max(firsts[at], done.get(at, 0))) for at in partitions if at.topic in topics)
            found[group] = Group(len(reply.to_object()["groups"][0]["members"]), lag)
        return found


async def topics(connection: Connection, names: Sequence[str]) -> dict[str, Topic]:
    """Those that exist and may be described."""
    async with connection.open(AIOKafkaAdminClient) as admin:
        described = await _described(admin, names)
        replies = await admin.describe_configs([ConfigResource(ConfigResourceType.TOPIC, name) for name in described])
    configs = {
        name: {entry[0]: entry[1] for entry in entries}
        for reply in replies
        for error, _, _, name, entries in reply.resources
        if not error
    }
    return {
        name: Topic(len(partitions), min(len(each["replicas"]) for each in partitions), configs.get(name))
        for name, partitions in described.items()
    }


async def _described(admin: Any, names: Sequence[str]) -> dict[str, list[dict[str, Any]]]:
    """Asking about a missing topic by name would create it on some clusters."""
    present = sorted(set(names) & set(await admin.list_topics()))
    return {each["topic"]: each["partitions"] for each in await admin.describe_topics(present)} if present else {}
