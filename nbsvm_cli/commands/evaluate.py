import os
import shlex

import click

from nbsvm_cli import __version__
from nbsvm_cli.classifier.judging import Judge, named_report
from nbsvm_cli.classifier.model import Classifier
from nbsvm_cli.commands.options.base import INPUT, OUTPUT
from nbsvm_cli.commands.options.cluster import ClusterCommand
from nbsvm_cli.commands.options.common import (
    inputs_argument,
    json_option,
    names_option,
    output_option,
    scoring_options,
    svmlight_options,
)
from nbsvm_cli.commands.options.loading import load_model
from nbsvm_cli.commands.options.text import text_options
from nbsvm_cli.core.runner import Runner
from nbsvm_cli.errors import NbsvmError
from nbsvm_cli.evaluation.metrics import Report, count_outcomes, labels_in, merged_outcomes, report
from nbsvm_cli.evaluation.plots import Plot
from nbsvm_cli.evaluation.report import report_json, report_lines
from nbsvm_cli.formats.container import is_container
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.formats.files import Input, read_whole, write_lines
from nbsvm_cli.formats.liblinear_model import REGRESSION
from nbsvm_cli.formats.svmlight import SvmlightInput
from nbsvm_cli.stages.scoring import Scorer
from nbsvm_cli.text.labels import read_classes


@click.command("evaluate", cls=ClusterCommand)
@click.argument("model", type=INPUT)
@inputs_argument("data")
@json_option
@click.option("--plot", type=OUTPUT, help="Draw the confusion matrix, as .png, .svg or .pdf.")
@text_options
@names_option
@scoring_options
@output_option
@svmlight_options
def command(
    model: str,
    data: tuple[str, ...],
    as_json: bool,
    plot: str | None,
    reading: TextOptions,
    names: str | None,
    lcr: str | None,
    norm: str | None,
    output: str,
    zero_based: bool,
    threads: int,
    runner: Runner,
) -> None:
    """Report accuracy, F1 and the confusion matrix.

    DATA is labelled text for a model from `fit`, and svmlight for a liblinear model.

    \b
    Example:
      nbsvm evaluate tickets.model test.csv
      nbsvm evaluate model.0.25 test.svm --lcr train.lcr --names vocab --json
    """
    picture = Plot(plot) if plot else None
    source: Input = model if os.path.isfile(model) and not model.startswith("/dev/") else read_whole(model)
    if is_container(source):
        if names or lcr or norm or zero_based:
            raise click.UsageError(
                "--names, --lcr, --norm and --zero-based are for liblinear models, not those of `fit`."
            )
        classifier = Classifier.load(source)
        rows = TextInput(
            data, reading.like(classifier.metadata.reading), threads, "learn", frozenset(classifier.labels)
        )
        outcomes = merged_outcomes(runner.map(rows, Judge(classifier)))
        result = named_report(outcomes, classifier.classes, classifier.multi_label)
        options = shlex.join(classifier.metadata.options)
    else:
        scorer = Scorer(*load_model(source, lcr, norm, threads))
        result, options = _liblinear_report(scorer, SvmlightInput(data, zero_based, threads), names, runner), None
    if picture:
        picture.confusion(result)
    if as_json:
        write_lines(output, [report_json(result, options=options, version=__version__)])
    else:
        write_lines(output, [*report_lines(result), *(["", f"nbsvm {__version__} fit {options}"] if options else [])])


def _liblinear_report(scorer: Scorer, rows: SvmlightInput, names: str | None, runner: Runner) -> Report:
    if scorer.model.solver in REGRESSION:
        raise NbsvmError("a regression model has no classes to report on. `nbsvm predict` prints its error.")
    classes = read_classes(names) if names else None
    outcomes = merged_outcomes(runner.map(rows, lambda block: count_outcomes(*scorer.judge(block))))
    labels = sorted(labels_in(outcomes))
    return report(outcomes, labels, [(classes and classes.name_of(label)) or str(label) for label in labels])
