"""How Chinese characters sound and look."""

import os
from functools import cache, lru_cache
from itertools import islice, product

from rules.names import wordlists

NUMERALS = frozenset("0123456789〇零一二三四五六七八九十")
_MOST_SPELLINGS = 8


@lru_cache(maxsize=1 << 14)
def readings(char: str) -> tuple[str, ...]:
    """The character's readings in pinyin, the commonest first. A Latin letter reads as itself."""
    if char.isascii():
        return (char,)
    os.environ.setdefault("PYPINYIN_NO_PHRASES", "1")  # 50 MB that single characters have no use for
    from pypinyin import lazy_pinyin

    found = wordlists.glossary("chinese_polyphones").get(char) or lazy_pinyin(char)
    # ü is written v, u or yu.
    return tuple(dict.fromkeys(each.replace("v", u) for each in found for u in ("u", "v", "yu")))


def spellings(text: str) -> list[str]:
    """The ways to write the text in pinyin without spaces, the likeliest first."""
    return ["".join(each) for each in islice(product(*map(readings, text)), _MOST_SPELLINGS)]


def confusable(a: str, b: str) -> bool:
    """Whether two characters sound the same or look alike."""
    return readings(a)[0] == readings(b)[0] or (a, b) in _look_alikes()


@cache
def _look_alikes() -> frozenset[tuple[str, str]]:
    return frozenset(pair for group in wordlists.word_set("chinese_lookalikes") for pair in product(group, group))
