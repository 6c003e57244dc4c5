import click

from nbsvm_cli.commands.options.base import Command
from nbsvm_cli.commands.options.common import inputs_argument, output_option, svmlight_options
from nbsvm_cli.formats.files import write_output
from nbsvm_cli.formats.svmlight import SvmlightInput, format_rows
from nbsvm_cli.weighting.ratios import binarized


@click.command("data2binary", cls=Command)
@inputs_argument("data")
@click.option("--unit", is_flag=True, help="Scale each row to unit length.")
@output_option
@svmlight_options
def command(data: tuple[str, ...], unit: bool, output: str, zero_based: bool, threads: int) -> None:
    """Replace each value by 1, for a plain SVM baseline.

    \b
    Example:
      nbsvm data2binary --unit train.svm | nbsvm train - baseline.model
    """
    rows = SvmlightInput(data, zero_based, threads)
    write_output(output, rows.map(lambda block: format_rows(block.labels, binarized(block.rows, unit=unit))))
