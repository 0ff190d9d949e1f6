"""A stage stopped between any two of its steps, or left without Redis or the database, gives the same decision."""

import asyncio

import orjson
import pytest

from deploy.local.postgres import Postgres
from deploy.local.redis import Redis
from streams.patience import Abandoned
from tests.support.cluster import all_stages, order
from tests.support.kafka import records, until

# The second is a duplicate invoice, and the first would be too if a second try counted it again.
EVENTS = [order(id, order={"id": id, "amount": "900", "currency": "CNY", "invoice_no": "Q-1"}) for id in "ab"]
STEPS = {
    "SQL": ("checkpoints", "keep_first", False),
    "checkpoint": ("producer", "send", False),
    "produce": ("producer", "send", True),
}


def stop_after(step, worker, stop):
    """Ends the worker's work there, as a crash would: nothing later in the batch is done or committed."""
    part, method, completes = STEPS[step]
    real = getattr(getattr(worker, part), method)

    async def interrupted(*arguments):
        if completes:
            await real(*arguments)
        stop.set()
        raise Abandoned

    setattr(getattr(worker, part), method, interrupted)


async def assert_decided_once(cluster):
    await cluster.decided("a", "b")
    await cluster.settled()
    published = await cluster.published()
    assert all(copies == [copies[0]] * len(copies) for copies in published.values())
    reasons = {id: [each["rule"] for each in copies[0]["reasons"]] for id, copies in published.items()}
    assert reasons == {"a": [], "b": ["DUPLICATE_INVOICE"]}
    assert sorted(cluster.sql("SELECT request_id, revision FROM audit_records")) == [("a", 1), ("b", 1)]
    assert await cluster.dead_letters() == []


@pytest.mark.parametrize(
    ("stage", "step"),
    [
        *((stage, step) for stage in ("preprocess", "precheck") for step in STEPS),
        ("audit", "checkpoint"),  # the ledger is its checkpoint
        ("audit", "produce"),
    ],
)
async def test_a_stage_stopped_after_each_step(cluster, stage, step):
    victim, stopped = cluster.worker(stage), asyncio.Event()
    stop_after(step, victim, stopped)
    await cluster.send(EVENTS)
    async with cluster.running(cluster.worker(*(each for each in all_stages() if each != stage))):
        async with cluster.running(victim, stopped):
            await until(stopped.is_set)
        async with cluster.running(cluster.worker(stage)):
            await assert_decided_once(cluster)
    audited = [record.value for record in await records(cluster.connection, cluster.topics.stage("audit"))]
    assert len({value for value in audited if orjson.loads(value)["kind"] == "review"}) == 2  # copies are equal


@pytest.mark.parametrize(("kind", "setting"), [(Redis, "redis"), (Postgres, "database")])
async def test_stages_wait_out_an_outage(cluster, kind, setting):
    with kind() as server:
        cluster.set(**{setting: server.url})
        async with cluster.running() as worker:
            await until(lambda: not worker.not_ready())
            server.kill()
            await cluster.send(EVENTS)
            await until(lambda: "waits for a server" in worker.not_ready())
            assert await cluster.published() == {}
            await asyncio.to_thread(server.start)
            await assert_decided_once(cluster)
            assert worker.not_ready() == ""
