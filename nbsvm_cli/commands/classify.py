import sys
from collections import Counter

import click

from nbsvm_cli.classifier.answers import Answerer, positions_of
from nbsvm_cli.classifier.arguments import MIN_SCORE, TOP
from nbsvm_cli.classifier.model import Classifier
from nbsvm_cli.commands.options.base import INPUT
from nbsvm_cli.commands.options.cluster import ClusterCommand
from nbsvm_cli.commands.options.common import inputs_argument, output_option, threads_option
from nbsvm_cli.commands.options.declared import click_options
from nbsvm_cli.commands.options.text import text_options
from nbsvm_cli.core.runner import Runner
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.formats.documents.writing import OUTPUT_FORMATS, TableSink, Text, format_of_output


@click.command("classify", cls=ClusterCommand)
@click.argument("model", type=INPUT)
@inputs_argument("text")
@click.option("--scores", is_flag=True, help="Add each label's probability.")
@click_options([TOP, MIN_SCORE])
@click.option(
    "--score-of", multiple=True, metavar="LABEL", help="Give this label's probability, and no answer. May be repeated."
)
@click.option("--append", is_flag=True, help="Write each row whole, with its answer added.")
@click.option(
    "--keep",
    multiple=True,
    metavar="LABEL",
    help="Write only the rows that get this label, or that reach --min-score for it.",
)
@click.option(
    "--output-format",
    type=click.Choice(OUTPUT_FORMATS),
    help="The output's format.  [default: by the name after -o; else tsv, or with --append and --keep the input's]",
)
@output_option
@text_options
@threads_option
def command(
    model: str,
    text: tuple[str, ...],
    top: int | None,
    scores: bool,
    min_score: float | None,
    score_of: tuple[str, ...],
    append: bool,
    keep: tuple[str, ...],
    output_format: str | None,
    reading: TextOptions,
    output: str,
    threads: int,
    runner: Runner,
) -> None:
    """Label each row of text with a model from `fit`.

    It writes one answer for each row, and ignores any labels in the input. It answers a pipe line by line.

    \b
    Example:
      nbsvm classify tickets.model new.csv --id ticket --scores -o routed.csv
      nbsvm classify tickets.model new.xlsx --append --scores -o routed.xlsx
      nbsvm classify quality.model crawl.jsonl.gz --keep good --min-score 0.9 -o good.jsonl.gz
    """
    if score_of and (top or (min_score is not None and not keep)):
        raise click.UsageError("--score-of gives a probability and no labels, so --top and --min-score do not apply.")
    if keep and not append and (top or scores or score_of):
        raise click.UsageError("--keep passes rows on unchanged. To add answers to them, give --append too.")
    kind, whole = format_of_output(output, output_format), append or bool(keep)
    classifier, threads = Classifier.load(model).on_threads(runner.task_threads(threads))
    scored, kept = positions_of(score_of, classifier.classes), positions_of(keep, classifier.classes)
    answerer = Answerer(classifier, top, scores, min_score, scored, kept, append, reading.id, kind)
    options = reading.like(classifier.metadata.reading)
    data = TextInput(text, options, threads, "answer", classifier.classes.names, whole=whole)
    sink = TableSink(output, (lambda: Text([])) if whole else answerer.without_rows)
    counts = sum(runner.emit(sink, data, lambda part: part.map(answerer)), Counter[str]())
    if keep:
        print(f"Kept {counts['kept']:,} of {counts['rows']:,} rows.", file=sys.stderr)
