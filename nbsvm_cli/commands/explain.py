import os
import select
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress

import click

from nbsvm_cli.classifier import page
from nbsvm_cli.classifier.explanation import explain, highlights, strongest_ngrams
from nbsvm_cli.classifier.model import Classifier
from nbsvm_cli.commands.options.base import INPUT, OUTPUT, Command
from nbsvm_cli.commands.options.common import output_option
from nbsvm_cli.commands.options.text import text_options
from nbsvm_cli.core import progress
from nbsvm_cli.formats.documents.cells import format_cells, is_csv
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.formats.files import open_output

Section = tuple[Sequence[Sequence[str]], str]  # rows of the table, and the same as HTML


@click.command("explain", cls=Command)
@click.argument("model", type=INPUT)
@click.argument("text", type=INPUT, nargs=-1)
@click.option("--top", type=click.IntRange(1), default=15, metavar="K", help="List K n-grams each.  [default: 15]")
@click.option("--html", type=OUTPUT, help="Also write a page, with the texts highlighted.")
@text_options
@output_option
def command(model: str, text: tuple[str, ...], top: int, html: str | None, reading: TextOptions, output: str) -> None:
    """Show the n-grams behind each class, or each text.

    With no text, it lists each class's strongest n-grams. With text, it lists each row's contributions, which add up
    to its score: the logit of its label.

    \b
    Example:
      nbsvm explain tickets.model --top 5
      nbsvm explain tickets.model new.csv --html why.html
    """
    classifier = Classifier.load(model)
    text = text or (("-",) if model != "-" and _stdin_has_text() else ())
    if text:
        data = TextInput(text, reading.like(classifier.metadata.reading), 1, "answer", frozenset(classifier.labels))
        header, sections = (
            ["row", "label", "score", "ngram", "contribution"],
            _documents(classifier, data, top, bool(html)),
        )
    else:
        header, sections = ["class", "ngram", "weight"], _classes(classifier, top)
    with ExitStack() as stack:
        table = stack.enter_context(open_output(output))
        web = stack.enter_context(open_output(html or os.devnull))
        table.write(format_cells([header], as_csv=is_csv(output)))
        web.write(page.start(documents=bool(text)).encode())
        for rows, section in sections:
            with suppress(*[BrokenPipeError] * bool(html)):  # `| head` must not cost the page
                table.write(format_cells(rows, as_csv=is_csv(output), numbers=(2, 4)))
            web.write(section.encode(errors="replace"))
        web.write(page.END.encode())


def _stdin_has_text() -> bool:
    """Say whether text was piped or redirected in. A pipe that a script merely inherited must not block."""
    with suppress(OSError, ValueError):
        if stat.S_ISCHR(os.fstat(sys.stdin.fileno()).st_mode):
            return False
        if not select.select([sys.stdin], [], [], 2)[0]:
            progress.warn("no text has come on stdin, so these are the classes' n-grams. Give `-` to wait for text.")
            return False
    return bool(sys.stdin.buffer.peek(1)) if hasattr(sys.stdin.buffer, "peek") else False


def _classes(model: Classifier, top: int) -> Iterator[Section]:
    for name, ngrams in strongest_ngrams(model, top):
        yield [(name, ngram, f"{weight:.6f}") for ngram, weight in ngrams], page.class_section(name, ngrams)


def _documents(model: Classifier, data: TextInput, top: int, html: bool) -> Iterator[Section]:
    count = 0
    for batch in data.batches():
        for row, text in enumerate(batch.texts):
            count += 1
            place = batch.ids[row] if batch.ids else str(count)
            for why in () if row in batch.blank else explain(model, text):
                rows = [
                    (place, why.label, f"{why.score:.6f}", name, f"{value:.6f}") for name, value in why.summary(top)
                ]
                yield rows, page.document_section(place, why, highlights(model, text, why), top) if html else ""
