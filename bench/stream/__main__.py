"""python -m bench.stream LIST [PART...]. Exits 1 if a target is missed."""

import argparse
import asyncio
import compileall
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from bench.stream.rig import WORKER, Rig, deployment
from bench.stream.workload import Workload
from deploy.local.kafka import Kafka
from deploy.local.redis import Redis
from pipeline.graph import stage_names
from streams import reader
from streams.stages import SINK

EVENTS, WARM_UP = 20_000, 3000
FLAT = 1.3  # the most that a figure called flat may grow
Deploy = Callable[[], AbstractAsyncContextManager[Rig]]
Layout = dict[str, list[str]]  # each process's stages; none means all
ONE_WORKER: Layout = {"worker": []}
APART: Layout = {name: [name] for name in (*stage_names(), SINK)}


class Figure(NamedTuple):
    words: str
    met: bool | None = None  # None: it has no target


async def warm(rig: Rig, layout: Layout = ONE_WORKER) -> Workload:
    for name, arguments in layout.items():
        rig.start(name, *WORKER, *arguments)
    workload = Workload()
    await rig.measure(workload.orders(WARM_UP))
    return workload


async def throughput(deploy: Deploy) -> AsyncIterator[Figure]:
    async with deploy() as rig:
        cost = await rig.measure((await warm(rig)).orders(EVENTS))
        states = [(r.key, r.value) async for r in reader.read(rig.connection, rig.topics.stage("recheck"))]
    yield Figure(
        f"vetline, one worker: {1 / cost.total:,.0f} reviews a CPU second, {EVENTS / cost.seconds:,.0f} a second"
    )
    async with deploy() as rig:
        usual = float(rig.run("bench.stream.usual", 300, 1500, kafka=False))
    ratio = usual / cost.total
    yield Figure(f"the usual design: {1 / usual:,.0f} a CPU second; vetline is {ratio:.1f} times that", ratio >= 3.5)
    async with deploy() as rig:
        rig.start("empty", "bench.stream.empty")
        await rig.measure(states[:WARM_UP])
        empty = (await rig.measure(states[-EVENTS:])).total
    ratio = empty / cost.total
    yield Figure(f"empty stages: {1 / empty:,.0f} a CPU second; vetline is {ratio:.2f} of that", ratio >= 1 / 3)


async def stages(deploy: Deploy) -> AsyncIterator[Figure]:
    async with deploy() as rig:
        cost = await rig.measure((await warm(rig, APART)).orders(EVENTS))
    each = ", ".join(f"{name} {seconds * 1e6:.0f}" for name, seconds in cost.cpu.items())
    yield Figure(f"a process a stage: {1 / cost.total:,.0f} reviews a CPU second; in µs, {each}")


async def latency(deploy: Deploy) -> AsyncIterator[Figure]:
    for name, layout in (("one worker", ONE_WORKER), ("a process a stage", APART)):
        async with deploy() as rig:
            workload = await warm(rig, layout)
            for rate, seconds in ((2, 15), (30, 20), (100, 60)):
                taken = await rig.latencies(list(workload.orders(rate * seconds)), rate)
                p99 = taken[len(taken) * 99 // 100]
                words = f"{name}, {rate} a second: median {median(taken) * 1000:.0f} ms, p99 {p99 * 1000:.0f} ms"
                yield Figure(words, p99 < 0.25 if rate == 100 else None)


async def memory(deploy: Deploy) -> AsyncIterator[Figure]:
    async with deploy() as rig:
        workload = await warm(rig)
        small, large = [(await rig.measure(workload.orders(many))).megabytes for many in (EVENTS, 10 * EVENTS)]
    words = f"peak memory: {small:.0f} MB with a backlog of {EVENTS:,}, {large:.0f} MB with ten times that"
    yield Figure(words, large < min(500, FLAT * small))


async def suppliers(deploy: Deploy) -> AsyncIterator[Figure]:
    async with deploy() as rig:
        workload, costs = await warm(rig), []
        for more in (9000, 88_000):  # with those that the other runs add, about 10,000 and 100,000
            await rig.measure(workload.orders(more, new=1))
            costs.append((await rig.measure(workload.orders(EVENTS // 2))).total)
    few, many = costs
    words = f"a review costs {few * 1000:.2f} ms with 10,000 suppliers, {many / few:.2f} times that with 100,000"
    yield Figure(words, many < FLAT * few)


async def hot_supplier(deploy: Deploy) -> AsyncIterator[Figure]:
    async with deploy() as rig:
        workload = await warm(rig)
        first, _, last = [(await rig.measure(workload.orders(n, hot=0.5))).total for n in (10_000, 80_000, 10_000)]
    words = (
        f"one supplier with half the orders: {first * 1000:.2f} ms a review, {last / first:.2f} times that after 90,000"
    )
    yield Figure(words, last < FLAT * first)


async def start_up(deploy: Deploy) -> AsyncIterator[Figure]:
    def seconds(*arguments: str) -> float:
        started = time.perf_counter()
        subprocess.run([sys.executable, *arguments], capture_output=True, check=True)
        return time.perf_counter() - started

    for package in ("vetline", "pipeline"):
        compileall.compile_dir(package, quiet=1)
    ours, bare = (median(seconds(*how) for _ in range(9)) for how in (("-m", "vetline", "--help"), ("-c", "")))
    yield Figure(f"vetline --help: {ours:.2f} s; Python alone: {bare:.2f} s", ours < 0.4)


PARTS = {part.__name__: part for part in (start_up, throughput, stages, latency, memory, suppliers, hot_supplier)}


async def main(watchlist: Path, parts: list[str]) -> bool:
    missed = False
    for name in parts:
        with Kafka() as kafka, Redis() as redis:
            async for figure in PARTS[name](partial(deployment, kafka.address, redis.url, watchlist)):
                print({True: "met   ", False: "MISSED", None: "      "}[figure.met], figure.words, flush=True)
                missed |= figure.met is False
    return missed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("list", type=Path, help="the folder of OFAC's four SDN files")
    parser.add_argument("parts", nargs="*", choices=[*PARTS, []], help="by default all")
    given = parser.parse_args()
    sys.exit(asyncio.run(main(given.list, given.parts or list(PARTS))))
