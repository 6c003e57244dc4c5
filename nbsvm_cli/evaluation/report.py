"""The evaluation report, as text and as JSON."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from nbsvm_cli.evaluation.measuring import ClassScore, Confusion, Coverage, Report

WIDEST_MATRIX = 30
WIDEST_JSON_MATRIX = 500
MOST_CLASSES_LISTED = 100
WORST_LISTED = 10
TITLES = {
    "auc": "AUC",
    "average_precision": "AP",
    "p_at_1": "P@1",
    "p_at_3": "P@3",
    "p_at_5": "P@5",
    "r_at_5": "R@5",
    "ndcg_at_5": "nDCG@5",
}
# No --tag may take one of these names.
JSON_KEYS = (
    *("accuracy", "accuracy_interval", "accuracy_sd", "macro_f1", "micro_f1", *TITLES, "positive", "rows", "classes"),
    *("confusion", "confusions", "coverage", "at_min_score", "out_of_scope", "folds", "options", "version"),
)


def aligned(rows: Sequence[Sequence[object]], *, left: int = 1) -> Iterator[str]:
    """Yield a table for a terminal, with its first `left` columns flush left and the rest flush right."""

    def width(cell: str) -> int:
        return sum(2 if unicodedata.east_asian_width(c) in "WF" else not unicodedata.combining(c) for c in cell)

    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        gaps = [" " * (full - width(cell)) for cell, full in zip(row, widths, strict=True)]
        yield "  ".join(row[at] + gap if at < left else gap + row[at] for at, gap in enumerate(gaps)).rstrip()


def percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.2f}%"


def count(rows: float) -> float:
    """Return a count as a whole number, which it is unless the rows are weighted or repeated."""
    return int(rows) if rows.is_integer() else float(f"{rows:.12g}")


def _shown(rows: float) -> str:
    return f"{rows:.2f}".rstrip("0").removesuffix(".")


def report_lines(report: Report) -> Iterator[str]:
    yield from _summary_lines(report)
    yield ""
    yield from _class_lines(report.classes)
    if report.confusion is not None:
        yield ""
        yield from _confusion_lines(report.confusion)
    if report.coverage:
        yield ""
        yield from _coverage_lines(report.coverage, report.out_of_scope)


def _summary_lines(report: Report) -> Iterator[str]:
    low, high = map(percent, report.interval)
    whole = "; a row is right if all its labels are" if report.confusion is None else ""
    yield f"accuracy  {percent(report.accuracy)}  (95% interval {low} to {high}; {report.rows} rows{whole})"
    yield f"macro-F1  {report.macro_f1:.4f}"
    yield f"micro-F1  {report.micro_f1:.4f}"
    for key, value in report.ranking.items():
        note = f"  (average precision of {report.positive})" if key == "average_precision" else ""
        yield f"{TITLES[key]:<10}{value:.4f}{note}"
    if level := _chosen_level(report):
        yield (
            f"--min-score {level.min_score:g} answers {percent(level.coverage)} of the rows, and "
            f"{percent(level.accuracy)} of these rightly. Above, a row in scope without an answer is wrong."
        )
    if report.out_of_scope:
        verdict = "Each is right if it gets no answer." if level else "They count as wrong."
        yield f"{_shown(report.out_of_scope)} row(s) are out of scope: the model knows no label of theirs. {verdict}"


def _chosen_level(report: Report) -> Coverage | None:
    return next((level for level in report.coverage if level.min_score == report.min_score), None)


def _class_lines(classes: list[ClassScore]) -> Iterator[str]:
    if len(classes) > MOST_CLASSES_LISTED:
        yield f"the classes with the most rows missed (--json has all {len(classes):,})"
        classes = sorted(classes, key=lambda row: round((row.recall - 1) * row.support, 6))[:WORST_LISTED]
    scores = [(row.label, *(f"{value:.4f}" for value in row[1:4]), _shown(row.support)) for row in classes]
    yield from aligned([("class", "precision", "recall", "F1", "rows"), *scores])


def _confusion_lines(confusion: Confusion) -> Iterator[str]:
    names = confusion.names
    if len(names) > WIDEST_MATRIX:
        yield "commonest confusions (--json has them all)"
        pairs = [(true, predicted, _shown(rows)) for true, predicted, rows in _mistakes(confusion, WORST_LISTED)]
        yield from aligned([("true", "predicted", "rows"), *pairs], left=2)
        return
    yield "confusion matrix (rows: true, columns: predicted)"
    heads = names
    if sum(map(len, names)) > 60:
        heads = [f"({number})" for number in range(1, len(names) + 1)]
        names = [f"{head} {name}" for head, name in zip(heads, names, strict=True)]
    matrix = confusion.matrix().tolist()
    yield from aligned([("", *heads), *((name, *map(_shown, row)) for name, row in zip(names, matrix, strict=True))])


def _mistakes(confusion: Confusion, most: int | None = None) -> Iterator[tuple[str, str, float]]:
    names, *columns = confusion.mistakes()
    for true, predicted, rows in zip(*(column[:most].tolist() for column in columns), strict=True):
        yield names[true], names[predicted], rows


def _coverage_lines(coverage: list[Coverage], out_of_scope: float) -> Iterator[str]:
    table: list[tuple[str, ...]] = [
        ("--min-score", "coverage", "accuracy", "in-scope coverage", "out of scope, turned away")
    ]
    for level in coverage:
        shares = map(percent, (level.coverage, level.accuracy, level.in_scope_coverage))
        turned_away = f"{_shown(level.out_of_scope_turned_away)} of {_shown(out_of_scope)}"
        table.append((f"{level.min_score:g}", *shares, turned_away))
    return aligned(table if out_of_scope else [row[:3] for row in table])


def fold_lines(folds: Sequence[Report]) -> Iterator[str]:
    import textwrap

    accuracies = [fold.accuracy for fold in folds]
    yield f"accuracy by fold (standard deviation {percent(accuracy_sd(folds))})"
    yield from textwrap.wrap("  ".join(map(percent, accuracies)), 80)


def accuracy_sd(folds: Sequence[Report]) -> float:
    return float(np.std([fold.accuracy for fold in folds], ddof=1))


def tag_lines(tags: Mapping[str, str]) -> Iterator[str]:
    if tags:
        yield " ".join(map("=".join, tags.items()))


def headline_fields(report: Report) -> dict[str, Any]:
    scores = {"accuracy": report.accuracy, "macro_f1": report.macro_f1, "micro_f1": report.micro_f1}
    return scores | report.ranking | {"rows": report.rows}


def report_fields(report: Report) -> dict[str, Any]:
    """Return all of the report, for JSON."""

    def coverage_fields(level: Coverage) -> dict[str, Any]:
        fields = level._asdict() | {"out_of_scope_turned_away": count(level.out_of_scope_turned_away)}
        return fields if report.out_of_scope else {key: fields[key] for key in ("min_score", "coverage", "accuracy")}

    chosen = _chosen_level(report)
    return headline_fields(report) | {
        "accuracy_interval": report.interval,
        "positive": report.positive,
        "out_of_scope": count(report.out_of_scope),
        "at_min_score": coverage_fields(chosen) if chosen else None,
        "coverage": list(map(coverage_fields, report.coverage)) or None,
        "classes": [row._asdict() | {"support": count(row.support)} for row in report.classes],
        **(_confusion_fields(report.confusion) if report.confusion else {}),
    }


def _confusion_fields(confusion: Confusion) -> dict[str, Any]:
    if len(confusion.names) <= WIDEST_JSON_MATRIX:
        return {"confusion": [list(map(count, row)) for row in confusion.matrix().tolist()]}
    pairs = [{"true": true, "predicted": answer, "rows": count(rows)} for true, answer, rows in _mistakes(confusion)]
    return {"confusions": pairs}


def json_line(fields: dict[str, Any]) -> str:
    """Return the fields that have a value."""
    import json

    return json.dumps({key: value for key, value in fields.items() if value is not None}, ensure_ascii=False)
