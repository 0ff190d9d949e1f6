"""The one scale on which every kind of comparison is scored."""

from typing import NamedTuple

ALERT_THRESHOLD = 0.7


class Verdict(NamedTuple):
    score: float
    why: str


class Tally:
    """What two names have in common, against what sets them apart. One rare word is one unit of evidence."""

    def __init__(self, evidence: float = 0.0) -> None:
        self.evidence = evidence
        self.cost = 0.0
        self._differences: list[str] = []

    def differ(self, cost: float, how: str) -> None:
        self.cost += cost
        self._differences.append(how)

    def differ_by_branch(self, ours: str, theirs: str) -> None:
        branches = " and ".join(filter(None, (ours, theirs)))
        self.differ(0.08, f"a branch ({branches}) is the same legal person as its head office")

    def verdict(self, common: str) -> Verdict | None:
        """The score is the evidence's share of the total. 1 is kept for equal names."""
        score = min(0.99, self.evidence / (self.evidence + self.cost)) if self.evidence > 0 else 0.0
        if score < ALERT_THRESHOLD:
            return None
        return Verdict(score, "; ".join([common, *self._differences]))
