"""Measure the tables of accuracy in docs/, and print them as Markdown."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click
from reproduction import (
    accuracy,
    blog,
    dirty,
    encoder,
    many_labels,
    paper,
    peer_times,
    robustness,
    sizes,
    stages,
    thresholds,
    wrong_labels,
)
from reproduction.datasets import BENCHMARKS
from reproduction.results import Results

CORPORA = [*dict.fromkeys(benchmark.corpus for benchmark in BENCHMARKS), many_labels.CORPUS]
NOT_DOWNLOADED = ["massive", "tripadvisor"]  # used only where --corpus names them
# Each takes the corpora's folder, the chosen corpora and the results, and is empty if it uses none of those corpora.
TABLES = {
    "peer-times": ("fastText's time, and Vowpal Wabbit", peer_times.table),
    "sizes": ("Model size and calibration", sizes.table),
    "labels": ("Thousands of labels", many_labels.table),
    "repeats": ("Repeated rows", robustness.repeats_table),
    "dirty": ("Dirty data", dirty.table),
    "thresholds": ("Crossing a threshold", thresholds.table),
    "scope": ("Text out of scope", robustness.scope_table),
    "wrong-labels": ("Finding wrong labels", wrong_labels.table),
    "encoder": ("A sentence encoder", encoder.table),
    "stages": ("The stage commands", stages.table),
    "stages-beside-fit": ("The stages beside fit", stages.beside_fit_table),
    "paper": ("Wang and Manning's table", paper.table),
    "blog": ("The NBSVM blog post's experiment", blog.table),
}
PARTS = [*accuracy.COLUMNS, *TABLES]


def show(title: str, table: str) -> None:
    if table:
        print(f"## {title}\n\n{table}\n", flush=True)


@click.command(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.argument("corpora", type=click.Path(exists=True, file_okay=False, path_type=Path), default="data")
@click.option("--part", "parts", type=click.Choice(PARTS), multiple=True, help="Measure only this; repeat for more.")
@click.option(
    "--corpus",
    "names",
    type=click.Choice(CORPORA + NOT_DOWNLOADED),
    multiple=True,
    help="Use only this; repeat for more.",
)
@click.option("--results", "folder", type=click.Path(file_okay=False, path_type=Path), default="build/results")
@click.option("--again", is_flag=True, help="Measure nbsvm even where a result is kept. The peers' results stay.")
def main(corpora: Path, parts: Sequence[str], names: Sequence[str], folder: Path, again: bool) -> None:
    """Measure the accuracy tables on the corpora in CORPORA (default: data), and print them as Markdown.

    Each finished cell is kept in the --results folder, so an interrupted run resumes. A cell that cannot be measured
    does not stop the others, and makes the exit status 1.
    """
    parts, names, results = parts or PARTS, names or CORPORA, Results(folder, again=again)
    if any(part in accuracy.COLUMNS for part in parts):
        show("Beside scikit-learn and fastText", accuracy.table(corpora, names, results, parts))
    for part, (title, table) in TABLES.items():
        if part in parts:
            show(title, table(corpora, names, results))
    sys.exit(bool(results.errors))


if __name__ == "__main__":
    main()
