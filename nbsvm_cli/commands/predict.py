import sys

import click

from nbsvm_cli.commands.options.base import INPUT, OUTPUT, Checked, check_files
from nbsvm_cli.commands.options.cluster import ClusterCommand
from nbsvm_cli.commands.options.common import beta_option, names_option, scoring_options, svmlight_options
from nbsvm_cli.commands.options.loading import load_model
from nbsvm_cli.commands.options.swapped import check_not_swapped
from nbsvm_cli.core import progress
from nbsvm_cli.core.options import Whole
from nbsvm_cli.core.runner import Runner
from nbsvm_cli.evaluation.metrics import Agreement
from nbsvm_cli.formats.files import is_stdout, write_lines
from nbsvm_cli.formats.sink import FileSink
from nbsvm_cli.formats.svmlight import ALL_PLACEHOLDERS, SvmlightInput
from nbsvm_cli.stages.prediction import Predictor, is_unlabelled
from nbsvm_cli.stages.scoring import Scorer


@click.command("predict", cls=ClusterCommand)
@click.argument("data", type=INPUT)
@click.argument("model", type=INPUT)
@click.argument("out", type=OUTPUT, required=False)
@click.option(
    "-b",
    "probabilities",
    type=Checked(Whole(0, 1)),
    default=0,
    metavar="0|1",
    help="With 1, add each class's probability. It needs a logistic regression model.",
)
@click.option("-q", "quiet", is_flag=True, help="Do not print the accuracy.")
@click.option("--scores", is_flag=True, help="Add the decision values after tabs, as `blend` reads them.")
@names_option
@scoring_options
@beta_option
@click.option("-o", "--output", type=OUTPUT, help="Write the labels to this file, in place of naming it as OUT.")
@svmlight_options
def command(
    data: tuple[str, ...],
    model: str,
    out: str | None,
    probabilities: int,
    quiet: bool,
    scores: bool,
    names: str | None,
    beta: float | None,
    lcr: str | None,
    norm: str | None,
    keep_values: bool,
    output: str | None,
    zero_based: bool,
    threads: int,
    runner: Runner,
) -> None:
    """Label svmlight rows, as liblinear's `predict` does.

    Without OUT, the labels go to stdout and the accuracy to stderr. With two classes, a positive score means the larger
    label. With more, the scores are in ascending order of label, and a last cell such as #0,1,2 names them.

    \b
    Example:
      nbsvm predict test.new model.0.25 labels.txt
    """
    if out and output:
        raise click.UsageError("give OUT or -o, not both.")
    if probabilities and scores:
        raise click.UsageError("give -b 1 or --scores, not both.")
    check_not_swapped(model, data[0], model_first=False)
    target, classes = out or output or "-", None
    if target == "-":
        check_files([*data, model], [target])
    if names:
        from nbsvm_cli.text.labels import read_classes

        classes = read_classes(names)
    scorer = Scorer(*load_model(model, lcr, norm, threads, beta, keep_values))
    predictor = Predictor(scorer, probabilities=bool(probabilities), scores=scores, classes=classes)
    total, sink = Agreement(), FileSink(target, b"".join(predictor.header()))
    rows = SvmlightInput(data, zero_based, threads)
    for agreement in runner.emit(sink, rows, lambda part: part.map(predictor)):
        total = total.merged(agreement)
    if quiet:
        return
    if is_unlabelled(total):
        progress.warn(
            f"{rows.name}: no accuracy is given: {ALL_PLACEHOLDERS}. {total.right} of {total.rows} answers are 0."
        )
    elif is_stdout(target):
        print(*predictor.summary(total), sep="\n", file=sys.stderr)
    else:
        write_lines("-", predictor.summary(total))
