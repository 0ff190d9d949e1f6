"""China's provinces and cities."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from rules.names import wordlists

CHINA = "中国"


class Region(NamedTuple):
    province: str
    spellings: tuple[str, ...]


@cache
def regions() -> dict[str, Region]:
    found = {}
    for head, cities in wordlists.groups("chinese_regions"):
        province = wordlists.gloss(head)[0]
        for name, spellings in map(wordlists.gloss, [head, *cities]):
            found[name] = Region(province, spellings)
    return found


@cache
def regions_by_spelling() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name, region in regions().items():
        for spelling in region.spellings:
            found.setdefault(spelling, []).append(name)
    return found


def nested(ours: Iterable[str], theirs: Iterable[str]) -> bool:
    """Whether one side names a province and the other a city in it."""
    known = regions()
    left, right = known.keys() & ours, known.keys() & theirs
    return any(known[a].province == b or known[b].province == a for a in left for b in right)
