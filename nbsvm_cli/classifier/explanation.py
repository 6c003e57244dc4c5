"""`explain`: the n-grams behind a class, and behind one document's score."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nbsvm_cli.classifier.model import Classifier, decide
from nbsvm_cli.core.rows import Array
from nbsvm_cli.text import tokens
from nbsvm_cli.text.ngrams import CHARACTER_KIND, display_name

MOST_CHARACTERS_HIGHLIGHTED = 20_000


class Contribution(NamedTuple):
    """`pattern` is the n-gram as it stands among the document's tokens, each of which is between spaces."""

    name: str
    value: float
    pattern: bytes


class Explanation(NamedTuple):
    """Why a text got a label. The contributions, largest first, and the bias add up to `score`, the label's logit."""

    label: str
    probability: float
    score: float
    bias: float
    contributions: list[Contribution]

    def summary(self, top: int) -> list[tuple[str, float]]:
        """Return the `top` contributions, then the rest as one, and the bias."""
        rest = self.contributions[top:]
        others = [(f"({len(rest)} other n-grams)", sum(each.value for each in rest))] if rest else []
        return [*((each.name, each.value) for each in self.contributions[:top]), *others, ("(bias)", self.bias)]


def _column_and_sign(model: Classifier, label: int) -> tuple[int, int]:
    return (0, 1 if label else -1) if len(model.bias) == 1 else (label, 1)


def strongest_ngrams(model: Classifier, top: int) -> Iterator[tuple[str, list[tuple[str, float]]]]:
    """Yield each class with the n-grams that raise its score most, and their weights."""
    vocabulary = model.vocabulary
    words, word_scores = (
        model.parts[0].features.word_scores(model.parts[0].effects) if vocabulary is None else ([], None)
    )
    found = []
    for label in range(len(model.classes)):
        column, sign = _column_and_sign(model, label)
        if word_scores is None:
            weights = sign * np.sum(
                [np.pad(part.effects[:, column], (0, 1)).take(part.column_of[:-1]) for part in model.parts], axis=0
            )
        else:
            weights = sign * word_scores[:, column]
        floor = np.partition(weights, -min(top, len(weights)))[-min(top, len(weights))]
        best = np.flatnonzero((weights >= floor) & (weights > 0))
        best = best[np.argsort(-weights[best], kind="stable")[:top]]
        found.append((best, weights[best].tolist()))
    numbers = np.concatenate([best for best, _ in found])
    names = iter([words[number] for number in numbers] if vocabulary is None else vocabulary.names(numbers))
    for name, (_, values) in zip(model.classes.names, found, strict=True):
        yield name, [(next(names), value) for value in values]


def explain(model: Classifier, text: str) -> Iterator[Explanation]:
    """Yield an explanation for each label that the text gets."""
    logits = model.logits([text])
    chances = model.calibrated(logits)
    for label in decide(chances, model.threshold)[0]:
        column, sign = _column_and_sign(model, label)
        found = [each._replace(value=sign * each.value) for each in _contributions(model, text, column) if each.value]
        found.sort(key=lambda each: -abs(each.value))
        score, bias = sign * float(logits[0, column]), sign * float(model.bias[column])
        yield Explanation(model.classes.names[label], float(chances[0, label]), score, bias, found)


def _contributions(model: Classifier, text: str, column: int) -> Iterator[Contribution]:
    if model.vocabulary is None:
        for word, value in model.parts[0].features.word_contributions(text, model.parts[0].effects[:, column]):
            yield Contribution(word, value, f" {word} ".encode())
        return
    scan = model.vocabulary.ngrams.scan([text])
    counts, spaced = model.vocabulary.look_up(scan), scan.text.tobytes()
    values: Array = np.sum([part.contributions(counts, column) for part in model.parts], axis=0)
    for (start, end, kind), value in zip(scan.spans.tolist(), values.tolist(), strict=True):
        pattern = spaced[start - 1 : end + 1] if kind < CHARACTER_KIND else spaced[start:end]
        yield Contribution(display_name(spaced[start:end].decode(), kind), value, pattern)


def highlights(model: Classifier, text: str, explanation: Explanation) -> Iterator[tuple[str, float]]:
    """Cut the text, as it was written, into pieces, each with its token's share of the contributions."""
    mode = model.parts[0].features.model.tokens if model.vocabulary is None else model.vocabulary.ngrams.tokens
    shown = text[:MOST_CHARACTERS_HIGHLIGHTED]
    cut = tokens.cut([shown], mode)
    spaced = cut.text[: cut.starts[-1] + 1].tobytes()
    is_letter, by_byte = np.frombuffer(spaced, np.uint8) != ord(" "), np.zeros(len(spaced))
    for _, value, pattern in explanation.contributions:
        places = list(_occurrences(spaced, pattern))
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
