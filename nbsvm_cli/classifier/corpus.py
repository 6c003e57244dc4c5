"""Labelled text in memory, in an order that does not depend on the file's."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nbsvm_cli.core.rows import Array
from nbsvm_cli.core.sampling import strata_of, stratified_folds
from nbsvm_cli.errors import quote
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.text.labels import Classes, training_classes
from nbsvm_cli.weighting.ratios import one_class_only

KEY_LENGTH = 48


class Corpus(NamedTuple):
    """labels[i] are the positions in `classes` of row i's labels, and origins[i] is its number in the input."""

    name: str
    classes: Classes
    multi: bool
    texts: list[str]
    labels: list[tuple[int, ...]]
    origins: Array

    def take(self, rows: Array) -> "Corpus":
        chosen = rows.tolist()
        texts, labels = [self.texts[row] for row in chosen], [self.labels[row] for row in chosen]
        return self._replace(texts=texts, labels=labels, origins=self.origins[rows])

    def folds(self, count: int, seed: int) -> Array:
        """Return each row's fold. A row with several labels is placed by its rarest."""
        if not self.multi:
            return stratified_folds(strata_of(self.labels), count, seed)
        support = Counter(label for labels in self.labels for label in labels)
        rarest = [min(labels, key=support.__getitem__, default=-1) for labels in self.labels]
        return stratified_folds(strata_of(rarest), count, seed)

    def truth(self) -> Array:
        """Return (n_rows, n_classes) booleans."""
        truth = np.zeros((len(self.texts), len(self.classes)), bool)
        rows = np.repeat(np.arange(len(truth)), list(map(len, self.labels)))
        truth[rows, [label for labels in self.labels for label in labels]] = True
        return truth


def read_corpus(data: TextInput, places: list[str] | None = None) -> Corpus:
    """Read all rows, and sort them by text. `places` gets each row's id, or where it stands, in the input's order."""
    texts: list[str] = []
    written: list[tuple[str, ...] | None] = []
    for batch in data.batches():
        texts += batch.texts
        written += batch.labels
        if places is not None:
            prefix = f"{batch.name}:" if len(data.sources) > 1 else ""
            places += batch.ids or [f"{prefix}{line}" for line in batch.lines]
    counts = Counter(written)
    classes, multi = training_classes(data.name, counts, data.options)
    if len(classes) < 2:
        raise one_class_only(data.name, quote("".join(classes.names)))
    positions = {labels: _positions(classes, labels or ()) for labels in counts}
    labels = list(map(positions.__getitem__, written))
    order = sorted(range(len(texts)), key=labels.__getitem__)
    order.sort(key=_sort_keys(texts).__getitem__)
    return Corpus(data.name, classes, multi, texts, labels, np.arange(len(texts))).take(np.array(order))


def _sort_keys(texts: Sequence[str]) -> list[str]:
    """Return each text without its whitespace, which formats treat differently; only its start where that is unique."""
    starts = ["".join(text[: 2 * KEY_LENGTH].split())[:KEY_LENGTH] for text in texts]
    counts = Counter(starts)
    return [
        start if len(text) <= KEY_LENGTH or (len(start) == KEY_LENGTH and counts[start] == 1) else "".join(text.split())
        for start, text in zip(starts, texts, strict=True)
    ]


def _positions(classes: Classes, labels: Sequence[str]) -> tuple[int, ...]:
    return tuple(sorted({position for position in map(classes.position, labels) if position is not None}))
