"""The protocol, for any kind that turns a text into a row of numbers without looking at labels."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from nbsvm_cli.classifier.features.member import Batch, Contribution, Json, Stored
from nbsvm_cli.classifier.features.protocol import Built, Context, Storage
from nbsvm_cli.classifier.recipe import MemberSettings, Recipe
from nbsvm_cli.classifier.training.linear import Trained, Weighted, train_linear
from nbsvm_cli.classifier.training.split import Split
from nbsvm_cli.classifier.training.svm import Design
from nbsvm_cli.classifier.training.task import Task
from nbsvm_cli.classifier.weights import ClassWeights, Weights, strongest_entries
from nbsvm_cli.core.parallel import ordered_map
from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.formats.container import nested, within
from nbsvm_cli.text.tokens import batches


class RowFeatures:
    """A subclass is a feature kind. It gives `n_features` and `transform`, and of the rest what it needs."""

    @classmethod
    def fit(cls, texts: Sequence[str], recipe: Recipe, threads: int) -> Self:
        """Learn what `transform` needs. The kind's own options are in `recipe.kind_options`."""
        return cls()

    @property
    def n_features(self) -> int:
        raise NotImplementedError

    def transform(self, texts: Sequence[str]) -> Rows:
        raise NotImplementedError

    def name(self, feature: int) -> str:
        return f"feature {feature + 1}"

    def contributions(self, text: str, weights: Array) -> Iterable[Contribution]:
        """Split transform([text]) . weights among the features."""
        row = self.transform([text])
        values = weights[row.indices] * (1 if row.values is None else row.values)
        return map(Contribution, map(self.name, row.indices.tolist()), values.tolist())

    def strongest(self, weights: Rows, top: int) -> Iterator[list[tuple[str, float]]]:
        """Yield for each row of weights the names that it favours most, and by how much."""
        for features, values in strongest_entries(weights, top):
            yield list(zip(map(self.name, features), values, strict=True))

    def describe(self) -> dict[str, Json]:
        return {}

    def to_stored(self) -> Stored:
        return {}, {}

    @classmethod
    def from_stored(cls, meta: Mapping[str, Json], arrays: Mapping[str, Array]) -> Self:
        return cls()

    @staticmethod
    def prepare(texts: Sequence[str], recipe: Recipe, threads: int) -> None:
        """`fit` may learn from all the texts that it gets, so folds share nothing."""

    @classmethod
    def extract(
        cls, texts: Sequence[str], task: Task, members: Sequence[MemberSettings], context: Context
    ) -> "RowMatrix":
        features = cls.fit(texts, context.recipe, context.threads)
        rows = Rows.stack(list(ordered_map(features.transform, batches(texts), context.threads)))
        rows = rows if rows.values is None else rows.with_values(rows.values.astype(np.float32))
        return RowMatrix(features, Design.unscaled(rows, features.n_features))

    @classmethod
    def load(cls, kind: str, meta: Mapping[str, Json], arrays: Mapping[str, Array], n_columns: int) -> "RowMember":
        features = cls.from_stored(meta, within("features", arrays))
        return RowMember(kind, features, Weights.from_stored(within("weights", arrays), features.n_features, n_columns))


class RowMatrix(NamedTuple):
    features: RowFeatures
    design: Design

    @property
    def n_features(self) -> int:
        return self.features.n_features

    def train(self, settings: MemberSettings, split: Split, start: Rows | None) -> Trained:
        return train_linear(self.design, split.examples(), settings, split, start)

    def without_rows(self) -> "RowMatrix":
        return self._replace(design=self.design._replace(rows=Rows.of([])))

    def build(self, parts: Sequence[Weighted], storage: Storage) -> Built:
        weights = ClassWeights.total([part.weights for part in parts])
        stored = weights.stored(by_class=storage.by_class, bits=storage.bits)
        member = RowMember(parts[0].settings.features, self.features, stored)
        return Built(member, np.sum([part.bias for part in parts], axis=0))


class RowMember(NamedTuple):
    kind: str
    features: RowFeatures
    weights: Weights

    def scores(self, batch: Batch) -> Array:
        return self.weights.scores(self.features.transform(batch.texts), batch.candidates)

    def contributions(self, text: str, column: int) -> Iterable[Contribution]:
        return self.features.contributions(text, self.weights.of(np.arange(self.features.n_features), column))

    def strongest(self, top: int, sign: int) -> Iterator[list[tuple[str, float]]]:
        entries = self.weights.stored_entries()
        return self.features.strongest(entries.times(np.full(len(entries), sign)), top)

    def describe(self) -> dict[str, Json]:
        return {"features": self.features.n_features, **self.features.describe()}

    def to_stored(self) -> Stored:
        meta, arrays = self.features.to_stored()
        return meta, nested("features", arrays) | nested("weights", self.weights.to_stored())
