"""Reading back the answers of `predict`, `classify` and other programs."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise, zip_longest
from typing import Any, NamedTuple

import numpy as np

from nbsvm_cli.core import progress
from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.errors import InputError, quote
from nbsvm_cli.evaluation.answer_key import AnswerKey
from nbsvm_cli.evaluation.judge import Predictions
from nbsvm_cli.evaluation.metrics import LABEL_METRICS
from nbsvm_cli.formats.documents.cells import as_text, whole_text
from nbsvm_cli.formats.documents.label_cells import LabelParser, Labels
from nbsvm_cli.formats.documents.layout import Column, TextOptions
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.formats.documents.sample import most
from nbsvm_cli.formats.fields import NUMBER
from nbsvm_cli.formats.files import Input, name_of

Cells = Sequence[Any]

SAMPLE_ROWS = 1000
_HEADS = ("predicted", "predicted_1", "label", "label_1", "score")
_NUMBER_TABLE = r" *[-+.0-9e]+(?:[ ,]+[-+.0-9e]+)+ *"  # as numpy and pandas save one


class AnswerColumns(NamedTuple):
    """With `of_positive`, the scores are those of the positive class, and else of each row's answer."""

    labels: Cells
    scores: Cells | None = None
    of_positive: bool = False


def read_answers(source: Input, key: AnswerKey, positive: int | None, metric: str | None = None) -> Predictions:
    """Return a file's answer to each of the key's rows, with what the metric needs, or without one all that it has."""
    file = _AnswerFile(source, key, positive)
    columns = file.under_a_header() or file.without_a_header()
    answers = Rows.of(file.answers(columns.labels))
    if positive is None or metric in LABEL_METRICS:
        return Predictions(answers)
    scores = _ranking_scores(columns, answers, positive)
    if scores is None and metric:
        cause = f"{metric} needs a label and a score for every row."
        raise InputError(file.name, None, f"{cause} Write the answers with --scores, and without --min-score.")
    return Predictions(answers, scores)


def _ranking_scores(columns: AnswerColumns, answers: Rows, positive: int) -> Array | None:
    """Return numbers that rank the rows from the negative class to the positive, if every row has one."""
    scores = None if columns.scores is None else _finite_numbers(columns.scores)
    if scores is None or columns.of_positive:
        return scores
    if (answers.sizes != 1).any():
        return None
    is_positive = answers.indices == positive
    if 0 <= scores.min() < 0.5 and scores.max() <= 1 and is_positive.any() and not is_positive.all():
        return scores if scores[is_positive].mean() > scores[~is_positive].mean() else -scores  # of one fixed class
    return np.where(is_positive, 1, -1) * np.abs(scores)  # a decision value, or the answer's own probability


def _finite_numbers(cells: Cells) -> Array | None:
    with suppress(TypeError, ValueError):
        if np.isfinite(numbers := np.fromiter(map(float, cells), np.float64, len(cells))).all():
            return numbers
    return None


class _AnswerFile:
    def __init__(self, source: Input, key: AnswerKey, positive: int | None) -> None:
        self.name, self._source, self._key, self._positive = name_of(source), source, key, positive
        self._parser = LabelParser(key.options.label_sep or ("," if key.multi else None))

    def _input(self, **options: Any) -> TextInput:
        """Answers are UTF-8, unless `classify --append` kept the encoding of the rows."""
        fallback = {} if self._key.options.encoding == "utf-8" else {"encoding": self._key.options.encoding}
        return TextInput([self._source], TextOptions(trained=fallback, **options), purpose="answer", whole=True)

    def _aligned(self, rows: Cells) -> list[Any]:
        if (places := self._key.places_among(len(rows))) is None:
            cause = f"it has {len(rows):,} answers, but {self._key.name} has {len(self._key.truth):,} rows."
            raise InputError(self.name, None, f"{cause} Give the answers to these rows, in their order.")
        return [rows[place] for place in places]

    def under_a_header(self) -> AnswerColumns | None:
        for head in _HEADS:
            data = self._input(text=(head,), header=True)
            try:
                layout = data.open(self._source).reading.layout
            except InputError:  # no such column
                continue
            if layout.has_header or layout.format in ("json", "jsonl"):
                return self._by_names(data, layout.names)
        return None

    def _by_names(self, data: TextInput, names: Sequence[str]) -> AnswerColumns:
        def last(pattern: str) -> int | None:
            return max((place for place, name in enumerate(names) if re.fullmatch(pattern, name)), default=None)

        batches = [(batch.records, batch.rows) for batch in data.batches() if batch.records]

        def cells(place: int) -> list[Any]:
            columns = ((records.column(Column(place, names[place])), rows) for records, rows in batches)
            return self._aligned([column[row] for column, rows in columns for row in rows])

        key_names = self._key.layout.names if self._key.layout else ()
        appended = len(names) > len(key_names) > 0 and names[: len(key_names)] == key_names
        patterns = [r"predicted_1(_\d+)?", r"predicted(_\d+)?", *([] if appended else ["label", "label_1"])]
        label = next((place for place in map(last, patterns) if place is not None), None)
        if label is None or (appended and label < len(key_names)):
            if (score := last(r"score(_\d+)?")) is None:
                raise InputError(self.name, None, "it has no column `predicted`. Give what `classify` wrote.")
            return self._from_scores([cells(score)])
        scored = label + 1 < len(names) and names[label + 1].startswith("score")
        columns = [cells(label), *([cells(label + 1)] if scored else [])]
        if "label_score" in names:
            order = self._order_of_lines(cells(0))
            columns = [[column[row] for row in order] for column in columns]
        return AnswerColumns(columns[0], columns[1] if scored else None)

    def _order_of_lines(self, places: Cells) -> list[int]:
        """Undo the sorting of --predictions."""
        lines = list(map(whole_text, places))
        if self._key.ids and sorted(lines) == sorted(set(self._key.ids)):
            return list(map({line: row for row, line in enumerate(lines)}.__getitem__, self._key.ids))
        if all(map(str.isdecimal, lines)) and sorted(map(int, lines)) == self._key.lines:
            return sorted(range(len(lines)), key=lambda row: int(lines[row]))
        cause = f"it is sorted, and its first column is not the lines of {self._key.name}."
        raise InputError(self.name, None, f"{cause} Give the --id that it was made with.")

    def without_a_header(self) -> AnswerColumns:
        lines = [line.removesuffix("\r") for batch in self._input(format="lines").batches() for line in batch.texts]
        if lines and re.match("labels[ \t]", lines[0]) and len(lines) > len(self._key.truth):
            return self._with_probabilities(lines)
        lines = self._aligned(self._trimmed(lines))
        if "\t#" in lines[0] and _finite_numbers(lines[0].partition("\t#")[0].split("\t")[1:4] or [""]) is not None:
            return AnswerColumns([line.partition("\t")[0] for line in lines])  # `predict --scores`, of many classes
        is_number_table = "." in lines[0] and re.fullmatch(_NUMBER_TABLE, lines[0]) and not self._key.multi
        rows = [line.replace(",", " ").split() if is_number_table else line.split("\t") for line in lines]
        starts = zip(self._key.starts, lines, strict=False)
        if most([start in " ".join(line.split()) for start, line in starts if start]):
            rows = self._appended(rows)
        columns: list[Cells] = list(zip_longest(*rows, fillvalue=""))
        if len(columns) > 1 and self._are_ids(*columns[:2]):
            del columns[0]
        if self._are_scores(columns[0]):
            return self._from_scores(columns)
        return AnswerColumns(columns[0], columns[1] if len(columns) > 1 else None)

    def _trimmed(self, lines: list[str]) -> list[str]:
        """If there are too many lines, drop a heading such as `prediction`, and blank lines at the end."""
        n_rows = len(self._key.truth)
        if len(lines) <= n_rows or self._key.places_among(len(lines)) is not None:
            return lines
        has_heading = re.fullmatch(r"[^\W\d][\w ]*", lines[0]) and not self._known_share(lines[:1])
        answers = lines[1:] if has_heading else lines
        return lines if "".join(answers[n_rows:]).strip() else answers[:n_rows]

    def _are_scores(self, cells: Cells) -> bool:
        """Say whether a column is mostly numbers, with fractions among them that are not labels of the key."""
        numbers = [cell for cell in cells[:SAMPLE_ROWS] if re.fullmatch(NUMBER, cell.strip().encode(errors="replace"))]
        fractions = [cell for cell in numbers if not float(cell).is_integer()]
        return 2 * len(numbers) > len(cells[:SAMPLE_ROWS]) and not self._known_share(fractions)

    def _from_scores(self, columns: Sequence[Cells]) -> AnswerColumns:
        """Answer by the scores alone, as LightGBM writes them: one for the positive class, or one for each class."""
        columns = [column for column in columns if any(cell != "" for cell in column)] or columns
        parsed = list(map(_finite_numbers, columns))
        for column, numbers in zip(columns, parsed, strict=True):
            if numbers is None:
                row = next(row for row, cell in enumerate(column) if _finite_numbers([cell]) is None)
                cause = f"the score {quote(str(column[row]))} of row {row + 1:,} is not a finite number."
                raise InputError(self.name, None, f"{cause} Give every row its scores, or a label a line.")
        table, names = np.array(parsed), self._key.classes.names
        if len(table) == 1 and self._positive is not None:
            cut = 0.5 if table.min() >= 0 and table.max() <= 1 else 0
            negative, positive = names[1 - self._positive], names[self._positive]
            progress.warn(
                f"{self.name}: it has scores and no labels, so a score above {cut} counts as {quote(positive)}."
            )
            return AnswerColumns([positive if high else negative for high in table[0] > cut], columns[0], True)
        numbered = list(map(str, range(len(table))))
        if set(map(self._key.position, numbered)) >= set(range(len(names))):
            names = numbered
        elif len(table) != len(names):
            cause = f"it has {len(table)} score(s) a row and no labels, but {self._key.name} has {len(names)} classes."
            raise InputError(self.name, None, f"{cause} Give a label a line, or the classes' numbers with --names.")
        labels = [names[column] for column in table.argmax(axis=0).tolist()]
        return AnswerColumns(labels, self._positive_column(names, columns), True)

    def _positive_column(self, names: Sequence[str], columns: Sequence[Cells]) -> Cells | None:
        by_class = dict(zip(map(self._key.position, names), columns, strict=False))
        return by_class.get(self._positive)

    def _appended(self, rows: list[list[str]]) -> list[list[str]]:
        """Return the cells that --append added to the key's rows, or to a copy of them without the labels."""
        layout, width, n_copied = self._key.layout, min(map(len, rows)), 1
        if layout and layout.format == "tsv":
            place = min(layout.columns.label[0].position, width - 1)
            has_labels = [self._key.numbers(self._labels(cells[place])) for cells in rows] == self._key.truth
            n_copied = len(layout.names) - (not has_labels)
        if width <= n_copied:
            raise InputError(self.name, None, "it has the rows, but no answers. Give what `classify` wrote.")
        return [cells[n_copied - width :] for cells in rows]

    def _with_probabilities(self, lines: list[str]) -> AnswerColumns:
        """Read `predict -b 1`, whose first line names the columns. Folds joined by `cat` have such a line each."""
        rows = [line.split(lines[0][len("labels")]) for line in lines]
        header = set(rows[0])
        starts = [row for row, cells in enumerate(rows) if cells[0] == "labels" and header.intersection(cells[1:])]
        labels: list[str] = []
        scores: list[str] = []
        for start, end in pairwise([*starts, len(rows)]):
            fold_labels, *columns = zip_longest(*rows[start:end], fillvalue="")
            labels += fold_labels[1:]
            scores += (self._positive_column(rows[start][1:], columns) or [""] * (end - start))[1:]
        return AnswerColumns(self._aligned(labels), self._aligned(scores), of_positive=True)

    def _are_ids(self, first: Cells, second: Cells) -> bool:
        if list(first) == self._key.ids:
            return True
        known, are_distinct = self._known_share(first), len(set(first)) == len(first)
        if self._are_scores(second):
            return known < 0.5 and are_distinct and not self._are_scores(first)
        return (known < 0.5 or are_distinct) and self._known_share(second) > known

    def _known_share(self, cells: Cells) -> float:
        """Return the share of the first answers that have a label of the key."""
        answers = [labels for labels in map(self._labels, cells[:SAMPLE_ROWS]) if labels]
        known = [any(self._key.position(label) is not None for label in labels) for labels in answers]
        return sum(known) / len(known) if known else 1.0

    def _labels(self, cell: Any) -> Labels:
        if isinstance(cell, str) and cell.startswith("'") and as_text(cell[1:]) == cell:
            cell = cell[1:]
        with suppress(ValueError):
            return self._parser(cell) or ()
        return (whole_text(cell),)

    def answers(self, cells: Cells) -> list[tuple[int, ...]]:
        is_text = set(map(type, cells)) == {str}  # a list, from JSON, cannot be a key
        written = list(map(cache(self._labels) if is_text else self._labels, cells))
        numbered = {labels: self._key.numbers(labels) for labels in dict.fromkeys(written)}
        given = [number for numbers in numbered.values() for number in numbers]
        if given and min(given) >= len(self._key.classes):
            example = next(filter(None, written))[0]
            cause = f"its answers, such as {quote(example)}, are not the labels of {self._key.name}."
            raise InputError(self.name, None, f"{cause} If one file has names and the other numbers, give --names.")
        return list(map(numbered.__getitem__, written))
