"""The two forms of a `Scope`, and the choice between them. Both choose each class's negatives in the same way."""

import math
from collections.abc import Sequence
from typing import cast

import numpy as np

from nbsvm_cli.classifier.calibration import Curve, GapCurve
from nbsvm_cli.classifier.features.ngrams import NgramFeatures
from nbsvm_cli.classifier.recipe import MemberSettings, Recipe
from nbsvm_cli.classifier.shortlists.candidates import ALL_CLASSES, Candidates, ListedClasses
from nbsvm_cli.classifier.shortlists.centroids import FEWEST_VALUES, CentroidIndex, centroid_size
from nbsvm_cli.classifier.shortlists.index import Shortlist
from nbsvm_cli.classifier.training.calibrating import HeldOutTargets, fit_gap_curve, fit_ranking_curve
from nbsvm_cli.classifier.training.split import Scope
from nbsvm_cli.classifier.training.steps import FeaturesByView
from nbsvm_cli.classifier.training.svm import Examples
from nbsvm_cli.classifier.training.task import NO_ROWS, Task
from nbsvm_cli.core.products import transposed
from nbsvm_cli.core.rows import Array, Rows

MOST_CLASSES_SCORED, SHORTLIST_LENGTH = 300, 100  # with more classes, each text is answered from a shortlist
# A row is a negative for its nearest classes, whose number grows as a power of all, and for some drawn by their size.
FEWEST_NEAREST, NEAREST_POWER, DRAWN = 10, 0.36, 4
CHEAP_WORK, MOST_DRAWN = 4_000_000, 150  # characters x negatives: a small corpus draws more, up to so many
MULTI_LABEL_FACTOR = 1.5  # a threshold needs more negatives than a ranking does
PINNED_SHARE = 0.005  # of the rows' labels
GOLDEN_RATIO = 0.6180339887
SIZE_BANDS, MOST_OWN_OFFSETS, FEWEST_ROWS_FOR_OFFSET = 11, 100, 50
BY_CLASS_SHARE = 0.1  # of the rows' labels: where a shortlist's classes have more, scoring all classes is quicker
FLOOR_SHARE, BY_CLASS_FLOOR = 0.2, 0.04


def is_shortlisted(task: Task) -> bool:
    return task.target.n_columns > MOST_CLASSES_SCORED


def negatives_a_row(task: Task) -> tuple[int, int]:
    """Return how many classes a row is a negative for: the nearest, and the drawn ones."""
    factor = MULTI_LABEL_FACTOR if task.target.multi_label else 1
    return round(max(factor * FEWEST_NEAREST, task.target.n_columns**NEAREST_POWER)), round(factor * DRAWN)


def index_settings(task: Task, recipe: Recipe) -> list[MemberSettings]:
    """Return the features that find a row's nearest classes, or none if a row is to meet all classes.

    A member's character n-grams of whole texts find them best. Single words are cheaper, and smaller to store.
    """
    on_characters = [member for member in recipe.members if member.chars and not member.head]
    words = MemberSettings.of("tfidf", ngrams=1)
    if not is_shortlisted(task):
        has_ngrams = any(member.ngrams is not None for member in recipe.members)
        if not has_ngrams or task.target.n_columns <= sum(negatives_a_row(task)):
            return []
    if not on_characters or (is_shortlisted(task) and _is_limited(recipe)):
        return [words]
    member = min(on_characters, key=lambda member: (member.chars, member.ngrams))
    return [words._replace(ngrams=member.ngrams, chars=member.chars, norm=None if is_shortlisted(task) else "idf")]


def choose_scope(task: Task, recipe: Recipe, features: FeaturesByView, folds: Sequence[range], threads: int) -> Scope:
    """`features` has those of `index_settings`, and `folds` are those that will be held out."""
    settings = index_settings(task, recipe)
    if not settings or not features[settings[0].view].n_features:
        return EveryClass(task)
    size = FEWEST_VALUES if _is_limited(recipe) and is_shortlisted(task) else centroid_size(task)

    def index_without(held: range) -> CentroidIndex:
        return CentroidIndex(task, cast(NgramFeatures, features[settings[0].view]), settings[0], held, size, threads)

    index, n_pinned = index_without(NO_ROWS), _n_pinned(task)
    if not is_shortlisted(task):
        return EveryClass(task, _negatives(task, index))
    lists = {fold: index_without(fold).nearest(fold, SHORTLIST_LENGTH, n_pinned) for fold in folds}
    return Shortlisted(task, _negatives(task, index), index.shortlist(SHORTLIST_LENGTH, n_pinned), lists)


def _is_limited(recipe: Recipe) -> bool:
    """A shortlist's index is never pruned, so under --max-size it must start small."""
    return recipe.max_size is not None and recipe.max_size < math.inf


def _n_pinned(task: Task) -> int:
    """Count the classes that are in every shortlist. A large class is likely even where its vague centroid is far."""
    sizes = task.target.positives.sizes
    return min(int(np.count_nonzero(sizes > PINNED_SHARE * sizes.sum())), SHORTLIST_LENGTH // 2)


def _negatives(task: Task, index: CentroidIndex) -> Rows:
    """Return the rows to train each class against. They serve every fold, as they only choose among true negatives."""
    n_nearest, n_drawn = negatives_a_row(task)
    n_drawn = max(n_drawn, min(CHEAP_WORK // max(task.n_characters, 1), task.target.n_columns, MOST_DRAWN))
    chances = np.sqrt(task.target.positives.sizes)
    bounds = np.cumsum(chances)[:-1] / chances.sum()
    # Systematic sampling, from an offset for each row. The rows are in the order of their hashes.
    points = (np.arange(task.n_rows)[:, None] * GOLDEN_RATIO + np.arange(n_drawn) / n_drawn) % 1
    lists = np.hstack([index.nearest(range(task.n_rows), n_nearest), bounds.searchsorted(points).astype(np.int32)])
    return transposed(Rows(np.arange(task.n_rows + 1) * lists.shape[1], lists.reshape(-1)), task.target.n_columns)


class EveryClass:
    """Each class is scored for every text, and has an offset of its own. Without `negatives`, it trains on all rows."""

    by_class = False
    shortlist: Shortlist | None = None

    def __init__(self, task: Task, negatives: Rows | None = None) -> None:
        self._task, self._negatives = task, negatives

    def examples(self, all_rows: Examples, *, on_ngrams: bool) -> Examples:
        if self._negatives is None or not (on_ngrams or self.shortlist):
            return all_rows
        # The rows that a class never sees must score as negatives, so its bias starts at their margin.
        return all_rows._replace(negatives=self._negatives, first_bias=-1.0, centroid_size=centroid_size(self._task))

    def floor(self, cutoff: float) -> float:
        return BY_CLASS_FLOOR if cutoff and self.by_class else FLOOR_SHARE * cutoff

    def candidates(self, held: range) -> Candidates:
        return ALL_CLASSES

    def held_out_targets(self, folds: Sequence[range]) -> HeldOutTargets:
        target = self._task.target
        truth = target.truth.between(0, folds[-1].stop)
        table = np.zeros((len(truth), target.n_classes), bool)
        table[truth.owners, truth.indices] = True
        return HeldOutTargets(table[:, -target.n_columns :], self._held_out_weights(folds), target.exclusive)

    def _held_out_weights(self, folds: Sequence[range]) -> Array:
        can_judge = np.concatenate([self._task.target.can_judge(fold) for fold in folds])
        return np.where(can_judge, self._task.row_weights[: folds[-1].stop], 0)

    def column_offsets(self, offsets: Array) -> Array:
        return offsets

    def curve(self, logits: Array, targets: HeldOutTargets) -> Curve:
        return fit_gap_curve(logits, targets) if self._task.target.exclusive else GapCurve()


class Shortlisted(EveryClass):
    """A text is scored only for its nearest classes. `lists` has those of each held-out fold's rows.

    The commonest classes have an offset each, and the others share one with those of like size. Where most labels are
    rare, a softmax fits the candidates' order even with several labels a row, and a `RankingCurve` then their level.
    """

    def __init__(self, task: Task, negatives: Rows, shortlist: Shortlist, lists: dict[range, Array]) -> None:
        super().__init__(task, negatives)
        self.shortlist, self._lists = shortlist, lists
        sizes = task.target.positives.sizes
        self.by_class = bool(sizes[lists[task.folds[0]]].sum(axis=1).mean() < BY_CLASS_SHARE * sizes.sum())
        commonest = np.argsort(-sizes, kind="stable")[:MOST_OWN_OFFSETS]
        self._commonest = commonest[sizes[commonest] >= FEWEST_ROWS_FOR_OFFSET]
        self._group_of_band = _pooled_bands(task)
        self._ranks = task.target.multi_label and task.target.crowding() > 1

    def candidates(self, held: range) -> Candidates:
        return ListedClasses(self._lists[held])

    def held_out_targets(self, folds: Sequence[range]) -> HeldOutTargets:
        truth = self._task.target.truth.between(0, folds[-1].stop)
        lists = np.concatenate([self._lists[fold] for fold in folds])
        entries, places = np.nonzero(lists[truth.owners] == truth.indices[:, None])
        table = np.zeros(lists.shape, bool)
        table[truth.owners[entries], places] = True
        groups = np.concatenate([self._offset_groups(fold)[self._lists[fold]] for fold in folds])
        n_groups = SIZE_BANDS + len(self._commonest)
        exclusive = self._task.target.exclusive or self._ranks
        return HeldOutTargets(table, self._held_out_weights(folds), exclusive, ListedClasses(lists), groups, n_groups)

    def _offset_groups(self, held: range) -> Array:
        groups = self._group_of_band[_size_bands(self._task.target.training_rows(held))]
        groups[self._commonest] = SIZE_BANDS + np.arange(len(self._commonest))
        return groups

    def column_offsets(self, offsets: Array) -> Array:
        return offsets[self._offset_groups(NO_ROWS)]

    def curve(self, logits: Array, targets: HeldOutTargets) -> Curve:
        return fit_ranking_curve(logits, targets) if self._ranks else super().curve(logits, targets)


def _size_bands(rows: Array) -> Array:
    """Return 0 for a class without rows, then 1 for one row, 2 for up to three, 3 for up to seven, and so on."""
    return np.minimum(np.frexp(rows)[1], SIZE_BANDS - 1)


def _pooled_bands(task: Task) -> Array:
    """Return a group for each size band, such that a larger class's rate of held-out rows is never the lower.

    This matters where all classes have two rows. One with both in training has none held out, and an offset of its own
    would learn that such a class is never right.
    """
    target, (n_classes, n_held) = task.target, np.zeros((2, SIZE_BANDS))
    for fold in task.calibration_folds:
        rows = target.training_rows(fold)
        n_classes += np.bincount(_size_bands(rows), minlength=SIZE_BANDS)
        n_held += np.bincount(_size_bands(rows), target.positives.sizes - rows, SIZE_BANDS)
    rates, groups = n_held / np.maximum(n_classes, 1), np.arange(SIZE_BANDS)
    for band in range(2, SIZE_BANDS):
        if rates[band] <= rates[groups[band - 1]]:
            groups[band] = groups[band - 1]
    return groups
