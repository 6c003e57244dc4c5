import click

from nbsvm_cli.commands.options.base import INPUT
from nbsvm_cli.commands.options.cluster import ClusterCommand
from nbsvm_cli.commands.options.common import inputs_argument, output_option, scaling_options, svmlight_options
from nbsvm_cli.core.runner import Runner
from nbsvm_cli.errors import InputError
from nbsvm_cli.formats.files import name_of
from nbsvm_cli.formats.marks import mark_of
from nbsvm_cli.formats.ratio_file import read_ratios
from nbsvm_cli.formats.sink import FileSink
from nbsvm_cli.formats.svmlight import Block, SvmlightInput, format_rows
from nbsvm_cli.stages.row_checks import RowKinds, check_kept_values
from nbsvm_cli.weighting.ratios import Scaling


@click.command("data2lcr", cls=ClusterCommand)
@click.argument("lcr", type=INPUT)
@inputs_argument("data")
@scaling_options("after")
@output_option
@svmlight_options
def command(
    lcr: str,
    data: tuple[str, ...],
    norm: str | None,
    keep_values: bool,
    output: str,
    zero_based: bool,
    threads: int,
    runner: Runner,
) -> None:
    """Replace each present feature by its ratio.

    LCR is a ratio file from `calc-lcr`, and features that it lacks are dropped. For more than two classes, use --lcr on
    `train` and `predict` instead. Each row ends in a mark of spaces and tabs, by which later stages know it is scaled.

    \b
    Example:
      nbsvm data2lcr train.lcr test.svm > test.new
    """
    ratios = read_ratios(lcr, threads)
    if ratios.labels:
        cause = "these ratios have a column per class, which one svmlight file cannot hold."
        raise InputError(name_of(lcr), None, f"{cause} Give them to `train` and `predict` with --lcr instead.")
    scaling = Scaling(ratios, norm or "after", keep_values)
    mark, rows = mark_of(scaling.stamp), SvmlightInput(data, zero_based, threads)

    def scale(block: Block) -> tuple[memoryview, RowKinds]:
        check_kept_values(block, scaling)
        return format_rows(block.labels, scaling.apply(block.rows), mark), RowKinds.of(block)

    kinds = RowKinds.merged(runner.emit(FileSink(output), rows, lambda part: part.map(scale)))
    if not keep_values:
        kinds.warn_of_lost_values(rows.name)
