"""Label names and their numbers."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from nbsvm_cli.core import progress
from nbsvm_cli.core.limits import check_classes
from nbsvm_cli.core.options import option_name
from nbsvm_cli.core.rows import Array
from nbsvm_cli.errors import quote
from nbsvm_cli.formats import container
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.documents.records import Documents, Labels, warn_of_merges
from nbsvm_cli.formats.files import Input
from nbsvm_cli.text import label_checks

_WHOLE = re.compile(r"(?:\+|(-))?(0|[1-9][0-9]*)(?:\.0)?")
_WHOLE_IN_VERSION_1 = re.compile(r"([+-]?[0-9]{1,18})(?:\.0*)?")
_NUMBER = re.compile(r"[+-]?(?:[0-9]{1,15}(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]{1,2})?")


def identity(label: str) -> str:
    """Return what two spellings of one label share: `Spam` is `spam`, and `+1` is `1.0`, but `01` is not `1`."""
    return _identity_in_version_2(label).replace("i\u0307", "i")  # the dot that İ leaves


def _identity_in_version_2(label: str) -> str:
    label = _normal(label)
    if (label.startswith("+") or label.endswith(".0")) and (whole := _WHOLE.fullmatch(label)):
        return (whole[1] or "") + whole[2]
    return label.casefold()


def _identity_in_version_1(label: str) -> str:
    whole = _WHOLE_IN_VERSION_1.fullmatch(_normal(label))
    return str(int(whole[1])) if whole else _normal(label).casefold()


def _normal(label: str) -> str:
    return label if label.isascii() else unicodedata.normalize("NFKC", label).replace("\u2212", "-")  # a typeset minus


def _as_number(label: str) -> float | None:
    return float(number[0]) if (number := _NUMBER.fullmatch(_normal(label))) else None


def _as_numbers(labels: Iterable[str]) -> list[float] | None:
    numbers = []
    for label in labels:
        if (number := _as_number(label)) is None:
            return None
        numbers.append(number)
    return numbers


_MATCHINGS: dict[str, Callable[[str], str]] = {
    "loose": identity,
    "exact": str,
    "version 1": _identity_in_version_1,
    "version 2": _identity_in_version_2,
}


class Classes:
    """The labels of a training set, sorted. Two labels are one class if `identity` gives the same for both.

    There may be a million, so nothing is worked out from the names until it is needed.
    """

    def __init__(self, names: Sequence[str], matching: str = "loose") -> None:
        if isinstance(names, str | dict) or not all(issubclass(kind, str) for kind in set(map(type, names))):
            raise ValueError("a class's name is not text")
        self.names, self.matching, self.identity = list(names), matching, _MATCHINGS[matching]

    def __len__(self) -> int:
        return len(self.names)

    @classmethod
    def learn(
        cls,
        labels: Iterable[Labels | None] | Mapping[Labels | None, int],
        *,
        exact: bool = False,
        name: str = "the input",
    ) -> "Classes":
        """Return the classes of these rows, or counted rows. Of a label's spellings, the commonest names the class."""
        return cls._from_counts(name, _rows_by_label(Counter(labels)), exact)

    @classmethod
    def _from_counts(cls, name: str, counts: dict[str, int], exact: bool) -> "Classes":
        counts = counts if exact else _merged(name, counts)
        names = sorted(counts)
        if (numbers := _as_numbers(names)) is None:
            label_checks.warn_of_slips(name, counts, lambda label: _as_number(label) is not None)
        else:
            names = [names[position] for position in np.argsort(numbers, kind="stable").tolist()]
        if numbers is None or all(map(float.is_integer, numbers)):  # fractions are for regression
            label_checks.warn_of_single_rows(name, counts)
        return cls(names, "exact" if exact else "loose")

    @cached_property
    def _positions(self) -> dict[str, int]:
        return dict(zip(map(self.identity, self.names), range(len(self)), strict=True))

    @cached_property
    def _by_number(self) -> dict[float, str] | None:
        """The name of each number, if svmlight files keep the labels: all are numbers, and no two the same one."""
        if (numbers := _as_numbers(self.names)) is None:
            return None
        if self.matching == "version 1":
            return {}
        names = dict(zip(numbers, self.names, strict=True))
        return names if len(names) == len(self) else None

    @property
    def numeric(self) -> bool:
        """Whether svmlight files keep the labels. Otherwise the classes become 0, 1, ..."""
        return self._by_number is not None

    def position(self, label: str) -> int | None:
        return self._positions.get(self.identity(label))

    def spelling(self, label: str) -> str:
        """Return the name of a label's class, or the label if it has none."""
        return label if (position := self.position(label)) is None else self.names[position]

    def svmlight_labels(self, documents: Documents) -> Array:
        """Return the number that each row gets in an svmlight file: 0 if it has no label."""
        numbers: dict[Labels | None, float] = {}
        for labels in dict.fromkeys(documents.labels):
            try:
                numbers[labels] = 0 if labels is None else self._number(labels)
            except ValueError as error:
                raise documents.error(documents.labels.index(labels), str(error)) from None
        return np.fromiter(map(numbers.__getitem__, documents.labels), np.float64, len(documents.labels))

    def _number(self, labels: Labels) -> float:
        if len(labels) != 1:
            raise ValueError(f"the row has {len(labels)} labels, and svmlight takes one. `nbsvm fit` takes any number.")
        position = self.position(labels[0])
        if self._by_number is not None and (number := _as_number(labels[0])) is not None:
            of_another_class = position is None and number.is_integer() and number in self._by_number  # 011 and 11
            if not of_another_class:
                return number
        if not self.names:
            raise ValueError(
                f"the label {quote(labels[0])} has no number, as the training text had no labels. "
                "Learn from labelled text; scdv-fit takes the rest with --unlabelled."
            )
        if position is None:  # a number that no class has, so that the row counts as a miss
            return int(max(self._by_number)) + 1 if self._by_number else len(self)
        return position

    def name_of(self, number: int) -> str | None:
        """Undo `svmlight_labels`."""
        if self._by_number is not None:
            return self._by_number.get(number, str(number))
        return self.names[number] if 0 <= number < len(self) else None

    def warn_if_renumbered(self, name: str) -> None:
        """Say so if labels that are all numbers cannot stand for themselves in an svmlight file."""
        if not self.numeric and (numbers := _as_numbers(self.names)):
            second = next(place for place in range(1, len(self)) if numbers[place] == numbers[place - 1])
            progress.warn(
                f"{name}: the labels {quote(self.names[second - 1])} and {quote(self.names[second])} are two classes "
                "but one number, so the classes are numbered from 0. --names gives them back."
            )

    def to_stored(self) -> dict[str, Any]:
        return {"names": self.names, "matching": self.matching}

    @classmethod
    def from_stored(cls, stored: Any) -> "Classes":
        return cls(stored["names"], stored["matching"])


def _rows_by_label(counts: Mapping[Labels | None, int]) -> dict[str, int]:
    rows: dict[str, int] = {}
    for labels, count in counts.items():
        for label in labels or ():
            rows[label] = rows.get(label, 0) + count
    return rows


def _merged(name: str, counts: dict[str, int]) -> dict[str, int]:
    """Return the rows of each class under its commonest spelling, and report the other spellings."""
    if len(set(map(identity, counts))) == len(counts):
        return counts
    names: dict[str, str] = {}
    merged: Counter[str] = Counter()
    merges = []
    for label in sorted(counts, key=lambda label: (-counts[label], len(label), label.swapcase())):
        commonest = names.setdefault(identity(label), label)
        merged[commonest] += counts[label]
        if commonest != label:
            merges.append((name, label, commonest, counts[label]))
    warn_of_merges(merges, f"To keep them apart, give {option_name('exact_labels')}.")
    return merged


def read_classes(source: Input) -> Classes:
    """Return the classes stored in a vocabulary or an SCDV model."""
    return container.load(
        source, dict.fromkeys(("vocabulary", "scdv"), lambda meta, _: Classes.from_stored(meta["classes"]))
    )


def training_classes(name: str, counts: Counter[Labels | None], options: TextOptions) -> tuple[Classes, bool]:
    """Return the classes that `fit` learns from these counted rows, and whether rows have any number of labels."""
    is_single = all(len(labels or ()) == 1 for labels in counts)
    multi, rows = bool(options.label_sep) or not is_single, _rows_by_label(counts)
    if is_single and not options.exact_labels:
        label_checks.refuse_scores(name, rows)
    if is_single and not options.label:
        label_checks.refuse_ids(name, rows)
    if not multi:
        label_checks.warn_of_joined_labels(name, rows)
    classes = Classes._from_counts(name, rows, options.exact_labels)
    check_classes(len(classes))
    return classes, multi


def warn_of_unknown_labels(name: str, known_rows: int, unknown: Mapping[str, int], classes: Classes) -> None:
    """Speak up if a model knows none or few of a test file's labels.

    `unknown` counts the rows of each label that is none of the `classes`, and `known_rows` those of all the others.
    """
    unknown_rows = sum(unknown.values())
    if unknown_rows > known_rows:
        share = f"only {known_rows:,} of the {known_rows + unknown_rows:,}" if known_rows else "none of the"
        progress.warn(
            f"{name}: the model knows {share} labels given. The file has {label_checks.some_of(sorted(unknown))}; "
            f"the model has {label_checks.some_of(classes.names)}. Check --label and --label-sep."
        )
