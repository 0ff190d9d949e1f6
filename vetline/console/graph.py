"""Links and ownership, laid out from left to right: the supplier, what ties it, and to whom."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

from rich.cells import cell_len

from rules.engine.hits import Hit
from rules.names.keys import name_key
from vetline.console.language import Language
from vetline.console.reasons import percent

WIDTH, HEIGHT, ACROSS, DOWN, MARGIN = 204, 50, 62, 14, 2
MOST_CELLS = 26
MOST_CHAINS = 24
Kind = Literal["supplier", "detail", "party", "listed"]


@dataclass(frozen=True)
class _Stop:
    kind: Kind
    text: str
    caption: str
    way: str = ""  # on the edge that leads to it
    faint: bool = False

    @property
    def key(self) -> tuple[str, str]:
        return self.kind, name_key(self.text) or self.text


@dataclass(frozen=True)
class Box:
    kind: Kind
    text: str
    label: str
    caption: str
    x: float
    y: float
    width: int = WIDTH
    height: int = HEIGHT


@dataclass(frozen=True)
class Edge:
    path: str
    label: str
    x: float
    y: float
    faint: bool


@dataclass(frozen=True)
class Graph:
    width: int
    height: int
    boxes: list[Box]
    edges: list[Edge]


def graph(supplier: str, hits: Sequence[Hit], t: Language) -> Graph | None:
    root = _Stop("supplier", supplier, t("Supplier"))
    chains = [[root, *chain] for hit in hits for chain in _chains(hit, t)][:MOST_CHAINS]
    if not chains:
        return None
    stops: dict[tuple[str, str], _Stop] = {}
    depths: dict[tuple[str, str], int] = {}
    for chain in chains:
        for depth, stop in enumerate(chain):
            stops.setdefault(stop.key, stop)
            depths[stop.key] = max(depth, depths.get(stop.key, 0))
    columns = [[key for key in stops if depths[key] == depth] for depth in sorted(set(depths.values()))]
    height = max(map(len, columns)) * (HEIGHT + DOWN) - DOWN + 2 * MARGIN
    boxes = {}
    for across, column in enumerate(columns):
        top = (height - len(column) * (HEIGHT + DOWN) + DOWN) / 2
        for down, key in enumerate(column):
            stop, x, y = stops[key], MARGIN + across * (WIDTH + ACROSS), top + down * (HEIGHT + DOWN)
            boxes[key] = Box(stop.kind, stop.text, _fitted(stop.text), _fitted(stop.caption, 32), x, y)
    steps = {(chain[n].key, stop.key): stop for chain in chains for n, stop in enumerate(chain[1:])}
    edges = [_edge(boxes[start], boxes[end], stop) for (start, end), stop in steps.items()]
    return Graph(len(columns) * (WIDTH + ACROSS) - ACROSS + 2 * MARGIN, height, list(boxes.values()), edges)


def _chains(hit: Hit, t: Language) -> Iterator[list[_Stop]]:
    evidence = hit.evidence
    listed = "listed_name" in evidence
    kind: Kind = "listed" if listed else "party"
    name = evidence.get("listed_name") or evidence.get("supplier_name", "")
    caption = t("On {list}", list=evidence["list"]) if listed else t("Another supplier")
    for tie in evidence.get("ties", ()):
        faint = tie["strength"] != "strong"
        yield [
            _Stop("detail", tie["ours"], t.term("field", tie["kind"]), "", faint),
            _Stop(kind, name, caption, "", faint),
        ]
    for path in evidence.get("paths", ()):
        *between, last = path
        on_list = caption if name_key(last["name"]) == name_key(name) else t("Listed")
        owners = [_Stop("party", step["name"], t("Owner"), percent(step["percent"], t)) for step in between]
        yield [*owners, _Stop("listed", last["name"], on_list, percent(last["percent"], t))]
    in_document = hit.rule == "WATCHLIST_MATCH_IN_DOCUMENT"
    if listed and (in_document or evidence.get("role") in ("legal_representative", "shareholder")):
        role = t("Named in a document") if in_document else t.term("field", evidence["role"])
        yield [_Stop("detail", evidence["name"], role), _Stop(kind, name, caption)]


def _edge(start: Box, end: Box, stop: _Stop) -> Edge:
    x1, y1, x2, y2 = start.x + WIDTH, start.y + HEIGHT / 2, end.x, end.y + HEIGHT / 2
    bend = (x1 + x2) / 2
    label = stop.way if stop.way[:1].isdigit() or not stop.way else "?"
    return Edge(f"M{x1:g} {y1:g}C{bend:g} {y1:g} {bend:g} {y2:g} {x2:g} {y2:g}", label, x2 - 5, y2 - 6, stop.faint)


def _fitted(text: str, cells: int = MOST_CELLS) -> str:
    if cell_len(text) <= cells:
        return text
    return text[: sum(width < cells for width in accumulate(map(cell_len, text)))] + "…"
