"""Weighing members against each other by their held-out scores."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from nbsvm_cli.classifier.recipe import MemberSettings
from nbsvm_cli.classifier.training.calibrating import Evidence, Regression, regress, spread
from nbsvm_cli.core.rows import Array
from nbsvm_cli.weighting.interpolation import interpolate_scores

Scores = Mapping[MemberSettings, Array]  # each member's (2, n_rows, n_columns) held-out scores at beta 0 and 1

LEAST_WEIGHT = 1e-6


class Term(NamedTuple):
    """Some members at set weights and betas, whose sum gets one slope. parts[m] is m as it enters that sum."""

    parts: Mapping[MemberSettings, MemberSettings]

    def scores(self, scores: Scores) -> Array:
        return summed(list(self.parts.values()), [scores[member] for member in self.parts])


def summed(members: Sequence[MemberSettings], scores: Sequence[Array]) -> Array:
    """Add up the held-out scores of members whose weights and betas are set."""
    total = np.zeros(scores[0].shape[1:], np.float32)
    for member, (naive, svm) in zip(members, scores, strict=True):
        assert member.weight is not None and member.beta is not None
        total += member.weight * interpolate_scores(naive, svm, member.beta)
    return total


def blend(scores: Scores, evidence: Evidence, most: int | None = None) -> tuple[list[MemberSettings], float]:
    """Set the open weights and betas so that the sum has the least log loss. Return the members, and that loss.

    No weight may be negative: a member that would need one is left out, and so are the weakest beyond `most`.
    """
    terms = _terms(list(scores))
    table = np.stack([term.scores(scores) for term in terms])
    # On one scale, the slopes show each term's share, and one prior suits them all.
    spreads = 2 * np.array(list(map(spread, table)), np.float32)
    table /= spreads[:, None, None]
    active, fitted = np.arange(len(terms)), regress(table, evidence)
    while not (kept := _survivors([terms[term] for term in active], fitted.slopes, most)).all():
        active = active[kept]
        fitted = regress(table[active], evidence, _restart(fitted, kept))
    slopes = fitted.slopes / spreads[active]
    return _members([terms[term] for term in active], slopes, fitted.slopes), fitted.loss


def _terms(members: Sequence[MemberSettings]) -> list[Term]:
    """Members that are set share a term. An open beta makes two, Naive Bayes and the SVM, whose slopes then give it."""
    settled = {member: member for member in members if member.weight is not None and member.beta is not None}
    terms = [Term(settled)] if settled else []
    for member in members:
        if member not in settled:
            betas = (0.0, 1.0) if member.beta is None else (member.beta,)
            terms += [Term({member: member._replace(weight=1.0, beta=beta)}) for beta in betas]
    return terms


def _strengths(terms: Sequence[Term], slopes: Array) -> dict[MemberSettings, float]:
    strengths: dict[MemberSettings, float] = {}
    for term, slope in zip(terms, slopes.tolist(), strict=True):
        for member in term.parts:
            strengths[member] = strengths.get(member, 0) + slope
    return strengths


def _survivors(terms: Sequence[Term], slopes: Array, most: int | None) -> Array:
    """Mark all terms but the worse half of those with a negative slope, or else those of one member too many."""
    if len(terms) > 1 and slopes.min() <= 0:
        kept = slopes > np.median(slopes[slopes <= 0])
        kept[slopes.argmax()], kept[slopes.argmin()] = True, False
        return kept
    strengths = _strengths(terms, slopes)
    weakest = min(strengths, key=strengths.__getitem__) if most and len(strengths) > most else None
    return np.array([weakest not in term.parts for term in terms])


def _restart(fitted: Regression, kept: Array) -> Regression:
    """Return where to start without the other terms: at positive slopes of the same sum."""
    slopes = np.maximum(fitted.slopes[kept], 0.01)
    return fitted._replace(slopes=slopes * max(fitted.slopes.sum(), 0.01) / slopes.sum())


def _members(terms: Sequence[Term], slopes: Array, shares: Array) -> list[MemberSettings]:
    """Return the members, the strongest first, with weights that add up to 1, in the digits that options show."""
    sums: dict[MemberSettings, Array] = {}
    for term, slope in zip(terms, slopes, strict=True):
        for member, part in term.parts.items():
            sums[member] = sums.get(member, 0) + slope * part.weight * np.array([1, part.beta])
    total, strengths = sum(weight for weight, _ in sums.values()), _strengths(terms, shares)
    return [
        member._replace(
            weight=max(float(f"{sums[member][0] / total:.3g}"), LEAST_WEIGHT),
            beta=float(f"{sums[member][1] / sums[member][0]:.3g}") if member.beta is None else member.beta,
        )
        for member in sorted(sums, key=lambda member: -strengths[member])
    ]
