import shlex
from functools import partial
from typing import Any

import click

from nbsvm_cli import __version__
from nbsvm_cli.classifier.arguments import MIN_SCORE
from nbsvm_cli.classifier.judging import Judge, judge_and_list
from nbsvm_cli.classifier.model import Classifier
from nbsvm_cli.commands.options.base import INPUT, OUTPUT
from nbsvm_cli.commands.options.cluster import ClusterCommand
from nbsvm_cli.commands.options.common import (
    beta_option,
    names_option,
    output_option,
    scoring_options,
    svmlight_options,
)
from nbsvm_cli.commands.options.declared import click_option
from nbsvm_cli.commands.options.judging import report_options, write_predictions
from nbsvm_cli.commands.options.loading import load_model
from nbsvm_cli.commands.options.swapped import check_not_swapped
from nbsvm_cli.commands.options.text import text_options, weight_option
from nbsvm_cli.core.rows import Rows
from nbsvm_cli.core.runner import Runner
from nbsvm_cli.evaluation.judge import Judgement, Terms
from nbsvm_cli.evaluation.measuring import Report, measure, positive_class
from nbsvm_cli.evaluation.plots import Plot
from nbsvm_cli.evaluation.report import json_line, report_fields, report_lines, tag_lines
from nbsvm_cli.evaluation.tally import Tally
from nbsvm_cli.formats.container import is_container
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.formats.files import rereadable, write_lines
from nbsvm_cli.formats.svmlight import SvmlightInput
from nbsvm_cli.stages.judging import BlockJudge
from nbsvm_cli.stages.scoring import Scorer
from nbsvm_cli.text.labels import Classes, read_classes


class EvaluateCommand(ClusterCommand):
    """With --answers there is no MODEL, and every argument is DATA."""

    def invoke(self, ctx: click.Context) -> Any:
        given = ctx.params
        if given["answers"] is not None:
            if given["scheduler"] is not None:
                raise click.UsageError("--answers reads its files on this machine. Leave out --scheduler.", ctx)
            if given["model"] is not None:
                given["model"], given["data"] = None, (given["model"], *given["data"])
        elif given["model"] is None:
            raise click.UsageError("Missing argument 'MODEL'. Give a model, or a file of answers with --answers.", ctx)
        given["data"] = given["data"] or ("-",)
        return super().invoke(ctx)


@click.command("evaluate", cls=EvaluateCommand)
@click.argument("model", type=INPUT, required=False)
@click.argument("data", type=INPUT, nargs=-1)
@click.option(
    "--answers", type=INPUT, help="Judge this file, with any program's answer to each row, in place of a MODEL."
)
@report_options
@click_option(MIN_SCORE._replace(help="Count an answer only if its probability is at least X."), default=0.0)
@click.option("--plot", type=OUTPUT, help="Draw the confusion matrix, as .png, .svg or .pdf.")
@names_option
@output_option
@text_options
@weight_option
@scoring_options
@beta_option
@svmlight_options
def command(
    model: str | None,
    data: tuple[str, ...],
    answers: str,
    as_json: bool,
    predictions: str | None,
    positive: str | None,
    tags: dict[str, str],
    min_score: float,
    plot: str | None,
    reading: TextOptions,
    names: str | None,
    lcr: str | None,
    norm: str | None,
    keep_values: bool,
    beta: float | None,
    output: str,
    zero_based: bool,
    threads: int,
    runner: Runner,
) -> None:
    """Report accuracy, F1, AUC and the confusion matrix.

    DATA is labelled text for a model from `fit`, and svmlight for a liblinear model. With --answers it is either.

    \b
    Example:
      nbsvm evaluate tickets.model test.csv --min-score 0.8 --predictions doubts.csv
      nbsvm evaluate model test.svm --lcr train.lcr --beta 0.25 --names vocab --json
      nbsvm evaluate --answers lightgbm.txt test.svm
    """
    picture = Plot(plot) if plot else None
    options = None
    if model is not None:
        check_not_swapped(model, data[0], model_first=True)
    if model is None:
        if lcr or norm or keep_values or beta is not None or min_score or predictions:
            raise click.UsageError(
                "--lcr, --norm, --keep-values, --beta, --min-score and --predictions need a MODEL, not --answers."
            )
        report = _answers_report(answers, data, reading, names, positive, threads)
    elif is_container(source := rereadable(model)):
        if names or lcr or norm or keep_values or zero_based or beta is not None:
            raise click.UsageError(
                "--names, --lcr, --norm, --beta and --zero-based are for liblinear models, not those of `fit`."
            )
        classifier, threads = Classifier.load(source).on_threads(runner.task_threads(threads))
        reading, options = reading.like(classifier.metadata.reading), shlex.join(classifier.metadata.options)
        text = TextInput(
            data, reading, threads, "learn", classifier.classes.names, spelling=classifier.classes.spelling
        )
        report = _classifier_report(classifier, text, positive, min_score, predictions, runner)
    else:
        if reading != TextOptions() or min_score or predictions:
            raise click.UsageError(
                "--text and the other options for reading text, --min-score and --predictions are for models from "
                "`fit`. A liblinear model reads svmlight: make that with `nbsvm vectorize --vocab`."
            )
        judge = BlockJudge(
            Scorer(*load_model(source, lcr, norm, threads, beta, keep_values)), read_classes(names) if names else None
        )
        report = _liblinear_report(judge, SvmlightInput(data, zero_based, threads), positive, runner)
    if picture:
        picture.confusion(report)
    if as_json:
        write_lines(output, [json_line(tags | report_fields(report) | {"options": options, "version": __version__})])
    else:
        ending = [*tag_lines(tags), *([f"nbsvm {__version__} fit {options}"] if options else [])]
        write_lines(output, [*report_lines(report), *(["", *ending] if ending else [])])


def _classifier_report(
    model: Classifier, data: TextInput, positive: str | None, min_score: float, predictions: str | None, runner: Runner
) -> Report:
    names = model.classes.names
    multi = model.multi_label or bool(data.options.label_sep)
    terms = Terms(multi, positive_class(model.classes, positive, multi), min_score)
    if predictions:
        tally, rows = judge_and_list(model, terms, data, runner)
        write_predictions(predictions, rows, names, data.options)
    else:
        tally = Tally.merged(judged.tally for judged in runner.map(data, Judge(model, terms)))
    tally.check_labels(data.name, model.classes)
    return measure(tally, names, terms)


def _answers_report(
    answers: str, data: tuple[str, ...], reading: TextOptions, names: str | None, positive: str | None, threads: int
) -> Report:
    from nbsvm_cli.evaluation.answer_files import read_answers
    from nbsvm_cli.evaluation.answer_key import AnswerKey

    key = AnswerKey(list(map(rereadable, data)), reading, read_classes(names) if names else None, threads)
    terms = Terms(key.multi, positive_class(key.classes, positive, key.multi))
    judgement = Judgement(Rows.of(key.truth), read_answers(rereadable(answers), key, terms.positive), terms)
    return measure(judgement.tally({}, key.weights or None), key.names, terms)


def _liblinear_report(judge: BlockJudge, data: SvmlightInput, positive: str | None, runner: Runner) -> Report:
    terms = Terms(positive=positive_class(Classes(judge.names), positive))
    tally = Tally.merged(runner.map(data, partial(judge.tally, terms)))
    judge.check_labelled(data.name, tally)
    tally.check_labels(data.name, Classes(judge.names))
    return measure(tally, judge.names, terms)
