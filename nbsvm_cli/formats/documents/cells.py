"""Writing tables whose cells hold the user's text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from nbsvm_cli.formats.documents.layout import TextOptions, declared_format

_FORMULA = re.compile(r"(?![+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?\Z)(?:\s*[=+\-@]|[\t\r])")
_BREAKS = re.compile("[\t\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")


def is_csv(path: str) -> bool:
    return declared_format(path, TextOptions()) == "csv"


def as_text(cell: str) -> str:
    """Put an apostrophe before a cell that a spreadsheet would run as a formula. A plain number is none."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def on_one_line(cell: str) -> str:
    return cell if cell.isprintable() else _BREAKS.sub(" ", cell)


def format_probabilities(probabilities: ArrayLike) -> list[str]:
    """Return four decimals, or as many as show three digits of the distance from 0 or 1: 0.9731, 0.9999999312."""
    values = np.asarray(probabilities, np.float64)
    distances = np.minimum(values, 1 - values)
    decimals = np.where(distances < 5e-17, 4, 4 + (distances[:, None] < 0.1 ** np.arange(2, 14)).sum(axis=1))
    return [f"{value:.{count}f}" for value, count in zip(values.tolist(), decimals.tolist(), strict=True)]


def format_cells(rows: Iterable[Sequence[str]], *, as_csv: bool, numbers: Sequence[int] = ()) -> bytes:
    """Return CSV for a spreadsheet, or tab-separated lines for a pipe, in which tabs and line breaks become spaces.

    `numbers` are the columns that hold our own numbers, whose minus signs are meant.
    """
    if not as_csv:
        return "".join(["\t".join(map(on_one_line, row)) + "\n" for row in rows]).encode(errors="replace")
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [cell if column in numbers else as_text(cell).replace("\r", " ") for column, cell in enumerate(row)]
        for row in rows
    )
    return text.getvalue().encode(errors="replace")
