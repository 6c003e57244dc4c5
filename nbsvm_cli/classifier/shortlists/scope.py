"""The two forms of a `Scope`, and the choice between them."""

from collections.abc import Sequence

import numpy as np

from nbsvm_cli.classifier.calibration import Curve, GapCurve
from nbsvm_cli.classifier.features.ngrams import NgramFeatures
from nbsvm_cli.classifier.features.protocol import Features, Storage
from nbsvm_cli.classifier.recipe import MemberSettings
from nbsvm_cli.classifier.shortlists.candidates import ALL_CLASSES, Candidates, ListedClasses
from nbsvm_cli.classifier.shortlists.index import Shortlist, nearest_classes
from nbsvm_cli.classifier.tables import Table
from nbsvm_cli.classifier.training.calibrating import HeldOutTargets, fit_gap_curve, fit_ranking_curve
from nbsvm_cli.classifier.training.split import Scope
from nbsvm_cli.classifier.training.svm import Examples, centroids
from nbsvm_cli.classifier.training.task import NO_ROWS, Task, without
from nbsvm_cli.core import progress
from nbsvm_cli.core.parallel import ordered_map
from nbsvm_cli.core.products import largest, transposed
from nbsvm_cli.core.rows import Array, Rows

MOST_CLASSES_SCORED = 300  # with more, each text is answered from a shortlist
TRAINING_LIST, ANSWERING_LIST = 40, 100  # the classes that a row is set against, and that it is scored for
CENTROID_SIZE = 100  # the values that a centroid keeps
LONGEST_POSTING = 300  # a feature fetches only the classes that value it most, so a row's cost has a bound
ROWS_A_JOB = 1024
SIZE_BANDS = 11
FLOOR_SHARE, SHORTLISTED_FLOOR = 0.2, 0.04


def is_shortlisted(task: Task) -> bool:
    return task.target.n_columns > MOST_CLASSES_SCORED


def index_settings(task: Task, members: Sequence[MemberSettings]) -> list[MemberSettings]:
    """Return the features by which any shortlists find classes: words, unless no member has them."""
    if not is_shortlisted(task):
        return []
    chars = min((member.chars for member in members if member.chars), default=None)
    if chars and not any(member.ngrams for member in members):
        return [MemberSettings.of("tfidf", ngrams=0, chars=chars)]
    return [MemberSettings.of("tfidf", ngrams=1)]


def choose_scope(task: Task, index_features: Sequence[Features], folds: Sequence[range], threads: int) -> Scope:
    """`index_features` are those of `index_settings`, and `folds` those that will be held out."""
    if not index_features:
        return EveryClass(task)
    assert isinstance(index_features[0], NgramFeatures)
    return Shortlisted(task, index_features[0], folds, threads)


class EveryClass:
    """Each class is trained against all other rows, scored for every text, and has an offset of its own."""

    by_class = False
    shortlist: Shortlist | None = None

    def __init__(self, task: Task) -> None:
        self._task = task

    def examples(self, all_rows: Examples) -> Examples:
        return all_rows

    def floor(self, cutoff: float) -> float:
        return FLOOR_SHARE * cutoff

    def candidates(self, held: range) -> Candidates:
        return ALL_CLASSES

    def held_out_targets(self, folds: Sequence[range]) -> HeldOutTargets:
        target = self._task.target
        truth = target.truth.between(0, folds[-1].stop)
        table = np.zeros((len(truth), target.n_classes), bool)
        table[truth.owners, truth.indices] = True
        return HeldOutTargets(table[:, -target.n_columns :], _held_out_weights(self._task, folds), target.exclusive)

    def column_offsets(self, offsets: Array) -> Array:
        return offsets

    def curve(self, logits: Array, targets: HeldOutTargets) -> Curve:
        return fit_gap_curve(logits, targets) if self._task.target.exclusive else GapCurve()


class Shortlisted:
    """A row meets only the classes whose tf-idf centroids are nearest to it.

    Classes are too many for an offset each, so those of like size share one. Even with several labels a row, a softmax
    fits the candidates' order, and a `RankingCurve` then their level.
    """

    by_class = True

    def __init__(self, task: Task, features: NgramFeatures, folds: Sequence[range], threads: int) -> None:
        self._task = task
        index = _Centroids(task, features, NO_ROWS, threads)
        self.shortlist: Shortlist | None = index.shortlist()
        # These serve every fold: they only choose among rows that are all true negatives.
        nearest = index.nearest(range(task.n_rows), TRAINING_LIST)
        lists = Rows(np.arange(len(nearest) + 1) * nearest.shape[1], nearest.reshape(-1))
        self._negatives = transposed(lists, task.target.n_columns)
        self._lists = {fold: _Centroids(task, features, fold, threads).nearest(fold, ANSWERING_LIST) for fold in folds}

    def examples(self, all_rows: Examples) -> Examples:
        # The rows that a class never sees must score as negatives, so its bias starts at their margin.
        return all_rows._replace(negatives=self._negatives, first_bias=-1.0, centroid_size=CENTROID_SIZE)

    def floor(self, cutoff: float) -> float:
        return SHORTLISTED_FLOOR if cutoff else 0.0

    def candidates(self, held: range) -> Candidates:
        return ListedClasses(self._lists[held] if held else np.empty((0, 1), np.int32))

    def held_out_targets(self, folds: Sequence[range]) -> HeldOutTargets:
        target = self._task.target
        truth, lists = target.truth.between(0, folds[-1].stop), np.concatenate([self._lists[fold] for fold in folds])
        entries, places = np.nonzero(lists[truth.owners] == truth.indices[:, None])
        table = np.zeros(lists.shape, bool)
        table[truth.owners[entries], places] = True
        bands = np.concatenate([_size_bands(target.training_rows(fold))[self._lists[fold]] for fold in folds])
        return HeldOutTargets(
            table, _held_out_weights(self._task, folds), True, ListedClasses(lists), bands, SIZE_BANDS
        )

    def column_offsets(self, offsets: Array) -> Array:
        return offsets[_size_bands(self._task.target.training_rows(NO_ROWS))]

    def curve(self, logits: Array, targets: HeldOutTargets) -> Curve:
        return fit_gap_curve(logits, targets) if self._task.target.exclusive else fit_ranking_curve(logits, targets)


def _held_out_weights(task: Task, folds: Sequence[range]) -> Array:
    can_judge = np.concatenate([task.target.can_judge(fold) for fold in folds])
    return np.where(can_judge, task.row_weights[: folds[-1].stop], 0)


def _size_bands(rows: Array) -> Array:
    """Return 0 for a class without rows, then 1 for one row, 2 for up to three, 3 for up to seven, and so on."""
    return np.minimum(np.frexp(rows)[1], SIZE_BANDS - 1)


class _Centroids:
    """An index of the classes' tf-idf centroids, from all rows but the held-out ones."""

    def __init__(self, task: Task, features: NgramFeatures, held: range, threads: int) -> None:
        self._features, self._threads, self._n_classes = features, threads, task.target.n_columns
        self._design = design = features.design(MemberSettings.of("tfidf"), without(held, task.counts))
        examples = Examples.of(task, held)._replace(centroid_size=CENTROID_SIZE)
        parts = ordered_map(lambda run: centroids(design, run), examples.runs(design.rows), threads)
        postings = largest(transposed(Rows.stack(list(parts)), len(design.known)), LONGEST_POSTING)
        self._postings = Table.sparse(postings, self._n_classes, 8)._replace(step=1.0).rows()  # as a file has them
        self._commonest = np.argsort(-task.target.training_rows(held), kind="stable").astype(np.int32)

    def nearest(self, rows: range, count: int) -> Array:
        """Return the nearest classes of each of these rows of the task."""

        def fetch(start: int) -> Array:
            queries = self._design.rows.between(start, min(start + ROWS_A_JOB, rows.stop))
            fillers = self._commonest[:count]
            return nearest_classes(queries, self._design.scales, self._postings, fillers, self._n_classes)

        starts = rows[::ROWS_A_JOB]
        lists = progress.track(ordered_map(fetch, starts, self._threads), "shortlists", total=len(starts))
        return np.concatenate(list(lists))

    def shortlist(self) -> Shortlist:
        kept, index, _ = self._features.indexed(self._postings.sizes > 0, named=False)
        weighting = self._features.weighting(MemberSettings.of("tfidf"), self._design, kept, Storage(bits=16))
        fillers, ngrams = self._commonest[:ANSWERING_LIST], self._features.matrix.ngrams
        return Shortlist(ngrams, index, weighting, self._postings.take(kept), fillers, self._n_classes)
