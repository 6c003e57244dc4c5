"""The classifier that `fit` makes, and its file."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from nbsvm_cli.classifier.arguments import checked_texts
from nbsvm_cli.classifier.calibration import Calibration, Cascade, certainty
from nbsvm_cli.classifier.features.protocol import Batch, Json, Member
from nbsvm_cli.classifier.features.registry import kind_of
from nbsvm_cli.classifier.metadata import Metadata
from nbsvm_cli.classifier.probabilities import Probabilities, Rule
from nbsvm_cli.classifier.shortlist import Shortlist
from nbsvm_cli.core.options import FRACTION, Option, Whole, for_python
from nbsvm_cli.core.parallel import available_cores, ordered_map
from nbsvm_cli.core.rows import Array
from nbsvm_cli.formats import container
from nbsvm_cli.formats.files import Input
from nbsvm_cli.text.labels import Classes
from nbsvm_cli.text.tokens import batches

if TYPE_CHECKING:
    from nbsvm_cli.classifier.explanation import Explanation

MOST_SCORES = 1 << 18  # of one batch, so that they stay in the cache
MOST_COSTLY_TEXTS = 128  # of one batch, so that a short file keeps all cores busy


class Branch(NamedTuple):
    """The members that answer a text, and their calibration."""

    members: Sequence[Member]
    calibration: Calibration


class Classifier:
    """Labels texts. Nothing changes it once made, so any number of threads may share one.

    The members' scores add up: a column per class, one for the second of two classes, or with a `shortlist` one for
    each of the text's candidates.
    """

    def __init__(
        self,
        classes: Classes,
        members: Sequence[Member],
        calibration: Calibration,
        rule: Rule,
        metadata: Metadata,
        shortlist: Shortlist | None = None,
        cascade: Cascade | None = None,
    ) -> None:
        self.classes, self.members, self.calibration, self.rule = classes, members, calibration, rule
        self.metadata, self.shortlist, self.cascade = metadata, shortlist, cascade
        self._threads: int | None = None

    @property
    def _is_costly(self) -> bool:
        return any(kind_of(member.kind).costly for member in self.members)

    def with_threads(self, threads: int | None) -> "Classifier":
        """Return the model, to spread each call's texts over this many threads, or over all cores."""
        model = copy(self)
        model._threads = threads
        return model

    def on_threads(self, threads: int) -> tuple["Classifier", int]:
        """Return the model, and how many threads should call it, for this many to be at work on blocks of texts.

        Only a costly model gains from spreading one block over threads of its own.
        """
        return (self.with_threads(threads), 1) if self._is_costly else (self.with_threads(1), threads)

    def __repr__(self) -> str:
        kinds = ", ".join(dict.fromkeys(member.kind for member in self.members))
        return f"<nbsvm classifier of {len(self.classes):,} labels: {kinds}>"

    @property
    def labels(self) -> list[str]:
        """The labels, in the order of the columns of `predict_proba`."""
        return list(self.classes.names)

    @property
    def multi_label(self) -> bool:
        return self.rule.threshold is not None

    @property
    def threshold(self) -> float | None:
        return self.rule.threshold

    def predict(
        self, texts: Iterable[str], *, scores: bool = False, top: int | None = None, min_score: float = 0.0
    ) -> list[Any]:
        """Return each text's label, or with `scores` its (label, probability); with `top` or several labels, lists.

        A label less probable than `min_score` is left out of a list, and is else None.
        """
        with for_python():
            top = None if top is None else Option("top", Whole(1), "").check(top)
            min_score = Option("min_score", FRACTION, "").check(min_score)
        found, names = self.probabilities(checked_texts(texts)), self.classes.names
        counts = found.counts() if top is None else np.full(len(found.values), top)
        classes, values = found.top(int(counts.max(initial=1)))
        if top is None and not self.multi_label:
            best = zip(classes[:, 0].tolist(), values[:, 0].tolist(), strict=True)
            pairs = [(names[label] if value >= min_score else None, value) for label, value in best]
            return pairs if scores else [name for name, _ in pairs]
        counts = np.minimum(counts, (values >= min_score).sum(axis=1))
        return [
            [
                (names[label], value) if scores else names[label]
                for label, value in zip(own[:count], own_values, strict=False)
            ]
            for own, own_values, count in zip(classes.tolist(), values.tolist(), counts.tolist(), strict=True)
        ]

    def predict_proba(self, texts: Iterable[str]) -> Array:
        """Return (n_texts, n_labels) calibrated probabilities."""
        return self.probabilities(checked_texts(texts)).dense()

    def explain(self, text: str, label: str | None = None) -> "Explanation":
        """Return the contributions to the text's score for a label, by default its likeliest."""
        from nbsvm_cli.classifier.explanation import explain_label

        if not isinstance(text, str):
            raise TypeError(f"text must be one string, not {type(text).__name__}.")
        found = self.probabilities([text])
        position = int(found.top(1)[0][0, 0]) if label is None else self.classes.position(str(label))
        if position is None:
            raise ValueError(f"label {label!r} is none of the model's.")
        return explain_label(self, text, position, found)

    def probabilities(self, texts: Sequence[str]) -> Probabilities:
        most = MOST_SCORES // len(self.shortlist.fillers if self.shortlist else self.classes) + 1
        most = min(most, MOST_COSTLY_TEXTS) if self._is_costly else most
        threads = (self._threads or available_cores()) if len(texts) > 1 else 1
        runs = (run[start : start + most] for run in batches(texts) for start in range(0, len(run) or 1, most))
        return Probabilities.stack(list(ordered_map(self._probabilities, map(Batch, runs), threads)))

    def _probabilities(self, batch: Batch) -> Probabilities:
        candidates = self.shortlist.candidates(batch) if self.shortlist else None
        first = self._first_branch
        scores = _summed(first.members, batch, candidates)
        values = first.calibration.probabilities(scores, candidates, self.multi_label)
        if self.cascade and len(unsure := np.flatnonzero(certainty(values, self.multi_label) < self.cascade.gate)):
            costly = [member for member in self.members if kind_of(member.kind).costly]
            rest, own = (
                Batch([batch.texts[row] for row in unsure.tolist()]),
                None if candidates is None else candidates[unsure],
            )
            scores = scores[unsure] + _summed(costly, rest, own)
            values[unsure] = self.calibration.probabilities(scores, own, self.multi_label)
        return Probabilities(values, len(self.classes), candidates, *self.rule)

    @property
    def _first_branch(self) -> Branch:
        if self.cascade is None:
            return Branch(self.members, self.calibration)
        return Branch([member for member in self.members if not kind_of(member.kind).costly], self.cascade.calibration)

    def branch(self, text: str) -> Branch:
        """Return the part of the model that answers this text."""
        first = self._first_branch
        if self.cascade is None:
            return first
        batch = Batch([text])
        candidates = self.shortlist.candidates(batch) if self.shortlist else None
        values = first.calibration.probabilities(
            _summed(first.members, batch, candidates), candidates, self.multi_label
        )
        is_sure = certainty(values, self.multi_label)[0] >= self.cascade.gate
        return first if is_sure else Branch(self.members, self.calibration)

    def describe(self) -> list[dict[str, Json]]:
        return [{"kind": member.kind, **member.describe()} for member in self.members]

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model. The path gets the whole file, or stays as it was."""
        container.save(fspath(path), "classifier", *self._to_stored())

    def size(self) -> int:
        """Return the bytes of the model's file."""
        return container.size("classifier", *self._to_stored())

    def _to_stored(self) -> tuple[dict[str, Any], dict[str, Array]]:
        meta: dict[str, Any] = {
            "classes": self.classes.to_stored(),
            "rule": self.rule._asdict(),
            "calibration": self.calibration.to_stored(),
            "metadata": self.metadata._asdict(),
            "parts": [],
        }
        arrays = {"bias": self.calibration.bias}
        for number, member in enumerate(self.members):
            settings, own = member.to_stored()
            meta["parts"].append({"kind": member.kind, "settings": settings})
            arrays |= container.nested(f"part{number}", own)
        if self.shortlist:
            meta["shortlist"], own = self.shortlist.to_stored()
            arrays |= container.nested("shortlist", own)
        if self.cascade:
            meta["cascade"] = {"gate": self.cascade.gate, "calibration": self.cascade.calibration.to_stored()}
            arrays["cascade.bias"] = self.cascade.calibration.bias
        return meta, arrays

    @classmethod
    def load(cls, source: Input) -> "Classifier":
        return container.load(source, {"classifier": cls.from_stored})

    @classmethod
    def from_stored(cls, meta: Mapping[str, Any], arrays: Mapping[str, Array]) -> "Classifier":
        classes, rule = Classes.from_stored(meta["classes"]), Rule.from_stored(meta["rule"])
        n_columns = 1 if len(classes) == 2 and rule.threshold is None else len(classes)
        members = [
            kind_of(part["kind"]).load(
                part["kind"], part["settings"], container.within(f"part{number}", arrays), n_columns
            )
            for number, part in enumerate(meta["parts"])
        ]
        if len(classes) < (2 if rule.threshold is None else 1) or not members:
            raise ValueError("the model is incomplete")

        def calibration(numbers: Sequence[float], bias: Array) -> Calibration:
            return Calibration.from_stored(numbers, container.checked(bias, np.float64, n_columns))

        shortlist = cascade = None
        if "shortlist" in meta:
            shortlist = Shortlist.from_stored(meta["shortlist"], container.within("shortlist", arrays), n_columns)
        elif any(".by_class." in name for name in arrays):
            raise ValueError("the weights need a shortlist")
        if own := meta.get("cascade"):
            cascade = Cascade(float(own["gate"]), calibration(own["calibration"], arrays["cascade.bias"]))
            if len({kind_of(member.kind).costly for member in members}) < 2:
                raise ValueError("the cascade has nothing to choose between")
        whole = calibration(meta["calibration"], arrays["bias"])
        return cls(classes, members, whole, rule, Metadata.of_model(meta), shortlist, cascade)


def _summed(members: Sequence[Member], batch: Batch, candidates: Array | None) -> Array:
    total = members[0].scores(batch, candidates)
    for member in members[1:]:
        total += member.scores(batch, candidates)
    return total
