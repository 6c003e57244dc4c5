"""The classifier that `fit` makes, and its file."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from nbsvm_cli.classifier.calibration import Curve, probabilities
from nbsvm_cli.classifier.features.parts import NgramPart, ScdvPart
from nbsvm_cli.classifier.metadata import Metadata
from nbsvm_cli.classifier.probabilities import Probabilities
from nbsvm_cli.core.rows import Array
from nbsvm_cli.formats import container
from nbsvm_cli.formats.files import Input
from nbsvm_cli.text.labels import Classes
from nbsvm_cli.text.tokens import batches
from nbsvm_cli.text.vocabulary import Vocabulary


class Classifier:
    """Labels texts. Nothing changes it once made, so any number of threads may share one.

    The parts' scores and `bias` add up to logits, a column per class, or one column for the second of two classes.
    They are NgramParts, or without a vocabulary one ScdvPart.
    `threshold` is the probability from which a label is given, if rows can have several, and else None.
    """

    def __init__(
        self,
        classes: Classes,
        vocabulary: Vocabulary | None,
        parts: Sequence[Any],
        bias: Array,
        curve: Curve,
        threshold: float | None,
        metadata: Metadata,
    ) -> None:
        self.classes, self.vocabulary, self.parts, self.bias = classes, vocabulary, parts, bias
        self.curve, self.threshold, self.metadata = curve, threshold, metadata

    @property
    def labels(self) -> list[str]:
        """The labels, in the order of the columns of `predict_proba`."""
        return list(self.classes.names)

    @property
    def multi_label(self) -> bool:
        return self.threshold is not None

    def predict(self, texts: Iterable[str], *, scores: bool = False) -> list[Any]:
        """Return each text's label, or with `scores` its (label, probability); for multi-label, lists of those."""
        chances, names = self.predict_proba(texts), self.classes.names
        answers: list[list[Any]] = [
            [(names[label], float(chances[row, label])) if scores else names[label] for label in labels]
            for row, labels in enumerate(decide(chances, self.threshold))
        ]
        return answers if self.multi_label else [answer[0] for answer in answers]

    def predict_proba(self, texts: Iterable[str]) -> Array:
        """Return (n_texts, n_labels) calibrated probabilities."""
        listed = list(texts)
        if isinstance(texts, str) or not all(isinstance(text, str) for text in listed):
            raise TypeError("texts must be a list of strings. For one text, pass [text].")
        logits = [self.logits(batch) for batch in batches(listed)]
        return self.calibrated(logits[0] if len(logits) == 1 else np.concatenate(logits))

    def probabilities(self, texts: Sequence[str]) -> Probabilities:
        return Probabilities(self.predict_proba(texts), len(self.classes), None, self.threshold)

    def calibrated(self, logits: Array) -> Array:
        return class_probabilities(logits if self.curve == (1, 1) else self.curve.bend(logits), self.multi_label)

    def logits(self, texts: Sequence[str]) -> Array:
        if self.vocabulary is None:
            return sum((part.scores(texts) for part in self.parts), self.bias)
        counts = self.vocabulary.look_up(self.vocabulary.ngrams.scan(texts))
        return sum((part.scores(counts) for part in self.parts), self.bias)

    def save(self, path: str, *, compact: bool = False) -> None:
        """Write the model. `compact` stores weights in 8 bits."""
        meta: dict[str, Any] = {"classes": self.classes.to_stored(), "threshold": self.threshold, "parts": []}
        arrays = {"bias": self.bias}
        if self.vocabulary is not None:
            meta["vocabulary"], own = self.vocabulary.to_stored()
            arrays |= container.nested("vocabulary", own)
        for number, part in enumerate(self.parts):
            settings, own = part.to_stored(compact=compact)
            meta["parts"].append(settings)
            arrays |= container.nested(f"part{number}", own)
        container.save(path, "classifier", meta | {"curve": self.curve, "metadata": self.metadata._asdict()}, arrays)

    @classmethod
    def load(cls, source: Input) -> "Classifier":
        return container.load(source, {"classifier": cls._from_stored})

    @classmethod
    def _from_stored(cls, meta: dict[str, Any], arrays: dict[str, Array]) -> "Classifier":
        classes = Classes.from_stored(meta["classes"])
        threshold = None if meta["threshold"] is None else float(meta["threshold"])
        width = 1 if len(classes) == 2 and threshold is None else len(classes)
        vocabulary = None
        if "vocabulary" in meta:
            vocabulary = Vocabulary.from_stored(meta["vocabulary"], container.within("vocabulary", arrays))
        parts: list[NgramPart | ScdvPart] = []
        for number, settings in enumerate(meta["parts"]):
            own = container.within(f"part{number}", arrays)
            if vocabulary is None:
                parts.append(ScdvPart.from_stored(settings, own, width))
            else:
                parts.append(NgramPart.from_stored(settings, own, len(vocabulary), width))
        old, curve = meta.get("notes"), Curve(*map(float, meta["curve"]))
        reading = old and {"text": old["text_columns"], "label": old["label_column"], "label_sep": old["label_sep"]}
        metadata = Metadata(old["options"], reading or {}) if old else Metadata.from_stored(meta["metadata"])
        if len(classes) < 2 or not parts:
            raise ValueError("the model is incomplete")
        return cls(
            classes, vocabulary, parts, container.checked(arrays["bias"], np.float64, width), curve, threshold, metadata
        )


def class_probabilities(logits: Array, multi: bool) -> Array:
    """Return a probability per class, also where two classes share one logit."""
    if logits.shape[1] == 1:
        return probabilities(logits * [-1, 1], exclusive=False)
    return probabilities(logits, exclusive=not multi)


def chosen(chances: Array, threshold: float | None) -> Array:
    """Return (n_rows, n_classes) booleans: each row's best label, and with a threshold all others that reach it."""
    given = np.zeros(chances.shape, bool) if threshold is None else chances >= threshold
    given[np.arange(len(chances)), chances.argmax(axis=1)] = True
    return given


def decide(chances: Array, threshold: float | None, top: int | None = None) -> list[list[int]]:
    """Return each row's `chosen` labels, or its `top` ones, best first."""
    if top == 1 or (top is None and threshold is None):
        return chances.argmax(axis=1)[:, None].tolist()
    counts = [top] * len(chances) if top else chosen(chances, threshold).sum(axis=1).tolist()
    ranked = np.argsort(-chances, axis=1, kind="stable")[:, : max(counts, default=0)].tolist()
    return [labels[:count] for labels, count in zip(ranked, counts, strict=True)]
