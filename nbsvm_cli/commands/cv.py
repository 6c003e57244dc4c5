import shlex
from functools import partial

import click

from nbsvm_cli import __version__
from nbsvm_cli.classifier.corpus import read_corpus
from nbsvm_cli.classifier.recipe import Plan
from nbsvm_cli.classifier.training.cross_validation import CrossValidation, corpus_folds
from nbsvm_cli.classifier.training.fitting import FitJob, fit, prepare
from nbsvm_cli.commands.options.base import Checked
from nbsvm_cli.commands.options.cluster import ClusterCommand
from nbsvm_cli.commands.options.common import inputs_argument, output_option, threads_option
from nbsvm_cli.commands.options.fitting import fit_options
from nbsvm_cli.commands.options.judging import report_options, write_predictions
from nbsvm_cli.commands.options.text import group_option, text_options, weight_option
from nbsvm_cli.core.options import Whole
from nbsvm_cli.core.runner import Runner
from nbsvm_cli.errors import InputError
from nbsvm_cli.evaluation.measuring import Terms, measure, positive_class
from nbsvm_cli.evaluation.report import (
    accuracy_sd,
    fold_lines,
    headline_fields,
    json_line,
    report_fields,
    report_lines,
    tag_lines,
)
from nbsvm_cli.evaluation.tally import Tally
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.formats.files import name_of, rereadable, write_lines
from nbsvm_cli.formats.svmlight import is_svmlight


@click.command("cv", cls=ClusterCommand)
@inputs_argument("text")
@click.option("--folds", type=Checked(Whole(2)), default=10, metavar="N", help="The number of folds.  [default: 10]")
@click.option(
    "--repeats",
    type=Checked(Whole(1, 1000)),
    default=1,
    metavar="N",
    help="Cross-validate N times, with other folds each time.  [default: 1]",
)
@report_options
@text_options
@group_option
@weight_option
@fit_options
@output_option
@threads_option
def command(
    text: tuple[str, ...],
    folds: int,
    repeats: int,
    as_json: bool,
    predictions: str | None,
    positive: str | None,
    tags: dict[str, str],
    plan: Plan,
    reading: TextOptions,
    output: str,
    threads: int,
    runner: Runner,
) -> None:
    """Cross-validate `fit`, for an honest score.

    Each stratified fold is answered by a model that was fitted, and with --tune also tuned, on the others alone.
    The folds are those of `split --folds` and `sweep --folds`. For svmlight, use `sweep --folds`.

    \b
    Example:
      nbsvm cv tickets.csv --folds 5 --predictions doubts.csv
    """
    sources = list(map(rereadable, text))
    if not reading.format and is_svmlight(sources[0]):
        cause = "this is svmlight, and `cv` reads text. Cross-validate it with `nbsvm sweep --folds 10`."
        raise InputError(name_of(sources[0]), None, cause)
    places: list[str] = []
    corpus = read_corpus(TextInput(sources, reading, threads, "learn"), plan.recipe, places if predictions else None)
    del sources  # what a pipe held
    names = corpus.classes.names
    terms = Terms(corpus.multi, positive_class(corpus.classes, positive, corpus.multi), min_score=0.0)
    dealt = corpus_folds(corpus, folds, repeats, plan.recipe.seed, has_group_column=bool(reading.group))
    job = FitJob(plan.from_anywhere(), prepared=prepare(corpus, plan.recipe, threads))
    validation = CrossValidation(corpus, dealt, partial(fit, job), terms, bool(predictions))
    results = validation.run(threads, runner)
    if predictions:
        more = ("fold", "repeat") if repeats > 1 else ("fold",)
        write_predictions(predictions, validation.listed(results, places), names, reading, more)
    report = measure(Tally.merged(judged.tally for judged in results), names, terms, repeats)
    by_fold = [measure(judged.tally, names, terms._replace(min_score=None)) for judged in results]
    settings = shlex.join(
        ["--folds", str(folds), *(["--repeats", str(repeats)] if repeats > 1 else []), *plan.options()]
    )
    if as_json:
        scores = [
            {"repeat": fold.repeat + 1, "fold": fold.number + 1, **headline_fields(fold_report)}
            for fold, fold_report in zip(dealt, by_fold, strict=True)
        ]
        fields = {"folds": scores, "accuracy_sd": accuracy_sd(by_fold), "options": settings, "version": __version__}
        write_lines(output, [json_line(tags | report_fields(report) | fields)])
    else:
        made_by = f"nbsvm {__version__} cv {settings}"
        write_lines(output, [*report_lines(report), "", *fold_lines(by_fold), "", *tag_lines(tags), made_by])
