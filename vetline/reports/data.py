"""Results for programs and spreadsheets, on standard output."""

import io
import sys
from collections.abc import Iterable

import orjson

from adapters.files.output import write_table


def print_json(value: object) -> None:
    sys.stdout.buffer.write(orjson.dumps(value) + b"\n")


def print_csv(rows: Iterable[Iterable[object]]) -> None:
    """Row by row, in UTF-8 with the mark that Excel needs."""
    stream = io.TextIOWrapper(sys.stdout.buffer, "utf-8-sig", newline="")
    try:
        write_table(stream, map(tuple, rows))
    finally:
        stream.detach()
