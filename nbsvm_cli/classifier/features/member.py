"""What a model knows of its members, whatever their kind."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol, cast

from nbsvm_cli.classifier.features.registry import imported, registration
from nbsvm_cli.classifier.shortlists.candidates import ALL_CLASSES, Candidates
from nbsvm_cli.core.rows import Array
from nbsvm_cli.text.ngrams import Ngrams, Scan
from nbsvm_cli.text.tokens import Tokens, cut

Json = str | int | float | bool | None | Sequence["Json"] | Mapping[str, "Json"]
Stored = tuple[dict[str, Json], dict[str, Array]]


class Batch:
    """Texts to be scored, and the classes to score them for. The members share their tokens and n-grams."""

    def __init__(self, texts: Sequence[str], candidates: Candidates = ALL_CLASSES) -> None:
        self.texts, self.candidates = texts, candidates
        self._tokens: dict[str, Tokens] = {}
        self._scans: dict[tuple[Ngrams, bool], Scan] = {}

    def tokens(self, mode: str) -> Tokens:
        if mode not in self._tokens:
            self._tokens[mode] = cut(self.texts, mode)
        return self._tokens[mode]

    def scan(self, ngrams: Ngrams, *, counts: bool = True) -> Scan:
        if (ngrams, counts) not in self._scans:
            self._scans[ngrams, counts] = ngrams.scan(self.tokens(ngrams.tokens), counts=counts, spans=False)
        return self._scans[ngrams, counts]

    def take(self, rows: Array) -> "Batch":
        return Batch([self.texts[row] for row in rows.tolist()], self.candidates.take(rows))


class Contribution(NamedTuple):
    """A feature's part in a score. `pattern` is the feature as it stands among the text's tokens, between spaces."""

    name: str
    value: float
    pattern: bytes = b""

    @property
    def is_summary(self) -> bool:
        """Whether it stands for a whole part of the model, as `(encoder)` does."""
        return not self.pattern and self.name.startswith("(")


class Member(Protocol):
    """Nothing changes a member once it is made, so threads may share one."""

    @property
    def kind(self) -> str: ...

    def scores(self, batch: Batch) -> Array:
        """Return each text's score for each of its candidates."""

    def contributions(self, text: str, column: int) -> Iterable[Contribution]:
        """Split a text's score in a column among its features."""

    def strongest(self, top: int, sign: int) -> Iterator[list[tuple[str, float]]]:
        """Yield for each column the features whose weight times `sign` is largest, with that product."""

    def describe(self) -> dict[str, Json]:
        """Return what `info` shows."""

    def to_stored(self) -> Stored: ...


class MemberLoader(Protocol):
    def load(self, kind: str, meta: Mapping[str, Json], arrays: Mapping[str, Array], n_columns: int) -> Member:
        """Undo `Member.to_stored`, or raise ValueError."""


def loader_of(kind: str) -> MemberLoader:
    return cast(MemberLoader, imported(registration(kind).loader))
