import click

from nbsvm_cli.classifier.answers import Answerer
from nbsvm_cli.classifier.model import Classifier
from nbsvm_cli.commands.options.base import FRACTION, INPUT
from nbsvm_cli.commands.options.cluster import ClusterCommand
from nbsvm_cli.commands.options.common import inputs_argument, output_option, threads_option
from nbsvm_cli.commands.options.text import text_options
from nbsvm_cli.core.runner import Runner
from nbsvm_cli.formats.documents.cells import is_csv
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.formats.sink import FileSink


@click.command("classify", cls=ClusterCommand)
@click.argument("model", type=INPUT)
@inputs_argument("text")
@click.option("--top", type=click.IntRange(1), metavar="K", help="Give the K likeliest labels.")
@click.option("--scores", is_flag=True, help="Add each label's probability.")
@click.option("--min-score", type=FRACTION, default=0.0, metavar="X", help="Leave out labels less probable than X.")
@click.option("--output-format", type=click.Choice(("tsv", "csv")), help="[default: csv if -o ends in .csv, else tsv]")
@text_options
@output_option
@threads_option
def command(
    model: str,
    text: tuple[str, ...],
    top: int | None,
    scores: bool,
    min_score: float,
    output_format: str | None,
    reading: TextOptions,
    output: str,
    threads: int,
    runner: Runner,
) -> None:
    """Label each row of text with a model from `fit`.

    It streams, a row out for each row in, and answers a pipe line by line. Labels in the input are ignored.

    \b
    Example:
      nbsvm classify tickets.model new.csv --id ticket --scores -o routed.csv
    """
    classifier, threads = Classifier.load(model).on_threads(1 if runner.is_cluster else threads)
    as_csv = output_format == "csv" if output_format else is_csv(output)
    answerer = Answerer(classifier, top, scores, min_score, as_csv, reading.id)
    data = TextInput(text, reading.like(classifier.metadata.reading), threads, "answer", frozenset(classifier.labels))
    runner.write(FileSink(output, b"".join(answerer.header())), data, lambda part: part.map(answerer))
