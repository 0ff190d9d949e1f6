"""A replay beside its original, and two reviews beside each other."""

from collections.abc import Sequence
from typing import Any

import orjson

from pipeline.replay.comparison import Comparison
from pipeline.replay.differences import Difference
from pipeline.replay.replayer import ReplayReport, Side
from vetline.reports.found import when
from vetline.reports.page import Page

SHORT = 12  # characters of a hash
LONGEST = 200
MOST = 40


def show_replay(page: Page, report: ReplayReport) -> None:
    verdict = ("identical", "green") if report.identical else (f"differs first at {report.first_difference}", "yellow")
    what = f", revision {report.revision}, {report.mode} replay from {report.start}: "
    page.line((report.request_id, "bold"), what, verdict)
    page.table(("Cause", cause) for cause in report.causes)
    page.table(("Not recorded", f"{node}: {words}") for node, words in report.missing.items())
    page.line()
    page.table(_sides(report.original, report.replayed), ("", "Original", "Replay"))
    _show_differences(page, "Differences", report.differences)
    _show_differences(page, "Changed since", report.changes)


def show_comparison(page: Page, comparison: Comparison) -> None:
    first, second = comparison.first, comparison.second
    rows = [("Revision", str(first.revision), str(second.revision)), ("Recorded", when(first.at), when(second.at))]
    if (first.published, second.published) != (first.run.decision, second.run.decision):
        rows.append(("After a verdict", first.published or "", second.published or ""))
    page.table([*rows, *_sides(first.run, second.run)], ("", first.request_id, second.request_id))
    parts = {"Input": comparison.input, "Versions": comparison.versions, "Outcome": comparison.outcome}
    for title, differences in parts.items():
        _show_differences(page, title, differences)
        if not differences:
            page.heading(title, (": the same", ""))


def _sides(one: Side, other: Side) -> list[tuple[str, str, str]]:
    left, right = (
        {"Decision": side.decision, "Score": str(side.risk_score), "Model": side.model}
        | {name.title(): key[:SHORT] for name, key in side.versions}
        | side.nodes
        for side in (one, other)
    )
    return [(name, left.get(name, "not run"), right.get(name, "not run")) for name in left | right]


def _show_differences(page: Page, title: str, differences: Sequence[Difference]) -> None:
    if differences:
        page.heading(title)
    page.table((each.part, each.field, _change(each.before, each.after)) for each in differences[:MOST])
    if differences[MOST:]:
        page.line(f"  and {len(differences) - MOST:,} more, which --json lists")


def _change(before: Any, after: Any) -> str:
    if before is None or after is None:
        return f"added: {_words(after)}" if before is None else f"gone: {_words(before)}"
    return f"{_words(before)} -> {_words(after)}"


def _words(value: Any) -> str:
    if isinstance(value, dict) and {"rule", "action", "message"} <= value.keys():
        value = f"{value['action']}, {value['message']}"
    text = value if isinstance(value, str) and value else orjson.dumps(value).decode()
    return text if len(text) <= LONGEST else f"{text[:LONGEST]}..."
