from collections.abc import Iterable, Iterator, Sequence

import click

from nbsvm_cli.classifier import page
from nbsvm_cli.classifier.explanation import strongest_ngrams
from nbsvm_cli.classifier.highlighting import highlights
from nbsvm_cli.classifier.model import Classifier
from nbsvm_cli.commands.options.base import INPUT, OUTPUT, Checked, Command
from nbsvm_cli.commands.options.common import NBSVM, beta_option, output_option
from nbsvm_cli.commands.options.help import option
from nbsvm_cli.commands.options.loading import load_model
from nbsvm_cli.commands.options.text import text_options
from nbsvm_cli.core.options import Whole
from nbsvm_cli.core.parallel import available_cores
from nbsvm_cli.formats.container import is_container
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.formats.documents.writing import write_table
from nbsvm_cli.formats.files import Input, name_of, rereadable, write_output

Strongest = Iterable[tuple[str, Sequence[tuple[str, float]]]]  # each class, with its n-grams and their weights
Section = tuple[Sequence[Sequence[str]], str]  # rows of the table, and the same as HTML


@click.command("explain", cls=Command)
@click.argument("model", type=INPUT)
@click.argument("text", type=INPUT, nargs=-1)
@click.option(
    "--top",
    type=Checked(Whole(1)),
    default=15,
    metavar="K",
    help="List K n-grams for each class or text.  [default: 15]",
)
@click.option("--html", type=OUTPUT, help="Also write a page, with the texts highlighted.")
@option(
    "--names", type=INPUT, heading=NBSVM, help="Name a liblinear model's features and classes as this vocabulary does."
)
@option("--lcr", type=INPUT, heading=NBSVM, help="The ratios that scaled a liblinear model's training rows.")
@beta_option
@text_options
@output_option
def command(
    model: str,
    text: tuple[str, ...],
    top: int,
    html: str | None,
    names: str | None,
    lcr: str | None,
    beta: float | None,
    reading: TextOptions,
    output: str,
) -> None:
    """Show the n-grams behind each class, or each text.

    With no TEXT, it lists each class's strongest n-grams, for a model from `fit` or from `train`. With TEXT, which is
    stdin only if given as `-`, it lists each row's contributions, which add up to its score: the logit of its label.

    \b
    Example:
      nbsvm explain tickets.model --top 5
      nbsvm explain tickets.model new.csv --html why.html
      nbsvm explain svm.model --names vocab --lcr train.lcr --beta 0.25
    """
    source = rereadable(model)
    if not text and not is_container(source):
        sections = _classes(_liblinear_features(source, names, lcr, beta, top))
    elif names or lcr or beta is not None:
        raise click.UsageError("--names, --lcr and --beta list a liblinear model's features, and take no TEXT.")
    elif text:
        sections = _documents(Classifier.load(source), text, reading, top, bool(html))
    else:
        classifier = Classifier.load(source)
        sections = _classes(zip(classifier.labels, strongest_ngrams(classifier.scorer.whole, top), strict=True))
    _write(sections, output, html, documents=bool(text))


def _write(sections: Iterable[Section], output: str, html: str | None, *, documents: bool) -> None:
    parts = [page.start(documents=documents)]

    def table() -> Iterator[Sequence[str]]:
        for rows, section in sections:
            if html:
                parts.append(section)
            yield from rows

    header = ["row", "label", "score", "ngram", "contribution"] if documents else ["class", "ngram", "weight"]
    write_table(output, header, table(), numbers=(2, 4), guard_tsv=False)
    if html:
        write_output(html, (part.encode(errors="replace") for part in [*parts, page.END]))


def _liblinear_features(source: Input, names: str | None, lcr: str | None, beta: float | None, top: int) -> Strongest:
    from nbsvm_cli.stages.strongest import strongest_features
    from nbsvm_cli.stages.vocabulary_file import load_ngram_vectorizer

    model, scaling = load_model(source, lcr, None, available_cores(), beta)
    return list(
        strongest_features(name_of(source), model, scaling, load_ngram_vectorizer(names) if names else None, top)
    )


def _classes(strongest: Strongest) -> Iterator[Section]:
    for name, ngrams in strongest:
        yield [(name, ngram, f"{weight:.6f}") for ngram, weight in ngrams], page.class_section(name, ngrams)


def _documents(
    model: Classifier, paths: Sequence[str], reading: TextOptions, top: int, html: bool
) -> Iterator[Section]:
    data = TextInput(paths, reading.like(model.metadata.reading), 1, "answer", frozenset(model.labels))
    count = 0
    for batch in data.batches():
        for row, text in enumerate(batch.texts):
            count += 1
            place = batch.ids[row] if batch.ids else str(count)
            for why in () if row in batch.blank else model.explain_answers(text):
                rows = [
                    (place, why.label, f"{why.score:.6f}", name, f"{value:.6f}") for name, value in why.summary(top)
                ]
                yield rows, page.document_section(place, why, highlights(model, text, why), top) if html else ""
