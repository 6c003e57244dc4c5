"""What fitting, blending, calibration, tuning and the model file know of a feature kind.

A kind turns a corpus into `Features`. Those give the solver a `Design` for each member and each set of training rows,
and turn the weights that it finds into a `Member`, which scores, explains and stores itself.
A kind that only turns texts into rows gets all this from `RowFeatures`.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar, cast

from nbsvm_cli.classifier.recipe import MemberSettings, Recipe
from nbsvm_cli.classifier.weights import ClassWeights
from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.text import tokens
from nbsvm_cli.text.ngrams import Ngrams, Scan

if TYPE_CHECKING:
    from nbsvm_cli.classifier.corpus import Corpus

Value = TypeVar("Value")

ENCODER_SHARE = "(encoder)"  # the name of a contribution that is no n-gram's

Json = str | int | float | bool | None | Sequence["Json"] | Mapping[str, "Json"]
Stored = tuple[dict[str, Json], dict[str, Array]]


class Cache:
    """Makes each value once, whichever threads ask. A copy for another process has those made so far."""

    def __init__(self, values: Mapping[Hashable, object] = {}) -> None:
        self._values = dict(values)
        self._locks: dict[Hashable, Lock] = {}

    def __reduce__(self) -> tuple[type["Cache"], tuple[Mapping[Hashable, object]]]:
        return Cache, (self._values,)

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        with self._locks.setdefault(key, Lock()):
            if key not in self._values:
                self._values[key] = make()
            return cast(Value, self._values[key])

    def drop(self, key: Hashable) -> None:
        self._values.pop(key, None)


class Context(NamedTuple):
    """`cache` lasts for a whole command, across folds and candidates. `corpus` has the labels of the texts in hand."""

    threads: int
    cache: Cache
    corpus: "Corpus | None" = None


class Batch:
    """Texts to be scored. The members share their tokens and n-grams."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts
        self._tokens: dict[str, tokens.Tokens] = {}
        self._scans: dict[tuple[Ngrams, bool], Scan] = {}

    def scan(self, ngrams: Ngrams, *, counts: bool = True) -> Scan:
        if ngrams.tokens not in self._tokens:
            self._tokens[ngrams.tokens] = tokens.cut(self.texts, ngrams.tokens)
        if (ngrams, counts) not in self._scans:
            self._scans[ngrams, counts] = ngrams.scan(self._tokens[ngrams.tokens], counts=counts, spans=False)
        return self._scans[ngrams, counts]


class Design(NamedTuple):
    """The solver's rows: x[i, j] = factors[i] * rows[i, j] * scales[j], for the features that are `known`.

    With `alpha`, each class has its Naive Bayes ratios in place of `scales`. With `unknown_squares`, factors[i] is
    1 / sqrt(the row's squares + unknown_squares[i]), and so the class's own too.
    `frequencies` are the weights of the training rows that hold each feature. A weight times its feature's `reach` is
    how much it matters; without one, no weight is pruned.
    With `named`, the corpus's rows are followed by one for each class, which is an example of it where named[class].
    With `rescore`, the kind's scores are not linear, and its member holds the SVM's bias itself.
    """

    rows: Rows
    factors: Array
    scales: Array
    known: Array
    frequencies: Array
    reach: Array | None = None
    alpha: float | None = None
    unknown: float = 0.0  # the squared scale at which an unknown feature counts in a row's length
    unknown_squares: Array | None = None
    named: Array | None = None
    rescore: "Rescore | None" = None


class Rescore(Protocol):
    def __call__(self, svm: Array, held: range, candidates: Array | None) -> Array:
        """Return the held-out rows' scores at beta 0 and at beta 1, given the SVM's for all columns or candidates."""


class Trained(NamedTuple):
    """A member's weights, times its share of the blend, and its ratios' squares if its rows' norm needs them."""

    settings: MemberSettings
    design: Design
    weights: ClassWeights
    squares: ClassWeights | None = None
    bias: Array | float = 0.0


class Storage(NamedTuple):
    """How small to make a member: its weights' bits, whether to keep names, and how much a weight must matter.

    A weight stays if its size, times its reach and the calibration's `slope`, comes to the `cutoff`.
    """

    by_class: bool = False
    bits: int = 32
    cutoff: float = 0.0
    names: bool = True
    slope: float = 1.0


class Contribution(NamedTuple):
    """`pattern` is the feature as it stands among the document's tokens, each of which is between spaces."""

    name: str
    value: float
    pattern: bytes = b""


class Member(Protocol):
    """Nothing changes a member once it is made, so threads may share one."""

    @property
    def kind(self) -> str: ...

    def scores(self, batch: Batch, candidates: Array | None) -> Array:
        """Return (n_texts, n_columns), or each text's scores for its candidate classes."""

    def contributions(self, text: str, column: int) -> Iterable[Contribution]:
        """Share out a text's score in a column."""

    def strongest(self, top: int, sign: int) -> Iterator[list[tuple[str, float]]]:
        """Yield for each column the features whose weight times `sign` is largest, with that product."""

    def describe(self) -> dict[str, Json]:
        """Return what `info` shows."""

    def to_stored(self) -> Stored: ...


class Features(Protocol):
    """A corpus's rows, for all members that differ only in their weighting and cost."""

    def design(self, settings: MemberSettings, row_weights: Array, kept: Array | None) -> Design:
        """Learn only from the rows whose weight is above 0, and know only the features that `kept` marks."""

    def member(self, trained: Sequence[Trained], storage: Storage) -> Member:
        """Return the one member whose scores are the sum of these."""


class FeatureKind(Hashable, Protocol):
    @property
    def costly(self) -> bool:
        """Whether scoring is slow enough to skip where the other members are sure."""

    def prepare(self, texts: Sequence[str], settings: MemberSettings, recipe: Recipe, context: Context) -> Features: ...

    def load(self, kind: str, meta: Mapping[str, Json], arrays: Mapping[str, Array], n_columns: int) -> Member:
        """Undo `Member.to_stored`, or raise ValueError."""
