"""People's names: given names and surnames in any order, some of them left out or cut to an initial."""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from rules.names import wordlists
from rules.names.latin.alignment import align, quoted
from rules.names.latin.words import Word, edits, word
from rules.names.verdict import Tally, Verdict

_SON_OF = frozenset(["bin", "ibn", "bint", "binti"])
_VOWELS = frozenset("aeiouy")
_NOBODY: frozenset[str] = frozenset()


@dataclass(slots=True)
class Person:
    words: tuple[Word, ...]
    fathers: frozenset[str]
    stated: bool  # known to be a person, not just free of signs of a company
    syllabic: bool

    @property
    def distinctive(self) -> bool:
        full = [each for each in self.words if len(each.text) > 1]
        return len(full) > 2 or (len(full) == 2 and any(each.kind == "rare" and len(each.text) > 4 for each in full))


def parse_person(tokens: list[str], *, stated: bool, syllabic: bool = False) -> Person:
    titles = wordlists.word_set("titles")
    texts = [token for token in tokens if token not in titles]
    # Di and Le are particles in a long name, and half of a short one.
    if len(texts) < 2:
        texts = [token for token in tokens if token not in titles or len(token) <= 3] or tokens
    words: list[Word] = []
    for text in texts:
        if len(text) == 2 and _VOWELS.isdisjoint(text) and text not in ("ng", "md"):
            words += map(word, text)
        else:
            words.append(word(text))
    fathers = _NOBODY
    if not _SON_OF.isdisjoint(tokens):
        fathers = frozenset(after for before, after in pairwise(tokens) if before in _SON_OF)
    return Person(tuple(words), fathers, stated, syllabic)


def compare_people(ours: Person, theirs: Person) -> Verdict | None:
    found = align(ours.words, theirs.words, person_likeness)
    extra = found.only_ours or found.only_theirs
    paired = len(found.shared) + len(found.near)
    if (found.only_ours and found.only_theirs) or (paired < 2 and extra):
        return None
    # A Korean name is three syllables, and one changed makes another person.
    if (ours.syllabic and theirs.syllabic and found.near) or _other_father(ours, theirs, found.shared):
        return None
    tally = Tally(sum(map(_weight, found.shared)))
    if ours.stated and theirs.stated and any(each.kind == "rare" and len(each.text) > 3 for each in found.shared):
        tally.evidence += 0.25
    for a, b, cost, how in found.near:
        tally.evidence += min(_weight(a), _weight(b))
        tally.differ(cost, f'"{a.text}" {how} "{b.text}"')
    if extra:
        side = "this name" if found.only_ours else "the listed name"
        costs = sorted((0.1 if len(each.text) == 1 else 0.36 for each in extra), reverse=True)
        # People are listed with all their names and use two, so further missing names count for less.
        tally.differ(costs[0] + sum(costs[1:]) / 2, f"only {side} has {quoted(extra)}")
    if not extra and not found.near:
        tally.differ(0.05, "they are ordered or written differently")
    return tally.verdict(f"both names have {quoted(found.shared)}" if found.shared else "the names are spelt alike")


def _other_father(ours: Person, theirs: Person, shared: list[Word]) -> bool:
    """Ali bin Hamad is not Hamad bin Ali."""
    if not ours.fathers or not theirs.fathers or ours.fathers & theirs.fathers:
        return False
    return ours.fathers | theirs.fathers <= {each.text for each in shared}


@cache
def variants() -> dict[str, frozenset[str]]:
    """Each given name with its other forms."""
    found: dict[str, frozenset[str]] = {}
    for head, others in wordlists.groups("given_names"):
        for name in (head, *others):
            found[name] = found.get(name, frozenset()).union([head], others)
    return found


def _weight(each: Word) -> float:
    if len(each.text) == 1:
        return 0.1
    return max(0.5, each.weight) if each.kind == "rare" else 0.45


def person_likeness(a: Word, b: Word) -> tuple[float, str] | None:
    shorter, longer = (a, b) if len(a.text) <= len(b.text) else (b, a)
    size = len(shorter.text)
    if size == 1:
        return (0.3, "fits the initial or name") if longer.text[0] == shorter.text else None
    if b.text in variants().get(a.text, ()):
        return 0.15, "is a form of"
    distance = edits(a, b)
    if distance == 0:
        return 0.1, "sounds like"
    if size > 2 and a.consonants == b.consonants in (a.sound, b.sound):
        return 0.2, "is written with or without the vowels of"
    if distance > 2 or size < 3:
        return None
    if distance == 1:
        if a.kind != "rare" and b.kind != "rare":
            return 0.38, "is a slip away from"
        return (0.2 if a.consonants == b.consonants and size > 3 else 0.33), "is a slip away from"
    if a.consonants == b.consonants and len(a.consonants) >= 3 and "rare" in (a.kind, b.kind):
        return 0.4, "has the consonants of"
    return (0.55, "is two letters from") if size >= 8 else None
