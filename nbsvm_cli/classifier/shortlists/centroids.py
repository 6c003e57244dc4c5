"""The classes that a row is likely to be confused with: those whose tf-idf centroids are nearest to it."""

import numpy as np

from nbsvm_cli.classifier.features.ngrams import NgramFeatures
from nbsvm_cli.classifier.features.protocol import Storage
from nbsvm_cli.classifier.recipe import MemberSettings
from nbsvm_cli.classifier.shortlists.index import Shortlist, nearest_classes
from nbsvm_cli.classifier.tables import Table
from nbsvm_cli.classifier.training.svm import Examples, centroids
from nbsvm_cli.classifier.training.task import Task, without
from nbsvm_cli.core import progress
from nbsvm_cli.core.parallel import ordered_map
from nbsvm_cli.core.products import largest, transposed
from nbsvm_cli.core.rows import Array, Rows

ALL_VALUES, FEWEST_VALUES = 600_000, 100  # that the centroids keep together, and that each keeps
LONGEST_POSTING = 300  # a feature fetches only the classes that value it most, so a row's cost has a bound
ROWS_A_JOB = 1024


def centroid_size(task: Task) -> int:
    return max(ALL_VALUES // task.target.n_columns, FEWEST_VALUES)


class CentroidIndex:
    """An inverted index of the classes' centroids, from all rows but the held-out ones. Each keeps `size` values."""

    def __init__(
        self, task: Task, features: NgramFeatures, settings: MemberSettings, held: range, size: int, threads: int
    ) -> None:
        self._features, self._settings, self._threads = features, settings, threads
        self._n_classes = task.target.n_columns
        self._design = design = features.design(settings, without(held, task.counts))
        examples = Examples.of(task, held)._replace(centroid_size=size)
        parts = ordered_map(lambda run: centroids(design, run), examples.runs(design.rows), threads)
        postings = largest(transposed(Rows.stack(list(parts)), len(design.known)), LONGEST_POSTING)
        self._postings = Table.sparse(postings, self._n_classes, 8)._replace(step=1.0).rows()  # as a file has them
        self._commonest = np.argsort(-task.target.training_rows(held), kind="stable").astype(np.int32)

    def nearest(self, rows: range, count: int, n_pinned: int = 0) -> Array:
        """Return the nearest classes of each of these rows of the task, among them the `n_pinned` commonest."""

        def fetch(start: int) -> Array:
            queries = self._design.rows.between(start, min(start + ROWS_A_JOB, rows.stop))
            fillers = self._commonest[:count]
            return nearest_classes(queries, self._design.scales, self._postings, fillers, n_pinned, self._n_classes)

        starts = rows[::ROWS_A_JOB]
        lists = progress.track(ordered_map(fetch, starts, self._threads), "nearest classes", total=len(starts))
        return np.concatenate(list(lists))

    def shortlist(self, length: int, n_pinned: int) -> Shortlist:
        kept, index, _ = self._features.indexed(self._postings.sizes > 0, named=False)
        weighting = self._features.weighting(self._settings, self._design, kept, Storage(bits=16))
        fillers, ngrams = self._commonest[:length], self._features.matrix.ngrams
        return Shortlist(ngrams, index, weighting, self._postings.take(kept), fillers, n_pinned, self._n_classes)
