"""Label names and their numbers."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from nbsvm_cli.core import progress
from nbsvm_cli.core.limits import check_classes
from nbsvm_cli.core.rows import Array
from nbsvm_cli.errors import InputError, quote
from nbsvm_cli.formats import container
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.files import Input

if TYPE_CHECKING:
    from nbsvm_cli.formats.documents.records import Documents

FEWEST_ROWS_TO_DOUBT_LABELS = 20
_WHOLE = re.compile(r"([+-]?[0-9]{1,18})(?:\.0*)?")
_NUMBER = re.compile(r"[+-]?(?:[0-9]{1,15}(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]{1,2})?")


def identity(label: str) -> str | int:
    """Return what two spellings of one label share: `Spam` is `spam`, and `+1` is `1.0`."""
    label = _normal(label)
    whole = _WHOLE.fullmatch(label)
    return int(whole[1]) if whole else label.casefold()


def _normal(label: str) -> str:
    return unicodedata.normalize("NFKC", label).replace("\u2212", "-")  # a typeset minus


def _as_number(label: str) -> float | None:
    return float(number[0]) if (number := _NUMBER.fullmatch(_normal(label))) else None


class Classes:
    """The labels of a training set, sorted. If all are numbers, svmlight files keep them; names become 0, 1, ..."""

    def __init__(self, names: Sequence[str]) -> None:
        if isinstance(names, str | dict) or not all(isinstance(name, str) for name in names):
            raise ValueError("a class's name is not text")
        self.names = list(names)
        self.numeric = None not in map(_as_number, self.names)
        self._positions = {identity(name): position for position, name in enumerate(self.names)}

    def __len__(self) -> int:
        return len(self.names)

    @classmethod
    def learn(cls, labels: Iterable[tuple[str, ...] | None] | Mapping[tuple[str, ...] | None, int]) -> "Classes":
        """Return the classes of these rows, or counted rows. Of a label's spellings, the commonest names the class."""
        counts: Counter[str] = Counter()
        for row, count in Counter(labels).items():
            for label in row or ():
                counts[label] += count
        names: dict[str | int, str] = {}
        for label in sorted(counts, key=lambda label: (-counts[label], label.swapcase())):
            name = names.setdefault(identity(label), label)
            if name != label and _as_number(label) is None:
                progress.warn(f"the label {quote(label)} is read as {quote(name)}.")
        _warn_of_slips(names, counts)
        numeric = None not in map(_as_number, names.values())
        return cls(sorted(names.values(), key=lambda name: (_as_number(name) if numeric else 0, name)))

    def position(self, label: str) -> int | None:
        return self._positions.get(identity(label))

    def svmlight_labels(self, documents: "Documents") -> Array:
        """Return the number that each row gets in an svmlight file: 0 if it has no label."""
        numbers: dict[tuple[str, ...] | None, float] = {}
        for labels in dict.fromkeys(documents.labels):
            try:
                numbers[labels] = 0 if labels is None else self._number(labels)
            except ValueError as error:
                raise documents.error(documents.labels.index(labels), str(error)) from None
        return np.fromiter(map(numbers.__getitem__, documents.labels), np.float64, len(documents.labels))

    def _number(self, labels: tuple[str, ...]) -> float:
        if len(labels) != 1:
            raise ValueError(f"the row has {len(labels)} labels, and svmlight takes one. `nbsvm fit` takes any number.")
        if self.numeric and (number := _as_number(labels[0])) is not None:
            return number
        if not self.names:
            raise ValueError(
                f"the label {quote(labels[0])} has no number, as the training text had no labels. "
                "Learn from labelled text; scdv-fit takes the rest with --unlabelled."
            )
        if (position := self.position(labels[0])) is None:
            known = ", ".join(map(quote, self.names[:10])) + ", ..." * (len(self) > 10)
            raise ValueError(f"the label {quote(labels[0])} was not seen in training, whose labels are: {known}.")
        return position

    def name_of(self, number: int) -> str | None:
        """Undo `svmlight_labels`."""
        return str(number) if self.numeric else self.names[number] if 0 <= number < len(self) else None

    def to_stored(self) -> list[str]:
        return self.names

    @classmethod
    def from_stored(cls, stored: Any) -> "Classes":
        return cls(stored)


def _warn_of_slips(names: Mapping[str | int, str], counts: Counter[str]) -> None:
    """Point out classes that are probably typing slips, missing values or a wrong column. They stay classes."""
    for name in names.values():
        bare = name.strip(".,;:'\"")
        if bare != name and (other := names.get(identity(bare))):
            progress.warn(f"the labels {quote(name)} and {quote(other)} are two classes. If they are one, edit either.")
    words = [name for name in names.values() if _as_number(name) is None]
    if words and len(names) - len(words) >= 2 and sum(map(counts.__getitem__, words)) <= counts.total() / 5:
        progress.warn(f"the label {quote(words[0])} is no number, unlike most, so all labels are read as names.")
    elif words and len(names) > 0.9 * counts.total() > 20:
        progress.warn(f"nearly every row has a label of its own, as {quote(words[0])}. Check --label.")


def read_classes(source: Input) -> Classes:
    """Return the classes stored in a vocabulary or an SCDV model."""
    return container.load(
        source, dict.fromkeys(("vocabulary", "scdv"), lambda meta, _: Classes.from_stored(meta["classes"]))
    )


def training_classes(name: str, counts: Counter[tuple[str, ...] | None], options: TextOptions) -> tuple[Classes, bool]:
    """Return the classes that `fit` learns from these counted rows, and whether rows have any number of labels."""
    multi = bool(options.label_sep) or any(len(labels or ()) != 1 for labels in counts)
    _check_labels(name, counts, multi)
    return Classes.learn(counts), multi


def _check_labels(name: str, counts: Counter[tuple[str, ...] | None], multi: bool) -> None:
    """Refuse labels that are really ids or text."""
    distinct = {label for labels in counts for label in labels or ()}
    rows = counts.total()
    if not multi and rows >= FEWEST_ROWS_TO_DOUBT_LABELS and len(distinct) > 0.9 * rows:
        example = next(iter(counts)) or ("",)
        # A set of one example for each of many short-named classes is odd, but can be meant.
        if all(map(str.isdigit, distinct)) or 2 * sum(len(label.split()) > 2 for label in distinct) > len(distinct):
            raise InputError(
                name,
                None,
                f"nearly every row has a label of its own, such as {quote(example[0])}, so the labels look like ids or "
                "text. Name the columns with --label and --text; without a header, by number: --label 2 --text 1.",
            )
    for label in () if multi else sorted(distinct):
        if (found := re.search("[,;|]", label)) and all(part.strip() in distinct for part in label.split(found[0])):
            progress.warn(f"{quote(label)} is read as one class. If it is several, give --label-sep '{found[0]}'.")
            break
    check_classes(len(distinct))
