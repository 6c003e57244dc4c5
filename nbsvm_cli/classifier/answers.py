"""What `classify` writes for each row."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from nbsvm_cli.classifier.model import Classifier
from nbsvm_cli.classifier.probabilities import Probabilities
from nbsvm_cli.core.rows import Array
from nbsvm_cli.errors import NbsvmError, quote
from nbsvm_cli.formats.documents.cells import OutputTable, format_probabilities, tab_separated
from nbsvm_cli.formats.documents.copying import copy_rows
from nbsvm_cli.formats.documents.records import Documents
from nbsvm_cli.formats.documents.writing import Part, Text, render, utf8_lines
from nbsvm_cli.text.label_checks import some_of
from nbsvm_cli.text.labels import Classes


def positions_of(labels: Sequence[str], classes: Classes) -> tuple[int, ...]:
    """Return the classes that the user names."""
    positions = []
    for label in labels:
        if (position := classes.position(label.strip())) is None:
            raise NbsvmError(f"the model has no label {quote(label)}. Its labels are: {some_of(classes.names)}.")
        positions.append(position)
    return tuple(dict.fromkeys(positions))


@dataclass(frozen=True)
class Answerer:
    """Turns a batch into its part of the output, and counts its rows and those kept.

    The answers are a label and perhaps its score, `top` such pairs, or the scores of the classes `score_of`. They
    follow the row's id, or with `append` the whole row. `keep` lets only rows of those classes through.
    """

    model: Classifier
    top: int | None = None
    scores: bool = False
    min_score: float | None = None
    score_of: tuple[int, ...] = ()
    keep: tuple[int, ...] = ()
    append: bool = False
    id_column: str | None = None
    output_format: str | None = None

    def __call__(self, documents: Documents) -> tuple[Part, dict[str, int]]:
        probabilities = self.model.probabilities(documents.texts)
        if documents.records is None:
            return self._alone(self._answers(probabilities, documents), documents.ids or []), {}
        rows, answers = documents.rows, self._answers(probabilities, documents) if self.append else None
        counts = {}
        if self.keep:
            kept = [row for row in np.flatnonzero(self._is_kept(probabilities)).tolist() if row not in documents.blank]
            counts = {"kept": len(kept), "rows": len(rows) - len(documents.blank)}
            rows = [rows[row] for row in kept]
            answers = answers and answers._replace(columns=[[cells[row] for row in kept] for cells in answers.columns])
        return copy_rows(documents.records, rows, self.output_format, answers), counts

    def without_rows(self) -> Part:
        return self(Documents("", [], [], []))[0]

    def _alone(self, answers: OutputTable, ids: list[str]) -> Part:
        table = OutputTable([self.id_column], [ids]).beside(answers) if self.id_column else answers
        if self.output_format in (None, "tsv"):
            return Text([utf8_lines(tab_separated(table.texts()))])
        return render(table, self.output_format)

    def _is_kept(self, probabilities: Probabilities) -> Array:
        if self.min_score is not None:
            return np.max([probabilities.of(position) for position in self.keep], axis=0) >= self.min_score
        counts = probabilities.counts()
        ranked = probabilities.top(counts.max(initial=1))[0]
        given = np.arange(ranked.shape[1]) < counts[:, None]
        is_wanted = np.zeros(probabilities.n_classes, bool)
        is_wanted[list(self.keep)] = True
        return (given & is_wanted[ranked]).max(axis=1)

    def _answers(self, probabilities: Probabilities, documents: Documents) -> OutputTable:
        label = "predicted" if self.append else "label"
        if self.score_of:
            table = self._scores_of(probabilities)
        elif self.model.multi_label and self.top is None:
            table = self._label_sets(probabilities, label)
        else:
            table = self._ranks(probabilities, label)
        for place, cells in enumerate(table.columns):
            for row in documents.blank:
                cells[row] = [] if place in table.lists else ""  # type: ignore[index]
        return table

    def _scores_of(self, probabilities: Probabilities) -> OutputTable:
        names = [f"score_{self.model.classes.names[position]}" for position in self.score_of]
        columns = [format_probabilities(probabilities.of(position)) for position in self.score_of]
        return OutputTable(names if len(names) > 1 else ["score"], columns, numbers=range(len(names)))

    def _ranks(self, probabilities: Probabilities, label: str) -> OutputTable:
        count = min(self.top or 1, len(self.model.classes))
        classes, values = probabilities.top(count)
        names, columns = [], []
        for rank in range(count):
            suffix = f"_{rank + 1}" if self.top else ""
            rank_names = [label + suffix, "score" + suffix] if self.scores else [label + suffix]
            names += rank_names
            if rank >= classes.shape[1]:  # past the model's shortlist
                columns += [[""] * len(classes) for _ in rank_names]
                continue
            labels = list(map(self.model.classes.names.__getitem__, classes[:, rank].tolist()))
            for row in np.flatnonzero(values[:, rank] < (self.min_score or 0)).tolist():
                labels[row] = ""
            columns += [labels, format_probabilities(values[:, rank])] if self.scores else [labels]
        return OutputTable(names, columns, numbers=range(1, len(names), 2) if self.scores else ())

    def _label_sets(self, probabilities: Probabilities, label: str) -> OutputTable:
        counts = probabilities.counts()
        classes, values = probabilities.top(counts.max(initial=1))
        given = (np.arange(classes.shape[1]) < counts[:, None]) & (values >= (self.min_score or 0))
        sizes = given.sum(axis=1).tolist()

        def by_row(cells: Any) -> list[list[str]]:
            remaining = iter(cells)
            return [list(islice(remaining, size)) for size in sizes]

        columns = [by_row(map(self.model.classes.names.__getitem__, classes[given].tolist()))]
        columns += [by_row(format_probabilities(values[given]))] if self.scores else []
        separator = self.model.metadata.reading.get("label_sep") or ","
        names, numbers = ([label, "score"], [1]) if self.scores else ([label], [])
        return OutputTable(names, columns, numbers, lists=range(len(columns)), separator=separator)
