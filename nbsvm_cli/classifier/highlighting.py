"""Sharing an explanation's contributions among the pieces of its text, for `explain --html`."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from nbsvm_cli.classifier.explanation import Explanation
from nbsvm_cli.classifier.model import Classifier
from nbsvm_cli.text import tokens

MOST_CHARACTERS_HIGHLIGHTED = 20_000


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
    shares = np.add.reduceat(np.where(is_letter, by_byte, 0), cut.starts[:-1]) if len(cut.starts) > 1 else np.empty(0)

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
