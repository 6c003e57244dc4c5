"""Options of the commands that judge answers."""

from collections.abc import Iterable, Sequence

import click

from nbsvm_cli.classifier.judging import Listed, listing
from nbsvm_cli.commands.options.base import OUTPUT
from nbsvm_cli.commands.options.common import json_option, positive_option, tag_option
from nbsvm_cli.commands.options.declared import together
from nbsvm_cli.evaluation.report import JSON_KEYS
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.documents.writing import write_table

report_options = together(
    json_option,
    click.option(
        "--predictions",
        type=OUTPUT,
        help="Write each row's answer to this file, starting with the rows most likely to be mislabelled.",
    ),
    positive_option,
    tag_option(*JSON_KEYS),
)


def write_predictions(
    path: str, rows: Iterable[Listed], names: Sequence[str], reading: TextOptions, more: Sequence[str] = ()
) -> None:
    header = ("id" if reading.id else "line", "label", "predicted", "score", "text", "label_score", *more)
    cells = listing(rows, names, reading.label_sep or ",")
    write_table(path, header, cells, numbers=(3, *range(5, len(header))))
