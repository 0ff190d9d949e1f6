"""Company identifiers and bank accounts: which are sound enough to be keys, and how to show them."""

import re
import unicodedata
from functools import lru_cache

from stdnum import iban, lei
from stdnum.cn import ric, uscc

from rules.related.countries import country_code

_SCIENTIFIC = re.compile(r"\d(?:[.,]\d+)?E\+?\d{1,2}")
_RESIDENT_ID = re.compile(r"[1-8]\d{5}(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d{4}[\dX]")
_IBAN = re.compile(r"[A-Z]{2}\d\d[A-Z\d]{11,30}")


def _upper(text: str) -> str:
    return unicodedata.normalize("NFKC", text).upper().strip()


def _compact(text: str) -> str:
    return re.sub(r"[^A-Z0-9]", "", _upper(text))


def _rounded(code: str) -> bool:
    """A spreadsheet keeps 15 digits of a number, and fills the rest with zeros."""
    return len(code) >= 18 and code.isdigit() and not code[15:].strip("0")


def _personal(code: str) -> bool:
    return bool(_RESIDENT_ID.fullmatch(code)) and ric.calc_check_digit(code) == code[-1]


def is_filler(code: str) -> bool:
    """What people type to get past a required field."""
    return len(set(code)) <= 1 or code in "01234567890" or code in "9876543210"


@lru_cache(maxsize=2**14)
def identifier_key(text: str) -> str | None:
    """A unified social credit code or an LEI whose check digits hold."""
    code = _compact(text)
    if len(code) not in (18, 20) or _rounded(code) or is_filler(code) or _personal(code):
        return None
    return code if (uscc if len(code) == 18 else lei).is_valid(code) else None


def identifier_problem(text: str, country: str = "") -> str | None:
    """What is wrong with a number that is given. Most countries' numbers cannot be checked, and pass."""
    code, place = _compact(text), country_code(country)
    if not code or identifier_key(text) or _personal(code):
        return None
    if _SCIENTIFIC.fullmatch(_upper(text)) or _rounded(code):
        return "was rounded by a spreadsheet, and its last digits are lost"
    if is_filler(code):
        return "is a placeholder"
    if re.fullmatch(r"[A-Z\d]{18}\d\d", code) and not code.isdigit():
        return "looks like an LEI, but its check digits are wrong"
    if place not in ("CN", None):
        return None
    if len(code) == 18 and (place or code[2:8].isdigit()):
        return "looks like a unified social credit code, but its check digit is wrong"
    if re.fullmatch(r"[1-6]\d{14}", code) or (place and re.fullmatch(r"\d{13}|[A-Z\d]{8}[\dX]", code)):
        return "is of a kind that the unified social credit code has replaced"
    if place or re.fullmatch(r"9[123]\d{6}[A-Z\d]{8,11}", code):
        return f"has {len(code)} characters, and a unified social credit code has 18"
    return None


def registration_key(text: str, country: str = "") -> str | None:
    """Any other registration or personal number. It means something only within one country."""
    code = _compact(text)
    if sum(map(str.isdigit, code)) < 6 or "*" in text or identifier_key(text) or identifier_problem(text, country):
        return None
    return code


@lru_cache(maxsize=2**14)
def account_key(text: str) -> str | None:
    """The account number without spacing or the bank's name. None if it is masked, rounded or a mistyped IBAN."""
    upper = re.sub(r"^.*\bIBAN\b", "", _upper(text))
    if "*" in upper or "XXXX" in upper or _SCIENTIFIC.fullmatch(upper):
        return None
    code = _compact(upper)
    if _IBAN.fullmatch(code):
        return code if iban.is_valid(code, check_country=False) else None
    code = "".join(word for word in re.findall(r"[A-Z0-9]+", upper) if not word.isalpha())
    return code if len(code) >= 6 and not is_filler(code) and not _rounded(code) else None


def account_country(text: str) -> str | None:
    """The country of a valid IBAN."""
    key = account_key(text)
    return key[:2] if key and _IBAN.fullmatch(key) and iban.is_valid(key, check_country=False) else None


def mask(text: str) -> str:
    """The last four characters, or none if they would give most of it away."""
    code = _compact(text)
    return f"****{code[-4:] if len(code) >= 8 else ''}" if text.strip() else ""
