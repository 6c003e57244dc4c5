import click

from nbsvm_cli.commands.options.base import FRACTION, INPUT, Command
from nbsvm_cli.commands.options.common import output_option, threads_option
from nbsvm_cli.formats.files import write_output
from nbsvm_cli.formats.liblinear_model import format_model, read_model
from nbsvm_cli.weighting.interpolation import interpolate


@click.command("model-modif", cls=Command)
@click.argument("beta", type=FRACTION)
@click.argument("model", type=INPUT, default="-")
@output_option
@threads_option
def command(beta: float, model: str, output: str, threads: int) -> None:
    """Move a model's weights towards their mean size.

    Each weight w becomes (1 - BETA) mean|w| + BETA w, and the paper's BETA is 0.25. BETA 1 leaves the SVM as it is.
    BETA 0 only adds up a row's ratios: it has no class prior or bias, so it is not Naive Bayes, which `train --mnb`
    gives. The model records BETA, and is not interpolated twice.

    \b
    Example:
      nbsvm model-modif 0.25 train.new.model > model.0.25
    """
    write_output(output, format_model(interpolate(read_model(model, threads), beta), threads))
