"""Checks on a list's new edition, and on the policy that someone gives it."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches

from rules.lists.entry import Entry
from rules.lists.watchlist import Action, ListPolicy

_ACTIONS: dict[str, Action] = {"REJECT": "REJECT", "REVIEW": "REVIEW", "ALLOW": "ALLOW"}


def shrinkage(old: Sequence[Entry], new: Sequence[Entry]) -> str | None:
    """In words, a loss too large to be delistings: over a fifth, or half of a list that has only a few."""
    counts = {
        "entries": (len(old), len(new)),
        "names": (sum(len(entry.names) for entry in old), sum(len(entry.names) for entry in new)),
        "addresses": (sum(len(entry.addresses) for entry in old), sum(len(entry.addresses) for entry in new)),
    }
    for what, (before, after) in counts.items():
        if after < 0.8 * before and (before - after >= 5 or (what == "entries" and 2 * after <= before)):
            return f"it would shrink from {before:,} {what} to {after:,}"
    return None


def with_overrides(
    policy: ListPolicy, entries: Sequence[Entry], action: str | None, sources: Sequence[str], programmes: Sequence[str]
) -> ListPolicy:
    """Applies NAME=ACTION pairs. An `action` starts afresh, so that it does apply to the whole list."""
    if action:
        policy = ListPolicy(action=_action(action), official=policy.official)
    listings = {listing for entry in entries for listing in entry.listings}
    return ListPolicy(
        action=policy.action,
        sources={**policy.sources, **_pairs("source", sources, (each.source for each in listings))},
        programmes={**policy.programmes, **_pairs("programme", programmes, (each.programme for each in listings))},
        official=policy.official,
    )


def _action(text: str) -> Action:
    if text.strip().upper() not in _ACTIONS:
        raise ValueError(f"{text!r} is not an action; use REJECT, REVIEW or ALLOW")
    return _ACTIONS[text.strip().upper()]


def _pairs(what: str, pairs: Sequence[str], present: Iterable[str]) -> Mapping[str, Action]:
    """A name that the list does not have is refused, since a typing error would quietly block nothing."""
    known = sorted(set(present) - {""})
    actions: dict[str, Action] = {}
    for pair in pairs:
        name, _, action = pair.rpartition("=")
        if not name:
            raise ValueError(f"give a {what}'s action as NAME=ACTION, not {pair!r}")
        spellings = [each for each in known if each.casefold() == name.strip().casefold()]
        if not spellings:
            nearest = ", ".join(get_close_matches(name, known, 5, 0)) or "none"
            raise ValueError(f"the list has no {what} {name!r}; it has {nearest}{' and more' * (len(known) > 5)}")
        actions |= dict.fromkeys(spellings, _action(action))
    return actions
