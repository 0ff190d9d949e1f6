"""Pairs the words of one name with those of another, in any order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rules.names.latin.words import Word, word

# The cost of taking one word for another and the words for it, or None if they are different words.
Likeness = Callable[[Word, Word], tuple[float, str] | None]

_LONGEST_JOIN = 3


@dataclass(slots=True)
class Alignment:
    shared: list[Word]
    near: list[tuple[Word, Word, float, str]]
    only_ours: list[Word]
    only_theirs: list[Word]


def align(ours: Sequence[Word], theirs: Sequence[Word], likeness: Likeness) -> Alignment:
    found = Alignment([], [], [], list(theirs))
    texts = [other.text for other in theirs]
    for each in ours:
        if each.text in texts:
            at = texts.index(each.text)
            del texts[at], found.only_theirs[at]
            found.shared.append(each)
        else:
            found.only_ours.append(each)
    if found.only_ours and found.only_theirs:
        _pair_joined(found, found.only_ours, found.only_theirs)
        _pair_joined(found, found.only_theirs, found.only_ours)
        _pair_near(found, likeness)
    return found


def _pair_joined(found: Alignment, wholes: list[Word], parts: list[Word]) -> None:
    """Pairs a word with two or three that spell it."""
    for whole in wholes.copy() if len(parts) > 1 else ():
        starts = [at for at, part in enumerate(parts[:-1]) if part.sound[0] == whole.sound[0]]
        runs = (parts[at : at + size] for at in starts for size in range(2, _LONGEST_JOIN + 1))
        for run in runs:
            text = "".join([part.text for part in run])
            if abs(len(text) - len(whole.text)) > 2:
                continue
            if text == whole.text:
                found.shared.extend(run)
            elif len(text) >= 6 and word(text).sound == whole.sound:
                found.near.append((whole, word(text), 0.15, "sounds like"))
            else:
                continue
            wholes.remove(whole)
            for part in run:
                parts.remove(part)
            break


def _pair_near(found: Alignment, likeness: Likeness) -> None:
    pairs = [(a, b, *like) for a in found.only_ours for b in found.only_theirs if (like := likeness(a, b))]
    for pair in sorted(pairs, key=lambda pair: pair[2]):
        if pair[0] in found.only_ours and pair[1] in found.only_theirs:
            found.only_ours.remove(pair[0])
            found.only_theirs.remove(pair[1])
            found.near.append(pair)


def quoted(words: Sequence[Word]) -> str:
    return '"' + " ".join([each.text for each in words]) + '"'
