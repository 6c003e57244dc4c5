"""What held-out scores decide once the members are set: the calibration, any cascade, and the model's score."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from nbsvm_cli.classifier.calibration import Calibration
from nbsvm_cli.classifier.features.protocol import Built
from nbsvm_cli.classifier.features.registry import registration
from nbsvm_cli.classifier.metadata import Metadata
from nbsvm_cli.classifier.model import Classifier
from nbsvm_cli.classifier.probabilities import Probabilities, Rule
from nbsvm_cli.classifier.recipe import MemberSettings
from nbsvm_cli.classifier.scoring import Blend, Cascade
from nbsvm_cli.classifier.training.blending import blended_scores
from nbsvm_cli.classifier.training.calibrating import FEWEST_ROWS_FOR_CURVE, HeldOutTargets, regress, spread
from nbsvm_cli.classifier.training.split import Split
from nbsvm_cli.classifier.training.steps import HeldOutByMember
from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.evaluation.metrics import Matching, score
from nbsvm_cli.text.labels import Classes

USUAL_SPREAD = 0.3
LEAST_SMALLNESS = 0.05
BYTES_A_FREQUENT_TEXT = 400  # of --max-size; a text takes about a twentieth of that
MOST_LOST = 0.0005  # the accuracy that the cascade may be expected to cost
LEAST_GATE = 0.9  # held-out rows may all be easier than those to come


def scores_by_kind(members: Sequence[MemberSettings], held_out: HeldOutByMember) -> dict[str, Array]:
    """Add up the held-out scores of each kind's members, whose weights and betas are set."""
    totals: dict[str, Array] = {}
    for member in members:
        scores = blended_scores([member], {member.trained_as: held_out[member.trained_as].scores})
        totals[member.features] = totals.get(member.features, 0) + scores
    return totals


class CalibratedSum(NamedTuple):
    """The calibration of some members' scores, before their biases, and the held-out rows' logits under it."""

    calibration: Calibration
    logits: Array

    def blend(self, built: Sequence[Built]) -> Blend:
        bias = self.calibration.bias + self.calibration.slopes * np.sum([part.bias for part in built], axis=0)
        return Blend([part.member for part in built], self.calibration._replace(bias=bias))


class Calibrator(NamedTuple):
    split: Split
    targets: HeldOutTargets
    rule: Rule

    def calibrate(self, scores: Mapping[str, Array]) -> "Calibrated":
        """Calibrate the sum of the kinds' scores. If some kinds are slow, calibrate the others alone too."""
        whole = self.calibrate_sum(scores.values())
        probabilities = self.probabilities(whole)
        held_out_score = (
            self.score(probabilities.answers(), self.split.task.target.metric) if self.targets.weights.any() else None
        )
        quick_scores = [scores[kind] for kind in scores if not registration(kind).is_slow]
        has_choice = 0 < len(quick_scores) < len(scores) and not self.split.recipe.no_cascade
        if not has_choice or len(whole.logits) < FEWEST_ROWS_FOR_CURVE:
            return Calibrated(self, whole, held_out_score)
        quick = self.calibrate_sum(quick_scores)
        gate = _gate(whole.calibration, self.probabilities(quick), probabilities)
        return Calibrated(self, whole, held_out_score, quick, gate)

    def calibrate_sum(self, parts: Iterable[Array]) -> CalibratedSum:
        """Fit one slope, an offset for each class, and a further slope for the classes of very few rows.

        An SVM cannot lift such a class's rows far above the others, so a small lead means much there.
        """
        scores, targets, scope = reduce(np.add, parts).astype(np.float32), self.targets, self.split.scope
        sizes, unit = self.split.task.target.positives.sizes, 1.0
        smallness, centre = np.zeros(len(sizes)), 0.0
        if np.count_nonzero(targets.weights) >= FEWEST_ROWS_FOR_CURVE:
            unit = min(spread(scores) / USUAL_SPREAD, 1)  # the prior expects margins; Naive Bayes's scores are smaller
            smallness = np.maximum(sizes, 2) ** -0.5
            smallness, centre = smallness - smallness.min(), float(scores.mean())
        terms = [scores / unit]
        if smallness.max() > LEAST_SMALLNESS:
            terms.append((scores - centre) / unit * targets.candidates.pick(smallness.astype(np.float32)[None]))
        fitted = regress(np.stack(terms), targets)
        if fitted.slopes.min() <= 0:
            fitted = regress(np.stack(terms := terms[:1]), targets)
        logits = fitted.logits(np.stack(terms), targets)
        further_slopes = fitted.slopes[1:].sum() / unit * smallness
        bias = scope.column_offsets(fitted.offsets) - further_slopes * centre + self._shifts()
        curve, multi_label = scope.curve(logits, targets), self.split.task.target.multi_label
        return CalibratedSum(Calibration(fitted.slopes[0] / unit + further_slopes, bias, curve, multi_label), logits)

    def _shifts(self) -> Array:
        return (self.split.recipe.favor_rare or 0) * self.split.task.rarity()

    def probabilities(self, calibrated: CalibratedSum) -> Probabilities:
        """Return those of the held-out rows."""
        shifts = self._shifts()
        last_steps, candidates = (
            calibrated.calibration._replace(slopes=np.ones(len(shifts)), bias=shifts),
            self.targets.candidates,
        )
        values = last_steps.probabilities(calibrated.logits, candidates)
        return Probabilities(values, self.split.task.target.n_classes, candidates, self.rule)

    def score(self, answers: Sequence[Sequence[int]], metric: str) -> float:
        truth = self.split.task.target.truth.between(0, len(answers))
        return score(metric, truth, Rows.of(answers))


class Calibrated(NamedTuple):
    """All of a model but its members."""

    calibrator: Calibrator
    whole: CalibratedSum
    held_out_score: float | None
    quick: CalibratedSum | None = None
    gate: float = 1.0

    def classifier(self, classes: Classes, built: Sequence[Built], metadata: Metadata) -> Classifier:
        scorer: Blend | Cascade = self.whole.blend(built)
        if self.quick:
            quick = self.quick.blend([part for part in built if not registration(part.member.kind).is_slow])
            scorer = Cascade(quick, scorer.whole, self.gate)
        metadata = metadata._replace(held_out_score=self.held_out_score)
        split, frequent = self.calibrator.split, self.calibrator.split.task.frequent
        if frequent and split.recipe.max_size:
            frequent = frequent.commonest(int(min(split.recipe.max_size / BYTES_A_FREQUENT_TEXT, len(frequent.keys))))
        return Classifier(classes, scorer, split.scope.shortlist, self.calibrator.rule, metadata, frequent)


def _gate(calibration: Calibration, quick: Probabilities, whole: Probabilities) -> float:
    """Return the least certainty from which the quick members' answers are as good as the whole blend's.

    A changed answer costs what the blend expects it to, which is steadier than counting the few that were wrong.
    """
    certainties = calibration.certainty(quick.values)
    is_same = Matching(Rows.of(whole.answers()), Rows.of(quick.answers())).right
    expected_loss = np.where(is_same, 0, 2 * calibration.certainty(whole.values) - 1)
    surest_first = np.argsort(-certainties, kind="stable")
    lost = np.cumsum(expected_loss[surest_first])
    too_costly = certainties[surest_first[lost > MOST_LOST * len(lost)]]
    return max(float(np.nextafter(too_costly.max(initial=0), 2)), LEAST_GATE)
