import math

import click
import numpy as np

from nbsvm_cli.commands.options.base import INPUT, Command
from nbsvm_cli.commands.options.common import output_option, threads_option
from nbsvm_cli.core.parallel import ordered_map
from nbsvm_cli.formats.files import write_output
from nbsvm_cli.stages.blending import BlendWeights, format_scores, read_stacks


def _weights(_context: click.Context, _parameter: click.Parameter, text: str | None) -> list[float] | None:
    if text is None:
        return None
    try:
        weights = list(map(float, text.split(",")))
    except ValueError:
        weights = []
    if not any(weights) or not all(0 <= weight < math.inf for weight in weights):
        raise click.BadParameter(f"{text!r} is not a list such as 2,1 of numbers that are 0 or more, and not all 0.")
    return weights


@click.command("blend", cls=Command)
@click.argument("scores", type=INPUT, nargs=-1, required=True)
@click.option(
    "--weights",
    callback=_weights,
    metavar="X,Y,...",
    help="Multiply each file's scores by its weight.  [default: 1 each]",
)
@output_option
@threads_option
def command(scores: tuple[str, ...], weights: list[float] | None, output: str, threads: int) -> None:
    """Add up several systems' scores, and answer by the sum.

    Each of SCORES is what `predict --scores` wrote for the same rows. The result has the same form, so `evaluate
    --answers` and `compare` read it.

    \b
    Example:
      nbsvm blend nbsvm.scores scdv.scores --weights 2,1 -o blend.scores
    """
    if weights and len(weights) != len(scores):
        raise click.UsageError(f"--weights has {len(weights)} number(s) for {len(scores)} file(s). Give one for each.")
    blend = BlendWeights(np.array(weights or [1.0] * len(scores)))
    write_output(output, ordered_map(lambda stack: format_scores(blend.apply(stack)), read_stacks(scores), threads))
