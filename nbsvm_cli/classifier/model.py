"""The classifier that `fit` makes, and its file."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from os import PathLike, fspath
from typing import Any

import numpy as np

from nbsvm_cli.classifier.arguments import MIN_SCORE, TOP, checked_texts
from nbsvm_cli.classifier.calibration import Calibration
from nbsvm_cli.classifier.explanation import Explanation, seen_in_training, split_score
from nbsvm_cli.classifier.features.member import Batch, Json, Member, loader_of
from nbsvm_cli.classifier.features.registry import registration
from nbsvm_cli.classifier.frequent import FrequentTexts
from nbsvm_cli.classifier.metadata import Metadata
from nbsvm_cli.classifier.probabilities import Probabilities, Rule
from nbsvm_cli.classifier.scoring import Blend, Cascade
from nbsvm_cli.classifier.shortlists.candidates import MOST_SCORES
from nbsvm_cli.classifier.shortlists.index import Shortlist
from nbsvm_cli.core.options import for_python
from nbsvm_cli.core.parallel import available_cores, ordered_map
from nbsvm_cli.core.rows import Array
from nbsvm_cli.formats import container
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.files import Input
from nbsvm_cli.text.labels import Classes
from nbsvm_cli.text.tokens import batches

MOST_SLOW_TEXTS = 128  # of one batch, so that a short file keeps all cores busy


class Classifier:
    """Labels texts. Nothing changes it once made, so any number of threads may share one."""

    def __init__(
        self,
        classes: Classes,
        scorer: Blend | Cascade,
        shortlist: Shortlist | None,
        rule: Rule,
        metadata: Metadata,
        frequent: FrequentTexts | None,
    ) -> None:
        self.classes, self.scorer, self.shortlist, self.rule, self.metadata = classes, scorer, shortlist, rule, metadata
        self.frequent = frequent
        self._is_slow = any(registration(member.kind).is_slow for member in self.members)
        self._threads: int | None = None

    @property
    def members(self) -> Sequence[Member]:
        return self.scorer.whole.members

    def with_threads(self, threads: int | None) -> "Classifier":
        """Return the model, to spread each call's texts over this many threads, or over all cores."""
        model = copy(self)
        model._threads = threads
        return model

    def on_threads(self, threads: int) -> tuple["Classifier", int]:
        """Return the model, and how many threads should call it, for this many to be at work on blocks of texts.

        Only a slow model gains from spreading a single block over threads.
        """
        return (self.with_threads(threads), 1) if self._is_slow else (self.with_threads(1), threads)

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
            top = None if top is None else TOP.check(top)
            min_score = MIN_SCORE.check(min_score)
        probabilities, names = self.probabilities(self._texts(texts)), self.classes.names
        counts = probabilities.counts() if top is None else np.full(len(probabilities.values), top)
        classes, values = probabilities.top(int(counts.max(initial=1)))
        if top is None and not self.multi_label:
            best = zip(classes[:, 0].tolist(), values[:, 0].tolist(), strict=True)
            pairs = [(names[label] if value >= min_score else None, value) for label, value in best]
            return pairs if scores else [name for name, _ in pairs]
        counts = np.minimum(counts, (values >= min_score).sum(axis=1))
        answers = []
        for ranked, row_values, count in zip(classes.tolist(), values.tolist(), counts.tolist(), strict=True):
            labels = [names[label] for label in ranked[:count]]
            answers.append(list(zip(labels, row_values, strict=False)) if scores else labels)
        return answers

    def _texts(self, texts: Iterable[str]) -> list[str]:
        return checked_texts(texts, TextOptions(trained=self.metadata.reading))

    def predict_proba(self, texts: Iterable[str]) -> Array:
        """Return (n_texts, n_labels) calibrated probabilities."""
        return self.probabilities(self._texts(texts)).dense()

    def explain(self, text: str, label: str | None = None) -> Explanation:
        """Return the contributions to the text's score for a label, by default its likeliest."""
        if not isinstance(text, str):
            raise TypeError(f"text must be one string, not {type(text).__name__}.")
        probabilities = self.probabilities([text])
        position = int(probabilities.top(1)[0][0, 0]) if label is None else self.classes.position(str(label))
        if position is None:
            raise ValueError(f"label {label!r} is none of the model's.")
        return self._explanation(text, position, probabilities)

    def explain_answers(self, text: str) -> Iterator[Explanation]:
        """Explain each label that the text gets, or if it gets none its likeliest."""
        probabilities = self.probabilities([text])
        for label in probabilities.answers()[0] or probabilities.top(1)[0][0].tolist():
            yield self._explanation(text, label, probabilities)

    def _explanation(self, text: str, label: int, probabilities: Probabilities) -> Explanation:
        batch, probability = self._batch([text]), float(probabilities.of(label)[0])
        contributions, bias = split_score(self.scorer.deciding(batch), text, label)
        if self.frequent:
            contributions += seen_in_training(float(self._by_scores(batch).of(label)[0]), probability)
        contributions.sort(key=lambda part: -abs(part.value))
        score = bias + sum(part.value for part in contributions)
        return Explanation(self.classes.names[label], probability, score, bias, contributions)

    def probabilities(self, texts: Sequence[str]) -> Probabilities:
        most = MOST_SCORES // len(self.shortlist.fillers if self.shortlist else self.classes) + 1
        most = min(most, MOST_SLOW_TEXTS) if self._is_slow else most
        threads = (self._threads or available_cores()) if len(texts) > 1 else 1
        runs = (run[start : start + most] for run in batches(texts) for start in range(0, len(run) or 1, most))
        return Probabilities.stack(list(ordered_map(self._probabilities, runs, threads)))

    def _probabilities(self, texts: Sequence[str]) -> Probabilities:
        batch = self._batch(texts)
        probabilities = self._by_scores(batch)
        return self.frequent.applied(batch, probabilities) if self.frequent else probabilities

    def _by_scores(self, batch: Batch) -> Probabilities:
        return Probabilities(self.scorer.probabilities(batch), len(self.classes), batch.candidates, self.rule)

    def _batch(self, texts: Sequence[str]) -> Batch:
        batch = Batch(texts)
        if self.shortlist:
            batch.candidates = self.shortlist.candidates(batch)
        return batch

    def describe(self) -> list[dict[str, Json]]:
        return [{"kind": member.kind, **member.describe()} for member in self.members]

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model. The path gets the whole file, or stays as it was."""
        container.save(fspath(path), "classifier", *self._to_stored())

    def size(self) -> int:
        """Return the bytes of the model's file."""
        return container.size("classifier", *self._to_stored())

    def _to_stored(self) -> tuple[dict[str, Any], dict[str, Array]]:
        curve, arrays = self.scorer.whole.calibration.to_stored()
        meta: dict[str, Any] = {
            "classes": self.classes.to_stored(),
            "rule": self.rule._asdict(),
            "curve": curve,
            "metadata": self.metadata._asdict(),
            "parts": [],
        }
        for number, member in enumerate(self.members):
            settings, member_arrays = member.to_stored()
            meta["parts"].append({"kind": member.kind, "settings": settings})
            arrays |= container.nested(f"part{number}", member_arrays)
        if self.shortlist:
            meta["shortlist"], shortlist_arrays = self.shortlist.to_stored()
            arrays |= container.nested("shortlist", shortlist_arrays)
        if self.frequent:
            meta["frequent"], frequent_arrays = self.frequent.to_stored()
            arrays |= container.nested("frequent", frequent_arrays)
        if isinstance(self.scorer, Cascade):
            curve, quick_arrays = self.scorer.quick.calibration.to_stored()
            meta["cascade"] = {"gate": self.scorer.gate, "curve": curve}
            arrays |= container.nested("cascade", quick_arrays)
        return meta, arrays

    @classmethod
    def load(cls, source: Input) -> "Classifier":
        return container.load(source, {"classifier": cls.from_stored})

    @classmethod
    def from_stored(cls, meta: Mapping[str, Any], arrays: Mapping[str, Array]) -> "Classifier":
        classes, rule = Classes.from_stored(meta["classes"]), Rule.from_stored(meta["rule"])
        multi_label = rule.threshold is not None
        n_columns = 1 if len(classes) == 2 and not multi_label else len(classes)

        def member(number: int, part: Mapping[str, Any]) -> Member:
            member_arrays = container.within(f"part{number}", arrays)
            return loader_of(part["kind"]).load(part["kind"], part["settings"], member_arrays, n_columns)

        def blend(members: Sequence[Member], curve: Sequence[float], calibration: Mapping[str, Array]) -> Blend:
            if not members or len(classes) < (1 if multi_label else 2):
                raise ValueError("the model is incomplete")
            return Blend(members, Calibration.from_stored(curve, calibration, n_columns, multi_label))

        members = [member(*numbered) for numbered in enumerate(meta["parts"])]
        scorer: Blend | Cascade = blend(members, meta["curve"], arrays)
        if cascade := meta.get("cascade"):
            quick = [member for member in members if not registration(member.kind).is_slow]
            first = blend(quick, cascade["curve"], container.within("cascade", arrays))
            scorer = Cascade(first, scorer.whole, float(cascade["gate"]))
        shortlist = Shortlist.of_model(meta, arrays, n_columns)
        frequent = None
        if "frequent" in meta:
            frequent = FrequentTexts.from_stored(meta["frequent"], container.within("frequent", arrays), len(classes))
        return cls(classes, scorer, shortlist, rule, Metadata.from_stored(meta["metadata"]), frequent)
