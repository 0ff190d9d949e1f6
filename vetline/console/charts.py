"""The numbers behind the overview's SVG."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime

AGES = (1, 3, 7, 30)  # days
_STACK = {"APPROVE": ("approved",), "REVIEW": ("review", "held"), "REJECT": ("rejected",)}


@dataclass(frozen=True)
class Block:
    decision: str
    count: int
    top: float  # as percentages of the plot's height
    height: float


@dataclass(frozen=True)
class Columns:
    ceiling: int
    days: dict[date, list[Block]]


def columns(by_day: Mapping[date, Counter[str]]) -> Columns:
    ceiling, days = _round_up(max(counts.total() for counts in by_day.values())), {}
    for day, counts in by_day.items():
        top, blocks = 100.0, []
        for decision, statuses in _STACK.items():
            if count := sum(counts[status] for status in statuses):
                top -= (height := 100 * count / ceiling)
                blocks.append(Block(decision, count, round(top, 2), round(height, 2)))
        days[day] = blocks
    return Columns(ceiling, days)


def ages(waiting_since: Iterable[datetime], now: datetime) -> list[int]:
    """How many fall below each of AGES, and above the last."""
    counts = Counter(bisect_right(AGES, (now - since).days) for since in waiting_since)
    return [counts[band] for band in range(len(AGES) + 1)]


def _round_up(most: int) -> int:
    """To a round number with a whole half."""
    unit = 10 ** int(math.log10(max(most, 1)))
    return int(next(step * unit for step in (2, 4, 6, 8, 10) if step * unit >= most))
