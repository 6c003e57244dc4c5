"""`explain`: the n-grams behind a class, and behind one document's score."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nbsvm_cli.classifier.features.protocol import ENCODER_SHARE, Contribution
from nbsvm_cli.classifier.model import Classifier
from nbsvm_cli.classifier.probabilities import Probabilities
from nbsvm_cli.text import tokens

MOST_CHARACTERS_HIGHLIGHTED = 20_000


class Explanation(NamedTuple):
    """Why a text got a label. The contributions, largest first, and the bias add up to `score`, the label's logit."""

    label: str
    probability: float
    score: float
    bias: float
    contributions: list[Contribution]

    def summary(self, top: int) -> list[tuple[str, float]]:
        """Return the `top` contributions and any encoder's, then the rest as one, and the bias."""
        shown = self.contributions[:top] + [each for each in self.contributions[top:] if each.name == ENCODER_SHARE]
        rest = [each for each in self.contributions[top:] if each.name != ENCODER_SHARE]
        others = [(f"({len(rest)} other n-grams)", sum(each.value for each in rest))] if rest else []
        return [*((each.name, each.value) for each in shown), *others, ("(bias)", self.bias)]


def _is_binary(model: Classifier) -> bool:
    return len(model.classes) == 2 and not model.multi_label


def strongest_ngrams(model: Classifier, top: int) -> Iterator[tuple[str, list[tuple[str, float]]]]:
    """Yield each class with the n-grams that raise its score most, and their weights."""
    by_class = (
        lists
        for sign in ((-1, 1) if _is_binary(model) else (1,))
        for lists in zip(*(member.strongest(top, sign) for member in model.members), strict=True)
    )
    for label, lists in zip(model.classes.names, by_class, strict=True):
        weights: dict[str, float] = {}
        for name, weight in (pair for own in lists for pair in own):
            weights[name] = weights.get(name, 0) + model.calibration.slope * weight
        yield label, sorted(weights.items(), key=lambda pair: -pair[1])[:top]


def explain(model: Classifier, text: str) -> Iterator[Explanation]:
    """Yield an explanation for each label that the text gets, or if it gets none for its likeliest."""
    found = model.probabilities([text])
    for label in found.answers()[0] or found.top(1)[0][0].tolist():
        yield explain_label(model, text, label, found)


def explain_label(model: Classifier, text: str, label: int, found: Probabilities) -> Explanation:
    column, sign = (0, 1 if label else -1) if _is_binary(model) else (label, 1)
    members, calibration = model.branch(text)
    by_name: dict[str, Contribution] = {}
    for each in (each for member in members for each in member.contributions(text, column) if each.value):
        earlier = by_name[each.name].value if each.name in by_name else 0.0
        by_name[each.name] = each._replace(value=earlier + sign * calibration.slope * each.value)
    contributions = sorted(by_name.values(), key=lambda each: -abs(each.value))
    bias = sign * float(calibration.bias[column])
    score = bias + sum(each.value for each in contributions)
    return Explanation(model.classes.names[label], float(found.of(label)[0]), score, bias, contributions)


def highlights(model: Classifier, text: str, explanation: Explanation) -> Iterator[tuple[str, float]]:
    """Cut the text, as it was written, into pieces, each with its token's share of the contributions."""
    mode = next((str(member["tokens"]) for member in model.describe() if "tokens" in member), "word")
    shown = text[:MOST_CHARACTERS_HIGHLIGHTED]
    cut = tokens.cut([shown], mode)
    spaced = cut.text[: cut.starts[-1] + 1].tobytes()
    is_letter, by_byte = np.frombuffer(spaced, np.uint8) != ord(" "), np.zeros(len(spaced))
    for _, value, pattern in explanation.contributions:
        places = list(_occurrences(spaced, pattern)) if pattern else []
        for place in places:
            by_byte[place : place + len(pattern)] += value / len(places) / len(pattern.replace(b" ", b""))
    shares = np.add.reduceat(by_byte * is_letter, cut.starts[:-1]) if len(cut.starts) > 1 else np.empty(0)

    # Normalising changes lengths, so measure each character, with its combining marks, by the bytes it becomes.
    starts = [at for at, character in enumerate(shown) if not at or not tokens.joins_previous(character)]
    clusters = [shown[start:end] for start, end in pairwise([*starts, len(shown)])]
    pieces = tokens.cut(clusters, mode)
    before = pieces.starts[pieces.indptr] - pieces.indptr
    token_starts = cut.starts[:-1] - np.arange(len(shares))
    owners = np.where(np.diff(before) > 0, np.searchsorted(token_starts, before[:-1], side="right") - 1, -1)
    changes = [*np.flatnonzero(np.diff(owners, prepend=-2)).tolist(), len(owners)]
    for start, end in pairwise(changes):
        yield "".join(clusters[start:end]), float(shares[owners[start]]) if owners[start] >= 0 else 0.0
    if rest := text[len(shown) :]:
        yield rest, 0.0


def _occurrences(text: bytes, pattern: bytes) -> Iterator[int]:
    place = -1
    while (place := text.find(pattern, place + 1)) >= 0:
        yield place
