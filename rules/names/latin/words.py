"""Single words: how much each says, how it sounds, and when two are spellings of one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal

from anyascii import anyascii
from rapidfuzz.distance import OSA

from rules.names import wordlists
from rules.names.regions import regions_by_spelling

Kind = Literal["filler", "trade", "place", "common", "personal", "number", "rare"]

_WEIGHTS: dict[Kind, float] = {
    "filler": 0.1,
    "trade": 0.25,
    "place": 0.3,
    "common": 0.35,
    "personal": 0.4,
    "number": 0.35,
}
# Spellings that systems of transliteration, and people spelling by ear, use for one sound.
_SOUNDS = {
    **dict.fromkeys(["shch", "tsch", "sch", "tch", "sh", "ch"], "C"),
    **dict.fromkeys(["dzh", "dj", "zh", "j", "y", "ee", "ie"], "i"),
    **dict.fromkeys(["ck", "q", "c"], "k"),
    **dict.fromkeys(["ts", "tz", "z"], "s"),
    **dict.fromkeys(["ou", "oo"], "u"),
    **dict.fromkeys(["ae", "ai", "ay"], "ai"),
    **{"ce": "se", "ci": "si", "cy": "si", "kh": "h", "gh": "g", "ph": "f", "th": "t", "dh": "d", "w": "v", "x": "ks"},
}
_SPELLING = re.compile("|".join(sorted(_SOUNDS, key=len, reverse=True)))
_DOUBLED = re.compile(r"([a-zC])(?=\1)")
_NO_VOWELS = str.maketrans("", "", "aeiou")
_SHORTEST_MISTYPED = 7
_TOKEN = re.compile("[a-z0-9]+")
_APOSTROPHE = re.compile("['`]")
_DIGIT_FOR_LETTER = re.compile(r"\b(?=(?:\d?[a-z]){3})[a-z]+(?:[013459][a-z]+)+\b")
_DIGITS_AS_LETTERS = str.maketrans("013459", "oieasg")


@dataclass(slots=True, eq=False)
class Word:
    text: str
    kind: Kind
    weight: float
    sound: str
    consonants: str


def tokens(folded: str) -> list[str]:
    """The words of a folded name, in Latin letters."""
    if not folded.isascii():
        folded = anyascii(folded).lower()
    folded = _APOSTROPHE.sub("", folded)
    found = _TOKEN.findall(folded)
    if "".join(found).isalpha():
        return found
    return _TOKEN.findall(_DIGIT_FOR_LETTER.sub(lambda word: word[0].translate(_DIGITS_AS_LETTERS), folded))


@lru_cache(maxsize=1 << 16)
def word(text: str) -> Word:
    kind = "number" if text.isdigit() else vocabulary().get(text, "rare")
    # A short word that no list knows is as likely to be initials as a name.
    weight = _WEIGHTS.get(kind) or min(1.0, max(0.2, (len(text) - 1) / 6))
    sound = _DOUBLED.sub("", _SPELLING.sub(lambda spelling: _SOUNDS[spelling[0]], text))
    return Word(text, kind, weight, sound, sound.translate(_NO_VOWELS))


def edits(a: Word, b: Word) -> int:
    """Slips of the hand or ear between two words: 0 if they sound the same, and 3 for any more than 2."""
    return min(OSA.distance(a.sound, b.sound, score_cutoff=2), OSA.distance(a.text, b.text, score_cutoff=2))


@cache
def vocabulary() -> dict[str, Kind]:
    """Every word that is not rare. A word on two lists takes the later kind."""
    translated = {english for meanings in wordlists.glossary("chinese_trades").values() for english in meanings}
    given = wordlists.heads("given_names")
    lists: list[tuple[Kind, frozenset[str] | set[str]]] = [
        ("personal", wordlists.word_set("personal_names") | {*given, *given.values()}),
        ("common", wordlists.word_set("common_words")),
        ("trade", wordlists.word_set("trade_words") | translated | {*wordlists.heads("abbreviations").values()}),
        ("place", wordlists.word_set("places") | regions_by_spelling().keys()),
        ("filler", wordlists.word_set("filler_words")),
    ]
    return {text: kind for kind, texts in lists for text in texts}


@cache
def usual_spellings() -> dict[str, str]:
    """Abbreviations, plurals, numbers in words and slips in generic words, each with the word it stands for."""
    known = vocabulary()
    nouns = [text for text, kind in known.items() if kind in ("filler", "trade", "common") and len(text) > 2]
    plurals = {_plural(noun): noun for noun in nouns if known.get(_plural(noun)) not in ("personal", "place")}
    usual = plurals | wordlists.heads("abbreviations") | wordlists.heads("numbers")
    kinds = {text: known.get(usual.get(text, text)) for text in sorted({*known, *usual})}
    generic = [text for text, kind in kinds.items() if kind in ("filler", "trade", "place")]
    # Pinyin is so dense that a city less one letter is often somebody's brand.
    generic = [text for text in generic if text not in regions_by_spelling()]
    mistyped = {slip: usual.get(text, text) for text in generic for slip in slips(text) if slip not in known}
    return mistyped | usual


def slips(text: str) -> Iterator[str]:
    """A long word with a letter dropped, doubled or swapped. A changed letter or ending may be a brand."""
    for at in range(1, len(text) - 1) if len(text) >= _SHORTEST_MISTYPED else ():
        yield text[:at] + text[at + 1 :]
        yield text[: at + 1] + text[at:]
        yield text[:at] + text[at + 1] + text[at] + text[at + 2 :]


def _plural(noun: str) -> str:
    if noun.endswith("y") and noun[-2] not in "aeou":
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")
