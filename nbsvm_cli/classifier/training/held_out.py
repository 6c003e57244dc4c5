"""What held-out scores decide once the members are set: the calibration, the cascade's gate and the model's score."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nbsvm_cli.classifier.calibration import Calibration, Cascade, Curve, Damping, certainty
from nbsvm_cli.classifier.probabilities import Probabilities, Rule
from nbsvm_cli.classifier.recipe import Recipe
from nbsvm_cli.classifier.training.calibrating import (
    FEWEST_ROWS_FOR_CURVE,
    Evidence,
    fit_curve,
    fit_damping,
    regress,
    size_bands,
    spread,
)
from nbsvm_cli.classifier.training.task import NO_ROWS, Task
from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.evaluation.metrics import Matching, score

DEFAULT_THRESHOLD = 0.5
USUAL_SPREAD = 0.3
MOST_LOST = 0.0005  # the accuracy that the cascade may be expected to cost
LEAST_GATE = 0.9  # held-out rows may all be easier than those to come


class Sums(NamedTuple):
    """Scores or biases, summed over all members, and if some are costly over the others too."""

    whole: Array
    cheap: Array | None = None

    def plus(self, biases: "Sums", candidates: Array | None) -> "Sums":
        chosen = slice(None) if candidates is None else candidates
        cheap = None if self.cheap is None or biases.cheap is None else self.cheap + biases.cheap[chosen]
        return Sums(self.whole + biases.whole[chosen], cheap)

    @staticmethod
    def stack(parts: Sequence["Sums"]) -> "Sums":
        cheap = [part.cheap for part in parts if part.cheap is not None]
        return Sums(np.concatenate([part.whole for part in parts]), np.concatenate(cheap) if cheap else None)


class Calibrated(NamedTuple):
    """Held-out rows' logits, and the calibration of a model of all rows, before that model's own bias."""

    logits: Array
    calibration: Calibration

    def with_bias(self, bias: Array) -> Calibration:
        return self.calibration._replace(bias=self.calibration.bias + self.calibration.slope * bias)


def default_metric(task: Task) -> str:
    return "micro-f1" if task.corpus.multi else "accuracy"


class HeldOut:
    def __init__(self, task: Task, recipe: Recipe, evidence: Evidence) -> None:
        self._task, self._recipe, self._evidence = task, recipe, evidence
        self.rule = Rule((recipe.threshold or DEFAULT_THRESHOLD) if task.corpus.multi else None, task.allows_none)

    def calibrated(self, scores: Array) -> Calibrated:
        evidence, unit = self._evidence, 1.0
        if np.count_nonzero(evidence.weights) >= FEWEST_ROWS_FOR_CURVE:
            unit = min(spread(scores) / USUAL_SPREAD, 1)  # the prior expects margins; Naive Bayes's scores are smaller
        terms = (scores[None] / unit).astype(np.float32)
        fitted = regress(terms, evidence)
        logits, offsets = fitted.logits(terms, evidence), fitted.offsets
        curve: Curve | Damping = fit_curve(logits, evidence) if self._task.exclusive else Curve()
        if self._task.shortlisted:
            offsets = offsets[size_bands(self._task.training_rows(NO_ROWS))]
            curve = curve if self._task.exclusive else fit_damping(logits, evidence)
        offsets = offsets + (self._recipe.favor_rare or 0) * self._task.rarity()
        return Calibrated(logits, Calibration(float(fitted.slopes[0]) / unit, offsets, curve))

    def probabilities(self, calibrated: Calibrated) -> Probabilities:
        shifts = (self._recipe.favor_rare or 0) * self._task.rarity()
        candidates, last_step = self._evidence.candidates, Calibration(1.0, shifts, calibrated.calibration.curve)
        values = last_step.probabilities(calibrated.logits, candidates, self._task.corpus.multi)
        return Probabilities(values, len(self._task.support), candidates, *self.rule)

    def score(self, probabilities: Probabilities, metric: str) -> float:
        truth = self._task.truth.between(0, len(probabilities.values))
        return score(metric, truth, Rows.of(probabilities.answers()))

    def calibrate(self, scores: Sums, biases: Sums) -> tuple[Calibration, Cascade | None, float | None]:
        """Return the final model's calibration and cascade, given its biases, and any held-out score."""
        whole = self.calibrated(scores.whole)
        probabilities, cascade = self.probabilities(whole), None
        enough_rows = len(scores.whole) >= FEWEST_ROWS_FOR_CURVE
        if scores.cheap is not None and biases.cheap is not None and enough_rows and not self._recipe.no_cascade:
            cheap = self.calibrated(scores.cheap)
            cascade = Cascade(self._gate(self.probabilities(cheap), probabilities), cheap.with_bias(biases.cheap))
        found = self.score(probabilities, default_metric(self._task)) if self._evidence.weights.any() else None
        return whole.with_bias(biases.whole), cascade, found

    def _gate(self, cheap: Probabilities, whole: Probabilities) -> float:
        """Return the least certainty from which the cheap members' answers are as good as the whole blend's.

        A changed answer costs what the blend expects it to, which is steadier than counting the few that were wrong.
        """
        certainties, of_whole = (certainty(each.values, self._task.corpus.multi) for each in (cheap, whole))
        is_changed = ~Matching(Rows.of(whole.answers()), Rows.of(cheap.answers())).right
        surest_first = np.argsort(-certainties, kind="stable")
        lost = np.cumsum(((2 * of_whole - 1) * is_changed)[surest_first])
        too_costly = certainties[surest_first[lost > MOST_LOST * len(lost)]]
        return max(float(np.nextafter(too_costly.max(initial=0), 2)), LEAST_GATE)
