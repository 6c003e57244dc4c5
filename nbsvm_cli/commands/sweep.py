from typing import Any

import click

from nbsvm_cli.commands.options.base import ALPHA, FRACTION, INPUT, OUTPUT, POSITIVE, Checked, refuse_given
from nbsvm_cli.commands.options.cluster import ClusterCommand
from nbsvm_cli.commands.options.common import (
    json_option,
    output_option,
    scoring_options,
    seed_option,
    svmlight_options,
    tag_option,
)
from nbsvm_cli.commands.options.declared import click_option
from nbsvm_cli.commands.options.help import option
from nbsvm_cli.commands.options.loading import load_model
from nbsvm_cli.commands.options.solver import bias_option, solver_option, tolerance_option
from nbsvm_cli.core.options import Heading, Whole
from nbsvm_cli.core.runner import Runner
from nbsvm_cli.formats.files import write_lines, write_output
from nbsvm_cli.formats.liblinear_model import SOLVER_NAMES, is_classifier
from nbsvm_cli.formats.svmlight import SvmlightInput
from nbsvm_cli.stages.sweep_report import GRID_COLUMNS, SweepReport, grid_rows, model_rows
from nbsvm_cli.stages.sweeping import METHODS, METRICS, BetaSweep
from nbsvm_cli.text.options import SPLIT_REPEATS

MOST_STEPS = 10_000
FOLDS = Heading("Cross-validating, with --folds")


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
    help="The betas to try: FIRST:LAST:STEP, or a list such as 0,0.25,1.",
)
@click.option(
    "--metric",
    type=click.Choice(METRICS),
    default="accuracy",
    help="The score. For f1 and auc, the larger of two labels is positive.  [default: accuracy]",
)
@click.option(
    "--folds", type=Checked(Whole(2)), metavar="K", help="Cross-validate in K folds, in place of scoring a MODEL."
)
@click.option("--plot", type=OUTPUT, help="Draw the score against beta, as .png, .svg or .pdf.")
@click.option("--best", type=OUTPUT, help="Write the best setting here, as NAME=VALUE lines for make or a shell.")
@tag_option("beta", "accuracy", "correct", "rows")
@json_option
@output_option
@scoring_options
@option("--alphas", type=Numbers(ALPHA), default="1", heading=FOLDS, help="The smoothing counts to try.  [default: 1]")
@option("--costs", type=Numbers(POSITIVE), default="1", heading=FOLDS, help="The SVM's costs to try.  [default: 1]")
@option(
    "--method",
    type=click.Choice(METHODS),
    default="nbsvm",
    heading=FOLDS,
    help="What to train: NBSVM, multinomial Naive Bayes, or a plain SVM.  [default: nbsvm]",
)
@option("--baseline", is_flag=True, heading=FOLDS, help="Also score the methods that --method does not name.")
@option("--answers", type=OUTPUT, heading=FOLDS, help="Write each row's held-out answer at the best setting here.")
@option("--scores", is_flag=True, heading=FOLDS, help="Add the decision values to --answers, for `blend`.")
@option(
    "--repeats",
    type=Checked(Whole(1)),
    default=1,
    metavar="N",
    heading=FOLDS,
    help="Cross-validate N times, each with the next seed.",
)
@click_option(SPLIT_REPEATS, heading=FOLDS)
@seed_option
@solver_option(filter(is_classifier, SOLVER_NAMES))
@tolerance_option
@bias_option
@svmlight_options
def command(
    data: tuple[str, ...],
    model: str | None,
    betas: list[float],
    metric: str,
    folds: int | None,
    lcr: str | None,
    norm: str | None,
    keep_values: bool,
    best: str | None,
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

    With a MODEL from `train`, it scores DATA in one pass. Choose beta on a validation part, not the test set.

    With --folds, it runs `split`, `calc-lcr`, `train --lcr`, `model-modif` and `predict` in memory, for every fold,
    alpha, cost and beta. DATA is unscaled, and the folds are those of `split --folds` and `cv`.

    \b
    Example:
      nbsvm sweep valid.svm train.model --lcr train.lcr --tag alpha=0.25
      nbsvm sweep all.svm --folds 10 --alphas 0.25,1 --costs 0.1,1,10 --baseline
      nbsvm sweep all.svm --folds 10 --best best.mk --answers held-out.txt
    """
    if taken := tags.keys() & {metric, *(GRID_COLUMNS if folds else ())}:
        raise click.UsageError(f"the table has a column {min(taken)} already. Give --tag another KEY.")
    if plot and for_folds["method"] != "nbsvm" and not for_folds["baseline"]:
        raise click.UsageError("--plot draws a score against beta, which only --method nbsvm has.")
    picture = None
    if plot:
        from nbsvm_cli.evaluation.plots import Plot

        picture = Plot(plot)
    rows = SvmlightInput(data, zero_based, threads)
    if folds and not model:
        if lcr:
            raise click.UsageError("--folds counts each fold's own ratios, or held-out labels would leak. Drop --lcr.")
        report = _cross_validate(rows, runner, tags, metric, folds, betas, norm or "after", keep_values, **for_folds)
    elif model and not folds:
        refuse_given(for_folds, "is for --folds, and MODEL is trained already. Leave one out.")
        results = BetaSweep(*load_model(model, lcr, norm, threads, keep_values=keep_values), betas).over(
            rows, metric, runner
        )
        report = SweepReport(metric, model_rows(metric, betas, results), tags, {})
    else:
        raise click.UsageError("give either MODEL, to score it on DATA, or --folds K, to cross-validate on DATA.")
    write_lines(output, [report.json()] if as_json else report.lines())
    if best:
        write_lines(best, report.best_lines())
    if picture:
        report.draw(picture)


def _cross_validate(
    rows: SvmlightInput,
    runner: Runner,
    tags: dict[str, str],
    metric: str,
    folds: int,
    betas: list[float],
    norm: str,
    keep_values: bool,
    *,
    method: str,
    alphas: list[float],
    costs: list[float],
    baseline: bool,
    answers: str | None,
    scores: bool,
    repeats: int,
    seed: int,
    split_repeats: bool | None,
    solver: int | None,
    tolerance: float | None,
    bias: float,
) -> SweepReport:
    from nbsvm_cli.stages.grid import FoldPlan, Grid, GridSearch, Setting
    from nbsvm_cli.stages.liblinear import SolverSettings

    if scores and not answers:
        raise click.UsageError("--scores adds to the held-out answers, so it needs --answers FILE.")
    methods = list(dict.fromkeys([method, *METHODS])) if baseline else [method]
    plan = FoldPlan(metric, folds, repeats, seed, bool(split_repeats))
    settings = SolverSettings(1 if solver is None else solver, tolerance=tolerance, bias=bias)
    search = GridSearch(rows, Grid(methods, alphas, costs, betas, norm, keep_values), plan, settings)
    scaling = {"norm": norm, "keep_values": keep_values}
    shared = plan._asdict() | scaling | {"solver": settings.solver, "tolerance": settings.epsilon, "bias": bias}
    report = SweepReport(metric, grid_rows(metric, search.run(runner)), tags, shared)
    if answers:
        best = Setting(*map(report.best.__getitem__, Setting._fields))
        write_output(answers, search.held_out_answers(best, runner, scores=scores))
    return report
