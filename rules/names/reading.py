"""Reads a name in each way that its script and type allow."""

import re
from dataclasses import dataclass

from rules.names.chinese.parts import ChineseName, parse_chinese
from rules.names.chinese.people import may_be_person
from rules.names.latin.companies import Company, parse_company
from rules.names.latin.people import Person, parse_person
from rules.names.latin.words import tokens
from rules.names.text import HAN, fold, has_han

# Longer texts are not names, and are compared by key alone.
LONGEST_NAME = 300
_MOST_WORDS = 40
_LONGEST_WORD = 60
_HAN_RUN = re.compile(f"[{HAN}]+")
_RUN_TOGETHER = re.compile("(?<=[a-z]{4})(?=[A-Z][a-z]{2})")
_HANGUL = re.compile("[\uac00-\ud7a3]")


@dataclass(slots=True)
class Reading:
    company: Company | None = None
    person: Person | None = None
    chinese: ChineseName | None = None
    chinese_person: str = ""

    @property
    def distinctive(self) -> bool:
        parsed = self.company or self.person or self.chinese
        return parsed.distinctive if parsed else len(self.chinese_person) > 2


def read(text: str, type: str | None) -> Reading:
    """A name of no stated type is read as a company and, unless its words rule that out, as a person too."""
    reading = Reading()
    if len(text) > LONGEST_NAME:
        return reading
    folded = fold(_RUN_TOGETHER.sub(" ", text) if type == "person" else text)
    if has_han(folded):
        latin = _HAN_RUN.sub(" ", folded)
        # A name may come in both scripts at once; a few letters, as in TCL科技, are part of the Chinese.
        both = len(tokens(latin)) > 1 and sum(map(len, tokens(latin))) > 7
        _read_chinese(reading, re.sub("[a-z]+", "", folded) if both else folded, type)
        if not both:
            return reading
        folded = latin
    words = tokens(folded)
    if not words or len(words) > _MOST_WORDS or max(map(len, words)) > _LONGEST_WORD:
        return reading
    if type == "person":
        spaced = _HANGUL.sub(r"\g<0> ", folded) if not folded.isascii() else folded
        words = words if spaced == folded else tokens(spaced)
        trading = len(words) > 2 and words[-1] in ("ltd", "limited", "llc", "inc")
        reading.person = parse_person(words[:-1] if trading else words, stated=True, syllabic=spaced != folded)
        return reading
    reading.company = company = parse_company(words)
    organised = company.forms or any(each.kind in ("trade", "filler", "number") for each in company.words)
    if type in (None, "unknown") and not organised and "&" not in folded and len(words) > 1:
        reading.person = parse_person(words, stated=False)
    return reading


def _read_chinese(reading: Reading, folded: str, type: str | None) -> None:
    characters = "".join(folded.split())
    if type != "person":
        reading.chinese = parse_chinese(folded)
    organised = reading.chinese and (reading.chinese.trades or reading.chinese.form or reading.chinese.fillers)
    if type in (None, "unknown", "person") and not organised and may_be_person(characters):
        reading.chinese_person = characters
