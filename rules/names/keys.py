"""Keys under which two spellings of one name are equal, and texts that are no name at all."""

import re
from functools import cache
from itertools import groupby

from anyascii import anyascii

from rules.names import wordlists
from rules.names.text import fold

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_RUSSIAN_FORMS = {
    "обществосограниченнойответственностью": "ооо",
    "открытоеакционерноеобщество": "оао",
    "закрытоеакционерноеобщество": "зао",
    "публичноеакционерноеобщество": "пао",
    "акционерноеобщество": "ао",
}
# A word in Cyrillic capitals may be all look-alikes, so the key holds their Latin twins either way.
_TWINS = str.maketrans("авекмнорстухіјѕ", "abekmhopctyxijs")
# Shorter spellings occur by chance inside other words.
_SHORTEST_LONG_FORM = 7


def name_key(text: str) -> str:
    """Equal for names that differ only in case, spacing, punctuation, script variant or a legal form's spelling."""
    squeezed = "".join([word for word in _NOT_ALPHANUMERIC.split(fold(text)) if word != "and"])
    pattern, short = _long_forms()
    key = pattern.sub(lambda form: short[form[0]], squeezed)
    return key if key.isascii() else key.translate(_TWINS)


def is_placeholder(text: str) -> bool:
    """Whether the text stands where a name is missing or withheld."""
    folded = fold(text)
    words = _NOT_ALPHANUMERIC.sub(" ", re.sub(r"\bone\W(?=time|off)", "one", folded)).split()
    squeezed = "".join(words)
    whole, markers, padding = _placeholder_words()
    if not squeezed.strip("0") or squeezed in whole or re.fullmatch("x{3,}|9{4,}", squeezed):
        return True
    said = {word for word in words if not anyascii(word).isdigit()}
    return not markers.isdisjoint(said) and said <= markers | padding


def words_version() -> str:
    """A short hash of the word lists, which changes whenever their content does."""
    return wordlists.content_hash()


@cache
def _long_forms() -> tuple[re.Pattern[str], dict[str, str]]:
    chinese = wordlists.heads("chinese_forms")
    short = chinese | {usual: usual for usual in chinese.values()} | _RUSSIAN_FORMS
    for _, (usual, *others) in wordlists.groups("legal_forms"):
        squeezed = (spelling.replace(" ", "") for spelling in others)
        short |= {form: usual.replace(" ", "") for form in squeezed if len(form) >= _SHORTEST_LONG_FORM}
    # One branch per first letter makes the search several times faster than one per spelling.
    ordered = sorted(short, key=lambda form: (form[0], -len(form), form))
    by_letter = groupby(ordered, key=lambda form: form[0])
    branches = (f"{letter}(?:{'|'.join(form[1:] for form in forms)})" for letter, forms in by_letter)
    return re.compile("|".join(branches)), short


@cache
def _placeholder_words() -> tuple[set[str], set[str], set[str]]:
    found: dict[str, set[str]] = {}
    for head, items in wordlists.groups("placeholders"):
        found.setdefault(head, set()).update(item.replace(" ", "") for item in items)
    return found["whole"], found["marker"], found["padding"]
