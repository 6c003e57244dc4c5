from typing import Any

import click

from nbsvm_cli.commands.options.base import FRACTION, INPUT, OUTPUT
from nbsvm_cli.commands.options.cluster import ClusterCommand
from nbsvm_cli.commands.options.common import output_option, scoring_options, svmlight_options, tag_option
from nbsvm_cli.commands.options.loading import load_model
from nbsvm_cli.core.runner import Runner
from nbsvm_cli.evaluation.plots import Plot
from nbsvm_cli.formats.files import write_lines
from nbsvm_cli.formats.svmlight import SvmlightInput
from nbsvm_cli.stages.scoring import BetaSweep

SMALLEST_STEP = 0.0001


class Betas(click.ParamType):
    name = "betas"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> list[float]:
        numbers = [FRACTION.convert(part, param, ctx) for part in value.split(":" if ":" in value else ",")]
        if ":" not in value:
            return numbers
        if len(numbers) != 3 or numbers[0] > numbers[1] or numbers[2] < SMALLEST_STEP:
            self.fail(f"{value!r} is not FIRST:LAST:STEP, rising in steps of at least {SMALLEST_STEP}.", param, ctx)
        first, last, step = numbers
        return [round(first + step * count, 10) for count in range(int((last - first) / step + 1e-9) + 1)]


@click.command("sweep", cls=ClusterCommand)
@click.argument("data", type=INPUT)
@click.argument("model", type=INPUT)
@click.option(
    "--betas", type=Betas(), default="0:1:0.1", show_default=True, help="FIRST:LAST:STEP, or a list: 0,0.25,1."
)
@tag_option("beta", "accuracy", "correct", "rows")
@click.option("--plot", type=OUTPUT, help="Draw accuracy against beta, as .png, .svg or .pdf.")
@scoring_options
@output_option
@svmlight_options
def command(
    data: tuple[str, ...],
    model: str,
    betas: list[float],
    tags: dict[str, str],
    plot: str | None,
    lcr: str | None,
    norm: str | None,
    output: str,
    zero_based: bool,
    threads: int,
    runner: Runner,
) -> None:
    """Tabulate accuracy against beta, in one pass.

    MODEL is `train`'s own, before any `model-modif`. Choose beta on a validation part, not on the test set.

    \b
    Example:
      nbsvm sweep valid.svm train.model --lcr train.lcr --tag alpha=0.25
    """
    picture = Plot(plot) if plot else None
    sweep = BetaSweep(*load_model(model, lcr, norm, threads), betas)
    rows, *right = sum(runner.map(SvmlightInput(data, zero_based, threads), sweep)).tolist()  # type: ignore[union-attr]
    if picture:
        picture.sweep(betas, {" ".join(map("=".join, tags.items())): [100 * count / rows for count in right]})
    table = [
        (f"{beta:.10g}", f"{100 * count / rows:g}", str(count), str(rows), *tags.values())
        for beta, count in zip(betas, right, strict=True)
    ]
    write_lines(output, map("\t".join, [("beta", "accuracy", "correct", "rows", *tags), *table]))
