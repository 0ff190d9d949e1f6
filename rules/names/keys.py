"""Keys under which two spellings of one name are equal."""

import hashlib
import re
import unicodedata


def name_key(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold()
    return re.sub(r"[\W_]+", "", re.sub(r"\blimited\b", "ltd", text))


def is_placeholder(text: str) -> bool:
    key = name_key(text)
    return not key.strip("0") or "redacted" in key or key in {"na", "无", "sundrysupplier"}


def words_version() -> str:
    return hashlib.sha256(b"").hexdigest()[:12]
