import click

from nbsvm_cli.commands.options.base import INPUT
from nbsvm_cli.commands.options.cluster import ClusterCommand
from nbsvm_cli.commands.options.common import inputs_argument, norm_option, output_option, svmlight_options
from nbsvm_cli.core.runner import Runner
from nbsvm_cli.errors import InputError
from nbsvm_cli.formats.files import name_of
from nbsvm_cli.formats.ratio_file import read_ratios
from nbsvm_cli.formats.sink import FileSink
from nbsvm_cli.formats.svmlight import SvmlightInput, format_rows
from nbsvm_cli.weighting.ratios import Scaling


@click.command("data2lcr", cls=ClusterCommand)
@click.argument("lcr", type=INPUT)
@inputs_argument("data")
@norm_option("after")
@output_option
@svmlight_options
def command(
    lcr: str, data: tuple[str, ...], norm: str | None, output: str, zero_based: bool, threads: int, runner: Runner
) -> None:
    """Replace each present feature by its ratio.

    Features without a ratio are dropped. For more than two classes, use --lcr on `train` and `predict` instead.
    --norm is `after`, as in the blog post, where `fit --features nb` has `before`, and `fit`'s blend mostly `tfidf`.

    \b
    Example:
      nbsvm data2lcr train.lcr test.svm > test.new
    """
    ratios = read_ratios(lcr, threads)
    if ratios.labels:
        cause = "these ratios have a column per class, which one svmlight file cannot hold."
        raise InputError(name_of(lcr), None, f"{cause} Give them to `train` and `predict` with --lcr instead.")
    scaling = Scaling(ratios, norm or "after")
    rows = SvmlightInput(data, zero_based, threads)
    runner.write(
        FileSink(output),
        rows,
        lambda part: part.map(lambda block: format_rows(block.labels, scaling.apply(block.rows))),
    )
