import shlex
import sys
from functools import partial

import click

from nbsvm_cli.classifier.corpus import read_corpus
from nbsvm_cli.classifier.recipe import Plan
from nbsvm_cli.classifier.summary import summary
from nbsvm_cli.classifier.training.fitting import FitJob, fit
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
@text_options
@group_option
@weight_option
@fit_options
@threads_option
def command(text: tuple[str, ...], output: str, plan: Plan, reading: TextOptions, threads: int, runner: Runner) -> None:
    """Train one self-contained model on labelled text.

    TEXT is TSV, CSV, JSON, a workbook, Parquet, fastText lines or a folder per class. It holds all rows in memory.

    \b
    Example:
      nbsvm fit export.csv --text title,body --label team -o tickets.model
    """
    if not plan.search:
        runner.require_local("--scheduler spreads only --tune. For one fit on shards, use `train --scheduler`.")
    say = partial(print, file=sys.stderr)
    job = FitJob(plan, reading.to_stored(), runner=runner, report=say)
    model = fit(job, read_corpus(TextInput(text, reading, threads, "learn"), plan.recipe), threads)
    model.save(output)
    if plan.search:
        say(f"These options give the same model without --tune:\n  {shlex.join(model.metadata.options)}")
    if sys.stderr.isatty():
        say(summary(model))
