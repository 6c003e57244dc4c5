"""The corpora, how each is split, and the one score that every method gets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from nbsvm_cli.classifier.corpus import Corpus, read_corpus
from nbsvm_cli.core.rows import Array
from nbsvm_cli.core.sampling import shuffled
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.documents.reader import TextInput

SEED = 0
Labels = frozenset[str]
Method = Callable[[Array, Array], Sequence[Labels]]  # (training rows, test rows) -> an answer per test row


@dataclass(frozen=True)
class Benchmark:
    """Without `folds`, the corpus has its own training and test parts."""

    name: str
    folds: int | None = None
    multi: bool = False

    def files(self, corpora: Path) -> list[Path]:
        return [corpora / self.name / f"{part}.tsv.gz" for part in (["all"] if self.folds else ["train", "test"])]

    @property
    def title(self) -> str:
        return self.name + (f", {self.folds} folds" if self.folds else "") + (", micro-F1" if self.multi else "")


BENCHMARKS = (
    Benchmark("rt-s", folds=10),
    Benchmark("mpqa", folds=10),
    Benchmark("cr", folds=10),
    Benchmark("subj", folds=10),
    Benchmark("rt-2k", folds=10),
    Benchmark("imdb"),
    Benchmark("20news"),
    Benchmark("livedoor", folds=3),
    Benchmark("tweet-emoji"),
    Benchmark("reuters", multi=True),
)


class Dataset:
    """All of a benchmark's rows, read when first needed."""

    def __init__(self, benchmark: Benchmark, corpora: Path) -> None:
        self.benchmark, self.files = benchmark, benchmark.files(corpora)

    @cached_property
    def _parts(self) -> list[Corpus]:
        options = TextOptions(label_sep="," if self.benchmark.multi else None)
        return [read_corpus(TextInput([str(path)], options, purpose="learn")) for path in self.files]

    @cached_property
    def texts(self) -> list[str]:
        return [text for part in self._parts for text in part.texts]

    @cached_property
    def labels(self) -> list[Labels]:
        return [frozenset(part.classes.names[label] for label in own) for part in self._parts for own in part.labels]

    def splits(self) -> list[tuple[Array, Array]]:
        """Return (training rows, test rows) pairs. Folds are those of `nbsvm cv`."""
        order = shuffled(len(self.texts), SEED)  # a Corpus is sorted by text, which would hurt an online learner
        if folds := self.benchmark.folds:
            fold_of = self._parts[0].folds(folds, SEED)[order]
            return [(order[fold_of != fold], order[fold_of == fold]) for fold in range(folds)]
        training = order < len(self._parts[0].texts)
        return [(order[training], order[~training])]

    def score(self, method: Method) -> float:
        """Return micro-F1 in percent over all test rows. With one label a row, that is accuracy."""
        right = total = 0
        for train, test in self.splits():
            for row, answer in zip(test, method(train, test), strict=True):
                right += len(answer & self.labels[row])
                total += len(answer) + len(self.labels[row])
        return 200 * right / total

    def truth(self, rows: Array) -> tuple[list[str], Array]:
        """Return these rows' classes, and (n_rows, n_classes) booleans."""
        names = sorted({name for row in rows for name in self.labels[row]})
        return names, np.array([[name in self.labels[row] for name in names] for row in rows])
