"""Chinese people's names, which are too short to allow for a changed character."""

import re

from rules.names.chinese.characters import spellings
from rules.names.latin.people import Person
from rules.names.text import HAN
from rules.names.verdict import ALERT_THRESHOLD, Verdict

_PERSON = re.compile(f"[{HAN}]{{2,4}}")


def may_be_person(characters: str) -> bool:
    return _PERSON.fullmatch(characters) is not None


def pinyin_keys(characters: str) -> set[str]:
    """The name in pinyin, with the surname first and with it last."""
    cut = 2 if len(characters) == 4 else 1
    return {*spellings(characters), *spellings(characters[cut:] + characters[:cut])}


def spelt_key(person: Person) -> str:
    return "".join([each.text for each in person.words])


def same_pinyin(characters: str) -> Verdict:
    """Many people share a name's pinyin, and most of all a name of two characters."""
    return Verdict(0.8 if len(characters) > 2 else ALERT_THRESHOLD, f"one name is the pinyin of {characters}")
