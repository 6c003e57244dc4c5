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
from nbsvm_cli.stages.scoring import Scorer
from nbsvm_cli.stages.splitter import Splitter, row_fingerprints, svmlight_keys
from nbsvm_cli.stages.sweeping import TWO_CLASS_METRICS, BetaSweep, Measurement, check_metric, measure
from nbsvm_cli.weighting.presence import ClassRatios, Presence, presence_of
from nbsvm_cli.weighting.ratios import Scaling, binarized, one_class_only

Mapped = TypeVar("Mapped")

BYTES_PER_ENTRY = 64  # a fold's rows, scaled and as nodes
BYTES_PER_WEIGHT = 32  # its counts, its ratios and two models
DENSE = 0.9
PARALLEL_ENTRIES = 500_000  # entries x folds x models: below this, starting processes takes longer than the work


class Grid(NamedTuple):
    alphas: Sequence[float]
    costs: Sequence[float]
    betas: Sequence[float]
    norm: str
    baseline: bool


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


class GridSearch:
    """Holds the rows' presence. A job is one fold at one alpha, or without an alpha the plain SVM's."""

    def __init__(self, data: SvmlightInput, grid: Grid, plan: FoldPlan, settings: SolverSettings) -> None:
        def keep(block: Block) -> tuple[Array, Rows, Array]:
            presence = block.rows.with_values(None)
            labels = training.checked_labels(block._replace(rows=presence), settings.solver)
            return labels, presence, row_fingerprints(block.rows)

        self._name, self._grid, self._plan, self._settings = data.name, grid, plan, settings
        labels, rows, fingerprints = zip(*data.map(keep), strict=True)
        self._labels, self._rows = np.concatenate(labels), Rows.stack(rows)
        self._presence = presence_of(self._labels, self._rows)
        keys = svmlight_keys(self._labels, np.concatenate(fingerprints))
        splitter = Splitter.of(data.name, keys, split_repeats=plan.split_repeats)
        if len(self._presence.rows) < 2:
            raise one_class_only(data.name, self._labels[0])
        check_metric(data.name, plan.metric, self._presence.rows)
        self._folds = deal_folds(splitter, plan.folds, plan.seed, plan.repeats)
        if len(self._rows.indices) > DENSE * len(self._rows) * len(self._presence.features):
            progress.warn(
                f"{data.name}: nearly every row has every feature, and NBSVM and its baselines see only presence. "
                "`nbsvm train -v 10` cross-validates an SVM on the values."
            )

    def run(self, runner: Runner, threads: int) -> dict[Setting, list[Measurement]]:
        """Return each setting's result in every fold."""
        grid = self._grid
        alphas = [*grid.alphas, None] if grid.baseline else grid.alphas
        tasks = [partial(self._run_fold, alpha) for alpha in alphas]
        processes = self._workers(threads, len(self._folds) * len(tasks))  # threads would share liblinear's rand()
        results: dict[Setting, list[Measurement]] = defaultdict(list)
        warnings: set[str] = set()
        for fold_results, fold_warnings in run_folds(self._folds, tasks, runner, threads, processes):
            warnings |= fold_warnings
            for setting, result in fold_results.items():
                results[setting].append(result)
        for warning in sorted(warnings):
            progress.warn(warning)
        return dict(sorted(results.items(), key=lambda pair: pair[0].method != "nbsvm"))

    def _workers(self, threads: int, n_jobs: int) -> int:
        entries, n_classes = len(self._rows.indices), len(self._presence.rows)
        if entries * n_jobs * len(self._grid.costs) * (n_classes - 1) < PARALLEL_ENTRIES:
            return 1
        per_feature = BYTES_PER_WEIGHT * n_classes + training.SOLVER_BYTES_PER_FEATURE
        return workers_that_fit(threads, BYTES_PER_ENTRY * entries + per_feature * int(self._rows.indices.max()))

    def _run_fold(self, alpha: float | None, fold: Fold, _threads: int) -> tuple[dict[Setting, Measurement], set[str]]:
        """Return the results by setting, and the solver's warnings."""
        train, test = map(self._block, fold.parts())
        presence = self._presence.without(presence_of(test.labels, test.rows))
        self._check_fold(fold, presence, test)
        warnings: set[str] = set()
        if alpha is None:
            return dict(self._plain_svm(train, test, warnings)), warnings
        return dict(self._nbsvm(alpha, presence, train, test, warnings)), warnings

    def _block(self, chosen: Array) -> Block:
        return Block(self._name, chosen + 1, self._labels[chosen].astype(np.float64), self._rows.take(chosen))

    def _check_fold(self, fold: Fold, presence: Presence, test: Block) -> None:
        if len(presence.rows) < 2:
            cause = f"fold {fold.number + 1} holds out every row but those of one class. Add rows of the other classes."
            raise InputError(self._name, None, cause)
        if self._plan.metric in TWO_CLASS_METRICS and len(set(test.labels.tolist())) < 2:
            cause = f"fold {fold.number + 1} has rows of one class only, and so no {self._plan.metric}."
            raise InputError(self._name, None, f"{cause} Lower --folds, or use another --metric.")

    def _nbsvm(
        self, alpha: float, presence: Presence, train: Block, test: Block, warnings: set[str]
    ) -> Iterator[tuple[Setting, Measurement]]:
        ratios = ClassRatios(self._name, presence, alpha=alpha).whole()
        scaling, betas = Scaling(ratios, self._grid.norm), self._grid.betas
        for cost, model in self._models(train, scaling, warnings):
            sweep = BetaSweep(model, scaling, betas)
            for beta, result in zip(betas, sweep.results(self._plan.metric, sweep.end_scores(test)), strict=True):
                yield Setting("nbsvm", alpha, cost, beta), result
        if self._grid.baseline:
            scorer = Scorer(_naive_bayes(presence), Scaling(ratios, "none"))
            yield Setting("mnb", alpha, None, None), self._judge(scorer, test)

    def _plain_svm(self, train: Block, test: Block, warnings: set[str]) -> Iterator[tuple[Setting, Measurement]]:
        unit = self._grid.norm != "none"
        train, test = (block._replace(rows=binarized(block.rows, unit=unit)) for block in (train, test))
        for cost, model in self._models(train, None, warnings):
            yield Setting("svm", None, cost, None), self._judge(Scorer(model), test)

    def _models(self, train: Block, scaling: Scaling | None, warnings: set[str]) -> Iterator[tuple[float, LinearModel]]:
        rows = training.read_training_set(_InMemory(self._name, train), self._settings, scaling)
        for cost in self._grid.costs:
            messages: list[str] = []
            yield cost, training.train(rows, self._settings._replace(cost=cost, warnings=messages), scaling)
            warnings.update(f"at cost {cost:g}, liblinear says: {warning}" for warning in messages)

    def _judge(self, scorer: Scorer, test: Block) -> Measurement:
        return measure(self._plan.metric, scorer, test.classes(), scorer.scores(test))


def _naive_bayes(presence: Presence) -> LinearModel:
    """Return multinomial Naive Bayes as a model over r * f: every weight is 1, and the bias is the prior's log odds."""
    labels = sorted(presence.rows, reverse=True)
    n_rows = np.array([presence.rows[label] for label in (labels if len(labels) > 2 else labels[:1])])
    weights = np.ones((int(presence.features[-1]) + 2, len(n_rows)))
    weights[-1] = np.log(n_rows / (presence.rows.total() - n_rows))
    return LinearModel(0, tuple(labels), weights, bias=1.0)
