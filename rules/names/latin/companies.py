"""Company names: a legal form and the words around it."""

import re
from dataclasses import dataclass
from functools import cache

from rapidfuzz.distance import OSA

from rules.names import wordlists
from rules.names.latin.alignment import Alignment, align, quoted
from rules.names.latin.forms import families, split_branch, split_forms
from rules.names.latin.words import Kind, Word, edits, usual_spellings, word
from rules.names.regions import regions_by_spelling
from rules.names.verdict import Tally, Verdict

# What a word costs when only one of the names has it.
_EXTRA: dict[Kind, float] = {
    "filler": 0.08,
    "place": 0.22,
    "number": 0.3,
    "trade": 0.4,
    "common": 0.55,
    "personal": 0.7,
    "rare": 0.7,
}
_ROMAN = {"i": "1", "v": "5", "x": "10"}
_TENS = re.compile("[2-9]0")
_SHORTEST_CUT_NAME = 18
_SHORTEST_FIELD = 28


@dataclass(slots=True)
class Company:
    words: tuple[Word, ...]
    forms: tuple[str, ...]
    branch: str
    length: int

    @property
    def distinctive(self) -> bool:
        """Not initials, very short, or made only of generic words."""
        full = [each for each in self.words if each.kind != "filler" and (len(each.text) > 3 or each.kind != "rare")]
        if any(each.kind == "rare" for each in full):
            return sum(len(each.text) for each in self.words) > 4
        particular = sum(each.kind != "trade" for each in full)
        return len(full) + particular >= 4


def parse_company(tokens: list[str]) -> Company:
    head, branch = split_branch(tokens)
    texts, forms = split_forms(head)
    texts = _join_regions(texts)
    usual, joining = usual_spellings(), wordlists.word_set("joining_words")
    words: list[Word] = []
    for text in [text for text in texts if text not in joining] or texts:
        each = word(usual.get(text, text))
        if each.kind == "number" and len(each.text) == 1 and words and _TENS.fullmatch(words[-1].text):
            each = word(words.pop().text[0] + each.text)
        words.append(each)
    if len(words) > 1 and words[-1].text in _ROMAN:
        words[-1] = word(_ROMAN[words[-1].text])
    return Company(tuple(words), forms, branch, sum(map(len, tokens)) + len(tokens) - 1)


def compare_companies(ours: Company, theirs: Company) -> Verdict | None:
    found = align(ours.words, theirs.words, company_likeness)
    cut_cost = _forgive_cut_ending(found, ours, theirs)
    _pair_series(found)
    extra = found.only_ours + found.only_theirs
    telling = [each for each in extra if each.kind != "filler"]
    if any(each.kind != "filler" for each in found.only_ours) and any(e.kind != "filler" for e in found.only_theirs):
        return None
    common = found.shared + [max(a, b, key=lambda each: each.weight) for a, b, _, _ in found.near]
    if extra and not _stands_alone(common) and (telling or sum(each.weight for each in common) < 0.6):
        return None

    tally = Tally(sum(each.weight for each in found.shared))
    if cut_cost:
        tally.differ(cut_cost, "one name is the other cut off")
    for a, b, cost, how in found.near:
        tally.evidence += (a.weight + b.weight) / 2
        tally.differ(cost, f'"{a.text}" {how} "{b.text}"')
    for words, side in ((found.only_ours, "this name"), (found.only_theirs, "the listed name")):
        if words:
            tally.differ(sum(_EXTRA[each.kind] for each in words), f"only {side} has {quoted(words)}")
    if found.only_ours and found.only_theirs:
        tally.cost += 0.1
    if len(found.shared) == len(ours.words) == len(theirs.words) and quoted(ours.words) != quoted(theirs.words):
        tally.differ(0.28, "the words are in another order")
    if ours.branch != theirs.branch:
        tally.differ_by_branch(ours.branch, theirs.branch)
    _weigh_forms(tally, ours.forms, theirs.forms)
    return tally.verdict(f"both names have {quoted(found.shared)}" if found.shared else "the names are spelt alike")


def _stands_alone(common: list[Word]) -> bool:
    """Whether these words are enough to recognise a company inside a longer name."""
    return any(each.kind == "rare" and len(each.text) > 3 for each in common) or len(common) >= 5


def _weigh_forms(tally: Tally, ours: tuple[str, ...], theirs: tuple[str, ...]) -> None:
    left, right = families(ours), families(theirs)
    if not set(ours).isdisjoint(theirs):
        tally.evidence += 0.25
    elif left and right and left.isdisjoint(right):
        tally.differ(0.4, f"the legal forms differ ({' '.join(ours)}, {' '.join(theirs)})")
    elif ours and theirs:
        tally.evidence += 0.1
        tally.differ(0.05, f"the legal forms are akin ({' '.join(ours)}, {' '.join(theirs)})")
    elif ours or theirs:
        tally.differ(0.05, "only one name has a legal form")


def company_likeness(a: Word, b: Word) -> tuple[float, str] | None:
    shorter, longer = (a, b) if len(a.text) <= len(b.text) else (b, a)
    size = len(shorter.text)
    if size < 3 or not (a.text + b.text).isalpha():
        return None
    if longer.kind == "trade" and shorter.kind == "rare" and size > 3 and longer.text.startswith(shorter.text):
        return 0.28, "is short or long for"
    if b.text in kindred_trades().get(a.text, ()):
        return 0.25, "is akin to"
    distance = edits(a, b)
    if distance > 2:
        return None
    if a.kind != "rare" and b.kind != "rare":
        # Two real words are two words, unless a single key parts them. Places never are one another.
        slip = size >= 6 and "place" not in (a.kind, b.kind) and OSA.distance(a.text, b.text) == 1
        return (0.33, "is one letter from") if slip else None
    if distance == 0:
        return (0.15 if size >= 5 else 0.28, "sounds like") if size >= 4 else None
    if distance == 1 and OSA.distance(a.text, b.text) <= 1 + size // 8:
        return (0.3 if size >= 5 else 0.4), "is a slip away from"
    return (0.5, "is two letters from") if size >= 6 and len(longer.text) >= 8 and a.sound[0] == b.sound[0] else None


@cache
def kindred_trades() -> dict[str, frozenset[str]]:
    """Each word for a trade, with the others for much the same trade."""
    kin = [frozenset([head, *others]) for head, others in wordlists.groups("kindred_trades")]
    return {text: group for group in kin for text in group}


def _forgive_cut_ending(found: Alignment, ours: Company, theirs: Company) -> float:
    """Forgives what a name lacks when it is the start of the other, as a field of fixed width leaves it."""
    sides = ((ours, found.only_ours, theirs, found.only_theirs), (theirs, found.only_theirs, ours, found.only_ours))
    for cut, left, whole, right in sides:
        at = len(cut.words) - 1
        if not right or cut.forms or cut.length < _SHORTEST_CUT_NAME or not 1 < at < len(whole.words):
            continue
        last, began = cut.words[at], whole.words[at]
        if last.kind == "number" or not began.text.startswith(last.text):
            continue
        # Whole words are taken to be cut off only from a name long enough to fill a field.
        lost = whole.words[at:] if cut.length >= _SHORTEST_FIELD else (began,)
        if left in ([], [last]) and quoted(cut.words[:at]) == quoted(whole.words[:at]):
            kept = [each for each in right if each not in lost]
            missing = len(right) - len(kept)
            left.clear()
            right[:] = kept
            return 0.25 * missing
    return 0.0


def _pair_series(found: Alignment) -> None:
    """Numbered vehicles of one sponsor are worth a look, though a number otherwise sets names apart."""
    left, right = found.only_ours, found.only_theirs
    numbered = len(left) == len(right) == 1 and left[0].kind == right[0].kind == "number"
    if numbered and len(found.shared) >= 3 and _stands_alone(found.shared):
        found.near.append((left.pop(), right.pop(), 0.55, "is another number in the series than"))


def _join_regions(texts: list[str]) -> list[str]:
    """Zhe Jiang and Hong Kong are one word each."""
    starts, joined, at = _region_starts(), [], 0
    if starts.isdisjoint(texts):
        return texts
    while at < len(texts):
        sizes = (3, 2) if texts[at] in starts else ()
        size = next((size for size in sizes if "".join(texts[at : at + size]) in regions_by_spelling()), 1)
        joined.append("".join(texts[at : at + size]))
        at += size
    return joined


@cache
def _region_starts() -> frozenset[str]:
    return frozenset(text[:size] for text in regions_by_spelling() for size in range(2, len(text) - 1))
