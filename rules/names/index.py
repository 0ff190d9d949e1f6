"""Finds the listed names that resemble a name."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from rules.lists.entry import Entry, Name
from rules.names.comparer import Comparer, KeyIndex
from rules.names.keys import is_placeholder, name_key
from rules.names.reading import Reading, read
from rules.names.verdict import ALERT_THRESHOLD, Verdict

__all__ = ["ALERT_THRESHOLD", "NameIndex", "NameMatch"]

_STRENGTHS = ("primary", "alias", "weak")
_CRAFT = ("vessel", "aircraft")
# What a weak alias, vessel or aircraft must score, and what its score is then multiplied by.
_NEARLY_EQUAL = 0.95
_WEAK_SHARE = 0.8


@dataclass(frozen=True, slots=True)
class NameMatch:
    entry: Entry
    name: Name
    score: float
    why: str
    exact: bool
    distinctive: bool


@dataclass(slots=True)
class _Listed:
    position: int
    entry: Entry
    name: Name
    reading: Reading


class NameIndex:
    """The names of a set of entries. It never changes once built, so threads may share it."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        with _collector_paused():
            self._listed = [
                _Listed(position, entry, name, read(name.text, entry.type))
                for position, entry in enumerate(entries)
                for name in entry.names
            ]
            self._equal = KeyIndex((number, [name_key(each.name.text)]) for number, each in enumerate(self._listed))
            self._similar = Comparer([each.reading for each in self._listed])

    def search(self, name: str, type: Literal["company", "person"] | None = None) -> tuple[NameMatch, ...]:
        """The best match of each entry that reaches the alert threshold, best first."""
        if is_placeholder(name):
            return ()
        equal = self._equal.find([name_key(name)])
        verdicts = [(number, Verdict(1.0, "the same name")) for number in equal]
        for number, verdict in self._similar.compare(read(name, type)):
            if verdict and number not in equal:
                verdicts.append((number, verdict))
        ranked = []
        for number, verdict in verdicts:
            listed = self._listed[number]
            if match := _admit(listed, verdict, number in equal, type):
                strength = _STRENGTHS.index(listed.name.strength)
                ranked.append(
                    ((-match.score, not match.distinctive, strength, number, match.why), listed.position, match)
                )
        best: dict[int, NameMatch] = {}
        for _, position, match in sorted(ranked, key=lambda each: each[0]):
            best.setdefault(position, match)
        return tuple(best.values())


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A build makes a million objects and no cycles, and looking for cycles would take a third of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _admit(listed: _Listed, verdict: Verdict, exact: bool, type: str | None) -> NameMatch | None:
    """Applies what is known of the entry and its name to a verdict on the words alone."""
    entry, name = listed.entry, listed.name
    if type and entry.type != "unknown" and (type == "person") != (entry.type == "person"):
        return None
    score, why = verdict
    distinctive = listed.reading.distinctive
    # Official lists hold so many sets of three initials that a bare name meets one by chance.
    initials = name.strength == "alias" and len(name.text) <= 3 and name.text.isascii()
    if initials and not type and any(listing.source for listing in entry.listings):
        return None
    if name.strength == "weak" or entry.type in _CRAFT:
        if score < _NEARLY_EQUAL or not (distinctive or (exact and name.strength != "weak")):
            return None
        score, distinctive = score * _WEAK_SHARE, False
        why += "; the listed name is " + ("a weak alias" if name.strength == "weak" else f"that of the {entry.type}")
    return NameMatch(entry, name, round(score, 3), why, exact, distinctive)
