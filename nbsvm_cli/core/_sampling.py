# mypy: disable-error-code="valid-type, index, union-attr"
"""The compiled loop of sampling.py. Every index comes from there, never from a file."""

import cython
from cython import double, longlong


def assign_groups(
    order: cython.const[longlong][::1],
    indptr: cython.const[longlong][::1],
    strata: cython.const[longlong][::1],
    counts: cython.const[longlong][::1],
    sizes: cython.const[longlong][::1],
    shares: cython.const[double][::1],
    held: cython.int[:, ::1],
    parts: longlong[::1],
) -> None:
    """Give each group in turn to the part where it adds least to the sum of held ** 2 / (size * share).

    Group g has counts[i] rows of strata[i], for i in indptr[g]:indptr[g + 1]. `held` is (n_strata, n_parts), all 0.
    """
    turn: cython.Py_ssize_t
    part: cython.Py_ssize_t
    at: longlong
    with cython.nogil:
        for turn in range(order.shape[0]):
            group: longlong = order[turn]
            best: cython.Py_ssize_t = 0
            least: double = 0
            for part in range(shares.shape[0]):
                cost: double = 0
                for at in range(indptr[group], indptr[group + 1]):
                    cost += counts[at] * (held[strata[at], part] + 0.5 * counts[at]) / sizes[strata[at]]
                cost /= shares[part]
                if part == 0 or cost < least:
                    best, least = part, cost
            parts[group] = best
            for at in range(indptr[group], indptr[group + 1]):
                held[strata[at], best] += counts[at]
