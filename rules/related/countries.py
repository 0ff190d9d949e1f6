"""Countries, however they are written."""

import re
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files

_NOT_COUNTRIES = {"EU", "EZ", "UN", "QO", "XA", "XB", "ZZ"}
_FILLERS = {"the", "of", "and"}


@lru_cache(maxsize=4096)
def country_code(text: str) -> str | None:
    """The ISO 3166 alpha-2 code for a code, or for an English or Chinese name."""
    if not text or text.strip().upper() in {"N/A", "N.A."}:  # not Namibia
        return None
    return _codes().get(_key(text))


def _key(text: str) -> str:
    """Word order is dropped, since lists write "Korea, North"."""
    plain = re.sub(r"[\u0300-\u036f.'’]", "", unicodedata.normalize("NFKD", text)).casefold()
    return " ".join(sorted({"st" if word == "saint" else word for word in re.findall(r"\w+", plain)} - _FILLERS))


@cache
def _codes() -> dict[str, str]:
    from babel.core import Locale, get_global

    known = {code for code in map(str, Locale("en").territories) if code.isalpha()} - _NOT_COUNTRIES
    names = {code: code for code in known}
    for alias, targets in get_global("territory_aliases").items():
        if len(alias) == 3 and len(targets) == 1 and targets[0] in known:
            names[alias] = targets[0]
    for locale in (Locale("en"), Locale("zh"), Locale("zh", script="Hant")):
        names |= {name: str(code) for code, name in locale.territories.items() if code in known}
    for line in files(__package__).joinpath("countries.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            names |= dict.fromkeys(line[3:].split(";"), line[:2])
    return {_key(name): code for name, code in names.items() if _key(name)}
