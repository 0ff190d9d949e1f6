"""Chinese people's names, which are too short to allow for a changed character."""

import re

from rules.names.chinese.characters import spellings
from rules.names.latin.people import Person
from rules.names.text import HAN

_PERSON = re.compile(f"[{HAN}]{{2,4}}")


def may_be_person(characters: str) -> bool:
    return _PERSON.fullmatch(characters) is not None


def pinyin_keys(characters: str) -> set[str]:
    """The name in pinyin, with the surname first and with it last."""
    cut = 2 if len(characters) == 4 else 1
    return {*spellings(characters), *spellings(characters[cut:] + characters[:cut])}


def spelt_key(person: Person) -> str:
    return "".join([each.text for each in person.words])
