"""Weighing members against each other by their held-out scores."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from nbsvm_cli.classifier.recipe import MemberSettings, Recipe
from nbsvm_cli.classifier.training.calibrating import HeldOutTargets, Regression, regress, spread
from nbsvm_cli.classifier.training.task import Task
from nbsvm_cli.core import progress
from nbsvm_cli.core.rows import Array
from nbsvm_cli.weighting.interpolation import interpolate_scores

Scores = Mapping[MemberSettings, Array]  # (2, n_rows, n_candidates) at beta 0 and 1, by `MemberSettings.trained_as`

LEAST_WEIGHT, LEAST_TRUST = 1e-6, 0.1
ENOUGH_ROWS = 200  # held out, outside the commonest class; with fewer, the weights are drawn towards equal ones

# Some members whose sum gets one slope: each as it was asked for, and as it enters that sum.
Term = Sequence[tuple[MemberSettings, MemberSettings]]


def weigh_members(recipe: Recipe, scores: Scores, targets: HeldOutTargets, task: Task) -> list[MemberSettings]:
    """Return the recipe's members with every weight and beta set."""
    members = list(recipe.members)
    if not targets.weights.any() and task.n_rows >= ENOUGH_ROWS:
        progress.warn(
            f"{task.name}: no row can be held out without its whole class, so the probabilities are not "
            "calibrated. Each class needs two different texts, in two groups if the rows have groups."
        )
    trust = min(_informative_rows(targets) / ENOUGH_ROWS, 1) ** 2
    if trust < LEAST_TRUST:
        return [member.settled() for member in members]
    for place, member in enumerate(members):
        if member.weight is not None and member.beta is None:
            (alone,), _ = blend([member._replace(weight=None)], scores, targets)
            members[place] = member._replace(beta=_shrunk([alone], [member._replace(weight=None)], trust)[0].beta)
    if all(member.weight is not None for member in members):
        return members
    fitted = blend(members, scores, targets)[0]
    return fitted if trust == 1 else _shrunk(fitted, members, trust)


def _informative_rows(targets: HeldOutTargets) -> int:
    """Count the held-out examples on the smaller side of each column."""
    table = targets.table[targets.weights > 0]
    positives = table.sum(axis=0)
    return int(np.minimum(positives, len(table) - positives).sum())


def _shrunk(fitted: Sequence[MemberSettings], asked: Sequence[MemberSettings], trust: float) -> list[MemberSettings]:
    """Return the mean of the fitted blend, with the weight `trust`, and of the members at their usual settings."""
    usual = [member.settled() for member in asked]
    total = sum(member.weight or 0 for member in usual)
    by_training = {member.trained_as: member for member in asked}
    terms: list[Term] = [
        [(by_training[member.trained_as], member) for member in fitted],
        list(zip(asked, usual, strict=True)),
    ]
    slopes = np.array([trust, (1 - trust) / total])
    return _members(terms, slopes, slopes)


def with_required(members: Sequence[MemberSettings], required: Sequence[MemberSettings]) -> list[MemberSettings]:
    """Put back, at the least weight, each required member of whose view the blend has kept none."""
    dropped = [member for member in required if all(member.view != kept.view for kept in members)]
    return [*members, *(member._replace(weight=LEAST_WEIGHT, beta=1.0) for member in dropped)]


def blended_scores(members: Sequence[MemberSettings], scores: Scores) -> Array:
    """Add up the held-out scores of members whose weights and betas are set."""
    total = np.zeros(scores[members[0].trained_as].shape[1:], np.float32)
    for member in members:
        assert member.weight is not None and member.beta is not None
        naive, svm = scores[member.trained_as]
        total += member.weight * interpolate_scores(naive, svm, member.beta)
    return total


def blend(
    members: Sequence[MemberSettings], scores: Scores, targets: HeldOutTargets, most: int | None = None
) -> tuple[list[MemberSettings], float]:
    """Set the open weights and betas so that the sum has the least log loss. Return the members, and that loss.

    No weight may be negative: a member that would need one is left out, and so are the weakest beyond `most`.
    """
    terms = _terms(members)
    table = np.stack([blended_scores([part for _, part in term], scores) for term in terms])
    active, spreads, fitted = _positive_slopes(
        table, targets, lambda active, slopes: _within_limit([terms[term] for term in active], slopes, most)
    )
    return _members([terms[term] for term in active], fitted.slopes / spreads, fitted.slopes), fitted.loss


def blend_weights(scores: Array, truth: Array) -> tuple[Array, Array]:
    """Return a slope of 0 or more for each system and an offset for each column, as `fit` would choose them.

    `scores` is (n_systems, n_rows, n_columns), with one column for two classes. `truth` has each row's class.
    """
    n_columns = scores.shape[2]
    classes = np.arange(n_columns) if n_columns > 1 else np.ones(1)
    targets = HeldOutTargets(truth[:, None] == classes, np.ones(len(truth)), exclusive=n_columns > 1)
    active, spreads, fitted = _positive_slopes(scores.astype(np.float32), targets, lambda _, slopes: slopes > 0)
    slopes = np.zeros(len(scores))
    slopes[active] = fitted.slopes / spreads
    return slopes, fitted.offsets


def _positive_slopes(
    table: Array, targets: HeldOutTargets, wanted: Callable[[Array, Array], Array]
) -> tuple[Array, Array, Regression]:
    """Regress on the terms, dropping some until every slope is positive and `wanted`. It divides `table` in place.

    Return the terms that are left, the spreads that they were divided by, and the regression.
    """
    # On one scale, the slopes show each term's share, and one prior suits them all.
    spreads = 2 * np.array(list(map(spread, table)), np.float32)
    table /= spreads[:, None, None]
    active, fitted = np.arange(len(table)), regress(table, targets)
    while True:
        slopes = fitted.slopes
        kept = _without_worst_negatives(slopes) if slopes.min() <= 0 else wanted(active, slopes)
        if kept.all():
            return active, spreads[active], fitted
        active = active[kept]
        fitted = regress(table[active], targets, _restart(fitted, kept))


def _terms(members: Sequence[MemberSettings]) -> list[Term]:
    """Members that are set share a term. An open beta makes two, Naive Bayes and the SVM, whose slopes then give it."""
    settled = [(member, member) for member in members if member.weight is not None]
    terms: list[Term] = [settled] if settled else []
    for member in (member for member in members if member.weight is None):
        betas = (0.0, 1.0) if member.beta is None else (member.beta,)
        terms += [[(member, member._replace(weight=1.0, beta=beta))] for beta in betas]
    return terms


def _strengths(terms: Sequence[Term], slopes: Array) -> dict[MemberSettings, float]:
    strengths: dict[MemberSettings, float] = {}
    for term, slope in zip(terms, slopes.tolist(), strict=True):
        for member, _ in term:
            strengths[member] = strengths.get(member, 0) + slope
    return strengths


def _without_worst_negatives(slopes: Array) -> Array:
    """Mark all terms but the worse half of those with a negative slope."""
    kept = slopes > np.median(slopes[slopes <= 0])
    kept[slopes.argmax()], kept[slopes.argmin()] = True, False
    return kept


def _within_limit(terms: Sequence[Term], slopes: Array, most: int | None) -> Array:
    """Mark all terms, but for those of the weakest member if there are more than `most`."""
    strengths = _strengths(terms, slopes)
    weakest = min(strengths, key=strengths.__getitem__) if most and len(strengths) > most else None
    return np.array([all(member != weakest for member, _ in term) for term in terms])


def _restart(fitted: Regression, kept: Array) -> Regression:
    """Return where to start without the other terms: at positive slopes of the same sum."""
    slopes = np.maximum(fitted.slopes[kept], 0.01)
    return fitted._replace(slopes=slopes * max(fitted.slopes.sum(), 0.01) / slopes.sum())


def _members(terms: Sequence[Term], slopes: Array, shares: Array) -> list[MemberSettings]:
    """Return the members, the strongest first, with weights that add up to 1, in the digits that options show."""
    sums: dict[MemberSettings, Array] = {}
    for term, slope in zip(terms, slopes, strict=True):
        for member, part in term:
            sums[member] = sums.get(member, 0) + slope * part.weight * np.array([1, part.beta])
    total, strengths = sum(weight for weight, _ in sums.values()), _strengths(terms, shares)
    return [
        member._replace(
            weight=max(float(f"{sums[member][0] / total:.3g}"), LEAST_WEIGHT),
            beta=float(f"{sums[member][1] / sums[member][0]:.3g}") if member.beta is None else member.beta,
        )
        for member in sorted(sums, key=lambda member: -strengths[member])
    ]
