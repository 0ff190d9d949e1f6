"""How a Chinese brand is written in English: in pinyin, translated, or respelt for Western ears."""

import re
from functools import lru_cache
from itertools import islice, product

from rapidfuzz.distance import Indel

from rules.names import wordlists
from rules.names.chinese.characters import readings
from rules.names.latin.words import word

_MOST_SPELLINGS = 8
_MOST_TRANSLATIONS = 24
_LONGEST_TRANSLATED = 4
_LONGEST_PART = 6
# Consonants that stand for one another between pinyin and English spelling.
_BY_EAR = str.maketrans("bdgvClo", "ptkfsru", "h")
_NO_VOWELS = str.maketrans("", "", "aeiu")
_PINYIN = re.compile(
    "(?:(?:[zcs]h|[dtnlgkhrzcs])(?:u?ang?|ong|eng?|un|ao|u?ai|ou|u[aio]|[aeu])|[bpmfw](?:[ae]ng?|a[io]|ei|ou|[aou])"
    "|[jqxbpmdtnl]i(?:ang?|ong|ng?|ao|[aeu])?|[jqxy]u(?:an|[ne])?|y(?:[ai]ng?|ong|ao|ou|[aei])|(?:[zcs]h?|r)i"
    "|[lnh]ei|an|ai|ao|ou|er){1,4}"
)


def brand_parts(brand: str) -> list[str]:
    """The brand, then its starts and its ends, longest first: English names often keep only a part."""
    sizes = range(min(len(brand) - 1, _LONGEST_PART), 1, -1)
    ends = [brand[-size:] for size in sizes if len(brand) - size > 1]
    return [brand, *(brand[:size] for size in sizes), *ends] if brand else []


@lru_cache(maxsize=1024)
def renderings(brand: str) -> list[tuple[str, ...]]:
    """A brand in pinyin, and with its everyday words translated, syllable by syllable."""
    meanings = wordlists.glossary("chinese_brand_words")
    found = list(islice(product(*map(readings, brand)), _MOST_SPELLINGS))
    if len(brand) <= _LONGEST_TRANSLATED:
        found += [(text,) for text in meanings.get(brand, ())]
        mixed = product(*((readings(char)[0], *meanings.get(char, ())) for char in brand))
        found += islice(mixed, 1, _MOST_TRANSLATIONS)
    return found


def first_sound(text: str) -> str:
    """The class of the sound that a Latin word starts with."""
    return word(text).sound[0].translate(_BY_EAR) or "h"


def first_sounds(brand: str) -> set[str]:
    return {first_sound(text) for text in (_by_ear(readings(brand[0])[0]), *_meanings(brand[0]))}


def resemblance(brand: str, coined: str) -> float:
    """From 0 to 1, how much a word coined for a brand keeps of its sound or sense."""
    syllables = [readings(char)[0] for char in brand]
    if len(brand) > 2 and coined.startswith("".join(syllable[0] for syllable in syllables)):
        return 0.8
    # A brand in pinyin that is not this brand's pinyin is another brand.
    if _PINYIN.fullmatch(coined):
        return 0.0
    if len(brand) > _LONGEST_TRANSLATED or len(coined) < 4 or first_sound(coined) not in first_sounds(brand):
        return 0.0
    # Each character is kept by its sense where the word shows that, and otherwise by its sound.
    senses = [next((text for text in _meanings(char) if len(text) > 2 and text in coined), "") for char in brand]
    if coined in senses:
        return 0.0
    pieces = [sense or _by_ear(syllable) for sense, syllable in zip(senses, syllables, strict=True)]
    theirs = word(coined).sound.translate(_BY_EAR)
    whole, half = (_alike(word("".join(part)).sound.translate(_BY_EAR), theirs) for part in (pieces, pieces[:2]))
    return min(0.9, max(whole, 0.8 * half))


def _alike(ours: str, theirs: str) -> float:
    consonants = Indel.normalized_similarity(ours.translate(_NO_VOWELS), theirs.translate(_NO_VOWELS))
    return (Indel.normalized_similarity(ours, theirs) + consonants) / 2


def _by_ear(syllable: str) -> str:
    """A syllable of pinyin as an English speaker would spell it."""
    first = {"x": "sh", "q": "ch"}.get(syllable[0], syllable[0])
    return (first + syllable[1:]).replace("zh", "z").replace("ng", "n").replace("ao", "o")


def _meanings(char: str) -> tuple[str, ...]:
    return wordlists.glossary("chinese_brand_words").get(char, ())
