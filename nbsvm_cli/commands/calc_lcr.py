from itertools import chain

import click

from nbsvm_cli.commands.options.base import ALPHA
from nbsvm_cli.commands.options.cluster import ClusterCommand
from nbsvm_cli.commands.options.common import inputs_argument, output_option, svmlight_options
from nbsvm_cli.core.parallel import ordered_map
from nbsvm_cli.core.runner import Runner
from nbsvm_cli.formats.files import write_output
from nbsvm_cli.formats.ratio_file import format_header, format_ratios
from nbsvm_cli.formats.svmlight import SvmlightInput
from nbsvm_cli.weighting.presence import ClassRatios, count_presence, merged_presence


@click.command("calc-lcr", cls=ClusterCommand)
@click.argument("alpha", type=ALPHA)
@inputs_argument("data")
@click.option(
    "--blog-smoothing",
    is_flag=True,
    help="Smooth the counts as the NBSVM blog post's Perl script does, not as the paper does.",
)
@output_option
@svmlight_options
def command(
    alpha: float,
    data: tuple[str, ...],
    blog_smoothing: bool,
    output: str,
    zero_based: bool,
    threads: int,
    runner: Runner,
) -> None:
    """Compute each feature's log-count ratio.

    It counts the rows of each class that hold the feature, and adds ALPHA to every count. The paper's ALPHA is 1, and
    0.25 often does better. Of two labels the larger is positive; more labels get a column each.

    \b
    Example:
      nbsvm calc-lcr 0.25 train.svm > train.lcr
    """
    rows = SvmlightInput(data, zero_based, threads)
    presence = merged_presence(runner.map_parts(rows, count_presence))
    ratios = ClassRatios(rows.name, presence, alpha=alpha, blog_smoothing=blog_smoothing)
    lines = ordered_map(lambda part: format_ratios(ratios.piece(part)), ratios.pieces(), threads)
    write_output(output, chain([format_header(ratios.labels)], lines))
