"""Measure the figures of docs/methods/scdv.md, and print them as Markdown."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

import click
from reproduction import scdv_news

PARTS = ("20news", "validation", "steps", "recipe", "livedoor")


@click.command(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.argument("corpora", type=click.Path(exists=True, file_okay=False, path_type=Path), default="data")
@click.option("--part", "parts", type=click.Choice(PARTS), multiple=True, help="Measure only this; repeat for more.")
@click.option("--seeds", type=click.IntRange(1), default=3, help="Runs on 20 Newsgroups for each setting.")
@click.option("--options", default="", help="Options for scdv-fit, in one argument: '--sparsity 0.02'.")
def main(corpora: Path, parts: Sequence[str], seeds: int, options: str) -> None:
    """Measure SCDV on the corpora in CORPORA (default: data). All parts together take about half an hour.

    steps, recipe and livedoor need the extra `bench`, and livedoor also `ja`.
    """
    given = options.split()
    tables = {
        "20news": lambda: scdv_news.test_table(corpora, given, seeds),
        "validation": lambda: scdv_news.validation_table(corpora, given, seeds),
        "steps": lambda: import_module("reproduction.scdv_peers").steps_table(corpora, given),
        "recipe": lambda: import_module("reproduction.scdv_peers").recipe_table(corpora),
        "livedoor": lambda: import_module("reproduction.scdv_livedoor").table(corpora, given),
    }
    for part in parts or PARTS:
        print(f"## {part}\n\n{tables[part]()}\n", flush=True)


if __name__ == "__main__":
    main()
