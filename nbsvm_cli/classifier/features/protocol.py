"""What the steps of `fit` know of a feature kind.

A kind extracts `Features` from the texts. Those train each member on a split of the rows, and turn the results into a
`Member`, which scores, explains and stores itself. A kind that only turns texts into rows subclasses `RowFeatures`.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol, cast

from nbsvm_cli.classifier.features.member import Member
from nbsvm_cli.classifier.features.registry import imported, registration
from nbsvm_cli.classifier.recipe import MemberSettings, Recipe
from nbsvm_cli.classifier.training.linear import Trained, Weighted
from nbsvm_cli.classifier.training.split import Split
from nbsvm_cli.classifier.training.task import Task
from nbsvm_cli.core.rows import Array, Rows


class Context(NamedTuple):
    """`prepared` holds the result of each kind's `prepare`, by the kind's name."""

    recipe: Recipe
    threads: int
    prepared: Mapping[str, object]


class Storage(NamedTuple):
    """How small to make a member: its weights' bits, whether to keep names, and the least importance of a weight.

    A weight's importance is its size, times its feature's importance scale and the calibration's `slope`.
    """

    by_class: bool = False
    bits: int = 32
    cutoff: float = 0.0
    names: bool = True
    slope: float = 1.0


class Built(NamedTuple):
    """A member, and the bias that the model must add to its scores."""

    member: Member
    bias: Array


class Features(Protocol):
    """The rows of a task, for all members of one `MemberSettings.view`."""

    @property
    def n_features(self) -> int: ...

    def train(self, settings: MemberSettings, split: Split, start: Rows | None) -> Trained:
        """Train a member and score the held-out rows. `start` are the duals of an earlier split, to start from."""

    def without_rows(self) -> "Features":
        """Return no more than `build` needs."""

    def build(self, parts: Sequence[Weighted], storage: Storage) -> Built:
        """Return the one member whose scores are the sum of these."""


class FeatureKind(Protocol):
    def prepare(self, texts: Sequence[str], recipe: Recipe, threads: int) -> object:
        """Do the slow work that depends on each text alone, once for all the folds of a command."""

    def extract(
        self, texts: Sequence[str], task: Task, members: Sequence[MemberSettings], context: Context
    ) -> Features:
        """Return the features of these members, which have one view."""


def kind_of(name: str) -> FeatureKind:
    return cast(FeatureKind, imported(registration(name).kind))
