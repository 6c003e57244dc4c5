"""From a text's summed scores to its probabilities. training/calibrating.py fits the numbers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from nbsvm_cli.classifier.shortlists.candidates import Candidates
from nbsvm_cli.core.rows import Array
from nbsvm_cli.formats.container import checked

KNEE = -2.0


def link(logits: Array, exclusive: bool) -> Array:
    """Return each row's softmax if the columns exclude one another, else each column's sigmoid."""
    if not exclusive:
        return 1 / (1 + np.exp(np.minimum(-logits, 80)))
    powers = logits - logits.max(axis=1, keepdims=True)
    np.exp(powers, out=powers)
    powers /= powers.sum(axis=1, keepdims=True)
    return powers


class GapCurve(NamedTuple):
    """A softmax of -scale * gap ** power, where a class's gap is how far its logit lies behind the best.

    One-against-the-rest scores are wrong more often at wide gaps than a plain softmax allows. The order never changes.
    """

    scale: float = 1.0
    power: float = 1.0

    def bend(self, logits: Array) -> Array:
        if self == (1, 1):
            return logits
        return -self.scale * (logits.max(axis=1, keepdims=True) - logits) ** self.power


class RankingCurve(NamedTuple):
    """Turns logits that only rank a row's labels into the logit of each label by itself, in the same order.

    The first step is scale * logit + context * the row's log-sum-exp + shift: the more labels fit, the less likely each
    one is. The second has the slope `low` under the knee and `high` above it, where scores tell less.
    """

    scale: float
    context: float
    shift: float
    low: float = 1.0
    high: float = 1.0
    level: float = KNEE

    @staticmethod
    def log_sum_exp(logits: Array) -> Array:
        best = logits.max(axis=1, keepdims=True)
        return best + np.log(np.exp(logits - best).sum(axis=1, keepdims=True))

    @staticmethod
    def about_knee(logits: Array) -> tuple[Array, Array]:
        return np.minimum(logits - KNEE, 0), np.maximum(logits - KNEE, 0)

    def bend(self, logits: Array) -> Array:
        under, over = self.about_knee(self.scale * logits + (self.context * self.log_sum_exp(logits) + self.shift))
        return self.low * under + self.high * over + self.level


Curve = GapCurve | RankingCurve


class Calibration(NamedTuple):
    """logits = slopes * scores + bias, with a column for each class, or one for the second of two classes."""

    slopes: Array
    bias: Array
    curve: Curve
    multi_label: bool

    def probabilities(self, scores: Array, candidates: Candidates) -> Array:
        """Return a probability for each candidate, also where two classes share one logit."""
        logits = candidates.pick(self.slopes[None]) * scores + candidates.pick(self.bias[None])
        if len(self.bias) == 1 and not self.multi_label:
            return link(logits * [-1, 1], exclusive=False)
        return link(self.curve.bend(logits), exclusive=not self.multi_label)

    def certainty(self, probabilities: Array) -> Array:
        """Return the best class's share of the best two. With several labels, it is the least sure yes or no."""
        if self.multi_label:
            return np.maximum(probabilities, 1 - probabilities).min(axis=1)
        best_two = np.partition(probabilities, -2, axis=1)[:, -2:]
        return best_two[:, 1] / best_two.sum(axis=1)

    def to_stored(self) -> tuple[list[float], dict[str, Array]]:
        return list(self.curve), {"slopes": self.slopes, "bias": self.bias}

    @classmethod
    def from_stored(
        cls, curve: Sequence[float], arrays: Mapping[str, Array], n_columns: int, multi_label: bool
    ) -> "Calibration":
        slopes, bias = (checked(arrays[name], np.float64, n_columns) for name in ("slopes", "bias"))
        numbers = list(map(float, curve))
        return cls(slopes, bias, GapCurve(*numbers) if len(numbers) == 2 else RankingCurve(*numbers), multi_label)
