"""The indexes of one list, each built when it is first needed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from rules.lists.entry import Entry
from rules.lists.watchlist import Watchlist
from rules.names.index import NameIndex
from rules.related.identifiers import identifier_key, registration_key
from rules.related.phones import SHORTEST, Phone
from rules.related.places import Place, nearness
from rules.related.traits import CROWD, NEARNESS, Tie, Trait, entry_traits, sameness, strongest


class Lookup:
    """Indexes are complete before they are shared and never change, so threads need no lock to read them."""

    def __init__(self, watchlist: Watchlist) -> None:
        self.list = watchlist

    @cached_property
    def names(self) -> NameIndex:
        return NameIndex(self.list.entries)

    @cached_property
    def by_id(self) -> dict[str, Entry]:
        return {entry.id: entry for entry in self.list.entries}

    @cached_property
    def has_owners(self) -> bool:
        return any(entry.owners for entry in self.list.entries)

    @cached_property
    def by_number(self) -> dict[str, list[Entry]]:
        index = defaultdict(list)
        for entry in self.list.entries:
            for key in {identifier_key(text) or registration_key(text) or "" for text in entry.identifiers} - {""}:
                index[key].append(entry)
        return dict(index)

    @cached_property
    def _by_trait(self) -> dict[str, list[tuple[Entry, Trait]]]:
        index = defaultdict(list)
        for entry in self.list.entries:
            for trait in entry_traits(entry):
                index[_bucket(trait)].append((entry, trait))
        return dict(index)

    def tied(self, traits: Sequence[Trait]) -> Iterator[tuple[Entry, list[Tie]]]:
        found: dict[str, list[Tie]] = defaultdict(list)
        for ours in traits:
            candidates = self._by_trait.get(_bucket(ours), ())
            ties = [(entry.id, tie) for entry, theirs in candidates if (tie := _tie(ours, theirs))]
            holders = Counter(strength for _, strength in {(key, tie.strength) for key, tie in ties})
            for key, tie in ties:
                if ours.kind != "address" or max(holders[tie.strength], holders["strong"]) < CROWD:
                    found[key].append(tie)
        return ((self.by_id[key], strongest(ties)) for key, ties in sorted(found.items()))


def _bucket(trait: Trait) -> str:
    """What two details must share to be worth comparing."""
    if isinstance(trait.value, Place):
        return f"address {trait.value.site}"
    return f"phone {trait.value.national[-SHORTEST:]}" if isinstance(trait.value, Phone) else trait.value


def _tie(ours: Trait, theirs: Trait) -> Tie | None:
    a, b = ours.value, theirs.value
    strength, what = "weak" if "weak" in (ours.strength, theirs.strength) else ours.strength, sameness(ours.kind)
    if isinstance(a, Place) and isinstance(b, Place):
        if not (near := nearness(a, b)):
            return None
        strength, what = NEARNESS[near], f"same {near}"
    elif isinstance(a, Phone) and isinstance(b, Phone) and not a.same(b):
        if not a.local or a.local != b.local:
            return None
        strength, what = "weak", "same phone but for the area code"
    elif ours.kind != theirs.kind:
        what = f"its {ours.kind} is their {theirs.kind}".replace("_", " ")
    return Tie(ours.kind, strength, ours.shown, theirs.shown, what, f"{_bucket(ours)} {strength}")
