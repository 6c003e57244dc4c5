"""Training a linear member on a design, which every feature kind so far does."""

from typing import NamedTuple

import numpy as np

from nbsvm_cli.classifier.recipe import MemberSettings
from nbsvm_cli.classifier.training.split import Split
from nbsvm_cli.classifier.training.svm import Design, Examples, Solution, solve
from nbsvm_cli.classifier.weights import ClassWeights
from nbsvm_cli.core import progress
from nbsvm_cli.core.parallel import ordered_map
from nbsvm_cli.core.rows import Array, Rows, inverse_root

TINY_SHARE = 0.1  # of the rows of a typical row's class


class Weighted(NamedTuple):
    """A member at its beta, times its weight in the blend. `squares` are as in `Solution`."""

    settings: MemberSettings
    split: Split
    design: Design
    weights: ClassWeights
    bias: Array
    squares: ClassWeights | None


class Trained(NamedTuple):
    """`scores` are (2, held-out rows, candidates): at beta 0, and at beta 1."""

    split: Split
    design: Design
    solution: Solution
    scores: Array

    def weighted(self, settings: MemberSettings) -> Weighted:
        assert settings.weight is not None and settings.beta is not None
        weights = self.solution.weights(settings.beta, settings.weight)
        bias = settings.weight * settings.beta * self.solution.bias
        design = self.design._replace(rows=Rows.of([]))  # so that they can be freed
        return Weighted(settings, self.split, design, weights, bias, self.solution.squares)


def train_linear(
    design: Design,
    examples: Examples,
    settings: MemberSettings,
    split: Split,
    start: Rows | None,
    *,
    naive: bool = True,
) -> Trained:
    """Train each column, and score the held-out rows. Without `naive`, the kind gives beta 0 its own meaning."""
    floor = split.scope.floor(split.cutoff(len(design.known)))
    naive = naive and (bool(split.held) or settings.beta != 1)

    runs = examples._replace(duals=start).runs(design.rows)
    is_needed = np.zeros(len(design.known), bool)
    if trim := split.scores_only and len(runs) > 1:
        is_needed[design.rows.between(split.held.start, split.held.stop).indices] = True

    def train_run(run: Examples) -> Solution:
        """Keep no more than is needed, as all runs' weights together can be larger than the rows."""
        solution = solve(design, run, settings.cost, floor, naive=naive)
        if trim:
            return solution.only_for(is_needed)
        return solution if split.held else solution._replace(duals=Rows.of([]))

    solutions = progress.track(ordered_map(train_run, runs, split.threads), "training", total=len(runs))
    solution = Solution.stack(list(solutions)).with_naive_scaled(_naive_shares(design, examples, split))
    scores = _held_out_scores(design, solution, split) if split.held else np.empty((2, 0, 1), np.float32)
    return Trained(split, design, solution, scores)


def _naive_shares(design: Design, examples: Examples, split: Split) -> Array | None:
    """Return each class's share of a common scale for Naive Bayes, or None where each is to keep its own mean|w|.

    A class that is tiny beside a typical row's gets less than 1, because its ratios are mostly smoothing.
    """
    if examples.negatives is None or design.background is None or split.task.target.crowding() > 1:
        return None
    sizes = examples.positives.sizes
    typical = np.exp(np.average(np.log(np.maximum(sizes, 1)), weights=sizes))
    return np.minimum(sizes / (TINY_SHARE * typical), 1)


def _held_out_scores(design: Design, solution: Solution, split: Split) -> Array:
    held, candidates = slice(split.held.start, split.held.stop), split.candidates
    rows = design.rows.between(held.start, held.stop)

    def scores_of(weights: ClassWeights) -> Array:
        return weights.stored(by_class=split.scope.by_class).scores(rows, candidates)

    factors = design.factors[held, None]
    if solution.squares and design.unknown_squares is not None:
        factors = inverse_root(scores_of(solution.squares) + design.unknown_squares[held, None])
    svm, *naive = ordered_map(scores_of, filter(None, [solution.svm, solution.naive]), split.threads)
    scores = np.zeros((2, *svm.shape), np.float32)
    scores[0] = naive[0] * factors if naive else 0
    scores[1] = svm * factors + candidates.pick(solution.bias[None])
    return scores
