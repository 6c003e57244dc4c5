"""`explain`: the n-grams behind a class, and behind one document's score."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from nbsvm_cli.classifier.features.member import Contribution
from nbsvm_cli.classifier.scoring import Blend


class Explanation(NamedTuple):
    """Why a text got a label. The contributions, largest first, and the bias add up to `score`, the label's logit."""

    label: str
    probability: float
    score: float
    bias: float
    contributions: list[Contribution]

    def summary(self, top: int) -> list[tuple[str, float]]:
        """Return the `top` contributions and those of whole members, then the other n-grams as one, and the bias."""
        shown = self.contributions[:top] + [part for part in self.contributions[top:] if part.is_summary]
        rest = [part for part in self.contributions[top:] if not part.is_summary]
        others = [(f"({len(rest)} other n-grams)", sum(part.value for part in rest))] if rest else []
        return [*((part.name, part.value) for part in shown), *others, ("(bias)", self.bias)]


def _is_binary(blend: Blend) -> bool:
    return len(blend.calibration.bias) == 1 and not blend.calibration.multi_label


def strongest_ngrams(blend: Blend, top: int) -> Iterator[list[tuple[str, float]]]:
    """Yield for each class the n-grams that raise its score most, with their weights."""
    for sign in (-1, 1) if _is_binary(blend) else (1,):
        strongest = (member.strongest(top, sign) for member in blend.members)
        for slope, *by_member in zip(blend.calibration.slopes.tolist(), *strongest, strict=True):
            weights: dict[str, float] = {}
            for name, weight in (pair for pairs in by_member for pair in pairs):
                weights[name] = weights.get(name, 0) + slope * weight
            yield sorted(weights.items(), key=lambda pair: -pair[1])[:top]


def split_score(blend: Blend, text: str, label: int) -> tuple[list[Contribution], float]:
    """Return the contributions to a label's logit, and its bias."""
    column, sign = (0, 1 if label else -1) if _is_binary(blend) else (label, 1)
    slope, by_name = sign * float(blend.calibration.slopes[column]), dict[str, Contribution]()
    for part in (part for member in blend.members for part in member.contributions(text, column) if part.value):
        earlier = by_name[part.name].value if part.name in by_name else 0.0
        by_name[part.name] = part._replace(value=earlier + slope * part.value)
    return list(by_name.values()), sign * float(blend.calibration.bias[column])


def seen_in_training(by_scores: float, answered: float) -> list[Contribution]:
    """Return how far a frequent text's own labels moved a probability, in logits, if they did."""
    if answered == by_scores:
        return []
    before, after = (math.log(max(share, 1e-15) / max(1 - share, 1e-15)) for share in (by_scores, answered))
    return [Contribution("(seen in training)", after - before)]
