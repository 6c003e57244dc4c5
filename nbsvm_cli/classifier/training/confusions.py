"""For many classes: the rows that each class is likely to be confused about, and each held-out row's shortlist."""

import numpy as np

from nbsvm_cli.classifier.features.ngrams import NgramFeatures
from nbsvm_cli.classifier.features.protocol import Storage
from nbsvm_cli.classifier.recipe import MemberSettings
from nbsvm_cli.classifier.shortlist import Shortlist, nearest_classes
from nbsvm_cli.classifier.tables import Table
from nbsvm_cli.classifier.training.svm import centroids
from nbsvm_cli.classifier.training.task import Task
from nbsvm_cli.core import progress
from nbsvm_cli.core.parallel import ordered_map
from nbsvm_cli.core.products import largest, transposed
from nbsvm_cli.core.rows import Array, Rows

TRAINING_LIST, ANSWERING_LIST = 40, 100  # the classes that a row is set against, and that it is scored for
LONGEST_POSTING = 300  # a feature fetches only the classes that value it most, so a row's cost has a bound
ROWS_A_JOB = 1024


class Centroids:
    """The classes' tf-idf centroids, from all rows but the held-out ones."""

    def __init__(
        self, task: Task, features: NgramFeatures, settings: MemberSettings, held: range, threads: int
    ) -> None:
        self._task, self._features, self._settings, self._threads = task, features, settings, threads
        self._design = design = features.design(settings, task.without(held, task.counts), None)
        parts = ordered_map(lambda columns: centroids(design, task.examples(columns, held)), task.runs(), threads)
        postings = largest(transposed(Rows.stack(list(parts)), len(design.known)), LONGEST_POSTING)
        self._postings = Table.sparse(postings, task.n_columns, 8)._replace(step=1.0).rows()  # as a file will have them
        self._commonest = np.argsort(-task.training_rows(held), kind="stable").astype(np.int32)

    def nearest(self, rows: range, count: int) -> Array:
        """Return the nearest classes of each of these rows of the corpus."""

        def fetch(start: int) -> Array:
            own = self._design.rows.between(start, min(start + ROWS_A_JOB, rows.stop))
            return nearest_classes(
                own, self._design.scales, self._postings, self._commonest[:count], self._task.n_columns
            )

        starts = rows[::ROWS_A_JOB]
        found = progress.track(ordered_map(fetch, starts, self._threads), "shortlists", total=len(starts))
        return np.concatenate(list(found))

    def confusions(self) -> Rows:
        """Return, for each class, the rows that fetch it."""
        nearest = self.nearest(range(len(self._task.truth)), TRAINING_LIST)
        lists = Rows(np.arange(len(nearest) + 1) * nearest.shape[1], nearest.reshape(-1))
        return transposed(lists, self._task.n_columns)

    def shortlist(self) -> Shortlist:
        kept, index, _ = self._features.indexed(self._postings.sizes > 0, named=False)
        weighting = self._features.weighting(self._settings, self._design, kept, Storage(bits=16))
        fillers, ngrams = self._commonest[:ANSWERING_LIST], self._features.matrix.ngrams
        return Shortlist(ngrams, index, weighting, self._postings.take(kept), fillers, self._task.n_columns)
