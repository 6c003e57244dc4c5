import os

import click

from nbsvm_cli.commands.options.base import INPUT, OUTPUT, Checked, Command
from nbsvm_cli.commands.options.common import (
    json_option,
    names_option,
    output_option,
    positive_option,
    threads_option,
)
from nbsvm_cli.commands.options.declared import click_option
from nbsvm_cli.commands.options.text import text_options
from nbsvm_cli.core.options import SEED, Whole
from nbsvm_cli.core.rows import Rows
from nbsvm_cli.errors import InputError
from nbsvm_cli.evaluation.answer_files import read_answers
from nbsvm_cli.evaluation.answer_key import AnswerKey
from nbsvm_cli.evaluation.comparison import compare
from nbsvm_cli.evaluation.comparison_report import comparison_fields, markdown_lines, pair_lines, tsv_lines
from nbsvm_cli.evaluation.judge import Terms
from nbsvm_cli.evaluation.measuring import positive_class
from nbsvm_cli.evaluation.metrics import LABEL_METRICS, SCORE_METRICS
from nbsvm_cli.evaluation.plots import Plot
from nbsvm_cli.evaluation.report import json_line
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.files import name_of, rereadable, write_lines
from nbsvm_cli.text.labels import read_classes

TABLES = {"tsv": tsv_lines, "markdown": markdown_lines}
TABLE_BY_SUFFIX = {".tsv": "tsv", ".md": "markdown"}


@click.command("compare", cls=Command)
@click.argument("data", type=INPUT)
@click.argument("answers", type=INPUT, nargs=-1, required=True)
@click.option(
    "--metric",
    type=click.Choice((*LABEL_METRICS, *SCORE_METRICS)),
    default="accuracy",
    help="The score to compare. f1, auc and average-precision are for two classes, and the last two need answers with "
    "scores.  "
    "[default: accuracy]",
)
@click.option(
    "--output-format",
    type=click.Choice(tuple(TABLES)),
    help="Write a table with a row per system.  [default: by the name after -o; else tsv, or prose for two systems]",
)
@click.option(
    "--systems", metavar="NAME,...", help="Name the systems, in the order of the files.  [default: the files]"
)
@click.option("--plot", type=OUTPUT, help="Draw the scores and their intervals, as .png, .svg or .pdf.")
@json_option
@output_option
@positive_option
@names_option
@click.option(
    "--samples",
    type=Checked(Whole(100, 10**6)),
    default=2000,
    metavar="N",
    help="The number of bootstrap samples.  [default: 2000]",
)
@click_option(SEED._replace(help="Seed for the bootstrap."), default=SEED.default)
@text_options
@threads_option
def command(
    data: str,
    answers: tuple[str, ...],
    metric: str,
    output_format: str | None,
    systems: str | None,
    plot: str | None,
    positive: str | None,
    samples: int,
    seed: int,
    as_json: bool,
    names: str | None,
    reading: TextOptions,
    output: str,
    threads: int,
) -> None:
    """Score systems on the same rows, and test their differences.

    DATA is svmlight or labelled text. Each of ANSWERS is what `predict`, `classify`, `blend` or another program wrote
    for it. Each system is tested against the first, by McNemar's test for accuracy and a paired bootstrap for other
    metrics, and the p-values are corrected for their number by Holm's method.

    \b
    Example:
      nbsvm compare test.csv old.txt new.txt
      nbsvm compare test.svm svm.txt nbsvm.txt blend.txt --systems SVM,NBSVM,blend -o table.md
    """
    titles = list(map(str.strip, systems.split(",")) if systems else map(name_of, answers))
    if len(titles) != len(answers):
        raise click.UsageError(f"--systems has {len(titles)} name(s) for {len(answers)} file(s). Give one for each.")
    if as_json and output_format:
        raise click.UsageError("give --json or --output-format, not both.")
    picture = Plot(plot) if plot else None
    key = AnswerKey([rereadable(data)], reading, read_classes(names) if names else None, threads)
    terms = Terms(key.multi, positive_class(key.classes, positive, key.multi))
    if terms.positive is None and metric in ("f1", *SCORE_METRICS):
        raise InputError(key.name, None, f"{metric} needs two classes, and one label a row. Try --metric macro-f1.")
    predictions = [read_answers(rereadable(path), key, terms.positive, metric) for path in answers]
    result = compare(metric, Rows.of(key.truth), predictions, titles, terms, samples, seed)
    if picture:
        picture.comparison(result)
    table = output_format or TABLE_BY_SUFFIX.get(os.path.splitext(output)[1].lower())
    if as_json:
        write_lines(output, [json_line(comparison_fields(result))])
    elif table or len(answers) != 2:
        write_lines(output, TABLES[table or "tsv"](result))
    else:
        write_lines(output, pair_lines(result))
