"""Compares a Chinese company name with an English one, through pinyin and translated trade words."""

import re
from collections.abc import Iterable
from itertools import islice, product

from rapidfuzz.distance import Indel

from rules.names import wordlists
from rules.names.chinese.characters import readings, spellings
from rules.names.chinese.companies import VAGUE_TRADES
from rules.names.chinese.parts import ChineseName
from rules.names.latin.alignment import quoted
from rules.names.latin.companies import Company
from rules.names.latin.search import WordIndex
from rules.names.latin.words import Word, usual_spellings, word
from rules.names.regions import CHINA, nested, regions, regions_by_spelling
from rules.names.verdict import Tally, Verdict

_LONGEST_RUN = 5
_MOST_RENDERINGS = 24
# Consonants that stand for one another when a brand is spelt for Western ears.
_BY_EAR = str.maketrans("bdgvClz", "ptkfsrs", "h")
_PINYIN = re.compile(
    "(?:(?:[zcs]h|[bpmfdtnlgkhjqxrzcsyw])(?:[iu]?ang?|i?ong|[ei]ng?|un|i?ao|u?ai|ei|ou|i[aeu]|u[aeio]|[aeiouv])){1,4}"
)


def compare_with_english(chinese: ChineseName, english: Company) -> Verdict | None:
    words = list(english.words)
    tally = Tally()
    common: list[str] = []
    placed = [region for region in chinese.regions if _take(words, _region_spellings(region))]
    brand, others = _take_brand(tally, common, chinese.brand, words)
    translated, untranslated = _take_trades([*others, *chinese.trades], words)
    if chinese.brand and not brand and not _take_by_ear(tally, chinese, placed, words):
        return None
    common += placed + translated
    tally.evidence += min(0.7, sum(0.12 if trade in VAGUE_TRADES else 0.3 for trade in translated))
    if not chinese.brand and (len(placed) < max(1, len(chinese.local)) or not translated):
        return None
    _weigh_regions(tally, chinese, placed, words)
    _weigh_rest(tally, untranslated, [each for each in words if each.kind != "filler"], strict=not brand)
    return tally.verdict(f"the English name spells or translates {', '.join(common)}")


def english_candidates(chinese: ChineseName, index: WordIndex) -> set[int]:
    """The English names that hold the brand, or else a region and a trade."""
    found: set[int] = set()
    for brand in {chinese.brand, chinese.brand[:2], chinese.brand[2:]} - {""}:
        for parts in _renderings(brand):
            cuts = (("".join(parts[:at]), "".join(parts[at:])) for at in range(1, len(parts)))
            for texts in (["".join(parts)], parts, *cuts):
                found |= set.intersection(*(index.having(usual_spellings().get(text, text)) for text in texts))
    for place, trade in product(_place_words(chinese), _trade_words(chinese)):
        found |= index.having(place) & index.having(trade)
    return found


def latin_keys(chinese: ChineseName) -> set[str]:
    """What a listed Chinese name is filed under, for `english_keys` to find."""
    brands = {chinese.brand, chinese.brand[:2], chinese.brand[2:]} - {""}
    keys = {"".join(parts) for brand in brands for parts in _renderings(brand)}
    return keys | {f"{place} {trade}" for place, trade in product(_place_words(chinese), _trade_words(chinese))}


def english_keys(english: Company) -> set[str]:
    texts = [each.text for each in english.words]
    runs = {"".join(texts[at : at + size]) for at in range(len(texts)) for size in range(1, _LONGEST_RUN)}
    return runs | {f"{place} {text}" for place in runs & regions_by_spelling().keys() for text in texts}


def _place_words(chinese: ChineseName) -> list[str]:
    return [text for region in chinese.local or chinese.regions for text in _region_spellings(region)]


def _trade_words(chinese: ChineseName) -> set[str]:
    known = wordlists.glossary("chinese_trades")
    telling = [trade for trade in chinese.trades if trade in known and trade not in VAGUE_TRADES]
    return {text for trade in telling or chinese.trades for text in known.get(trade, ())}


def _region_spellings(region: str) -> Iterable[str]:
    return regions()[region].spellings if region in regions() else spellings(region)


def _renderings(brand: str) -> list[tuple[str, ...]]:
    """A brand in pinyin, and with its everyday words translated, syllable by syllable."""
    meanings = wordlists.glossary("chinese_brand_words")
    found = list(islice(product(*map(readings, brand)), _MOST_RENDERINGS // 3))
    if len(brand) <= 4:
        found += [(text,) for text in meanings.get(brand, ())]
        mixed = product(*((readings(char)[0], *meanings.get(char, ())) for char in brand))
        found += islice(mixed, 1, _MOST_RENDERINGS)
    return found


def _take(words: list[Word], texts: Iterable[str]) -> str:
    """Removes the first run of words that spells one of the texts, and returns that text."""
    wanted = set(texts)
    for at in range(len(words)):
        run = ""
        for end in range(at, min(at + _LONGEST_RUN, len(words))):
            run += words[end].text
            if run in wanted:
                del words[at : end + 1]
                return run
    return ""


def _take_brand(tally: Tally, common: list[str], brand: str, words: list[Word]) -> tuple[str, list[str]]:
    """The part of the brand that the English has, and the parts that it lacks."""
    halves = [brand[:2], brand[2:]] if len(brand) > 3 else []
    taken = []
    for part in [brand, *halves] if brand else []:
        if text := _take(words, ["".join(parts) for parts in _renderings(part)]):
            taken.append(part)
            common.append(f'{part} as "{text}"')
            everyday = word(text).kind in ("common", "trade", "place", "number")
            tally.evidence += 0.35 if everyday else min(1.3, 0.33 * len(part))
            if part == brand:
                return brand, []
    return "".join(taken), [half for half in halves if taken and half not in taken]


def _take_by_ear(tally: Tally, chinese: ChineseName, placed: list[str], words: list[Word]) -> bool:
    """Many brands are respelt to look Western. That is believed only where region and trade agree too."""
    own = [each for each in words if each.kind in ("rare", "common", "personal")]
    if not own or not chinese.local.intersection(placed) or len(own) > 2:
        return False
    text = "".join(each.text for each in own)
    # A brand in pinyin that is not this brand's pinyin is another brand.
    if _PINYIN.fullmatch(text):
        return False
    syllables = [readings(char)[0] for char in chinese.brand]
    initials = "".join(syllable[0] for syllable in syllables)
    ours, theirs = (word(each).sound.translate(_BY_EAR) or each for each in ("".join(syllables), text))
    alike = ours[0] == theirs[0] and Indel.normalized_similarity(ours, theirs) >= 0.6
    if not alike and not (len(initials) > 2 and text == initials):
        return False
    for each in own:
        words.remove(each)
    tally.evidence += 0.4
    tally.differ(0.33, f"{chinese.brand} may be the brand spelt {quoted(own)}")
    return True


def _take_trades(trades: list[str], words: list[Word]) -> tuple[list[str], list[str]]:
    known = wordlists.glossary("chinese_trades")
    translated, untranslated = [], []
    used: list[Word] = []
    for trade in trades:
        meanings = known.get(trade) or wordlists.glossary("chinese_brand_words").get(trade, ())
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
    words[:] = [
        each for each in words if each.text not in named and each.text not in ("province", "provincial", "city")
    ]
    if chinese.local.intersection(placed):
        tally.evidence += 0.4
    elif chinese.local and elsewhere and not nested(chinese.local, elsewhere):
        tally.differ(0.7, "the regions differ")
    elif chinese.local or elsewhere:
        tally.differ(0.18, "only one names the region")
    elif placed:
        tally.evidence += 0.25


def _weigh_rest(tally: Tally, untranslated: list[str], words: list[Word], strict: bool) -> None:
    """What is left over on each side. It counts for more when no brand ties the names together."""
    ours = sum(0.05 if trade in VAGUE_TRADES else 0.12 for trade in untranslated)
    theirs = sum(0.12 if each.kind == "trade" else 0.2 if each.kind == "common" else 0.35 for each in words)
    if untranslated:
        tally.differ(ours * (2 if strict else 1), f"it lacks {''.join(untranslated)}")
    if words:
        tally.differ(theirs * (2 if strict else 1), f"it adds {quoted(words)}")
