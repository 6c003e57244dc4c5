# mypy: disable-error-code="valid-type, index, attr-defined, union-attr"
"""Dual coordinate descent for the L2-loss SVM (Hsieh et al. 2008): liblinear's `-s 1`, on rows that are never scaled.

It minimises |w|^2 / 2 + sum_i C_i max(0, 1 - y_i w . x_i)^2, where x_ij = factor_i * value_ij * scale_j and a last
feature is 1. It keeps weights_j = scale_j * w_j in place of w, and so needs only squares_j = scale_j^2. Every class,
fold and alpha then reads the same 4 bytes an entry, where liblinear needs 16 written anew.

The bias is first_bias + sum_i y_i dual_i. As every row moves it, it would follow the last few rows of a pass. So it
takes only the share `bias_step` of each step, and after each pass the same share of what it then lacks. That is the
method of multipliers, which has the same solution.

A class's work follows the rows that it trains on: only the features that it has touched are set, read out and cleared.
"""

import cython
import numpy as np
from cython import double, longlong, p_const_float, p_const_int, p_const_longlong, ulonglong
from cython.cimports.libc.math import fabs, sqrt
from cython.cimports.nbsvm_cli.core._cpu import prefetch

MULTIPLIER = cython.declare(cython.const[ulonglong], 6364136223846793005)  # Knuth's linear congruential generator
MOST_CACHED = cython.declare(cython.const[longlong], 1 << 20)  # features; of more, each row's are fetched ahead

Sparse = cython.struct(indptr=p_const_longlong, indices=p_const_int, values=p_const_float)  # values is NULL for ones
# A training row. Its cost is y * C, and its curvature is 0 until it first moves.
Example = cython.struct(
    start=longlong,
    size=cython.int,
    row=cython.int,
    factor=cython.float,
    cost=cython.float,
    dual=double,
    curvature=double,
)
# Side by side, so that one fetch brings both. A square is negative until its feature is touched, when it becomes
# (scale + shift) ** 2.
Feature = cython.struct(weight=cython.float, square=cython.float)
# One class's model. `dual_sum` is sum_i y_i dual_i.
Model = cython.struct(
    features=cython.pointer[Feature],
    is_large=cython.bint,
    scales=p_const_float,
    shift=cython.float,
    touched=cython.p_int,
    n_touched=longlong,
    bias=double,
    first_bias=double,
    dual_sum=double,
    bias_step=double,
)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def fetch(matrix: Sparse, example: cython.pointer[Example]) -> cython.void:
    at: longlong
    for at in range(example.start, example.start + min(example.size, 1024), 16):
        prefetch(matrix.indices + at)
        if matrix.values:
            prefetch(matrix.values + at)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def dot(matrix: Sparse, example: cython.pointer[Example], features: cython.pointer[Feature]) -> double:
    sums = cython.declare(cython.float[4], [0, 0, 0, 0])  # separate sums let the additions overlap
    end: longlong = example.start + example.size
    at: longlong
    lane: cython.int
    for at in range(example.start, end - 3, 4):
        for lane in range(4):
            weight: cython.float = features[matrix.indices[at + lane]].weight
            sums[lane] += weight * matrix.values[at + lane] if matrix.values else weight
    for at in range(end - (example.size & 3), end):
        sums[0] += features[matrix.indices[at]].weight * (matrix.values[at] if matrix.values else 1)
    return (sums[0] + sums[1]) + (sums[2] + sums[3])


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def touch(matrix: Sparse, example: cython.pointer[Example], model: cython.pointer[Model]) -> double:
    """Set the squares of a row's features, and return its squared length before its factor."""
    total: cython.float = 0
    at: longlong
    for at in range(example.start, example.start + example.size):
        feature: cython.int = matrix.indices[at]
        square: cython.float = model.features[feature].square
        if square < 0:
            square = model.scales[feature] + model.shift
            square *= square
            model.features[feature].square = square
            model.touched[model.n_touched] = feature
            model.n_touched += 1
        total += square * matrix.values[at] * matrix.values[at] if matrix.values else square
    return total


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def move(matrix: Sparse, example: cython.pointer[Example], step: double, model: cython.pointer[Model]) -> cython.void:
    """Add a step of the row's dual variable to the weights."""
    step = step if example.cost > 0 else -step
    model.dual_sum += step
    model.bias += model.bias_step * step
    amount: cython.float = step * example.factor
    features: cython.pointer[Feature] = model.features
    at: longlong
    for at in range(example.start, example.start + example.size):
        feature: cython.pointer[Feature] = features + matrix.indices[at]
        feature.weight += feature.square * (amount * matrix.values[at] if matrix.values else amount)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def curvature(example: cython.pointer[Example], square_length: double, bias_step: double) -> double:
    return example.factor * example.factor * square_length + bias_step + 0.5 / fabs(example.cost)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def descend(
    matrix: Sparse,
    examples: cython.pointer[Example],
    n_examples: longlong,
    model: cython.pointer[Model],
    tolerance: double,
    most_passes: cython.int,
) -> cython.bint:
    """Run until the duality gap is within `tolerance` of the objective, and say whether it came so far.

    The last pass sees every row, and its steps fade to nothing. Like an average over the pass, that keeps the last few
    rows from shifting all scores through the features that most rows have.
    """
    active: longlong = n_examples
    settled_above: double = 0.3  # a row with no weight and a gradient above this is set aside
    last_gap: double = 0
    fading: double = 0  # above 0 in a pass that may be the last
    random: ulonglong = 1
    at: longlong
    while most_passes > 0:
        most_passes -= 1
        for at in range(active):
            random = random * MULTIPLIER + 1
            other: longlong = at + cython.cast(longlong, ((random >> 32) * (active - at)) >> 32)
            examples[at], examples[other] = examples[other], examples[at]
        gap: double = 0  # between the primal and the dual objective, as the pass goes
        total: double = 0  # of the duals: twice the objective, at the solution
        moved: longlong = 0
        spread: double = 0
        kept: longlong = 0
        for at in range(active):
            fetch(matrix, examples + min(at + 3, active - 1))
            if model.is_large:
                upcoming: cython.pointer[Example] = examples + min(at + 1, active - 1)
                for other in range(upcoming.start, upcoming.start + upcoming.size):
                    prefetch(model.features + matrix.indices[other])
            example: cython.pointer[Example] = examples + at
            score: double = example.factor * dot(matrix, example, model.features) + model.bias
            gradient: double = (score if example.cost > 0 else -score) - 1 + example.dual * 0.5 / fabs(example.cost)
            if example.dual == 0 and gradient > settled_above:
                continue
            if example.dual > 0 or gradient < 0:
                gap += fabs(example.cost) * gradient * gradient
                spread += gradient * gradient
                moved += 1
                if example.curvature == 0:
                    example.curvature = curvature(example, touch(matrix, example, model), model.bias_step)
                step: double = max(-gradient / example.curvature, -example.dual)
                step *= 1 - at * fading
                example.dual += step
                total += example.dual
                move(matrix, example, step, model)
            examples[at], examples[kept] = examples[kept], examples[at]
            kept += 1
        settled_above = 0.5 * sqrt(spread / max(moved, 1))
        lag: double = model.first_bias + model.dual_sum - model.bias
        gap += lag * lag / 2
        if gap <= tolerance * total / 2 and fading:
            return True
        next_gap: double = gap * min(gap / last_gap, 1) if last_gap else gap / 4
        if next_gap > tolerance * total / 2:
            active, fading = kept, 0
        else:
            active, fading = n_examples, 1.0 / max(n_examples, 1)
        last_gap = gap
        model.bias += model.bias_step * lag
    return False


@cython.cfunc
def sparse(rows: object) -> Sparse:
    """Point into Rows of float32, which the caller keeps alive."""
    indptr: cython.const[longlong][::1] = rows.indptr
    indices: cython.const[cython.int][::1] = rows.indices
    values: cython.const[cython.float][::1] = rows.values
    pointers = cython.declare(Sparse)
    pointers.indptr, pointers.indices, pointers.values = cython.address(indptr[0]), cython.NULL, cython.NULL
    if indices.shape[0]:
        pointers.indices = cython.address(indices[0])
        if values is not None:
            pointers.values = cython.address(values[0])
    return pointers


def solve(problems: object, room: longlong, most_passes: cython.int) -> tuple:
    """Solve svm.py's `Problems`, whose weights number at most `room`.

    Return the (indptr, indices, values) of the weights and of the duals, the biases, each class's sum of |w|, and how
    many classes ran out of passes.
    """
    matrix: Sparse = sparse(problems.matrix)
    positives: Sparse = sparse(problems.positives)
    negatives: Sparse = sparse(problems.negatives)
    class_scales: Sparse = sparse(problems.class_scales)
    starts: Sparse = sparse(problems.start)
    shared_negatives: cython.bint = len(problems.negatives) == 1
    norm_after: cython.bint = problems.unknown_squares is not None
    factors: cython.const[double][::1] = problems.unknown_squares if norm_after else problems.factors
    row_weights: cython.const[double][::1] = problems.row_weights
    costs: cython.const[double][:, ::1] = problems.costs
    shifts: cython.const[double][::1] = problems.shifts
    scales: cython.const[cython.float][::1] = problems.scales
    floors: cython.const[cython.float][::1] = problems.floors
    bias_steps: cython.const[double][::1] = problems.bias_steps
    tolerances: cython.const[double][::1] = problems.tolerances
    first_bias: double = problems.first_bias
    n_rows: longlong = row_weights.shape[0]
    n_classes: longlong = costs.shape[0]

    pairs = np.zeros((scales.shape[0], 2), np.float32)
    np.negative(problems.known, dtype=np.float32, out=pairs[:, 1])
    pair_view: cython.float[:, ::1] = pairs
    features = cython.cast(cython.pointer[Feature], cython.address(pair_view[0, 0]))
    touched: cython.int[::1] = np.empty(scales.shape[0], np.int32)
    model = cython.declare(Model)
    model.features, model.is_large = features, scales.shape[0] > MOST_CACHED
    model.scales, model.touched = cython.address(scales[0]), cython.address(touched[0])
    memory: longlong[::1] = np.empty(n_rows * cython.sizeof(Example) // 8 + 1, np.int64)
    examples = cython.cast(cython.pointer[Example], cython.address(memory[0]))
    example: cython.pointer[Example]
    taken_by: cython.int[::1] = np.full(n_rows, -1, np.int32)  # the last class that had the row as an example
    first_duals: cython.float[::1] = np.zeros(n_rows, np.float32)

    most_duals = len(problems.positives.indices) + len(problems.negatives.indices) * (
        n_classes if shared_negatives else 1
    )
    weights = np.zeros(n_classes + 1, np.int64), np.empty(room + 1, np.int32), np.empty(room + 1, np.float32)
    duals = np.zeros(n_classes + 1, np.int64), np.empty(most_duals + 1, np.int32), np.empty(most_duals + 1, np.float32)
    biases, sizes = np.empty(n_classes), np.zeros(n_classes)
    weight_ends: longlong[::1] = weights[0]
    feature_of: cython.int[::1] = weights[1]
    weight_of: cython.float[::1] = weights[2]
    dual_ends: longlong[::1] = duals[0]
    row_of: cython.int[::1] = duals[1]
    dual_of: cython.float[::1] = duals[2]
    bias_of: double[::1] = biases
    size_of: double[::1] = sizes

    unfinished: longlong = 0
    label: longlong
    side: cython.int
    at: longlong
    feature: cython.int
    with cython.nogil:
        for label in range(n_classes):
            model.shift, model.bias, model.n_touched = shifts[label], first_bias, 0
            model.first_bias, model.dual_sum, model.bias_step = first_bias, 0, bias_steps[label]
            for at in range(class_scales.indptr[label], class_scales.indptr[label + 1]):
                features[class_scales.indices[at]].square = class_scales.values[at] * class_scales.values[at]
                touched[model.n_touched] = class_scales.indices[at]
                model.n_touched += 1

            for at in range(starts.indptr[label], starts.indptr[label + 1]):
                first_duals[starts.indices[at]] = starts.values[at]
            n_examples: longlong = 0
            for side in range(2):
                listed: Sparse = negatives if side else positives
                list_number: longlong = 0 if side and shared_negatives else label
                for at in range(listed.indptr[list_number], listed.indptr[list_number + 1]):
                    row: cython.int = listed.indices[at]
                    if taken_by[row] == label or row_weights[row] == 0:
                        continue
                    taken_by[row] = label
                    example = examples + n_examples
                    n_examples += 1
                    example.row, example.start = row, matrix.indptr[row]
                    example.size = matrix.indptr[row + 1] - example.start
                    example.cost = (1 - 2 * side) * max(costs[label, side] * row_weights[row], 1e-30)
                    example.factor, example.dual, example.curvature = factors[row], first_duals[row], 0
                    if norm_after or example.dual > 0:
                        square_length: double = touch(matrix, example, cython.address(model))
                        if norm_after:
                            example.factor = 1 / sqrt(square_length + factors[row]) if square_length > 0 else 0
                        example.curvature = curvature(example, square_length, model.bias_step)
                    if example.dual > 0:
                        move(matrix, example, example.dual, cython.address(model))
            for at in range(starts.indptr[label], starts.indptr[label + 1]):
                first_duals[starts.indices[at]] = 0

            tolerance: double = tolerances[label]
            unfinished += not descend(matrix, examples, n_examples, cython.address(model), tolerance, most_passes)

            bias_of[label] = model.bias
            end: longlong = weight_ends[label]
            for at in range(model.n_touched):
                feature = touched[at]
                if features[feature].square > 0:
                    size_of[label] += fabs(features[feature].weight) / sqrt(features[feature].square)
                feature_of[end], weight_of[end] = feature, features[feature].weight
                end += fabs(features[feature].weight) > floors[feature]
                features[feature].weight, features[feature].square = 0, -1
            weight_ends[label + 1] = end
            end = dual_ends[label]
            for at in range(n_examples):
                row_of[end], dual_of[end] = examples[at].row, examples[at].dual
                end += examples[at].dual > 0
            dual_ends[label + 1] = end
    return filled(weights), filled(duals), biases, sizes, unfinished


@cython.cfunc
def filled(rows: tuple) -> tuple:
    indptr, indices, values = rows
    size = indptr[len(indptr) - 1]
    return indptr, indices[:size].copy(), values[:size].copy()
