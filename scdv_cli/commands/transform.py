import click

from nbsvm_cli.commands.options.base import INPUT
from nbsvm_cli.commands.options.cluster import ClusterCommand
from nbsvm_cli.commands.options.common import inputs_argument, output_option, threads_option
from nbsvm_cli.commands.options.text import text_options
from nbsvm_cli.core.runner import Runner
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.stages.text_rows import write_rows
from scdv_cli.loading import load
from scdv_cli.transforming import ScdvRows


@click.command("scdv-transform", cls=ClusterCommand)
@click.argument("model", type=INPUT)
@inputs_argument("text")
@text_options
@output_option
@threads_option
def command(model: str, text: tuple[str, ...], reading: TextOptions, output: str, threads: int, runner: Runner) -> None:
    """Turn text into svmlight SCDV vectors.

    MODEL is from scdv-fit or fit --features scdv. It streams, a row out for each row in. A text without a known word
    gives a row with only its label.

    \b
    Example:
      nbsvm scdv-transform scdv.model train.tsv | nbsvm train - svm.model
      nbsvm scdv-transform scdv.model test.tsv | nbsvm predict - svm.model labels.txt
    """
    scdv, classes, trained_reading, _ = load(model)
    classes.warn_if_renumbered(model)
    data = TextInput(text, reading.like(trained_reading), threads, known=classes.names, spelling=classes.spelling)
    write_rows(ScdvRows(scdv, classes), data, output, runner)
