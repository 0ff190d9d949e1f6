"""A downstream consumer of decisions. Run: python examples/consumer.py 127.0.0.1:19092 vetline.decisions

Delivery is at least once, and a decision can be revised, so only a higher revision is news.
"""

import asyncio
import json
import sys

from aiokafka import AIOKafkaConsumer


async def follow(servers: str, topic: str) -> None:
    # The topic is compacted, so reading it from the start rebuilds this. A large system keeps it in its database.
    revisions: dict[str, int] = {}
    async with AIOKafkaConsumer(topic, bootstrap_servers=servers, auto_offset_reset="earliest") as consumer:
        async for message in consumer:
            decision = json.loads(message.value)
            request_id, revision = decision["request_id"], decision["revision"]
            if revision > revisions.get(request_id, 0):
                revisions[request_id] = revision
                act(decision)


def act(decision: dict) -> None:
    """Release or block what the event asked for. Only APPROVE releases, and a later revision may take that back."""
    action = "release" if decision["decision"] == "APPROVE" else "block"
    print(action, decision["request_id"], "revision", decision["revision"], flush=True)


if __name__ == "__main__":
    asyncio.run(follow(*sys.argv[1:]))
