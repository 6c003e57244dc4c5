import os
import re
import sys
from typing import Any

import click

from nbsvm_cli.commands.options.base import ALPHA, INPUT, OUTPUT, POSITIVE, Checked, check_files, refuse_given
from nbsvm_cli.commands.options.cluster import ClusterCommand
from nbsvm_cli.commands.options.common import NBSVM, lcr_option, scaling_options, svmlight_options
from nbsvm_cli.commands.options.help import option
from nbsvm_cli.commands.options.loading import check_norm_has_ratios
from nbsvm_cli.commands.options.solver import SOLVER, bias_option, solver_option, tolerance_option
from nbsvm_cli.core.limits import MAX_MAGNITUDE
from nbsvm_cli.core.options import Heading, Real, Whole
from nbsvm_cli.errors import NbsvmError
from nbsvm_cli.formats.files import write_lines, write_output
from nbsvm_cli.formats.liblinear_model import SOLVER_NAMES, format_model
from nbsvm_cli.formats.ratio_file import read_ratios
from nbsvm_cli.formats.svmlight import SvmlightInput, holds_rows
from nbsvm_cli.stages import training
from nbsvm_cli.stages.liblinear import SolverSettings, check_settings
from nbsvm_cli.stages.naive_bayes import train_naive_bayes
from nbsvm_cli.stages.runner import StageRunner
from nbsvm_cli.weighting.ratios import Scaling

RARE_FLAGS = Heading("liblinear's other flags", rare=True)


class TrainCommand(ClusterCommand):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Cut liblinear's glued `-w1 2` into `-w 1 2`."""
        end = args.index("--") if "--" in args else len(args)
        cut = [part for word in args[:end] for part in (("-w", word[2:]) if re.match(r"-w.", word) else (word,))]
        return super().parse_args(ctx, cut + args[end:])


@click.command("train", cls=TrainCommand)
@click.argument("data", type=INPUT, default="-")
@click.argument("model", type=OUTPUT, required=False)
@solver_option(SOLVER_NAMES)
@click.option(
    "-c",
    "--cost",
    type=POSITIVE,
    metavar="COST",
    help="The cost C of a training error; lower regularises more.  [default: 1]",
)
@option(
    "-p",
    "tube",
    type=Checked(Real(0, MAX_MAGNITUDE)),
    metavar="EPSILON",
    heading=RARE_FLAGS,
    help="For regression, the error that costs nothing.  [default: 0.1]",
)
@option(
    "-n",
    "nu",
    type=Checked(Real(0, 1, above=True, below=True)),
    default=0.5,
    metavar="NU",
    heading=RARE_FLAGS,
    help="For -s 21, about the share of rows to call outliers.  [default: 0.5]",
)
@tolerance_option
@bias_option
@option(
    "-R",
    "free_bias",
    is_flag=True,
    heading=RARE_FLAGS,
    help="Do not regularise the bias. Needs -B 1 and -s 0, 2, 5, 6 or 11.",
)
@option(
    "-w",
    "class_weights",
    type=(Checked(Whole(-(2**31), 2**31 - 1)), Checked(Real(1e-9, 1e9))),
    multiple=True,
    metavar="LABEL WEIGHT",
    heading=SOLVER,
    help="Multiply the cost of one class's errors, as in -w1 2.",
)
@click.option("-v", "folds", type=Checked(Whole(2)), metavar="N", help="Cross-validate in N folds, and write no model.")
@option(
    "-C",
    "search",
    is_flag=True,
    heading=RARE_FLAGS,
    help="Search for the best -c (with -s 0 or 2), or -c and -p (with -s 11), and write no model.",
)
@click.option("-q", "quiet", is_flag=True, help="Hide the solver's progress and warnings.")
@lcr_option
@scaling_options("after", NBSVM)
@click.option("--mnb", is_flag=True, help="Train multinomial Naive Bayes on the rows' values, in place of an SVM.")
@click.option("--alpha", type=ALPHA, help="With --mnb, what is added to every count.  [default: 1]")
@click.option("-o", "--output", type=OUTPUT, help="Write the model to this file, in place of naming it as MODEL.")
@svmlight_options
def command(
    data: tuple[str, ...],
    model: str | None,
    folds: int | None,
    search: bool,
    lcr: str | None,
    norm: str | None,
    keep_values: bool,
    mnb: bool,
    alpha: float | None,
    output: str | None,
    zero_based: bool,
    threads: int,
    runner: StageRunner,
    **flags: Any,
) -> None:
    """Train a model, as liblinear's `train` does.

    Without MODEL, it writes DATA's base name plus .model in the current folder, or to stdout when DATA is stdin or
    <(a pipe). It holds all rows in memory, except with --mnb.

    \b
    Solvers, L2-regularised unless marked L1R:
      0 logistic (primal)      4 Crammer and Singer   11 L2-loss SVR (primal)
      1 L2-loss SVC (dual)     5 L1R L2-loss SVC      12 L2-loss SVR (dual)
      2 L2-loss SVC (primal)   6 L1R logistic         13 L1-loss SVR (dual)
      3 L1-loss SVC (dual)     7 logistic (dual)      21 one-class SVM

    \b
    Example:
      nbsvm train -s 2 --lcr train.lcr train.svm train.model
      nbsvm train --mnb --alpha 0.5 train.svm bayes.model
    """
    if mnb:
        refuse_given([*flags.keys() - {"quiet"}, "folds", "search", "lcr"], "does not apply to --mnb. Leave one out.")
    else:
        refuse_given(["alpha"], "is for --mnb. The ratios get theirs from `calc-lcr`.")
    check_norm_has_ratios(lcr, norm, keep_values)
    if lcr and (folds or search):
        raise click.UsageError(f"-v and -C cannot be used with --lcr. {training.LEAK_ADVICE}")
    if model and output:
        raise click.UsageError("give MODEL or -o, not both.")
    settings = _settings(search, **flags)
    if folds or search:
        runner.require_local("-v and -C run on one machine only. Use `nbsvm sweep --folds K --scheduler`.")
    if len(data) > 1 and not (model or output):
        raise click.UsageError("several shards give the model no default name. Give MODEL, or -o.")
    is_nameless = data[0] == "-" or re.match(r"/dev/(stdin$|fd/)|/proc/self/fd/", data[0])
    default = "-" if is_nameless else f"{os.path.basename(data[0])}.model"
    target = output or ("-" if folds or search else model or default)
    check_files([*data, *filter(None, [lcr])], [target])
    if target == model and holds_rows(model):
        raise NbsvmError(
            f"{model} holds svmlight rows, which the model would replace. To train on both: cat A B | nbsvm train"
        )
    scaling = Scaling(read_ratios(lcr, threads), norm or "after", keep_values) if lcr else None
    source = SvmlightInput(data, zero_based, threads)
    if mnb:
        write_output(target, format_model(train_naive_bayes(source, alpha or 1.0, runner), threads))
    elif search or folds:
        rows = training.read_training_set(source, settings)
        rows.kinds.refuse_scaled(rows.name, training.LEAK_ADVICE)
        validate = training.parameter_search if search else training.cross_validation
        write_lines(target, validate(rows, settings, folds or 5))
    else:
        write_output(target, format_model(runner.train(source, settings, scaling), threads))


def _settings(search: bool, solver: int | None, free_bias: bool, **flags: Any) -> SolverSettings:
    if solver is None:
        solver = 2 if search else 1
    if search and solver not in training.SEARCH_SOLVERS:
        raise click.UsageError("Warm-start parameter search only available for -s 0, -s 2 and -s 11.")
    settings = SolverSettings(solver, regularize_bias=not free_bias, verbose=sys.stderr.isatty(), **flags)
    check_settings(settings)
    return settings
