"""Weighing candidates against each other by their held-out scores."""

from collections.abc import Mapping

import numpy as np

from nbsvm_cli.classifier.calibration import Calibration
from nbsvm_cli.classifier.recipe import Member
from nbsvm_cli.classifier.training.learning import at_beta, beta_of
from nbsvm_cli.classifier.training.task import Task
from nbsvm_cli.core.rows import Array

Scores = Mapping[Member, Array]  # each candidate's (n_rows, n_columns, 2) held-out scores at beta 0 and 1


def blend(task: Task, scores: Scores, *, free_beta: bool, most: int) -> tuple[list[Member], Calibration]:
    """Return the weighted members whose sum has the least log loss, and the calibration of that sum.

    Naive Bayes and the SVM enter as separate terms, so their two slopes give a member's beta. No slope may be negative.
    """
    terms = [
        (member, beta)
        for member in scores
        for beta in ((0.0, 1.0) if free_beta and member.features == "nb" else (beta_of(member),))
    ]
    table = np.stack([at_beta(scores[member], beta) for member, beta in terms])
    # On one scale, the slopes show each term's share, and one prior suits them all.
    spreads = (table - table.mean(axis=1, keepdims=True)).std(axis=(1, 2), dtype=np.float64) + 1e-9
    table /= (2 * spreads[:, None, None]).astype(table.dtype)
    active, fitted = np.arange(len(terms)), None
    while True:
        fitted = task.calibrate(table[active], fitted)
        shares: dict[Member, float] = {}
        for term, slope in zip(active, fitted.slopes, strict=True):
            shares[terms[term][0]] = shares.get(terms[term][0], 0) + slope
        if len(active) > 1 and fitted.slopes.min() <= 0:
            kept = fitted.slopes > np.median(fitted.slopes[fitted.slopes <= 0])
            kept[fitted.slopes.argmax()] = True
            kept[fitted.slopes.argmin()] = False
        elif len(shares) > most:
            weakest = min(shares, key=shares.__getitem__)
            kept = np.array([terms[term][0] != weakest for term in active])
        else:
            break
        active, slopes = active[kept], fitted.slopes[kept]
        fitted = fitted._replace(
            slopes=np.maximum(slopes, 0.01) * (max(fitted.slopes.sum(), 0.01) / np.maximum(slopes, 0.01).sum())
        )
    weights: dict[Member, Array] = {}
    for term, slope in zip(active, fitted.slopes / (2 * spreads[active]), strict=True):
        member, beta = terms[term]
        weights[member] = weights.get(member, 0) + slope * np.array([1, beta])
    total = float(sum(weight for weight, _ in weights.values()))
    members = [
        member._replace(
            weight=max(float(f"{weight / total:.3g}"), 1e-6),
            beta=float(f"{svm / weight:.3g}") if member.features == "nb" else member.beta,
        )
        for member, (weight, svm) in sorted(weights.items(), key=lambda item: -shares[item[0]])
    ]
    return members, fitted._replace(slopes=np.array([total]))
