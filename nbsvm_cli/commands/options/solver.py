"""The flags of liblinear that `train` and `sweep --folds` share."""

from collections.abc import Iterable

import click

from nbsvm_cli.commands.options.base import POSITIVE, Checked
from nbsvm_cli.commands.options.help import Decorator, option
from nbsvm_cli.core.limits import MAX_MAGNITUDE
from nbsvm_cli.core.options import Heading, Real

SOLVER = Heading("liblinear's solver")


def solver_option(solvers: Iterable[int]) -> Decorator:
    kind = click.Choice(list(solvers))
    return option(
        "-s",
        "solver",
        type=kind,
        metavar="TYPE",
        heading=SOLVER,
        help="The solver, by its number in `train --help`.  [default: 1]",
    )


tolerance_option = option(
    "-e",
    "tolerance",
    type=POSITIVE,
    metavar="EPSILON",
    heading=SOLVER,
    help="The solver's stopping tolerance.  [default: by solver]",
)
bias_option = option(
    "-B",
    "bias",
    type=Checked(Real(-MAX_MAGNITUDE, MAX_MAGNITUDE)),
    default=-1.0,
    metavar="BIAS",
    heading=SOLVER,
    help="If 0 or more, learn a bias, through a constant feature of this value.  [default: -1]",
)
