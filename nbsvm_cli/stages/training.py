"""Training a liblinear model on svmlight rows, scaled by ratios if there are any."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from nbsvm_cli.core import progress
from nbsvm_cli.core.limits import (
    MAX_INDEX,
    MAX_MAGNITUDE,
    MAX_TRAINING_INDEX,
    check_table,
    gigabytes,
    memory_limit,
    workers_that_fit,
)
from nbsvm_cli.core.parallel import forked_map
from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.errors import InputError, NbsvmError
from nbsvm_cli.evaluation.metrics import Agreement
from nbsvm_cli.formats.liblinear_model import (
    CRAMMER_SINGER,
    REGRESSION,
    LinearModel,
    is_classifier,
    n_columns,
)
from nbsvm_cli.formats.svmlight import Block
from nbsvm_cli.stages import liblinear
from nbsvm_cli.stages.liblinear import Nodes, Problem, SolverSettings
from nbsvm_cli.stages.row_checks import LEAK, RowKinds, check_kept_values, check_magnitudes
from nbsvm_cli.stages.scoring import check_ratio_labels
from nbsvm_cli.weighting.ratios import Scaling, no_features, one_class_only

Result = TypeVar("Result")

SOLVER_BYTES_PER_FEATURE = 64  # the primal solvers keep eight vectors as long as the weights
SOLVER_BYTES_PER_ROW = 80
PARALLEL_ENTRIES = 4_000_000  # times the classes: below this, starting processes gains nothing
SEARCH_SOLVERS = (0, 2, 11)
LEAK_ADVICE = f"{LEAK} Use `nbsvm sweep DATA --folds 10 --costs 0.1,1,10` on the unscaled rows, or `nbsvm cv` on text."


class Blocks(Protocol):
    """Rows in files or in memory."""

    @property
    def name(self) -> str: ...

    def map(self, work: Callable[[Block], Result]) -> Iterator[Result]: ...


class TrainingSet(NamedTuple):
    """`located` holds each part's unscaled rows when the ratios differ by class, to fill its nodes again."""

    name: str
    problem: Problem
    classes: list[int]  # as liblinear orders more than two: by first appearance
    entries: int
    located: list[Rows]
    kinds: RowKinds


def checked_labels(block: Block, solver: int) -> Array:
    """Return the block's labels, having refused the numbers that would crash the solver or make its result wrong."""
    labels = block.classes() if is_classifier(solver) else block.labels
    if solver in REGRESSION and (huge := np.abs(labels) > MAX_MAGNITUDE).any():
        cause = f"label {labels[huge][0]:g} is over the limit of {MAX_MAGNITUDE:g} for training. Scale the data."
        raise block.error(int(huge.argmax()), cause)
    check_magnitudes(block)
    rows = block.rows
    available = memory_limit()
    largest = min(MAX_TRAINING_INDEX, available // SOLVER_BYTES_PER_FEATURE)
    if rows.indices.max(initial=0) >= largest:
        entry = int(np.argmax(rows.indices >= largest))
        index = int(rows.indices[entry]) + 1
        raise block.error(
            rows.row_of(entry),
            f"feature index {index} needs up to {gigabytes(index * SOLVER_BYTES_PER_FEATURE)} of memory to train, as "
            f"weights are dense. The limit here is index {largest}. Number the features without gaps.",
        )
    return labels


def read_training_set(data: Blocks, settings: SolverSettings, scaling: Scaling | None = None) -> TrainingSet:
    by_class = bool(scaling and scaling.ratios.labels)
    if by_class and (settings.solver == CRAMMER_SINGER or not is_classifier(settings.solver)):
        raise NbsvmError(
            f"-s {settings.solver} cannot scale each class by its own ratios. Use another solver, such as -s 1."
        )
    first_column = np.ascontiguousarray(scaling.ratios.values[:, 0]) if scaling else np.empty(0)

    def prepare(block: Block) -> tuple[Array, Nodes, int, int, Rows | None, RowKinds]:
        check_kept_values(block, scaling)
        kinds = RowKinds.of(block)
        located = scaling.locate(block.rows) if scaling else None
        if scaling and located is not None:
            block = block._replace(rows=scaling.scale(located, first_column))
        labels, rows = checked_labels(block, settings.solver), block.rows
        width = int(rows.indices.max(initial=-1)) + 1
        return labels, Nodes(rows, bias=settings.bias), width, len(rows.indices), located if by_class else None, kinds

    label_parts, parts, widths, sizes, located, kinds = zip(*data.map(prepare), strict=True)
    labels = np.concatenate(label_parts)
    classes = list(dict.fromkeys(labels.tolist())) if is_classifier(settings.solver) else []
    check_classes_and_features(data.name, classes, max(widths), settings, scaling)
    problem = Problem(labels, parts, max(widths))
    unscaled = list(located) if by_class else []
    return TrainingSet(data.name, problem, classes, sum(sizes), unscaled, RowKinds.merged(kinds))


def check_classes_and_features(
    name: str, classes: list[int], n_features: int, settings: SolverSettings, scaling: Scaling | None
) -> None:
    if len(classes) == 1:
        raise one_class_only(name, classes[0])
    if not n_features:
        raise no_features(name)
    if scaling:
        check_ratio_labels(scaling.ratios, classes)
    check_table(n_features + 1, n_columns(settings.solver, len(classes)), bytes_each=16)
    for label in {label for label, _ in settings.class_weights}.difference(classes):
        progress.warn(f"{name}: class label {label} specified in weight is not found")


def train(rows: TrainingSet, settings: SolverSettings, scaling: Scaling | None, threads: int = 1) -> LinearModel:
    """Training classes apart changes their rand() sequences, so the data's size decides it, and never `threads`."""
    settings = _with_known_weights(settings, rows)
    one_against_rest = len(rows.classes) > 2 and settings.solver != CRAMMER_SINGER
    is_large = rows.entries * len(rows.classes) > PARALLEL_ENTRIES
    if rows.located or (one_against_rest and is_large):
        return _train_by_class(rows, settings, scaling, threads if is_large else 1)
    return liblinear.train(rows.problem, settings)


def stamped(name: str, model: LinearModel, kinds: RowKinds, scaling: Scaling | None) -> LinearModel:
    """Record in the model how its rows were scaled, and warn if that lost their values or left some rows out."""
    if not scaling:
        kinds.warn_if_partly_scaled(name)
    if scaling and not scaling.keep_values:
        kinds.warn_of_lost_values(name)
    return model._replace(stamp=scaling.stamp) if scaling else model._replace(mark=kinds.shared_mark)


def _with_known_weights(settings: SolverSettings, rows: TrainingSet) -> SolverSettings:
    return settings._replace(class_weights=tuple(pair for pair in settings.class_weights if pair[0] in rows.classes))


def _train_by_class(rows: TrainingSet, settings: SolverSettings, scaling: Scaling | None, threads: int) -> LinearModel:
    """Train each class against the rest. As in liblinear, a class's -w weights only its own rows in its own column."""
    problem = rows.problem

    def train_class(label: int) -> Array:
        if scaling:
            ratios = np.ascontiguousarray(scaling.ratios.values[:, scaling.ratios.labels.index(label)])
            for nodes, located in zip(problem.parts, rows.located, strict=True):
                nodes.fill(scaling.scale(located, ratios))
        class_weights = tuple((1, weight) for weighted, weight in settings.class_weights if weighted == label)
        binary = problem._replace(labels=np.where(problem.labels == label, 1.0, -1.0))  # always ordered `1 -1`
        return liblinear.train(binary, settings._replace(class_weights=class_weights, verbose=False)).weights[:, 0]

    columns = np.empty((len(rows.classes), problem.n_features + (settings.bias >= 0)))
    workers = workers_that_fit(threads, _worker_bytes(rows, settings), reserved=columns.nbytes)
    trained = forked_map(train_class, rows.classes, workers)
    for column, weights in enumerate(progress.track(trained, "training", total=len(columns), unit=" classes")):
        columns[column] = weights
    return LinearModel(settings.solver, tuple(rows.classes), columns.T, settings.bias)


def _worker_bytes(rows: TrainingSet, settings: SolverSettings) -> int:
    """Return what a forked worker adds: the solver's vectors, and a copy of the nodes if it refills or transposes."""
    problem = rows.problem
    copies = bool(rows.located) + (settings.solver in liblinear.L1_REGULARIZED)
    vectors = SOLVER_BYTES_PER_FEATURE * problem.n_features + SOLVER_BYTES_PER_ROW * len(problem.labels)
    return vectors + copies * sum(part.nbytes for part in problem.parts)


def cross_validation(rows: TrainingSet, settings: SolverSettings, folds: int) -> list[str]:
    """Return what liblinear's `train -v` prints."""
    answers = liblinear.cross_validate(rows.problem, _with_known_weights(settings, rows), _usable_folds(rows, folds))
    agreement = Agreement.of(rows.problem.labels, answers)
    if settings.solver in REGRESSION:
        return [
            f"Cross Validation Mean squared error = {agreement.mean_squared_error:g}",
            f"Cross Validation Squared correlation coefficient = {agreement.squared_correlation:g}",
        ]
    return [f"Cross Validation Accuracy = {100 * agreement.accuracy:g}%"]


def parameter_search(rows: TrainingSet, settings: SolverSettings, folds: int) -> list[str]:
    """Return what liblinear's `train -C` prints."""
    if settings.solver in REGRESSION and not rows.problem.labels.any():
        raise InputError(rows.name, None, "every label is 0, so there is no C or p to search for.")
    cost, tube, score = liblinear.find_parameters(
        rows.problem, _with_known_weights(settings, rows), _usable_folds(rows, folds)
    )
    best = (
        f"Best p = {tube:g}  CV MSE = {score:g}"
        if settings.solver in REGRESSION
        else f" CV accuracy = {100 * score:g}%"
    )
    return [f"Doing parameter search with {folds}-fold cross validation.", f"Best C = {cost:g} {best}"]


def _usable_folds(rows: TrainingSet, folds: int) -> int:
    n_rows = len(rows.problem.labels)
    if n_rows < 2:
        raise InputError(rows.name, None, "cross validation needs at least two rows.")
    if folds > n_rows:
        progress.warn(f"{rows.name}: more folds than rows: using {n_rows} folds (leave-one-out cross validation).")
    if min(folds, n_rows) * n_rows > MAX_INDEX:  # liblinear multiplies them as C ints
        raise NbsvmError(f"folds x rows is over the limit of {MAX_INDEX:,}. Use fewer folds.")
    return min(folds, n_rows)
