from typing import Any

import click
from click.core import ParameterSource

from nbsvm_cli.commands.options.base import ALPHA, FRACTION, INPUT, OUTPUT, POSITIVE
from nbsvm_cli.commands.options.cluster import ClusterCommand
from nbsvm_cli.commands.options.common import (
    json_option,
    output_option,
    scoring_options,
    seed_option,
    split_repeats_option,
    svmlight_options,
    tag_option,
)
from nbsvm_cli.commands.options.loading import load_model
from nbsvm_cli.commands.options.solver import bias_option, solver_option, tolerance_option
from nbsvm_cli.core.runner import Runner
from nbsvm_cli.formats.files import write_lines
from nbsvm_cli.formats.liblinear_model import SOLVER_NAMES, is_classifier
from nbsvm_cli.formats.svmlight import SvmlightInput
from nbsvm_cli.stages.sweep_report import GRID_COLUMNS, SweepReport, grid_rows, model_rows
from nbsvm_cli.stages.sweeping import METRICS, BetaSweep

MOST_STEPS = 10_000


class Numbers(click.ParamType):
    """A list, or FIRST:LAST:STEP."""

    name = "list"

    def __init__(self, kind: click.ParamType) -> None:
        self._kind = kind

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> list[float]:
        numbers = [self._kind.convert(part, param, ctx) for part in value.split(":" if ":" in value else ",")]
        if ":" not in value:
            return list(dict.fromkeys(numbers))
        if len(numbers) != 3 or not numbers[2] or not 0 <= (numbers[1] - numbers[0]) / numbers[2] <= MOST_STEPS:
            self.fail(f"{value!r} is not FIRST:LAST:STEP, rising in at most {MOST_STEPS:,} steps.", param, ctx)
        first, last, step = numbers
        return [float(f"{first + step * count:.10g}") for count in range(int((last - first) / step + 1e-9) + 1)]


@click.command("sweep", cls=ClusterCommand)
@click.argument("data", type=INPUT)
@click.argument("model", type=INPUT, required=False)
@click.option(
    "--betas",
    type=Numbers(FRACTION),
    default="0:1:0.1",
    show_default=True,
    help="FIRST:LAST:STEP, or a list: 0,0.25,1.",
)
@click.option(
    "--metric",
    type=click.Choice(METRICS),
    default="accuracy",
    help="f1 and auc take the larger of two labels for positive.  [default: accuracy]",
)
@click.option("--folds", type=click.IntRange(2), metavar="K", help="Train and test in K folds, in place of MODEL.")
@click.option("--alphas", type=Numbers(ALPHA), default="1", help="With --folds, `calc-lcr`'s ALPHAs.  [default: 1]")
@click.option("--costs", type=Numbers(POSITIVE), default="1", help="With --folds, `train`'s costs.  [default: 1]")
@click.option("--baseline", is_flag=True, help="With --folds, add a plain SVM at each cost and MNB at each alpha.")
@click.option(
    "--repeats", type=click.IntRange(1), default=1, metavar="N", help="Draw the folds N times, with the next seeds."
)
@seed_option
@split_repeats_option
@solver_option(filter(is_classifier, SOLVER_NAMES))
@tolerance_option
@bias_option
@scoring_options
@tag_option("beta", "accuracy", "correct", "rows")
@click.option("--plot", type=OUTPUT, help="Draw the metric against beta, as .png, .svg or .pdf.")
@json_option
@output_option
@svmlight_options
def command(
    data: tuple[str, ...],
    model: str | None,
    betas: list[float],
    metric: str,
    folds: int | None,
    lcr: str | None,
    norm: str | None,
    tags: dict[str, str],
    plot: str | None,
    as_json: bool,
    output: str,
    zero_based: bool,
    threads: int,
    runner: Runner,
    **for_folds: Any,
) -> None:
    """Tabulate a score against beta, or cross-validate a grid.

    With MODEL, which is `train`'s own, it scores DATA in one pass. Choose beta on a validation part, not the test set.

    With --folds, it runs `split`, `calc-lcr`, `train --lcr`, `model-modif` and `predict` in memory, for every fold,
    alpha, cost and beta. DATA is unscaled. Unlike `cv`, it has no bias, blend or calibration, and --norm is `after`.

    \b
    Example:
      nbsvm sweep valid.svm train.model --lcr train.lcr --tag alpha=0.25
      nbsvm sweep all.svm --folds 10 --alphas 0.25,1 --costs 0.1,1,10 --baseline
    """
    if taken := tags.keys() & {metric, *(GRID_COLUMNS if folds else ())}:
        raise click.UsageError(f"the table has a column {min(taken)} already. Give --tag another KEY.")
    picture = None
    if plot:
        from nbsvm_cli.evaluation.plots import Plot

        picture = Plot(plot)
    rows = SvmlightInput(data, zero_based, threads)
    if folds and not model:
        if lcr:
            raise click.UsageError("--folds counts each fold's own ratios, or held-out labels would leak. Drop --lcr.")
        report = _cross_validate(rows, runner, tags, metric, folds, betas, norm or "after", **for_folds)
    elif model and not folds:
        _refuse_given(for_folds)
        results = BetaSweep(*load_model(model, lcr, norm, threads), betas).over(rows, metric, runner)
        report = SweepReport(metric, model_rows(metric, betas, results), tags, {})
    else:
        raise click.UsageError("give either MODEL, to score it on DATA, or --folds K, to cross-validate on DATA.")
    write_lines(output, [report.json()] if as_json else report.lines())
    if picture:
        report.draw(picture)


def _refuse_given(for_folds: dict[str, Any]) -> None:
    context = click.get_current_context()
    for parameter in context.command.params:
        if parameter.name in for_folds and context.get_parameter_source(parameter.name) != ParameterSource.DEFAULT:
            raise click.UsageError(f"{parameter.opts[0]} is for --folds, and MODEL is trained already. Leave one out.")


def _cross_validate(
    rows: SvmlightInput,
    runner: Runner,
    tags: dict[str, str],
    metric: str,
    folds: int,
    betas: list[float],
    norm: str,
    *,
    alphas: list[float],
    costs: list[float],
    baseline: bool,
    repeats: int,
    seed: int,
    split_repeats: bool | None,
    solver: int | None,
    tolerance: float | None,
    bias: float,
) -> SweepReport:
    from nbsvm_cli.stages.grid import FoldPlan, Grid, GridSearch
    from nbsvm_cli.stages.liblinear import SolverSettings

    plan = FoldPlan(metric, folds, repeats, seed, bool(split_repeats))
    settings = SolverSettings(1 if solver is None else solver, tolerance=tolerance, bias=bias)
    validation = GridSearch(rows, Grid(alphas, costs, betas, norm, baseline), plan, settings)
    shared = plan._asdict() | {"norm": norm, "solver": settings.solver, "tolerance": settings.epsilon, "bias": bias}
    return SweepReport(metric, grid_rows(metric, validation.run(runner, rows.threads)), tags, shared)
