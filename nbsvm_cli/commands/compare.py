import click

from nbsvm_cli.commands.options.base import INPUT, Command
from nbsvm_cli.commands.options.common import (
    json_option,
    names_option,
    output_option,
    positive_option,
    seed_option,
    threads_option,
)
from nbsvm_cli.commands.options.text import text_options
from nbsvm_cli.core.rows import Rows
from nbsvm_cli.errors import InputError
from nbsvm_cli.evaluation.answer_files import read_answers
from nbsvm_cli.evaluation.answer_key import AnswerKey
from nbsvm_cli.evaluation.comparison import compare, comparison_lines
from nbsvm_cli.evaluation.judge import Terms
from nbsvm_cli.evaluation.measuring import positive_class
from nbsvm_cli.evaluation.metrics import LABEL_METRICS, SCORE_METRICS
from nbsvm_cli.evaluation.report import json_line
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.files import rereadable, write_lines
from nbsvm_cli.text.labels import read_classes


@click.command("compare", cls=Command)
@click.argument("data", type=INPUT)
@click.argument("a", type=INPUT)
@click.argument("b", type=INPUT)
@click.option(
    "--metric",
    type=click.Choice((*LABEL_METRICS, *SCORE_METRICS)),
    default="accuracy",
    help="The last three are for two classes, and the last two need answers with scores.  [default: accuracy]",
)
@positive_option
@click.option(
    "--samples", type=click.IntRange(100, 10**6), default=2000, metavar="N", help="Bootstrap samples.  [default: 2000]"
)
@seed_option
@json_option
@names_option
@text_options
@output_option
@threads_option
def command(
    data: str,
    a: str,
    b: str,
    metric: str,
    positive: str | None,
    samples: int,
    seed: int,
    as_json: bool,
    names: str | None,
    reading: TextOptions,
    output: str,
    threads: int,
) -> None:
    """Test whether two systems differ on the same rows.

    DATA is svmlight or labelled text, and A and B are what `predict` or `classify` wrote for it. The test is McNemar's
    for accuracy, and a paired bootstrap for other metrics.

    \b
    Example:
      nbsvm compare test.csv old.txt new.txt
      nbsvm compare test.svm unigrams.scores bigrams.scores --metric auc --json
    """
    key = AnswerKey(rereadable(data), reading, read_classes(names) if names else None, threads)
    position = positive_class(key.classes, positive, key.multi)
    if position is None and metric in ("f1", *SCORE_METRICS):
        raise InputError(key.name, None, f"{metric} needs two classes, and one label a row. Try --metric macro-f1.")
    systems = [read_answers(rereadable(path), key, metric, position) for path in (a, b)]
    result = compare(metric, Rows.of(key.truth), systems, Terms(key.multi, position), samples, seed)
    write_lines(output, [json_line(result._asdict())] if as_json else comparison_lines(result, (a, b)))
