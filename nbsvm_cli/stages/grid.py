"""Cross-validation of the stage pipeline over alpha, C and beta. A fold's ratios come from its training rows alone."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from nbsvm_cli.core import progress
from nbsvm_cli.core.limits import workers_that_fit
from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.core.runner import Runner
from nbsvm_cli.errors import InputError
from nbsvm_cli.formats.liblinear_model import LinearModel
from nbsvm_cli.formats.svmlight import Block, SvmlightInput
from nbsvm_cli.stages import training
from nbsvm_cli.stages.folds import Fold, deal_folds, run_folds
from nbsvm_cli.stages.liblinear import SolverSettings
from nbsvm_cli.stages.naive_bayes import ClassSums
from nbsvm_cli.stages.row_checks import LEAK, RowKinds
from nbsvm_cli.stages.scoring import Scorer
from nbsvm_cli.stages.splitter import Splitter, row_fingerprints, svmlight_keys
from nbsvm_cli.stages.sweeping import TWO_CLASS_METRICS, BetaSweep, Measurement, check_metric, measure
from nbsvm_cli.weighting.presence import ClassRatios, presence_of
from nbsvm_cli.weighting.ratios import Scaling, binarized, one_class_only

Mapped = TypeVar("Mapped")

BYTES_PER_ENTRY = 64  # a fold's rows, scaled and as nodes
BYTES_PER_WEIGHT = 32  # its counts, its ratios and two models
DENSE = 0.9
PARALLEL_ENTRIES = 500_000  # entries x folds x models: below this, starting processes takes longer than the work


class Grid(NamedTuple):
    """The first of the `methods` is the one asked for, and the others are its baselines."""

    methods: Sequence[str]
    alphas: Sequence[float]
    costs: Sequence[float]
    betas: Sequence[float]
    norm: str
    keep_values: bool


class FoldPlan(NamedTuple):
    """Repeat i has the folds of `split --seed`, seed + i."""

    metric: str
    folds: int
    repeats: int
    seed: int
    split_repeats: bool


class Setting(NamedTuple):
    """`method` is nbsvm, or a baseline: svm, which has only a cost, or mnb, which has only an alpha."""

    method: str
    alpha: float | None
    cost: float | None
    beta: float | None


class _InMemory(NamedTuple):
    name: str
    block: Block

    def map(self, work: Callable[[Block], Mapped]) -> Iterator[Mapped]:
        yield work(self.block)


class Trial(NamedTuple):
    """A setting's scores for a fold's held-out rows, and the scorer whose columns they are."""

    setting: Setting
    scorer: Scorer
    scores: Array


class GridSearch:
    """Holds the rows. A job is one fold at one alpha, or without an alpha the plain SVM's.

    The baselines take counts as presence, as the paper does, and real values as they are.
    """

    def __init__(self, data: SvmlightInput, grid: Grid, plan: FoldPlan, settings: SolverSettings) -> None:
        def keep(block: Block) -> tuple[Array, Rows, Array, RowKinds]:
            labels = training.checked_labels(block, settings.solver)
            return labels, block.rows, row_fingerprints(block.rows), RowKinds.of(block)

        self._name, self._plan, self._settings, self._threads = data.name, plan, settings, data.threads
        labels, parts, fingerprints, block_kinds = zip(*data.map(keep), strict=True)
        kinds = RowKinds.merged(block_kinds)
        kinds.refuse_scaled(data.name, f"{LEAK} Give the unscaled rows: each fold counts its own ratios.")
        has_values = kinds.has_real_values or grid.keep_values
        self._labels = np.concatenate(labels)
        self._rows = Rows.stack([rows if has_values else rows.with_values(None) for rows in parts])
        self._presence = presence_of(self._labels, self._rows)
        keys = svmlight_keys(self._labels, np.concatenate(fingerprints))
        splitter = Splitter.of(data.name, keys, split_repeats=plan.split_repeats)
        if len(self._presence.rows) < 2:
            raise one_class_only(data.name, self._labels[0])
        check_metric(data.name, plan.metric, self._presence.rows)
        self._folds = deal_folds(splitter, plan.folds, plan.seed, plan.repeats)
        self._grid = self._fitting_the_values(grid, kinds)

    def _fitting_the_values(self, grid: Grid, kinds: RowKinds) -> Grid:
        """Return the grid less any method that cannot take these values, and warn of those that lose them."""
        is_dense = len(self._rows.indices) > DENSE * len(self._rows) * len(self._presence.features)
        if "nbsvm" in grid.methods and is_dense:
            progress.warn(
                f"{self._name}: nearly every row has every feature, so NBSVM's ratios, which count presence, say "
                "nothing. --method svm cross-validates an SVM on the values."
            )
        elif "nbsvm" in grid.methods and not grid.keep_values:
            kinds.warn_of_lost_values(self._name)
        if "mnb" not in grid.methods or self._rows.values is None or self._rows.values.min(initial=0) >= 0:
            return grid
        cause = "it has negative values, which Naive Bayes cannot take."
        if grid.methods[0] == "mnb":
            raise InputError(self._name, None, f"{cause} Use --method svm.")
        progress.warn(f"{self._name}: {cause} The table leaves mnb out.")
        return grid._replace(methods=[method for method in grid.methods if method != "mnb"])

    def run(self, runner: Runner) -> dict[Setting, list[Measurement]]:
        """Return each setting's result in every fold."""
        grid = self._grid
        alphas = grid.alphas if {"nbsvm", "mnb"}.intersection(grid.methods) else []
        tasks = [partial(self._measure, alpha) for alpha in ([*alphas, None] if "svm" in grid.methods else alphas)]
        processes = self._processes(len(self._folds) * len(tasks), len(grid.costs))
        results: dict[Setting, list[Measurement]] = defaultdict(list)
        warnings: set[str] = set()
        for fold_results, fold_warnings in run_folds(self._folds, tasks, runner, self._threads, processes):
            warnings |= fold_warnings
            for setting, result in fold_results.items():
                results[setting].append(result)
        for warning in sorted(warnings):
            progress.warn(f"{self._name}: {warning}")
        return dict(sorted(results.items(), key=lambda pair: pair[0].method != grid.methods[0]))

    def held_out_answers(self, setting: Setting, runner: Runner, *, scores: bool) -> list[bytes]:
        """Return the line that `predict` writes for each row, in the input's order, from the first repeat's folds."""
        from nbsvm_cli.stages.prediction import Predictor

        costs, betas = [setting.cost or 1.0], [setting.beta or 0.0]
        grid = self._grid._replace(methods=[setting.method], costs=costs, betas=betas)

        def answer(fold: Fold, _threads: int) -> bytes:
            train, test = map(self._block, fold.parts())
            (trial,) = self._trials(grid, setting.alpha, fold, train, test, set())
            predictor = Predictor(trial.scorer, probabilities=False, scores=scores, classes=None)
            return bytes(predictor.lines(trial.scores))

        folds, lines = self._folds[: self._plan.folds], np.empty(len(self._labels), object)
        texts = run_folds(folds, [answer], runner, self._threads, self._processes(len(folds), 1))
        for fold, text in zip(folds, texts, strict=True):
            lines[fold.parts()[1]] = np.array(text.splitlines(keepends=True), object)
        return list(lines)

    def _processes(self, n_jobs: int, n_costs: int) -> int:
        """Jobs need processes, as threads would share liblinear's rand()."""
        entries, n_classes = len(self._rows.indices), len(self._presence.rows)
        if entries * n_jobs * n_costs * (n_classes - 1) < PARALLEL_ENTRIES:
            return 1
        per_feature = BYTES_PER_WEIGHT * n_classes + training.SOLVER_BYTES_PER_FEATURE
        return workers_that_fit(self._threads, BYTES_PER_ENTRY * entries + per_feature * int(self._rows.indices.max()))

    def _measure(self, alpha: float | None, fold: Fold, _threads: int) -> tuple[dict[Setting, Measurement], set[str]]:
        """Return the results by setting, and the solver's warnings."""
        train, test = map(self._block, fold.parts())
        warnings: set[str] = set()
        trials, truth = self._trials(self._grid, alpha, fold, train, test, warnings), test.classes()
        results = {setting: measure(self._plan.metric, scorer, truth, scores) for setting, scorer, scores in trials}
        return results, warnings

    def _block(self, chosen: Array) -> Block:
        return Block(self._name, chosen + 1, self._labels[chosen].astype(np.float64), self._rows.take(chosen))

    def _check_fold(self, fold: Fold, train: Block, test: Block) -> None:
        if (train.labels == train.labels[0]).all():
            cause = f"fold {fold.number + 1} holds out every row but those of one class. Add rows of the other classes."
            raise InputError(self._name, None, cause)
        if self._plan.metric in TWO_CLASS_METRICS and (test.labels == test.labels[0]).all():
            cause = f"fold {fold.number + 1} has rows of one class only, and so no {self._plan.metric}."
            raise InputError(self._name, None, f"{cause} Lower --folds, or use another --metric.")

    def _trials(
        self, grid: Grid, alpha: float | None, fold: Fold, train: Block, test: Block, warnings: set[str]
    ) -> Iterator[Trial]:
        self._check_fold(fold, train, test)
        if alpha is None:
            if self._rows.values is None:
                unit = grid.norm != "none"
                train, test = (block._replace(rows=binarized(block.rows, unit=unit)) for block in (train, test))
            for cost, model in self._models(grid, train, None, warnings):
                scorer = Scorer(model)
                yield Trial(Setting("svm", None, cost, None), scorer, scorer.scores(test))
            return
        if "nbsvm" in grid.methods:
            presence = self._presence.without(presence_of(test.labels, test.rows))
            scaling = Scaling(ClassRatios(self._name, presence, alpha=alpha).whole(), grid.norm, grid.keep_values)
            for cost, model in self._models(grid, train, scaling, warnings):
                sweep = BetaSweep(model, scaling, grid.betas)
                ends = sweep.end_scores(test)
                yield from (Trial(Setting("nbsvm", alpha, cost, b), sweep.scorer, ends.at(b)) for b in grid.betas)
        if "mnb" in grid.methods:
            scorer = Scorer(ClassSums().add(train.classes(), train.rows).model(self._name, alpha))
            yield Trial(Setting("mnb", alpha, None, None), scorer, scorer.scores(test))

    def _models(
        self, grid: Grid, train: Block, scaling: Scaling | None, warnings: set[str]
    ) -> Iterator[tuple[float, LinearModel]]:
        rows = training.read_training_set(_InMemory(self._name, train), self._settings, scaling)
        for cost in grid.costs:
            messages: list[str] = []
            yield cost, training.train(rows, self._settings._replace(cost=cost, warnings=messages), scaling)
            warnings.update(f"at cost {cost:g}, liblinear says: {message}" for message in messages)
