"""What `classify` writes for each row."""

from collections.abc import Iterator
from dataclasses import dataclass

from nbsvm_cli.classifier.model import Classifier
from nbsvm_cli.formats.documents.cells import format_cells
from nbsvm_cli.formats.documents.records import Documents


@dataclass(frozen=True)
class Answerer:
    """Turns a batch into its lines of output: [id,] label[, score], with `top` such pairs if it is given."""

    model: Classifier
    top: int | None = None
    scores: bool = False
    min_score: float = 0.0
    as_csv: bool = False
    id_column: str | None = None

    def header(self) -> Iterator[bytes]:
        if self.as_csv:
            ranks = [""] if self.top is None else [f"_{rank}" for rank in range(1, self._pairs + 1)]
            names = [name + rank for rank in ranks for name in ("label", "score")[: 1 + self.scores]]
            yield format_cells([[self.id_column, *names] if self.id_column else names], as_csv=True)

    @property
    def _pairs(self) -> int:
        return min(self.top or 1, len(self.model.classes))

    def __call__(self, documents: Documents) -> bytes:
        found = self.model.probabilities(documents.texts)
        chances = found.dense()
        answers, names = found.top(self.top)[0].tolist() if self.top else found.answers(), self.model.classes.names
        columns = [documents.ids] if self.id_column and documents.ids else []
        if self.model.multi_label and self.top is None:
            join = (self.model.metadata.reading.get("label_sep") or ",").join
            kept = [
                [label for label in labels if chances[row, label] >= self.min_score]
                for row, labels in enumerate(answers)
            ]
            columns.append([join(names[label] for label in labels) for labels in kept])
            if self.scores:
                columns.append(
                    [join(f"{chances[row, label]:.4f}" for label in labels) for row, labels in enumerate(kept)]
                )
        else:
            for labels in zip(*answers, strict=True):
                own = chances[range(len(labels)), labels].tolist()
                columns.append(
                    [
                        names[label] if chance >= self.min_score else ""
                        for label, chance in zip(labels, own, strict=True)
                    ]
                )
                if self.scores:
                    columns.append([f"{chance:.4f}" for chance in own])
        for row in documents.blank:
            for column in columns:
                column[row] = ""
        return format_cells(zip(*columns, strict=True), as_csv=self.as_csv)
