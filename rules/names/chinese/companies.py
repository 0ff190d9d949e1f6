"""Compares two Chinese company names part by part."""

from rapidfuzz.distance import OSA, Indel

from rules.names import wordlists
from rules.names.chinese.characters import NUMERALS, confusable, spellings
from rules.names.chinese.parts import ChineseName
from rules.names.regions import nested
from rules.names.verdict import Tally, Verdict

# Trades that so many companies claim that sharing one says little.
VAGUE_TRADES = frozenset(["科技", "技术", "实业", "发展", "国际", "服务", "工业", "产业", "企业", "投资", "开发"])
_LONGEST_SHORT_NAME = 6


def compare_chinese(ours: ChineseName, theirs: ChineseName) -> Verdict | None:
    verdicts = (_compare_parts(ours, theirs), _short_name(ours, theirs), _short_name(theirs, ours))
    return max(filter(None, verdicts), default=None)


def lookup_keys(name: ChineseName) -> set[str]:
    """Names that can match share one of these."""
    brand = name.brand
    if not brand:
        return {region + trade for region in name.local or [""] for trade in name.trades[:1]} | {name.core}
    keys = {brand[at : at + 2] for at in range(max(1, len(brand) - 1))} | {name.core}
    # With one character changed, the others and the place are what is left to go by.
    for region in name.local or [""]:
        keys.add(f"{region} {spellings(brand[:2])[0]}")
        keys.add(f"{region} {brand[0]}_{name.body[2:4]}")
        keys.add(f"{region} _{name.body[1:4]}")
    return keys


def _compare_parts(ours: ChineseName, theirs: ChineseName) -> Verdict | None:
    tally = Tally()
    if ours.core == theirs.core and (theirs.brand or theirs.regions):
        tally.evidence = min(2.0, 0.25 * len(ours.core))
        common = f"both names are {ours.core}"
    elif _weigh_brands(tally, ours, theirs):
        _weigh_regions(tally, ours, theirs)
        _weigh_trades(tally, ours, theirs)
        brand = f"the brand {theirs.brand}" if ours.brand == theirs.brand else "a like brand"
        common = f"both names have {brand if theirs.brand else 'the words ' + theirs.body}"
    else:
        return None
    if ours.fillers - {"股份"} != theirs.fillers - {"股份"}:
        tally.differ(0.08, "only one is called a group or holding")
    if ours.form != theirs.form:
        tally.differ(0.04, "the legal forms differ" if ours.form and theirs.form else "only one has a legal form")
    if ours.branch != theirs.branch:
        tally.differ_by_branch(ours.branch, theirs.branch)
    return tally.verdict(common)


def _weigh_brands(tally: Tally, ours: ChineseName, theirs: ChineseName) -> bool:
    a, b = ours.brand, theirs.brand
    size = min(len(a), len(b))
    if ours.body == theirs.body or a == b:
        tally.evidence += (0.0, 0.3, 0.6, 1.0, 1.4)[min(size, 4)]
        # Without a brand, the place is all that tells one 建筑工程公司 from the next.
        return bool(size) or (ours.local == theirs.local and sorted(ours.trades) == sorted(theirs.trades))
    if size < 2 or ours.trades != theirs.trades:
        return False
    changed = [(x, y) for x, y in zip(a, b, strict=False) if x != y]
    if [char for char in a if char in NUMERALS] != [char for char in b if char in NUMERALS]:
        return False
    if len(a) == len(b) and len(changed) <= size // 2 and all(confusable(x, y) for x, y in changed):
        tally.evidence += 0.3 * min(size, 4)
        tally.differ(0.4, f"{a} sounds or looks like {b}")
    elif size >= 3 and OSA.distance(a, b) == 1:
        tally.evidence += 0.3 * min(size, 5)
        tally.differ(0.55, f"{a} is one character from {b}")
    elif a in b or b in a or (len(changed) == 2 and a == b[::-1]):
        tally.evidence += 0.25 * min(size, 5)
        tally.differ(0.55, f"{a} is nearly {b}")
    else:
        return False
    return True


def _weigh_regions(tally: Tally, ours: ChineseName, theirs: ChineseName) -> None:
    a, b = ours.local, theirs.local
    if a & b:
        tally.evidence += 0.35
    elif nested(a, b):
        tally.evidence += 0.1
        tally.differ(0.15, "one names the province and the other a city in it")
    elif a and b:
        tally.differ(0.62, f"the regions differ ({''.join(ours.regions)}, {''.join(theirs.regions)})")
    elif a or b:
        tally.differ(0.2, f"only one names the region {''.join(sorted(a | b))}")
    elif ours.regions != theirs.regions:
        tally.differ(0.04, "only one begins with 中国")


def _weigh_trades(tally: Tally, ours: ChineseName, theirs: ChineseName) -> None:
    shared = [trade for trade in dict.fromkeys(ours.trades) if trade in theirs.trades]
    tally.evidence += min(0.5, sum(0.1 if trade in VAGUE_TRADES else 0.25 for trade in shared))
    left, right = ([trade for trade in name.trades if trade not in shared] for name in (ours, theirs))
    if ours.body == theirs.body or not (left or right):
        return
    a, b = "".join(left), "".join(right)
    if not (a and b):
        cost = sum(0.1 if trade in VAGUE_TRADES else 0.2 for trade in left + right)
        tally.differ(min(0.45, cost), f"only one has {a or b}")
    elif _same_meaning(left, right) or Indel.normalized_similarity(a, b) >= 0.6:
        tally.evidence += 0.1
        tally.differ(0.25, f"the trades {a} and {b} are alike")
    else:
        tally.differ(0.55, f"the trades differ ({a}, {b})")


def _same_meaning(left: list[str], right: list[str]) -> bool:
    known = wordlists.glossary("chinese_trades")
    ours, theirs = ({known.get(trade, (trade,))[0] for trade in trades} for trades in (left, right))
    return ours <= theirs or theirs <= ours


def _short_name(short: ChineseName, full: ChineseName) -> Verdict | None:
    """A short name keeps the start of the brand, and picks further characters from the full name in order."""
    text = short.head.removesuffix("股份")
    if short.form or not 3 <= len(short.head) <= _LONGEST_SHORT_NAME:
        return None
    if not short.fillers <= full.fillers or len(full.head + full.form) <= len(short.head):
        return None
    rest = iter(full.head)
    if not all(char in rest for char in text):
        return None
    if not short.brand:
        # 杭州园林 is short for 杭州园林设计院, but not for every 杭州某某园林.
        if full.brand or not full.head.startswith(text) or len(text) < 4:
            return None
    else:
        # Two characters alone must be the very start of the brand; with more to go by, they may be inside it.
        at = full.brand.find(short.brand[:2])
        if at < 0 or (at > 0 and len(short.body) <= 2 and not short.local):
            return None
    return Verdict(0.8 if text in full.head else 0.74, f"{short.head} is a short form of {full.head}{full.form}")
