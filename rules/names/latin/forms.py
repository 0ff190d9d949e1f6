"""Finds the legal forms among the words of a company's name."""

import re
from dataclasses import dataclass
from functools import cache

from rapidfuzz.distance import OSA

from rules.names import wordlists
from rules.names.latin.words import slips, vocabulary

# Short legal forms are also ordinary words and initials, so all but these count only at either end of a name.
_ANYWHERE = frozenset(["co", "ltd", "llc", "inc", "plc", "llp", "jsc", "ooo", "oao", "zao", "pao", "pte", "pty", "pvt"])
_BEFORE_BRANCH = _ANYWHERE | {"limited", "company", "corporation", "corp", "gmbh", "ag", "sa", "pjsc", "ojsc"}
_GLUED = re.compile("(.{4,}?)(ltd|limited|llc|plc|gmbh)")
_LONG_FORM = 15


def split_forms(tokens: list[str]) -> tuple[list[str], tuple[str, ...]]:
    """The name's own words, and its legal forms in their short spelling."""
    if glued := _GLUED.fullmatch(tokens[-1]):
        tokens = [*tokens[:-1], *glued.groups()]
    return _without_forms(_join_initials(tokens))


def split_branch(tokens: list[str]) -> tuple[list[str], str]:
    """The head office's words, and those of a branch that is named after the legal form."""
    if tokens[-1] == "branch":
        for at in range(len(tokens) - 2, 0, -1):
            if tokens[at] in _BEFORE_BRANCH:
                return tokens[: at + 1], " ".join(tokens[at + 1 :])
    return tokens, ""


def families(forms: tuple[str, ...]) -> set[str]:
    """The kinds of legal person that these forms may denote. Empty if they say nothing of that."""
    return {family for form in forms for family in _forms().families[form]} - {"any"}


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
            for slip in slips(spelling) if len(words) == 1 else ():
                if slip not in vocabulary():
                    forms.by_first_word.setdefault(slip, []).append(([slip], spellings[0]))
            if len(spelling) > _LONG_FORM and len(words) > 1:
                forms.by_second_word.setdefault(words[1], []).append((words, spellings[0]))
    for options in forms.by_first_word.values():
        options.sort(key=lambda option: -len(option[0]))
    return forms


def _without_forms(tokens: list[str]) -> tuple[list[str], tuple[str, ...]]:
    starts, seconds = _forms().by_first_word, _forms().by_second_word
    cut = _cut_forms().get(tokens[-1], "") if len(tokens) > 1 else ""
    if starts.keys().isdisjoint(tokens) and seconds.keys().isdisjoint(tokens) and not cut:
        return tokens, ()
    pieces: list[tuple[list[str], str]] = []
    at = 0
    while at < len(tokens):
        size, form = 1, ""
        following = tokens[at + 1] if at + 1 < len(tokens) else ""
        for words, short in starts.get(tokens[at]) or seconds.get(following) or ():
            if _spells(tokens[at : at + len(words)], words):
                size, form = len(words), short
                break
        pieces.append((tokens[at : at + size], form))
        at += size
    pieces[-1] = (pieces[-1][0], pieces[-1][1] or cut)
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
def _cut_forms() -> dict[str, str]:
    """Last words that are the start of a legal form."""
    whole = {"company": "co", "limited": "ltd", "corporation": "corp", "incorporated": "inc"}
    return {text[:size]: form for text, form in whole.items() for size in range(4, len(text))} | {"lt": "ltd"}
