import math
import sys

import click
import numpy as np

from nbsvm_cli.commands.options.base import INPUT, Command
from nbsvm_cli.commands.options.common import names_option, output_option, threads_option
from nbsvm_cli.commands.options.text import text_options
from nbsvm_cli.core.parallel import ordered_map
from nbsvm_cli.core.rows import Array
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.files import rereadable, write_output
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
@click.option(
    "--learn", type=INPUT, metavar="DATA", help="Learn the weights from these labelled rows, svmlight or text."
)
@click.option(
    "--validation",
    type=INPUT,
    multiple=True,
    help="A system's scores for the rows of --learn. Give one for each of SCORES, in the same order.",
)
@output_option
@names_option
@text_options
@threads_option
def command(
    scores: tuple[str, ...],
    weights: list[float] | None,
    learn: str | None,
    validation: tuple[str, ...],
    output: str,
    names: str | None,
    reading: TextOptions,
    threads: int,
) -> None:
    """Add up several systems' scores, and answer by the sum.

    Each of SCORES is what `predict --scores` wrote for the same rows. The result has the same form, so `evaluate
    --answers` and `compare` read it. It streams SCORES, and holds in memory the rows that it learns from.

    With --learn but no --validation, SCORES are held-out scores for the rows of DATA, such as all folds' joined by
    `cat`. Each row is then blended by weights that were learnt on other rows.

    \b
    Example:
      nbsvm blend nbsvm.scores scdv.scores --weights 2,1 -o blend.scores
      nbsvm blend a.test b.test --learn valid.svm --validation a.valid --validation b.valid
      nbsvm blend a.folds b.folds --learn folds.svm
    """
    if weights and learn:
        raise click.UsageError("give --weights or --learn, not both.")
    for option, given in (("--weights", weights), ("--validation", validation)):
        if given and len(given) != len(scores):
            raise click.UsageError(
                f"{option} gives {len(given)} for {len(scores)} file(s) of scores. Give one for each."
            )
    if learn is None:
        if validation or names or reading != TextOptions():
            raise click.UsageError("--validation, --names and the options for reading text need --learn.")
        blend = BlendWeights(np.array(weights or [1.0] * len(scores)))
    else:
        from nbsvm_cli.classifier.training.blending import blend_weights
        from nbsvm_cli.evaluation.answer_key import AnswerKey
        from nbsvm_cli.stages.blend_learning import LabelledScores
        from nbsvm_cli.text.labels import read_classes

        key = AnswerKey([rereadable(learn)], reading, read_classes(names) if names else None, threads)
        labelled = LabelledScores(validation or scores, key, blend_weights)
        if not validation:
            blended, slopes = labelled.cross_fitted()
            _show_weights(slopes)
            write_output(output, [format_scores(blended)])
            return
        blend = labelled.weights()
        _show_weights(blend.slopes)
    write_output(output, ordered_map(lambda stack: format_scores(blend.apply(stack)), read_stacks(scores), threads))


def _show_weights(slopes: Array) -> None:
    print("Learnt weights:", ",".join(f"{slope:.3g}" for slope in slopes), file=sys.stderr)
