# mypy: disable-error-code="valid-type, index, attr-defined"
"""Dual coordinate descent for the L2-loss SVM (Hsieh et al. 2008): liblinear's `-s 1`, on rows that are never scaled.

It minimises |w|^2 / 2 + sum_i C_i max(0, 1 - y_i w . x_i)^2, where x_ij = factor_i * value_ij * scale_j and a last
feature is 1. It keeps effects_j = scale_j * w_j in place of w, and so needs only squares_j = scale_j^2. Every class,
fold and alpha then reads the same 4 bytes an entry, where liblinear needs 16 written anew. See docs/one-step.md.
"""

import cython
import numpy as np
from cython import double, longlong, p_const_float, p_const_int, ulonglong
from cython.cimports.libc.math import INFINITY, fabs, sqrt
from cython.cimports.nbsvm_cli.core._cpu import prefetch

MULTIPLIER = cython.declare(ulonglong, 6364136223846793005)  # Knuth's linear congruential generator

Row = cython.struct(indices=p_const_int, values=p_const_float, size=longlong)  # values is NULL when all are 1


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def dot(row: Row, table: p_const_float) -> double:
    sums = cython.declare(cython.float[4], [0, 0, 0, 0])  # separate sums let the additions overlap
    at: longlong
    lane: cython.int
    for at in range(0, row.size - 3, 4):
        for lane in range(4):
            sums[lane] += table[row.indices[at + lane]] * (row.values[at + lane] if row.values else 1)
    for at in range(row.size & ~3, row.size):
        sums[0] += table[row.indices[at]] * (row.values[at] if row.values else 1)
    return (sums[0] + sums[1]) + (sums[2] + sums[3])


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def square_length(row: Row, squares: p_const_float) -> double:
    if not row.values:
        return dot(row, squares)
    total: double = 0
    at: longlong
    for at in range(row.size):
        total += squares[row.indices[at]] * row.values[at] * row.values[at]
    return total


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def add(row: Row, step: cython.float, squares: p_const_float, effects: cython.p_float) -> cython.void:
    at: longlong
    for at in range(row.size):
        effects[row.indices[at]] += squares[row.indices[at]] * (step * row.values[at] if row.values else step)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def row_at(entries: Row, indptr: cython.p_const_longlong, i: longlong) -> Row:
    entries.indices += indptr[i]
    if entries.values:
        entries.values += indptr[i]
    entries.size = indptr[i + 1] - indptr[i]
    return entries


def solve(
    indptr: cython.const[longlong][::1],
    indices: cython.const[cython.int][::1],
    values: cython.const[cython.float][::1] | None,
    factors: cython.const[double][::1],
    squares: cython.const[cython.float][::1],
    costs: cython.const[double][::1],
    duals: double[::1],
    tolerance: double,
    most_passes: cython.int,
) -> tuple:
    """Return (effects, the bias weight). costs[i] is y_i * C_i, or 0 to leave row i out.

    It stops when the duality gap is within `tolerance` of the objective. `duals` is the starting point, and is left at
    the solution.
    """
    effects = np.zeros(squares.shape[0], np.float32)
    effects_view: cython.float[::1] = effects
    order: longlong[::1] = np.flatnonzero(costs)
    curvatures: double[::1] = np.zeros(costs.shape[0])  # each is computed when its row first moves
    effect_of: cython.p_float = cython.address(effects_view[0])
    square_of: p_const_float = cython.address(squares[0])
    starts: cython.p_const_longlong = cython.address(indptr[0])
    entries = cython.declare(Row)
    entries.indices = cython.address(indices[0])
    entries.values = cython.NULL
    if values is not None:
        entries.values = cython.address(values[0])
    bias: double = 0
    n_rows: longlong = order.shape[0]
    active: longlong = n_rows
    settled_above: double = INFINITY  # a row with no weight and a gradient above this is set aside
    random: ulonglong = 1
    i: longlong
    at: longlong
    step: double
    with cython.nogil:
        for at in range(n_rows):
            i = order[at]
            if duals[i] > 0:
                step = duals[i] if costs[i] > 0 else -duals[i]
                add(row_at(entries, starts, i), step * factors[i], square_of, effect_of)
                bias += step
        while most_passes > 0:
            most_passes -= 1
            for at in range(active):
                random = random * MULTIPLIER + 1
                i = at + cython.cast(longlong, ((random >> 32) * (active - at)) >> 32)
                order[at], order[i] = order[i], order[at]
            gap: double = 0  # between the primal and the dual objective, as the pass goes
            total: double = 0  # of the duals: twice the objective, at the solution
            moved: longlong = 0
            spread: double = 0
            kept: longlong = 0
            for at in range(active):
                i = order[at]
                later: longlong = order[min(at + 6, active - 1)]
                prefetch(starts + later)
                prefetch(cython.address(costs[later]))
                prefetch(cython.address(factors[later]))
                prefetch(cython.address(duals[later]))
                upcoming: p_const_int = entries.indices + starts[order[min(at + 2, active - 1)]]
                prefetch(upcoming)
                prefetch(upcoming + 16)
                prefetch(upcoming + 32)
                row: Row = row_at(entries, starts, i)
                sign: double = 1 if costs[i] > 0 else -1
                diagonal: double = 0.5 / fabs(costs[i])
                gradient: double = sign * (factors[i] * dot(row, effect_of) + bias) - 1 + duals[i] * diagonal
                if duals[i] == 0 and gradient > settled_above:
                    continue
                order[at], order[kept] = order[kept], i
                kept += 1
                if duals[i] == 0 and gradient >= 0:
                    continue
                gap += fabs(costs[i]) * gradient * gradient
                spread += gradient * gradient
                moved += 1
                if curvatures[i] == 0:
                    curvatures[i] = factors[i] * factors[i] * square_length(row, square_of) + 1 + diagonal
                step = max(-gradient / curvatures[i], -duals[i])
                duals[i] += step
                total += duals[i]
                add(row, sign * step * factors[i], square_of, effect_of)
                bias += sign * step
            settled_above = 0.5 * sqrt(spread / max(moved, 1))
            if gap > tolerance * total / 2:
                active = kept
            elif active < n_rows:
                active = n_rows
            else:
                break
    return effects, bias
