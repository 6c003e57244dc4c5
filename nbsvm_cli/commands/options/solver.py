"""The flags of liblinear that `train` and `sweep --folds` share."""

from collections.abc import Iterable

import click

from nbsvm_cli.commands.options.base import POSITIVE, NumberRange
from nbsvm_cli.commands.options.common import Decorator
from nbsvm_cli.core.limits import MAX_MAGNITUDE


def solver_option(solvers: Iterable[int]) -> Decorator:
    kind = click.Choice(list(solvers))
    return click.option(
        "-s",
        "solver",
        type=kind,
        metavar="TYPE",
        help="liblinear's solver, by its number in `train --help`.  [default: 1]",
    )


tolerance_option = click.option(
    "-e", "tolerance", type=POSITIVE, metavar="EPSILON", help="The stopping tolerance.  [default: by solver]"
)
bias_option = click.option(
    "-B",
    "bias",
    type=NumberRange(-MAX_MAGNITUDE, MAX_MAGNITUDE),
    default=-1.0,
    metavar="BIAS",
    help="If 0 or more, learn a bias, through a constant feature of this value.  [default: -1]",
)
