"""Options that several commands take."""

import re
from collections.abc import Callable
from typing import Any

import click

from nbsvm_cli.commands.options.base import FRACTION, INPUT, OUTPUT
from nbsvm_cli.core.parallel import available_cores
from nbsvm_cli.weighting.options import NORMS

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def together(*decorators: Decorator) -> Decorator:
    def apply(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def inputs_argument(name: str) -> Decorator:
    """Any number of inputs; none means stdin."""
    return click.argument(name, nargs=-1, type=INPUT, callback=lambda _context, _parameter, paths: paths or ("-",))


output_option = click.option("-o", "--output", type=OUTPUT, default="-", help="Write to this file instead of stdout.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
positive_option = click.option(
    "--positive", metavar="LABEL", help="Of two classes, the positive one.  [default: the last in sorted order]"
)
threads_option = click.option(
    "--threads",
    type=click.IntRange(1, 1024),
    default=available_cores,
    metavar="N",
    help="Use this many cores.  [default: all]",
)
seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, metavar="N", help="Seed for the shuffling.  [default: 0]"
)
split_repeats_option = click.option(
    "--split-repeats",
    is_flag=True,
    default=None,
    help="Treat repeated rows as separate, as papers do. A copy of a held-out row may then be trained on.",
)
zero_based_option = click.option("--zero-based", is_flag=True, help="The svmlight input numbers its features from 0.")
svmlight_options = together(zero_based_option, threads_option)
lcr_option = click.option(
    "--lcr", type=INPUT, help="Scale the rows by this ratio file from `calc-lcr` while reading them."
)
names_option = click.option(
    "--names", type=INPUT, help="Show class names from this vocabulary or SCDV model, not numbers."
)


def scaling_options(default_norm: str) -> Decorator:
    norm_help = (
        "Bring each row to unit length after it is multiplied by the ratios, before that, or not at all.  "
        f"[default: {default_norm}]"
    )
    keep_help = "Multiply the rows' values, such as tf-idf, by the ratios. Without this, every value counts as 1."
    return together(
        click.option("--norm", type=click.Choice(NORMS), help=norm_help),
        click.option("--keep-values", is_flag=True, help=keep_help),
    )


scoring_options = together(lcr_option, scaling_options("as the model records, or after"))
beta_option = click.option(
    "--beta",
    type=FRACTION,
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
        help="Add a field with this name and value to the results.",
    )
