"""SCDV as a feature kind of the classifier (`fit --features scdv`)."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Self

import numpy as np

from nbsvm_cli.classifier.features.member import Contribution, Json, Stored
from nbsvm_cli.classifier.features.protocol import Context
from nbsvm_cli.classifier.features.rows import RowFeatures, RowMatrix
from nbsvm_cli.classifier.recipe import MemberSettings, Recipe
from nbsvm_cli.classifier.training.task import Task
from nbsvm_cli.classifier.weights import ClassWeights, strongest_entries
from nbsvm_cli.core.rows import Array, Rows
from scdv_cli.model import Model


class ScdvFeatures(RowFeatures):
    """The model of `scdv-fit`. It is explained by words, not by its vectors' features."""

    def __init__(self, model: Model) -> None:
        self.model = model

    @classmethod
    def extract(
        cls, texts: Sequence[str], task: Task, members: Sequence[MemberSettings], context: Context
    ) -> RowMatrix:
        """Pass the training file's name on to `fit`, for its messages."""
        recipe = context.recipe._replace(kind_options={**context.recipe.kind_options, "file_name": task.name})
        return super().extract(texts, task, members, context._replace(recipe=recipe))

    @classmethod
    def fit(cls, texts: Sequence[str], recipe: Recipe, threads: int) -> Self:
        from scdv_cli.corpus import UNNAMED
        from scdv_cli.pipeline import fit_on_texts
        from scdv_cli.settings import OPTIONS

        given = {"min_df": recipe.min_df, **recipe.kind_options}
        options = {option.name: given[option.name] for option in OPTIONS if given.get(option.name) is not None}
        options |= {"tokens": recipe.tokens, "seed": recipe.seed}
        return cls(fit_on_texts(texts, options, threads, str(given.get("file_name", UNNAMED))))

    @property
    def n_features(self) -> int:
        return self.model.composer.n_features

    def transform(self, texts: Sequence[str]) -> Rows:
        return self.model.transform(texts)

    def contributions(self, text: str, weights: Array) -> Iterable[Contribution]:
        counts = self.model.count([text])
        words = [self.model.words[word] for word in counts.indices]
        values = self.model.composer.contributions(counts, weights).tolist()
        return [Contribution(word, value, f" {word} ".encode()) for word, value in zip(words, values, strict=True)]

    def strongest(self, weights: Rows, top: int) -> Iterator[list[tuple[str, float]]]:
        """A word's weight is its score as a document by itself."""
        words, composer = self.model.words, self.model.composer
        table = np.ascontiguousarray(ClassWeights(weights, self.n_features).dense())
        alone = Rows(np.arange(len(words) + 1), np.arange(len(words), dtype=np.int32))
        scores = np.concatenate([composer.compose(chunk).dot(table) for chunk in composer.chunks(alone)])
        for numbers, values in strongest_entries(Rows.of_table(scores.T), top):
            yield [(words[number], value) for number, value in zip(numbers, values, strict=True)]

    def describe(self) -> dict[str, Json]:
        return {"tokens": self.model.tokens, "words": len(self.model.words), "clusters": self.model.composer.clusters}

    def to_stored(self) -> Stored:
        return self.model.to_stored()

    @classmethod
    def from_stored(cls, meta: Mapping[str, Json], arrays: Mapping[str, Array]) -> Self:
        return cls(Model.from_stored(meta, arrays))
