"""Compares a Chinese company name with an English one, through pinyin and translated trade words."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import product

from rules.names import wordlists
from rules.names.chinese.brands import brand_parts, first_sound, first_sounds, renderings, resemblance
from rules.names.chinese.characters import spellings
from rules.names.chinese.companies import VAGUE_TRADES
from rules.names.chinese.parts import ChineseName
from rules.names.latin.alignment import quoted
from rules.names.latin.companies import Company
from rules.names.latin.search import WordIndex
from rules.names.latin.words import Word, usual_spellings, word
from rules.names.regions import CHINA, nested, regions, regions_by_spelling
from rules.names.verdict import Tally, Verdict

_LONGEST_RUN = 5
_LEVELS = ("province", "provincial", "city", "county", "national")
# Trades too widespread to vouch for a brand that only sounds right.
_USUAL_TRADES = VAGUE_TRADES | {
    "贸易",
    "商贸",
    "工贸",
    "经贸",
    "科贸",
    "汽贸",
    "建设",
    "建筑",
    "建工",
    "城建",
    "工程",
    "工程局",
    "高科",
}
_OWN = ("rare", "common", "personal")


class EnglishNames:
    """Finds the English names that hold a Chinese name's brand, or a trade and a word that starts like it."""

    def __init__(self, names: Mapping[int, Sequence[Word]], index: WordIndex) -> None:
        self._having = index.having
        self._by_first_sound: dict[str, set[int]] = {}
        for number, words in names.items():
            self._by_first_sound.setdefault(_brand_sound(words), set()).add(number)

    def candidates(self, chinese: ChineseName) -> set[int]:
        found: set[int] = set()
        usual, having = usual_spellings(), self._having
        for parts in _spelt_starts(chinese):
            found |= having("".join(parts))
            for at in range(1, len(parts)):
                if start := having(usual.get(first := "".join(parts[:at]), first)):
                    found |= start & having("".join(parts[at:]))
                    found |= start.intersection(*map(having, parts[at:]))
        for place, sound, trade in _clues(chinese):
            trading = having(trade) & having(place) if place else having(trade)
            found |= trading & self._by_first_sound.get(sound, set())
        return found


def latin_keys(chinese: ChineseName) -> set[str]:
    """What a listed Chinese name is filed under, for `english_keys` to find."""
    keys = {"".join(parts) for parts in _spelt_starts(chinese)}
    return keys | set(map(" ".join, _clues(chinese)))


def english_keys(english: Company) -> set[str]:
    texts = [each.text for each in english.words]
    runs = {"".join(texts[at : at + size]) for at in range(len(texts)) for size in range(1, _LONGEST_RUN)}
    places = ["", *(runs & regions_by_spelling().keys())]
    return runs | set(map(" ".join, product(places, [_brand_sound(english.words)], texts)))


def compare_with_english(chinese: ChineseName, english: Company) -> Verdict | None:
    words = list(english.words)
    tally = Tally()
    placed = [region for region in chinese.regions if _take(words, _region_spellings(region))]
    brand, rest_of_brand = _take_brand(tally, chinese.brand, words)
    translated, untranslated = _take_trades([*rest_of_brand, *chinese.trades], words)
    telling = [trade for trade in translated if trade not in VAGUE_TRADES]
    located = bool(chinese.local.intersection(placed))
    if rest_of_brand and not (located or translated) and any(each.kind == "rare" for each in words):
        return None
    if not chinese.brand:
        whole = located or placed == [CHINA] == list(chinese.regions)
        if not whole or not translated or any(each.text in regions_by_spelling() for each in words):
            return None
    elif not brand:
        unusual = not _USUAL_TRADES.issuperset(telling)
        needed = (0.55 if unusual else 0.7) if located else (0.72 if unusual else 1.1)
        if not translated or not _take_coined(tally, chinese.brand, words, needed):
            return None
    tally.evidence += min(0.8, 0.3 * len(telling) + 0.12 * (len(translated) - len(telling)))
    _weigh_regions(tally, chinese, placed, words)
    left = [each for each in words if each.kind != "filler" and each.text not in _LEVELS]
    _weigh_rest(tally, untranslated, left, agreed=bool(telling), branded=bool(brand))
    # Of a company's many listed branches, the one that starts with the same place should come first.
    if (chinese.branch or english.branch) and not english.branch.startswith(_branch_starts(chinese)):
        tally.differ_by_branch(chinese.branch, english.branch)
    return tally.verdict(f"the English name spells or translates {', '.join([*placed, *brand, *translated])}")


def _spelt_starts(chinese: ChineseName) -> Iterator[tuple[str, ...]]:
    """The renderings of the brand. A name without one may have its first trade word in pinyin, as Luqiao for 路桥."""
    for part in brand_parts(chinese.brand or "".join(chinese.trades[:1])):
        yield from renderings(part)


def _branch_starts(chinese: ChineseName) -> tuple[str, ...]:
    return tuple(spellings(chinese.branch[:2])) if chinese.branch else ()


def _brand_sound(words: Sequence[Word]) -> str:
    return next((first_sound(each.text) for each in words if each.kind in _OWN), "")


def _clues(chinese: ChineseName) -> Iterator[tuple[str, str, str]]:
    """Region, first sound of the brand and trade word: what finds an English name that does not spell the brand."""
    known = wordlists.glossary("chinese_trades")
    places = [text for region in chinese.local or chinese.regions for text in _region_spellings(region)]
    sounds = first_sounds(chinese.brand) if chinese.brand else [""]
    for trade in chinese.trades:
        anywhere = [""] if chinese.brand and trade not in _USUAL_TRADES else []
        yield from product(places + anywhere, sounds, known.get(trade, ()))


def _region_spellings(region: str) -> Iterable[str]:
    return regions()[region].spellings if region in regions() else spellings(region)


def _take(words: list[Word], texts: Iterable[str]) -> list[Word]:
    """Removes and returns the first run of words that spells one of the texts."""
    wanted = set(texts)
    for at in range(len(words)):
        text = ""
        for end in range(at, min(at + _LONGEST_RUN, len(words))):
            text += words[end].text
            if text in wanted:
                run = words[at : end + 1]
                del words[at : end + 1]
                return run
    return []


def _take_brand(tally: Tally, brand: str, words: list[Word]) -> tuple[list[str], list[str]]:
    """The part of the brand that the English has, and the part that it may lack."""
    for part in brand_parts(brand):
        texts = ["".join(parts) for parts in renderings(part)]
        # A part says little if it is a number or a place, which is so of 第二 in 中铁十局第二.
        if run := _take(words, texts if part == brand else [text for text in texts if word(text).kind == "rare"]):
            everyday = all(each.kind in ("common", "trade", "place", "number") for each in run)
            tally.evidence += 0.25 + 0.15 * len(run) if everyday else min(1.3, 0.33 * len(part))
            rest = brand.replace(part, "", 1)
            tally.evidence -= 0.15 if len(rest) == 1 else 0
            return [f"{part} as {quoted(run)}"], [rest] if rest else []
    return [], []


def _take_coined(tally: Tally, brand: str, words: list[Word], needed: float) -> bool:
    """Many brands are respelt to look Western. That is weak evidence, so much else must agree."""
    own = [each for each in words if each.kind in _OWN][:2]
    options = [(resemblance(brand, "".join(each.text for each in own[:size])), size) for size in range(1, len(own) + 1)]
    likeness, size = max(options, default=(0.0, 0))
    if likeness < needed:
        return False
    for each in own[:size]:
        words.remove(each)
    tally.evidence += likeness - 0.15
    tally.differ(0.85 - 0.85 * likeness, f"{brand} may be the brand written {quoted(own[:size])}")
    return True


def _take_trades(trades: list[str], words: list[Word]) -> tuple[list[str], list[str]]:
    translated, untranslated = [], []
    used: list[Word] = []
    for trade in trades:
        meanings = wordlists.glossary("chinese_trades").get(trade, ())
        meanings = meanings or wordlists.glossary("chinese_brand_words").get(trade, ())
        found = [each for each in words if any(_translates(each.text, meaning) for meaning in meanings)]
        used += found
        if found or _take(words, spellings(trade)):
            translated.append(trade)
        else:
            untranslated.append(trade)
    words[:] = [each for each in words if each not in used]
    return translated, untranslated


def _translates(text: str, meaning: str) -> bool:
    return text == meaning or (len(meaning) >= 6 and (text[:7] == meaning[:7] or text.endswith(meaning)))


def _weigh_regions(tally: Tally, chinese: ChineseName, placed: list[str], words: list[Word]) -> None:
    named = regions_by_spelling()
    elsewhere = {region for each in words for region in named.get(each.text, ())} - {CHINA}
    words[:] = [each for each in words if each.text not in named]
    if chinese.local.intersection(placed):
        tally.evidence += 0.4
    elif chinese.local and elsewhere and not nested(chinese.local, elsewhere):
        tally.differ(0.7, "the regions differ")
    elif elsewhere:
        tally.differ(0.25, "only the English name has that region")
    elif chinese.local:
        tally.differ(0.12, "only the Chinese name has a region")
    elif placed:
        tally.evidence += 0.25


def _weigh_rest(tally: Tally, untranslated: list[str], words: list[Word], *, agreed: bool, branded: bool) -> None:
    """What is left over on each side. It counts for more when no brand ties the names together."""
    known = wordlists.glossary("chinese_trades")
    # A piece that the word lists cannot translate may well be one of the English words left over.
    unknown = sum(len(trade) for trade in untranslated if trade not in known) if branded else 0
    lacking = 0.12 if agreed else 0.2
    ours = sum(0.04 if trade in VAGUE_TRADES else lacking if trade in known else 0.08 for trade in untranslated)
    lacks_trade = any(trade in known and trade not in VAGUE_TRADES for trade in untranslated)
    theirs = 0.0
    for each in words:
        if unknown and each.kind != "place":
            theirs, unknown = theirs + 0.09, unknown - 1
        elif each.text in _trades_in_english():
            theirs += 0.25 if lacks_trade and not agreed else 0.12
        else:
            theirs += 0.1 if each.kind == "trade" else 0.2 if each.kind == "common" else 0.35
    share = 1 if branded else 2
    if untranslated:
        tally.differ(ours * share, f"it lacks {''.join(untranslated)}")
    if words:
        tally.differ(theirs * share, f"it adds {quoted(words)}")


@cache
def _trades_in_english() -> frozenset[str]:
    """The usual English of each telling trade word."""
    known = wordlists.glossary("chinese_trades")
    vague = {text for trade in VAGUE_TRADES for text in known[trade]}
    return frozenset(meanings[0] for meanings in known.values() if word(meanings[0]).kind == "trade") - vague
