"""Finds the few listed names worth comparing with a name.

Two names match only if the telling words of one are all found, more or less, in the other. So a look-up is an
intersection of sets, and its cost follows the rarest word and not the length of the list.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise

from rules.names.latin.words import Word

# A start shared by more words than this is no sign of a misspelling.
_CROWDED = 12
# How many names may be left, by the number of words, when one word is left out.
_FEW = {2: 3, 3: 6, 4: 30}
_MOST_TO_LEAVE_OUT = 8


def telling(words: Sequence[Word]) -> list[Word]:
    return [each for each in words if each.kind not in ("filler", "number") and len(each.text) > 1] or list(words)


class WordIndex:
    """Names by number, looked up by their words. `alike` says whether two words may be spellings of one."""

    def __init__(self, names: Mapping[int, Sequence[Word]], alike: Callable[[Word, Word], object]) -> None:
        self._alike = alike
        self._words = {each.text: each for words in names.values() for each in words}
        counts = Counter(each.text for words in names.values() for each in words)
        self._having: dict[str, set[int]] = {text: set() for text in counts}
        self._whole: dict[str, list[int]] = {}
        # Each name is filed under its two rarest words, both of which a longer name must contain.
        self._rarest: dict[str, dict[str, list[tuple[int, tuple[str, ...]]]]] = {}
        for number, words in names.items():
            texts = [each.text for each in words]
            for text in texts:
                self._having[text].add(number)
            self._whole.setdefault("".join(texts), []).append(number)
            needed = tuple(sorted([each.text for each in telling(words)], key=counts.__getitem__))
            self._rarest.setdefault(needed[0], {}).setdefault(needed[:2][-1], []).append((number, needed))
        self._sorted = sorted(counts)
        self._by_sound: dict[str, list[str]] = defaultdict(list)
        for each in self._words.values():
            for key in _sound_keys(each):
                self._by_sound[key].append(each.text)

    def having(self, text: str) -> set[int]:
        return self._having.get(text) or set()

    def spelt(self, texts: Iterable[str]) -> set[int]:
        """The names whose words, run together, are one of these."""
        return {number for text in texts for number in self._whole.get(text, ())}

    def candidates(self, words: Sequence[Word], variants: Mapping[str, Iterable[str]]) -> set[int]:
        near = {each.text: self._near(each, variants.get(each.text, ())) for each in words}
        for a, b in pairwise(words):
            if (joined := a.text + b.text) in self._having:
                near[a.text].add(joined)
                near[b.text].add(joined)
        found = self._within(set().union(*near.values()))
        found |= self.spelt(["".join([each.text for each in words])])
        return found | _in_nearly_all([[self._having[text] for text in near[each.text]] for each in telling(words)])

    def _within(self, texts: set[str]) -> set[int]:
        """The names whose telling words are all among these."""
        found = set()
        for first in self._rarest.keys() & texts:
            seconds = self._rarest[first]
            for second in seconds.keys() & texts:
                found.update([number for number, needed in seconds[second] if texts.issuperset(needed)])
        return found

    def _near(self, each: Word, variants: Iterable[str]) -> set[str]:
        text, listed = each.text, self._words
        maybe: set[str] = set()
        for key in _sound_keys(each):
            maybe.update(self._by_sound.get(key, ()))
        if len(text) > 3:
            maybe.update(self._starting(text[:4]) or self._starting(text[:6]))
        near = {other for other in maybe if other == text or self._alike(each, listed[other])}
        near.update(listed.keys() & {text, *variants})
        if each.kind == "rare":
            for at in range(2, len(text) - 1):
                if text[:at] in listed and text[at:] in listed:
                    near.update((text[:at], text[at:]))
        return near

    def _starting(self, start: str) -> list[str]:
        first, last = bisect_left(self._sorted, start), bisect_left(self._sorted, start + "~")
        return self._sorted[first:last] if last - first <= _CROWDED else []


def _sound_keys(each: Word) -> list[str]:
    """Two words one slip apart share a key: each is filed under its sound, less any one letter."""
    sound = each.sound
    if each.kind == "number" or len(sound) < 3:
        return [sound]
    keys = [sound[:at] + sound[at + 1 :] for at in range(len(sound) if len(sound) > 3 else 0)]
    return [sound, *keys, "-" + each.consonants] if len(each.consonants) > 2 or len(sound) == 3 else [sound, *keys]


def _in_nearly_all(groups: list[list[set[int]]]) -> set[int]:
    """The numbers that are in some set of every group, and a few that miss one group.

    One word may be cut off or past recognition, so the others alone count if they leave only a few names.
    """
    groups.sort(key=lambda sets: sum(map(len, sets)))
    if len(groups) == 1:
        return set().union(*groups[0])
    few = _FEW[min(len(groups), max(_FEW))]
    found = set(_in_all(groups))
    for at in range(len(groups) if len(groups) <= _MOST_TO_LEAVE_OUT else 0):
        rest = groups[:at] + groups[at + 1 :]
        if len(rest) > 1 or sum(map(len, rest[0])) <= few:
            numbers = _in_all(rest)
            found.update(numbers if len(numbers) <= few else ())
    return found


def _in_all(groups: list[list[set[int]]]) -> set[int]:
    """The numbers that are in some set of every group. The smallest group comes first."""
    found = groups[0][0] if len(groups[0]) == 1 else set().union(*groups[0])
    for sets in groups[1:]:
        if not found:
            break
        found = set().union(*[found & theirs for theirs in sets])
    return found
