import sys

import click

from nbsvm_cli.classifier.corpus import read_corpus
from nbsvm_cli.classifier.metadata import Metadata
from nbsvm_cli.classifier.recipe import Plan
from nbsvm_cli.classifier.training.fitting import fit
from nbsvm_cli.commands.options.base import OUTPUT
from nbsvm_cli.commands.options.cluster import ClusterCommand
from nbsvm_cli.commands.options.common import inputs_argument, threads_option
from nbsvm_cli.commands.options.fitting import fit_options
from nbsvm_cli.commands.options.text import group_option, text_options, weight_option
from nbsvm_cli.core.runner import Runner
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.documents.reader import TextInput


@click.command("fit", cls=ClusterCommand)
@inputs_argument("text")
@click.option("-o", "--output", type=OUTPUT, required=True, metavar="MODEL", help="Write the model here.")
@fit_options
@text_options
@group_option
@weight_option
@threads_option
def command(text: tuple[str, ...], output: str, plan: Plan, reading: TextOptions, threads: int, runner: Runner) -> None:
    """Train one self-contained model on labelled text.

    TEXT is TSV, CSV, JSON Lines, fastText lines or a folder per class. It holds all rows in memory.

    \b
    Example:
      nbsvm fit export.csv --text title,body --label team -o tickets.model
    """
    if runner.is_cluster and not plan.search:
        raise click.UsageError("--scheduler spreads only --tune. For one fit on shards, use `train --scheduler`.")
    corpus, recipe = read_corpus(TextInput(text, reading, threads, "learn")), plan.recipe
    if plan.search:
        from nbsvm_cli.classifier.training.tuning import tune

        tuned = tune(corpus, recipe, plan.search, threads, runner)
        print(*tuned.lines(), sep="\n", file=sys.stderr)
        recipe = tuned.recipe
    model = fit(corpus, recipe, threads, Metadata(reading=reading.to_stored()))
    model.save(output, compact=bool(recipe.max_features))
