"""Finds the listed names that resemble a name."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from rules.lists.entry import Entry, Name
from rules.names.keys import name_key


@dataclass(frozen=True, slots=True)
class NameMatch:
    entry: Entry
    name: Name
    score: float
    why: str
    exact: bool
    distinctive: bool


class NameIndex:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self._by_key: dict[str, dict[int, NameMatch]] = {}
        for number, entry in enumerate(entries):
            for name in entry.names:
                key = name_key(name.text)
                match = NameMatch(entry, name, 1.0, "the same name", True, len(key.encode()) > 8)
                self._by_key.setdefault(key, {}).setdefault(number, match)

    def search(self, name: str, type: Literal["company", "person"] | None = None) -> tuple[NameMatch, ...]:
        return tuple(self._by_key.get(name_key(name), {}).values())
