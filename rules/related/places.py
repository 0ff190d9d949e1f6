"""An address taken apart, and how near two of them are."""

from dataclasses import dataclass
from typing import Literal

Nearness = Literal["room", "address", "floor", "building"]


@dataclass(frozen=True, slots=True)
class Place:
    site: str  # the street and number, or a named building or estate
    numbered: bool  # whether `site` is one door, and not a whole estate
    block: tuple[str, ...] = ()  # the block, then the staircase
    floor: str = ""
    room: str = ""
    province: str = ""
    city: str = ""
    district: str = ""
    postcode: str = ""
    words: frozenset[str] = frozenset()  # the rest of a Latin address, in which a town may be anywhere
    verbatim: bool = False  # not understood, so `site` is all of it

    @property
    def localities(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.city, self.district, self.postcode))) or ("",)


def nearness(a: Place, b: Place) -> Nearness | None:
    """Two that agree to the end, and name no room, are at the same "address"; None is further off than a building."""
    if a.site != b.site or _apart(a, b) or _differ(a.block[:1], b.block[:1]):
        return None
    if _differ(a.block[1:], b.block[1:]) or _differ(a.floor, b.floor):
        return "building"
    if a.room and a.room == b.room:
        return "room" if bool(a.block) == bool(b.block) else "floor"
    if (a.block, a.floor, a.room) == (b.block, b.floor, b.room) and (a.numbered or a.floor):
        return "address"
    return "floor" if a.floor and a.floor == b.floor else "building"


def contradict(a: Place, b: Place) -> bool:
    """A part that one leaves out is no contradiction."""
    return nearness(a, b) is None or any(
        _differ(*pair) for pair in ((a.block[1:], b.block[1:]), (a.floor, b.floor), (a.room, b.room))
    )


def _differ(a: object, b: object) -> bool:
    return bool(a and b and a != b)


def _apart(a: Place, b: Place) -> bool:
    if a.postcode and a.postcode == b.postcode:
        return False
    if a.city in b.words or b.city in a.words or (a.city and a.city == b.district) or (b.city and b.city == a.district):
        return False
    return _differ(a.province, b.province) or _differ(a.city, b.city) or _differ(a.district, b.district)
