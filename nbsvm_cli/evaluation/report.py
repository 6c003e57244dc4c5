"""The evaluation report, as text and as JSON."""

import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from nbsvm_cli.core.rows import Array
from nbsvm_cli.evaluation.metrics import Report

WIDEST_MATRIX = 30
CONFUSIONS_LISTED = 20


def aligned(rows: Sequence[Sequence[object]], *, left: int = 1) -> Iterator[str]:
    """Yield a table for a terminal, with its first `left` columns flush left and the rest flush right."""

    def width(cell: str) -> int:
        return sum(2 if unicodedata.east_asian_width(c) in "WF" else not unicodedata.combining(c) for c in cell)

    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        gaps = [" " * (full - width(cell)) for cell, full in zip(row, widths, strict=True)]
        yield "  ".join(row[at] + gap if at < left else gap + row[at] for at, gap in enumerate(gaps)).rstrip()


def percent(share: float) -> str:
    return f"{100 * share:.2f}%"


def report_lines(report: Report) -> Iterator[str]:
    low, high = map(percent, report.interval)
    whole = "" if report.precision_at_1 is None else "; a row is right if all its labels are"
    yield f"accuracy  {percent(report.accuracy)}  (95% interval {low} to {high}; {report.rows} rows{whole})"
    yield f"macro-F1  {report.macro_f1:.4f}"
    yield f"micro-F1  {report.micro_f1:.4f}"
    if report.precision_at_1 is not None:
        yield f"P@1       {report.precision_at_1:.4f}"
    yield ""
    scores = [(each.label, *(f"{value:.4f}" for value in each[1:4]), each.support) for each in report.classes]
    yield from aligned([("class", "precision", "recall", "F1", "rows"), *scores])
    if report.confusion is not None:
        yield ""
        yield from _confusion_lines(report.confusion, [each.label for each in report.classes])


def _confusion_lines(confusion: Array, names: list[str]) -> Iterator[str]:
    if len(names) > WIDEST_MATRIX:
        yield "commonest confusions (--json has the whole confusion matrix)"
        mistakes = confusion - np.diag(confusion.diagonal())
        pairs = sorted(zip(*mistakes.nonzero(), strict=True), key=lambda pair: -mistakes[pair])[:CONFUSIONS_LISTED]
        yield from aligned(
            [("true", "predicted", "rows"), *((names[a], names[b], mistakes[a, b]) for a, b in pairs)], left=2
        )
        return
    yield "confusion matrix (rows: true, columns: predicted)"
    heads = names
    if sum(map(len, names)) > 60:
        heads = [f"({number})" for number in range(1, len(names) + 1)]
        names = [f"{head} {name}" for head, name in zip(heads, names, strict=True)]
    yield from aligned([("", *heads), *((name, *row) for name, row in zip(names, confusion.tolist(), strict=True))])


def report_json(report: Report, **more: Any) -> str:
    import json

    fields = {
        "accuracy": report.accuracy,
        "accuracy_interval": report.interval,
        "macro_f1": report.macro_f1,
        "micro_f1": report.micro_f1,
        "p_at_1": report.precision_at_1,
        "rows": report.rows,
        "classes": [each._asdict() for each in report.classes],
        "confusion": None if report.confusion is None else report.confusion.tolist(),
    }
    return json.dumps({key: value for key, value in (fields | more).items() if value is not None}, ensure_ascii=False)
