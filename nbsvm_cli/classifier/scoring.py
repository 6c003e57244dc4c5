"""From a batch of texts to probabilities: by a blend of members, or by a cascade of two blends."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nbsvm_cli.classifier.calibration import Calibration
from nbsvm_cli.classifier.features.member import Batch, Member
from nbsvm_cli.core.rows import Array


class Blend(NamedTuple):
    """Members whose scores are added up, and the calibration of that sum."""

    members: Sequence[Member]
    calibration: Calibration

    def probabilities(self, batch: Batch) -> Array:
        scores = self.members[0].scores(batch)
        for member in self.members[1:]:
            scores += member.scores(batch)
        return self.calibration.probabilities(scores, batch.candidates)

    @property
    def whole(self) -> "Blend":
        return self

    def deciding(self, batch: Batch) -> "Blend":
        """Return the blend that answers a batch of one text."""
        return self


class Cascade(NamedTuple):
    """The quick members answer by themselves where their certainty reaches the gate, and else the whole blend does."""

    quick: Blend
    whole: Blend
    gate: float

    def probabilities(self, batch: Batch) -> Array:
        values = self.quick.probabilities(batch)
        if len(unsure := self._unsure(values)):
            values[unsure] = self.whole.probabilities(batch.take(unsure))
        return values

    def deciding(self, batch: Batch) -> Blend:
        return self.whole if len(self._unsure(self.quick.probabilities(batch))) else self.quick

    def _unsure(self, probabilities: Array) -> Array:
        return np.flatnonzero(self.quick.calibration.certainty(probabilities) < self.gate)
