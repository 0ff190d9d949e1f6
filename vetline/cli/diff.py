"""`vetline diff`."""

from typing import Annotated

import typer

from vetline.cli import trail_options as flags
from vetline.reports.data import print_json

app = typer.Typer()
Name = Annotated[str, typer.Argument(help="A request id, or ID@N for its revision N.")]


@app.command()
def diff(first: Name, second: Name, as_json: flags.Json = False) -> None:
    """Show what differed between two reviews: in input, versions and outcome."""
    from pipeline.replay.comparison import compare
    from pipeline.trail.archive import find_review
    from vetline.reports.page import Page
    from vetline.reports.replay import show_comparison

    vetline = flags.existing_app()
    comparison = compare(vetline.pins, find_review(vetline.archive, first), find_review(vetline.archive, second))
    if as_json:
        print_json(comparison.model_dump(mode="json"))
    else:
        show_comparison(Page(), comparison)
