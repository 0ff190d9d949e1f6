"""Addresses, compared by their parts."""

import re
import unicodedata
from functools import lru_cache

from rules.related.chinese_addresses import parse_chinese
from rules.related.latin_addresses import parse_latin
from rules.related.places import Place, contradict

_LONGEST = 300
_HAN = re.compile(r"[\u4e00-\u9fff]")


def _plain(text: str) -> str:
    visible = (each for each in text[:_LONGEST] if unicodedata.category(each) not in ("Cf", "Cs") and each != "\0")
    return unicodedata.normalize("NFKC", "".join(visible)).casefold()


def address_text(text: str) -> str:
    """The address without case, spacing or punctuation."""
    return re.sub(r"[\W_]", "", _plain(text))


@lru_cache(maxsize=2**14)
def parse_address(text: str) -> Place | None:
    """None unless it names a building at least. A district, a town or a placeholder does not."""
    plain = _plain(text)
    return parse_chinese(plain) if _HAN.search(plain) else parse_latin(plain)


def same_address(a: str, b: str) -> bool | None:
    """Whether they can be one address, though one may say less. None if either is vague, or the scripts differ."""
    ours, theirs = parse_address(a), parse_address(b)
    if not ours or not theirs or bool(_HAN.search(a)) != bool(_HAN.search(b)):
        return None
    if ours.numbered != theirs.numbered:  # a building's name cannot be checked against a street number
        return None
    if ours.verbatim or theirs.verbatim:
        return ours.site == theirs.site or None
    return not contradict(ours, theirs)
