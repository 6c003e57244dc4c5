"""The corpora, how each is split, and the one score that every method gets."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from reproduction.ours import nbsvm, scratch
from reproduction.rows import Row, read_lines, read_rows

Labels = frozenset[str]
Method = Callable[[np.ndarray, np.ndarray], Sequence[Labels]]  # (training rows, test rows) -> an answer per test row


@dataclass(frozen=True)
class Benchmark:
    """One model is trained on the part `train` and scored on each of `tests`, or with `folds` is cross-validated."""

    corpus: str
    train: str = "train"
    tests: tuple[str, ...] = ("test",)
    folds: int | None = None
    multi: bool = False

    @property
    def name(self) -> str:
        return self.corpus + ("" if self.folds else self.train.removeprefix("train"))

    @property
    def titles(self) -> list[str]:
        """A title for each score."""
        title = self.name + (f", {self.folds} folds" if self.folds else "") + (", micro-F1" if self.multi else "")
        return [title, *(f"{title}, {test.removeprefix('test-')}" for test in self.tests[1:])]

    def files(self, corpora: Path) -> list[Path]:
        return [corpora / self.corpus / f"{part}.tsv.gz" for part in (self.train, *self.tests)]


def cross_validated(corpus: str, folds: int, part: str = "all") -> Benchmark:
    return Benchmark(corpus, part, (), folds)


BENCHMARKS = (
    Benchmark("banking77"),
    Benchmark("banking77", "train-10shot"),
    Benchmark("clinc150"),
    Benchmark("clinc150", "train-10shot"),
    Benchmark("sst2"),
    Benchmark("tweet-emotion"),
    Benchmark("tweet-emoji"),
    Benchmark("goemotions", multi=True),
    Benchmark("lid-lingua", tests=("test", "test-word-pairs")),
    Benchmark("ohsumed"),
    Benchmark("r52"),
    Benchmark("reuters", multi=True),
    Benchmark("20news"),
    Benchmark("imdb"),
    cross_validated("rt-s", 10),
    cross_validated("mpqa", 10),
    cross_validated("cr", 10),
    cross_validated("subj", 10),
    cross_validated("agnews", 5, "test"),
    cross_validated("rt-2k", 10),
    cross_validated("livedoor", 3),
)


class Dataset:
    """All of a benchmark's rows, in the order of its files, read when first needed."""

    def __init__(self, benchmark: Benchmark, corpora: Path) -> None:
        self.benchmark, self.files = benchmark, benchmark.files(corpora)
        self.reading = ["--label-sep", ","] if benchmark.multi else []

    @cached_property
    def _parts(self) -> list[list[Row]]:
        return [read_rows(path) for path in self.files]

    @cached_property
    def texts(self) -> list[str]:
        return [text for part in self._parts for _, text in part]

    @cached_property
    def labels(self) -> list[Labels]:
        return [frozenset(labels.split(",")) for part in self._parts for labels, _ in part]

    def folds(self) -> np.ndarray:
        """Return each row's fold, as `nbsvm cv` deals them. They do not depend on the model, so a cheap one does."""
        with scratch() as folder:
            listing = folder / "rows.tsv"
            options = ["--folds", self.benchmark.folds, "--ngrams", 1, "--predictions", listing]
            nbsvm("cv", *self.files, *self.reading, *options)
            header, *rows = (line.split("\t") for line in read_lines(listing))
        rows.sort(key=lambda row: int(row[0]))
        return np.array([int(row[header.index("fold")]) for row in rows])

    def scores(self, method: Method) -> list[float]:
        """Return micro-F1 in percent, of each test part or of all folds. With one label a row, that is accuracy."""
        part_of = np.repeat(np.arange(len(self._parts)), list(map(len, self._parts)))
        if self.benchmark.folds:
            fold_of = self.folds()
            tested = [fold_of == fold for fold in np.unique(fold_of)]
        else:
            tested = [part_of > 0]
        right, total = np.zeros((2, len(self._parts)))
        for is_test in tested:
            train, test = np.flatnonzero(~is_test), np.flatnonzero(is_test)
            for row, answer in zip(test, method(train, test), strict=True):
                right[part_of[row]] += len(answer & self.labels[row])
                total[part_of[row]] += len(answer) + len(self.labels[row])
        return (200 * right[total > 0] / total[total > 0]).tolist()

    def truth(self, rows: np.ndarray) -> tuple[list[str], np.ndarray]:
        """Return these rows' classes, and (n_rows, n_classes) booleans."""
        names = sorted({name for row in rows for name in self.labels[row]})
        return names, np.array([[name in self.labels[row] for name in names] for row in rows])


def chosen(scores: Mapping[str, float], threshold: float | None) -> Labels:
    """Return a peer's answer: its best label, and any others above the threshold."""
    above = [name for name, score in scores.items() if threshold is not None and score > threshold]
    return frozenset([max(scores, key=scores.__getitem__), *above])
