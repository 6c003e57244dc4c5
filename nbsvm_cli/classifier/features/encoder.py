"""A sentence encoder as a feature kind. Beta 0 is the gap to the nearest example, and beta 1 an SVM on the vectors."""

import re
from collections.abc import Sequence
from typing import cast

import numpy as np

from nbsvm_cli.classifier.features.encoder_member import EncoderMember, KnownVectors
from nbsvm_cli.classifier.features.neighbours import Neighbours
from nbsvm_cli.classifier.features.protocol import Built, Context, Storage
from nbsvm_cli.classifier.recipe import MemberSettings, Recipe
from nbsvm_cli.classifier.training.linear import Trained, Weighted, train_linear
from nbsvm_cli.classifier.training.split import Split
from nbsvm_cli.classifier.training.svm import Design
from nbsvm_cli.classifier.training.task import Task
from nbsvm_cli.classifier.weights import ClassWeights
from nbsvm_cli.core.limits import check_memory
from nbsvm_cli.core.options import option_name
from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.text.encoder.fetching import fetch_encoder

FEWEST_LETTERS = 3
BYTES_A_VALUE = 12  # the run's copy, the corpus's, and the solver's index


def as_text(label: str) -> str | None:
    """Return the words of a label such as `card_arrival` or `BookFlight`, and None for a number or a code."""
    letters, digits = sum(map(str.isalpha, label)), sum(map(str.isdigit, label))
    if letters < FEWEST_LETTERS or letters <= digits:
        return None
    return re.sub(r"[_./-]+|(?<=[a-z])(?=[A-Z])", " ", label).strip()


class EncoderFeatures:
    """The vectors of a task's rows, and then of each class's name, which is one more example of it."""

    def __init__(self, known: KnownVectors, texts: Sequence[str], task: Task, threads: int) -> None:
        names = list(map(as_text, task.class_names))
        self._known, self._is_named = known, np.array([name is not None for name in names])
        self._vectors = known.of([*texts, *(name or "" for name in names)], threads)
        self.n_features = known.encoder.n_dimensions
        self._design = Design.unscaled(Rows.of_table(self._vectors), self.n_features)
        by_class, name_rows = task.target.by_class, task.n_rows + np.arange(len(names))
        names_first = np.insert(by_class.indices, by_class.indptr[:-1], name_rows)
        self._by_class = Rows(by_class.indptr + np.arange(len(names) + 1), names_first)

    @staticmethod
    def prepare(texts: Sequence[str], recipe: Recipe, threads: int) -> KnownVectors:
        known = KnownVectors(fetch_encoder(str(recipe.kind_options["encoder"])))
        size = BYTES_A_VALUE * len(texts) * known.encoder.n_dimensions
        advice = f"Train on fewer rows, or without {option_name('encoder')}."
        check_memory(size, f"encoding {len(texts):,} texts", advice)
        known.of(texts, threads)
        return known

    @classmethod
    def extract(
        cls, texts: Sequence[str], task: Task, members: Sequence[MemberSettings], context: Context
    ) -> "EncoderFeatures":
        return cls(cast(KnownVectors, context.prepared["encoder"]), texts, task, context.threads)

    def train(self, settings: MemberSettings, split: Split, start: Rows | None) -> Trained:
        examples = split.examples().with_a_row_for_each_class(self._is_named, split.task.target.column_classes)
        trained = train_linear(self._design, examples, settings, split, start, naive=False)
        # Centring changes no softmax, and makes `explain` show a typical class as 0.
        centre = trained.solution.bias.mean() if split.task.target.exclusive else 0.0
        trained = trained._replace(solution=trained.solution._replace(bias=trained.solution.bias - centre))
        if not split.held:
            return trained
        vectors, n_columns = self._vectors[split.held.start : split.held.stop], split.task.target.n_columns
        gaps, familiarity = self._neighbours(split).compare(vectors, split.candidates, n_columns)
        return trained._replace(scores=(familiarity * np.stack([gaps, trained.scores[1] - centre])).astype(np.float32))

    def _neighbours(self, split: Split) -> Neighbours:
        is_example: Array = np.concatenate([split.counts > 0, self._is_named])
        examples = self._by_class.where(is_example[self._by_class.indices])
        # Multi-label scores are not shrunk, because 0 is not neutral there.
        return Neighbours.of(self._vectors, examples, shrink_unfamiliar=not split.task.target.multi_label)

    def without_rows(self) -> "EncoderFeatures":
        """The member keeps the rows' vectors as its examples."""
        return self

    def build(self, parts: Sequence[Weighted], storage: Storage) -> Built:
        """The member holds its bias itself, since that shrinks with the scores of an unfamiliar text."""
        split, bias = parts[0].split, np.sum([part.bias for part in parts], axis=0)
        weights = ClassWeights.total([part.weights for part in parts])
        stored = weights.stored(by_class=storage.by_class, bits=storage.bits)
        gap_weight = sum((part.settings.weight or 0) * (1 - (part.settings.beta or 0)) for part in parts)
        member = EncoderMember(self._known.encoder, stored, bias, self._neighbours(split), gap_weight, self._known)
        return Built(member, np.zeros_like(bias))
