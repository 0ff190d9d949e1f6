"""Company names: a legal form and the words around it."""

import re
from dataclasses import dataclass
from functools import cache

from rapidfuzz.distance import OSA

from rules.names import wordlists
from rules.names.latin.alignment import Alignment, align, quoted
from rules.names.latin.words import Kind, Word, edits, usual_spellings, word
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
# Short legal forms are also ordinary words and initials, so all but these count only at either end of a name.
_ANYWHERE = frozenset(["co", "ltd", "llc", "inc", "plc", "llp", "jsc", "ooo", "oao", "zao", "pao", "pte", "pty", "pvt"])
_ROMAN = {"i": "1", "v": "5", "x": "10"}
_TENS = re.compile("[2-9]0")
_SHORTEST_CUT_NAME = 18
_LONG_FORM = 15


@dataclass(slots=True)
class Company:
    words: tuple[Word, ...]
    forms: tuple[str, ...]
    length: int

    @property
    def distinctive(self) -> bool:
        """Not initials, very short, or made only of generic words."""
        own = [each for each in self.words if each.kind in ("rare", "common", "personal") and len(each.text) > 2]
        if any(each.kind == "rare" and len(each.text) >= 5 for each in own):
            return True
        total = sum(each.weight for each in self.words if len(each.text) > 2)
        return total >= (0.9 if own else 1.05) and (bool(own) or any(each.kind == "place" for each in self.words))


def parse_company(tokens: list[str]) -> Company:
    texts, forms = _without_forms(_join_initials(tokens))
    usual, joining = usual_spellings(), wordlists.word_set("joining_words")
    words: list[Word] = []
    for text in [text for text in texts if text not in joining] or texts:
        each = word(usual.get(text, text))
        if each.kind == "number" and len(each.text) == 1 and words and _TENS.fullmatch(words[-1].text):
            each = word(words.pop().text[0] + each.text)
        words.append(each)
    if len(words) > 1 and words[-1].text in _ROMAN:
        words[-1] = word(_ROMAN[words[-1].text])
    return Company(tuple(words), forms, sum(map(len, tokens)) + len(tokens) - 1)


def compare_companies(ours: Company, theirs: Company) -> Verdict | None:
    found = align(ours.words, theirs.words, company_likeness)
    _pair_cut_ending(found, ours, theirs)
    _pair_series(found)
    extra = found.only_ours + found.only_theirs
    telling = [each for each in extra if each.kind != "filler"]
    if any(each.kind != "filler" for each in found.only_ours) and any(e.kind != "filler" for e in found.only_theirs):
        return None
    common = found.shared + [max(a, b, key=lambda each: each.weight) for a, b, _, _ in found.near]
    if extra and not _stands_alone(common) and (telling or sum(each.weight for each in common) < 0.6):
        return None

    tally = Tally(sum(each.weight for each in found.shared))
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
    _weigh_forms(tally, ours.forms, theirs.forms)
    return tally.verdict(f"both names have {quoted(found.shared)}" if found.shared else "the names are spelt alike")


def _stands_alone(common: list[Word]) -> bool:
    """Whether these words are enough to recognise a company inside a longer name."""
    return any(each.kind == "rare" and len(each.text) > 3 for each in common) or len(common) >= 5


def _weigh_forms(tally: Tally, ours: tuple[str, ...], theirs: tuple[str, ...]) -> None:
    families = _forms().families
    left, right = (set().union(*(families[form] for form in forms)) - {"any"} for forms in (ours, theirs))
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


def _pair_cut_ending(found: Alignment, ours: Company, theirs: Company) -> None:
    """Pairs the last word of a name that a field's width cut off with the word it began."""
    for cut, left, right in ((ours, found.only_ours, found.only_theirs), (theirs, found.only_theirs, found.only_ours)):
        last = cut.words[-1]
        if cut.forms or cut.length < _SHORTEST_CUT_NAME or left != [last] or last.kind == "number":
            continue
        whole = next((each for each in right if each.text.startswith(last.text)), None)
        if whole and len(found.shared) > 1:
            found.near.append((last, whole, 0.1, "is the start of"))
            left.clear()
            right.remove(whole)


def _pair_series(found: Alignment) -> None:
    """Numbered vehicles of one sponsor are worth a look, though a number otherwise sets names apart."""
    left, right = found.only_ours, found.only_theirs
    numbered = len(left) == len(right) == 1 and left[0].kind == right[0].kind == "number"
    if numbered and len(found.shared) >= 3 and _stands_alone(found.shared):
        found.near.append((left.pop(), right.pop(), 0.55, "is another number in the series than"))


def _join_initials(tokens: list[str]) -> list[str]:
    joined: list[str] = []
    in_run = False
    for token in tokens:
        single = len(token) == 1 and token.isalpha()
        if single and in_run:
            joined[-1] += token
        else:
            joined.append(token)
        in_run = single
    return joined


@dataclass(frozen=True, slots=True)
class _Forms:
    families: dict[str, frozenset[str]]
    by_first_word: dict[str, list[tuple[list[str], str]]]
    by_second_word: dict[str, list[tuple[list[str], str]]]


@cache
def _forms() -> _Forms:
    forms = _Forms({}, {}, {})
    for families, spellings in wordlists.groups("legal_forms"):
        forms.families[spellings[0]] = frozenset(families.split())
        for spelling in spellings:
            words = _join_initials(spelling.split())
            forms.by_first_word.setdefault(words[0], []).append((words, spellings[0]))
            if len(spelling) > _LONG_FORM and len(words) > 1:
                forms.by_second_word.setdefault(words[1], []).append((words, spellings[0]))
    for options in forms.by_first_word.values():
        options.sort(key=lambda option: -len(option[0]))
    return forms


def _without_forms(tokens: list[str]) -> tuple[list[str], tuple[str, ...]]:
    starts, seconds = _forms().by_first_word, _forms().by_second_word
    damaged = _damaged_forms().get(tokens[-1], "") if len(tokens) > 1 else ""
    if starts.keys().isdisjoint(tokens) and seconds.keys().isdisjoint(tokens) and not damaged:
        return tokens, ()
    pieces: list[tuple[list[str], str]] = []
    at = 0
    while at < len(tokens):
        size, form = 1, ""
        for words, short in starts.get(tokens[at]) or seconds.get("".join(tokens[at + 1 : at + 2]), ()):
            if _spells(tokens[at : at + len(words)], words):
                size, form = len(words), short
                break
        pieces.append((tokens[at : at + size], form))
        at += size
    pieces[-1] = (pieces[-1][0], pieces[-1][1] or damaged)
    plain = [at for at, (_, form) in enumerate(pieces) if not form]
    if not plain:
        return pieces[0][0], tuple(form for _, form in pieces[1:])
    texts, forms = [], []
    for at, (words, form) in enumerate(pieces):
        inside = plain[0] < at < plain[-1] and len(words) == 1 and len(words[0]) <= 3 and form not in _ANYWHERE
        if form and not inside:
            forms.append(form)
        else:
            texts.extend(words)
    return texts, tuple(forms)


def _spells(given: list[str], form: list[str]) -> bool:
    """A form of several words survives a typo, and being cut off in its last word."""
    if given == form or len(given) != len(form) or len(form) < 2:
        return given == form
    ours, theirs = " ".join(given), " ".join(form)
    return len(theirs) > _LONG_FORM and (theirs.startswith(ours) or OSA.distance(ours, theirs) <= len(theirs) // 11)


@cache
def _damaged_forms() -> dict[str, str]:
    """Last words that are the start of a legal form, or one with a letter dropped."""
    damaged = {}
    for spelling, form in (("company", "co"), ("limited", "ltd"), ("corporation", "corp"), ("incorporated", "inc")):
        for at in range(1, len(spelling)):
            damaged[spelling[:at] + spelling[at + 1 :]] = form
            damaged[spelling[: max(at, 4)]] = form
    return damaged | {"lt": "ltd"}
