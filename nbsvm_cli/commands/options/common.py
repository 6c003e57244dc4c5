"""Options that several commands take."""

import re

import click

from nbsvm_cli.commands.options.base import FRACTION, INPUT, OUTPUT
from nbsvm_cli.commands.options.declared import click_option, together
from nbsvm_cli.commands.options.help import Decorator, option
from nbsvm_cli.core.options import COMMON, GENERAL, SEED, THREADS, Heading
from nbsvm_cli.core.parallel import available_cores
from nbsvm_cli.weighting.options import NORMS

NBSVM = Heading("NBSVM on svmlight rows")


def inputs_argument(name: str) -> Decorator:
    """Any number of inputs; none means stdin."""
    return click.argument(name, nargs=-1, type=INPUT, callback=lambda _context, _parameter, paths: paths or ("-",))


output_option = click.option("-o", "--output", type=OUTPUT, default="-", help="Write to this file instead of stdout.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
positive_option = click.option(
    "--positive", metavar="LABEL", help="Of two classes, the positive one.  [default: the last in sorted order]"
)
threads_option = click_option(THREADS, default=available_cores)
seed_option = click_option(SEED, default=SEED.default)
zero_based_option = option(
    "--zero-based", is_flag=True, heading=GENERAL, help="The svmlight input numbers its features from 0."
)
svmlight_options = together(zero_based_option, threads_option)
names_option = click.option(
    "--names", type=INPUT, help="Use the class names of this vocabulary or SCDV model, in place of svmlight's numbers."
)


def scaling_options(default_norm: str, heading: Heading = COMMON) -> Decorator:
    norm_help = (
        "Bring each row to unit length after it is multiplied by the ratios, before that, or not at all.  "
        f"[default: {default_norm}]"
    )
    keep_help = "Multiply the rows' values, such as tf-idf, by the ratios. Without this, every value counts as 1."
    return together(
        option("--norm", type=click.Choice(NORMS), heading=heading, help=norm_help),
        option("--keep-values", is_flag=True, heading=heading, help=keep_help),
    )


lcr_option = option("--lcr", type=INPUT, heading=NBSVM, help="Multiply the rows by these ratios from `calc-lcr`.")
scoring_options = together(lcr_option, scaling_options("as the model records, or after", NBSVM))
beta_option = option(
    "--beta",
    type=FRACTION,
    metavar="X",
    heading=NBSVM,
    help="First move a liblinear model's weights towards their mean size: 1 keeps them, and 0 makes them all equal.",
)


def tag_option(*columns: str) -> Decorator:
    """Gives the command `tags`, a dict. `columns` are the command's own, which no tag may be named as."""

    def parse(_context: click.Context, _parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
        tags: dict[str, str] = {}
        for tag in given:
            match = re.fullmatch(r"([^=\t\r\n]+)=([^\t\r\n]*)", tag)
            if not match or match[1] in (*tags, *columns):
                raise click.BadParameter(f"{tag!r} is not KEY=VALUE with a new KEY, on one line and without tabs.")
            tags[match[1]] = match[2]
        return tags

    return click.option(
        "--tag",
        "tags",
        multiple=True,
        callback=parse,
        metavar="KEY=VALUE",
        help="Add a field with this name and value to the results, to tell runs apart.",
    )
