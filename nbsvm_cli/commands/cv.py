import os
import shlex
from functools import partial

import click

from nbsvm_cli import __version__
from nbsvm_cli.classifier.corpus import read_corpus
from nbsvm_cli.classifier.recipe import Plan
from nbsvm_cli.classifier.training.cross_validation import cross_validate
from nbsvm_cli.classifier.training.tuning import fit_by_plan
from nbsvm_cli.commands.options.base import OUTPUT
from nbsvm_cli.commands.options.cluster import ClusterCommand
from nbsvm_cli.commands.options.common import inputs_argument, json_option, output_option, threads_option
from nbsvm_cli.commands.options.fitting import fit_options
from nbsvm_cli.commands.options.text import group_option, text_options, weight_option
from nbsvm_cli.core.runner import Runner
from nbsvm_cli.evaluation.report import aligned, percent, report_json, report_lines
from nbsvm_cli.formats.documents.cells import as_text, format_cells, is_csv
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.formats.files import write_lines, write_output


@click.command("cv", cls=ClusterCommand)
@inputs_argument("text")
@click.option("--folds", type=click.IntRange(2), default=10, metavar="N", help="The number of folds.  [default: 10]")
@json_option
@click.option("--predictions", type=OUTPUT, help="List each row's answer, the most confident disagreement first.")
@fit_options
@text_options
@group_option
@weight_option
@output_option
@threads_option
def command(
    text: tuple[str, ...],
    folds: int,
    as_json: bool,
    predictions: str | None,
    plan: Plan,
    reading: TextOptions,
    output: str,
    threads: int,
    runner: Runner,
) -> None:
    """Cross-validate `fit`, for an honest score.

    Each stratified fold is answered by a model that was fitted, and with --tune also tuned, on the others alone.

    \b
    Example:
      nbsvm cv tickets.csv --folds 5 --predictions doubts.csv
    """
    places: list[str] = []
    corpus = read_corpus(TextInput(text, reading, threads, "learn"), places if predictions else None)
    fitter = partial(fit_by_plan, _from_anywhere(plan) if runner.is_cluster else plan)
    result = cross_validate(corpus, fitter, folds, plan.recipe.seed, threads, runner)
    if predictions:
        listing = (tuple(map(as_text, row)) for row in result.listing(places, reading.label_sep or ","))
        header = ("id" if reading.id else "line", "label", "predicted", "score", "text")
        write_output(predictions, [format_cells([header, *listing], as_csv=is_csv(predictions))])
    settings, coverage = shlex.join(["--folds", str(folds), *plan.options()]), result.coverage()
    if as_json:
        more = {"coverage": [row._asdict() for row in coverage], "options": settings, "version": __version__}
        write_lines(output, [report_json(result.report(), **more)])
        return
    table = [
        (f"{score:g}", percent(share), "-" if right is None else percent(right)) for score, share, right in coverage
    ]
    table_lines = aligned([("--min-score", "coverage", "accuracy"), *table])
    write_lines(output, [*report_lines(result.report()), "", *table_lines, "", f"nbsvm {__version__} cv {settings}"])


def _from_anywhere(plan: Plan) -> Plan:
    """Return the plan as a worker needs it, whose working directory may be another."""
    scdv = tuple((name, os.path.abspath(value) if name == "vectors" else value) for name, value in plan.recipe.scdv)
    return plan._replace(recipe=plan.recipe._replace(scdv=scdv))
