"""The binding to liblinear's solvers, and every one of their quirks.

liblinear-official's Python layer takes 160 ms to import and copies its input, so this loads its C library directly.
The library checks little and crashes on much: training.py validates everything first.
"""

import ctypes
import os
import sys
import threading
import weakref
from collections.abc import Sequence
from ctypes import POINTER, Structure, byref, c_bool, c_char_p, c_double, c_int, c_void_p
from functools import cache
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np

from nbsvm_cli.core import _rows
from nbsvm_cli.core.limits import MAX_WEIGHTS, check_memory, check_table
from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.errors import NbsvmError
from nbsvm_cli.formats.liblinear_model import CRAMMER_SINGER, ONE_CLASS, LinearModel, is_classifier, n_columns

VERSION = 250
_NODE = np.dtype([("index", np.int32), ("value", np.float64)], align=True)
L1_REGULARIZED = (5, 6)
_ONE_CALL = threading.Lock()  # a Dask worker's threads share rand() and the print function
_TOLERANCES = {0: 0.01, 2: 0.01, 5: 0.01, 6: 0.01, 11: 0.0001, 21: 0.01}  # and 0.1 for the other dual solvers


class SolverSettings(NamedTuple):
    """liblinear's flags. None is its default."""

    solver: int = 1
    cost: float | None = None
    tube: float | None = None
    nu: float = 0.5
    tolerance: float | None = None
    bias: float = -1.0
    regularize_bias: bool = True
    class_weights: tuple[tuple[int, float], ...] = ()
    quiet: bool = False  # hides warnings too
    verbose: bool = False  # shows the solver's progress
    warnings: list[str] | None = None  # collects the solver's warnings, in place of stderr

    @property
    def epsilon(self) -> float:
        return self.tolerance or _TOLERANCES.get(self.solver, 0.1)


class Nodes:
    """Some rows as liblinear reads them: one-based (index, value) nodes, an optional bias node, and an index of -1."""

    def __init__(self, rows: Rows, *, bias: float) -> None:
        self._bias, self._spare = bias, 1 + (bias >= 0)
        self._nodes = np.empty(len(rows.indices) + self._spare * len(rows), _NODE)
        self._starts = rows.indptr + self._spare * np.arange(len(rows) + 1)
        self.fill(rows)

    @property
    def nbytes(self) -> int:
        return self._nodes.nbytes

    def fill(self, rows: Rows) -> None:
        """Write rows of the same sizes as the first ones."""
        values = np.ones(len(rows.indices)) if rows.values is None else rows.values
        _rows.fill_nodes(rows.indptr, rows.indices, values, self._spare, self._nodes["index"], self._nodes["value"])

    def rows(self) -> Rows:
        """Return the rows again, with a negative index at each spare node. Call it before `addresses`."""
        return Rows(self._starts, self._nodes["index"] - 1, self._nodes["value"])

    def addresses(self, n_features: int) -> Array:
        """Return each row's address, having given the bias the index after the last feature."""
        if self._bias >= 0:
            self._nodes[self._starts[1:] - 2] = (n_features + 1, self._bias)
        return (self._nodes.ctypes.data + self._starts[:-1] * _NODE.itemsize).astype(np.uintp)


class Problem(NamedTuple):
    labels: Array
    parts: Sequence[Nodes]
    n_features: int


class _Problem(Structure):
    _fields_ = (("l", c_int), ("n", c_int), ("y", c_void_p), ("x", c_void_p), ("bias", c_double))


class _Parameter(Structure):
    _fields_ = (
        ("solver_type", c_int),
        ("eps", c_double),
        ("C", c_double),
        ("nr_weight", c_int),
        ("weight_label", POINTER(c_int)),
        ("weight", POINTER(c_double)),
        ("p", c_double),
        ("nu", c_double),
        ("init_sol", c_void_p),
        ("regularize_bias", c_int),
        ("w_recalc", c_bool),
    )


class _Model(Structure):
    _fields_ = (
        ("param", _Parameter),
        ("nr_class", c_int),
        ("nr_feature", c_int),
        ("w", POINTER(c_double)),
        ("label", POINTER(c_int)),
        ("bias", c_double),
        ("rho", c_double),
    )


@cache
def _library() -> Any:
    spec = find_spec("liblinear")
    folder = os.path.dirname(spec.origin) if spec and spec.origin else None
    paths = [os.path.join(folder, name) for name in os.listdir(folder) if name.startswith("clib.")] if folder else []
    library = ctypes.CDLL(paths[0]) if paths else None
    if library is None or c_int.in_dll(library, "liblinear_version").value != VERSION:
        raise NbsvmError("training needs liblinear 2.50. Run: pip install 'liblinear-official==2.50.*'")
    library.train.restype = POINTER(_Model)
    library.check_parameter.restype = c_char_p
    return library


def _parameter(settings: SolverSettings) -> _Parameter:
    count = len(settings.class_weights)
    return _Parameter(
        settings.solver,
        settings.epsilon,
        settings.cost or 1.0,
        count,
        (c_int * count)(*(label for label, _ in settings.class_weights)),
        (c_double * count)(*(weight for _, weight in settings.class_weights)),
        0.1 if settings.tube is None else settings.tube,
        settings.nu,
        None,
        settings.regularize_bias,
        False,
    )


def check_settings(settings: SolverSettings) -> None:
    if fault := _library().check_parameter(byref(_Problem(bias=settings.bias)), byref(_parameter(settings))):
        raise NbsvmError(f"{fault.decode()}.")


def _n_classes(problem: Problem) -> int:
    return len(set(problem.labels.tolist()))


def _check_solver_fits(problem: Problem, solver: int) -> None:
    """Refuse what the library would fail to allocate, as it then aborts."""
    advice = "Use another solver, such as -s 1."
    if solver in L1_REGULARIZED:
        check_memory(sum(part.nbytes for part in problem.parts), f"-s {solver}, which copies the data,", advice)
    elif solver == CRAMMER_SINGER:  # it keeps a double and an int for each row and class, and indexes them by an int
        n_rows, n_classes = len(problem.labels), _n_classes(problem)
        purpose = f"-s {solver} on {n_rows:,} rows x {n_classes:,} classes"
        if n_rows * n_classes > MAX_WEIGHTS:
            raise NbsvmError(f"{purpose} is over the limit of {MAX_WEIGHTS:,}. {advice}")
        check_memory(12 * n_rows * n_classes, purpose, advice)


def _call(function: str, problem: Problem, settings: SolverSettings, *more: Any) -> Any:
    """Run one of the library's trainers as its `train` program would."""

    @ctypes.CFUNCTYPE(None, c_char_p)
    def show(message: bytes) -> None:
        if settings.warnings is not None and b"WARNING" in message:
            settings.warnings.append(" ".join(message.decode().replace("WARNING:", "").split()))
        elif not settings.quiet and (settings.verbose or b"WARNING" in message):
            print(message.decode(), end="", file=sys.stderr, flush=True)

    _check_solver_fits(problem, settings.solver)
    labels = np.ascontiguousarray(problem.labels, np.float64)
    addresses = np.concatenate([part.addresses(problem.n_features) for part in problem.parts])
    width = problem.n_features + (settings.bias >= 0)
    data = _Problem(len(labels), width, labels.ctypes.data, addresses.ctypes.data, settings.bias)
    with _ONE_CALL:
        _library().set_print_string_function(show)
        ctypes.CDLL(None).srand(1)  # the solvers shuffle with the process-wide rand(), which a new process starts at 1
        return getattr(_library(), function)(byref(data), byref(_parameter(settings)), *more)


def train(problem: Problem, settings: SolverSettings) -> LinearModel:
    """Train one model. Calls share rand(), so parallel ones need a process each."""
    pointer = _call("train", problem, settings)
    model = pointer.contents
    shape = (problem.n_features + (settings.bias >= 0), n_columns(settings.solver, model.nr_class))
    # A copy would add to the peak of memory, so the library's own weights serve, and are freed with the last view.
    memory = ctypes.cast(model.w, POINTER(c_double * (shape[0] * shape[1]))).contents
    weakref.finalize(memory, _library().free_and_destroy_model, byref(pointer))
    weights = np.frombuffer(memoryview(memory)).reshape(shape)
    labels = tuple(model.label[: model.nr_class]) if is_classifier(settings.solver) else ()
    rho = model.rho if settings.solver == ONE_CLASS else 0.0
    if not (np.isfinite(weights).all() and np.isfinite(rho)):
        raise NbsvmError("the solver found no finite model. Scale the features, or choose a less extreme -c or -n.")
    return LinearModel(settings.solver, labels, weights, settings.bias, rho)


def cross_validate(problem: Problem, settings: SolverSettings, folds: int) -> Array:
    """Return each row's answer from the fold that held it out."""
    answers = np.empty(len(problem.labels))
    _call("cross_validation", problem, settings, folds, c_void_p(answers.ctypes.data))
    return answers


def find_parameters(problem: Problem, settings: SolverSettings, folds: int) -> tuple[float, float, float]:
    """Return the best C and p and their score. The search starts from the settings' own, where given."""
    columns = n_columns(settings.solver, _n_classes(problem))
    check_table(problem.n_features + 1, columns, bytes_each=8 * (folds + 2))  # it keeps each fold's weights
    check_memory(16 * folds * len(problem.labels), f"-C in {folds:,} folds", "Use fewer folds.")
    best = [c_double() for _ in range(3)]
    starts = (c_double(settings.cost or -1), c_double(-1 if settings.tube is None else settings.tube))
    _call("find_parameters", problem, settings, folds, *starts, *map(byref, best))
    return best[0].value, best[1].value, best[2].value
