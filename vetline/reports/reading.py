"""How a file was read."""

from collections.abc import Mapping

from adapters.files.source import EventFile
from vetline.reports.page import Page, counted, some


def show_reading(page: Page, file: EventFile, not_run: Mapping[str, int]) -> None:
    """`not_run` counts, for each rule, the rows on which it lacked data."""
    sheet = f", sheet {file.sheet.name}" if file.sheet and file.sheet.name else ""
    page.heading(str(file.path), (f": {counted(len(file.rows), file.kind[:-1])} ({file.encoding}{sheet})", ""))
    skipped: dict[str, list[int]] = {}
    for each in file.skipped:
        skipped.setdefault(each.kind, []).append(each.number)
    rules = [rule if rows == len(file.rows) else f"{rule} ({counted(rows, 'row')})" for rule, rows in not_run.items()]
    facts = {
        "Columns": ", ".join(f"{field}={header}" for field, header in file.columns.items()),
        "Not used": some(file.unused, 12),
        "Currency": file.currency,
        "Dates": file.date_format,
        "Skipped": "; ".join(f"{kind} row{'s' * (len(rows) > 1)} {some(rows)}" for kind, rows in skipped.items()),
        "Not run": f"for lack of data: {', '.join(rules)}" if rules else "",
    }
    page.table((label, text) for label, text in facts.items() if text)
