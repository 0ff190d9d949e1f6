"""Finds the listed names that resemble a name."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from rules.lists.entry import Entry, Name
from rules.names.chinese.companies import compare_chinese, lookup_keys
from rules.names.chinese.english import EnglishNames, compare_with_english, english_keys, latin_keys
from rules.names.chinese.people import pinyin_keys, spelt_key
from rules.names.keys import is_placeholder, name_key
from rules.names.latin.companies import company_likeness, compare_companies
from rules.names.latin.people import compare_people, person_likeness, variants
from rules.names.latin.search import WordIndex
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


class _Keys:
    def __init__(self) -> None:
        self._numbers: dict[str, list[int]] = {}

    def __bool__(self) -> bool:
        return bool(self._numbers)

    def add(self, number: int, keys: Iterable[str]) -> None:
        for key in keys:
            self._numbers.setdefault(key, []).append(number)

    def find(self, keys: Iterable[str]) -> set[int]:
        return {number for key in keys for number in self._numbers.get(key, ())}


class NameIndex:
    """The names of a set of entries. It never changes once built, so threads may share it."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._listed = [
            _Listed(position, entry, name, read(name.text, entry.type))
            for position, entry in enumerate(entries)
            for name in entry.names
        ]
        self._equal, self._chinese, self._chinese_in_latin = _Keys(), _Keys(), _Keys()
        self._people_in_pinyin, self._people_spelt = _Keys(), _Keys()
        companies, people = {}, {}
        for number, listed in enumerate(self._listed):
            reading = listed.reading
            self._equal.add(number, [name_key(listed.name.text)])
            if reading.company:
                companies[number] = reading.company.words
            if reading.person:
                people[number] = reading.person.words
                self._people_spelt.add(number, [spelt_key(reading.person)])
            if reading.chinese:
                self._chinese.add(number, lookup_keys(reading.chinese))
                self._chinese_in_latin.add(number, latin_keys(reading.chinese))
            if reading.chinese_person:
                self._people_in_pinyin.add(number, pinyin_keys(reading.chinese_person))
        self._companies = WordIndex(companies, company_likeness)
        self._english = EnglishNames(companies, self._companies)
        self._people = WordIndex(people, person_likeness)

    def search(self, name: str, type: Literal["company", "person"] | None = None) -> tuple[NameMatch, ...]:
        """The best match of each entry that reaches the alert threshold, best first."""
        if is_placeholder(name):
            return ()
        reading = read(name, type)
        equal = self._equal.find([name_key(name)])
        verdicts = [(number, Verdict(1.0, "the same name")) for number in equal]
        verdicts += [(number, verdict) for number, verdict in self._compare(reading) if verdict and number not in equal]
        ranked = []
        for number, verdict in verdicts:
            listed = self._listed[number]
            if match := _admit(listed, verdict, number in equal, type):
                # An equal, distinctive name is the strongest ground for a decision, whatever else the entry has.
                strength = _STRENGTHS.index(listed.name.strength)
                ranked.append(((-match.score, not match.distinctive, strength, number, match.why), listed, match))
        best: dict[int, NameMatch] = {}
        for _, listed, match in sorted(ranked, key=lambda each: each[0]):
            best.setdefault(listed.position, match)
        return tuple(best.values())

    def _compare(self, ours: Reading) -> Iterator[tuple[int, Verdict | None]]:
        if company := ours.company:
            for number, theirs in self._readings(self._companies.candidates(company.words, {})):
                yield number, theirs.company and compare_companies(company, theirs.company)
            if self._chinese_in_latin:
                for number, theirs in self._readings(self._chinese_in_latin.find(english_keys(company))):
                    yield number, theirs.chinese and compare_with_english(theirs.chinese, company)
        if person := ours.person:
            for number, theirs in self._readings(self._people.candidates(person.words, variants())):
                yield number, theirs.person and compare_people(person, theirs.person)
            for number, theirs in self._readings(self._people_in_pinyin.find([spelt_key(person)])):
                yield number, _same_pinyin(theirs.chinese_person)
        if chinese := ours.chinese:
            for number, theirs in self._readings(self._chinese.find(lookup_keys(chinese))):
                yield number, theirs.chinese and compare_chinese(chinese, theirs.chinese)
            for number, theirs in self._readings(self._english.candidates(chinese)):
                yield number, theirs.company and compare_with_english(chinese, theirs.company)
        if ours.chinese_person:
            for number in self._people_spelt.find(pinyin_keys(ours.chinese_person)):
                yield number, _same_pinyin(ours.chinese_person)

    def _readings(self, numbers: Iterable[int]) -> list[tuple[int, Reading]]:
        return [(number, self._listed[number].reading) for number in numbers]


def _same_pinyin(characters: str) -> Verdict:
    return Verdict(0.8 if len(characters) > 2 else ALERT_THRESHOLD, f"one name is the pinyin of {characters}")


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
        score *= _WEAK_SHARE
        why += "; the listed name is " + ("a weak alias" if name.strength == "weak" else f"that of the {entry.type}")
    return NameMatch(entry, name, round(score, 3), why, exact, distinctive)
