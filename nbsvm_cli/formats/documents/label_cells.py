"""What a cell says about a row's labels: a name, a list of names or votes, 0s and 1s, or an object of scores."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from nbsvm_cli.errors import quote
from nbsvm_cli.formats.documents.cells import shown
from nbsvm_cli.formats.documents.layout import plain
from nbsvm_cli.formats.documents.sample import most

Labels = tuple[str, ...]

# A flat list as JSON, Python or numpy prints it. `[urgent]` and `(1,200)` are names.
_ITEM = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[+-]?[0-9][0-9.e+-]*+|[Tt]rue|[Ff]alse|null|None|nan|NaN)"""
_ITEMS = rf"\s*+(?:{_ITEM}[\s,]*+)*+"
_LIST = rf"\[{_ITEMS}\]|\{{{_ITEMS}\}}|\((?=.*,\D){_ITEMS}\)"
_STRUCTURED = r"""[\[{]\s*["'\[{]|[\[{][^][{},]*,[^][{}]*[\]}]$"""  # too much like data to be a name
_MARK = r"-?(?:0|1|1\.0*|0?\.\d*|[\d.]+e-\d+)|true|false|"  # an item of a multi-hot list, sound or not
_TRUTHS = {**dict.fromkeys(("true", "yes", "y", "x"), 1.0), **dict.fromkeys(("false", "no", "n", ""), 0.0)}


@dataclass
class LabelParser:
    """Reads label cells. `known` are a model's labels. `fitted` sets the rest from a column's first cells."""

    separator: str | None
    known: Collection[str] = ()
    multi_hot: int = 0  # the length of lists of 0 and 1
    repeats: bool = False  # most lists repeat a name
    shares: bool = False  # a row's scores add up to 1

    @property
    def votes(self) -> bool:
        """Whether a list has each annotator's answer. A separator declares that all its names are labels."""
        return self.repeats and not self.separator

    def fitted(self, cells: Iterable[Any]) -> "LabelParser":
        """Return the parser for a column that starts with these cells. One odd cell does not change how it is read."""
        values = []
        for cell in cells:
            with suppress(ValueError):
                value = self._value(cell)
                values.append(list(map(_name, value)) if isinstance(value, list) else value)
        values = list(filter(None, values))
        lists = [value for value in values if isinstance(value, list) and len(value) > 1]
        marks = [value for value in lists if all(re.fullmatch(_MARK, item.lower()) for item in value)]
        if 2 * len(marks) > len(values) and any(value != ["0", "1"] for value in marks):  # [0, 1] is two labels
            [(length, _)] = Counter(map(len, marks)).most_common(1)
            return replace(self, multi_hot=length, shares=_are_shares(marks))
        repeats = most([len(set(value)) < len(value) for value in lists])
        objects = [value.values() for value in values if isinstance(value, dict)]
        return replace(self, repeats=repeats, shares=_are_shares(objects))

    def __call__(self, cell: Any) -> Labels | None:
        """Return a cell's labels, or None if it is empty. A cell that makes no sense is a ValueError."""
        value = self._value(cell)
        if self.multi_hot and value != "":
            if not isinstance(value, list) or len(value) != self.multi_hot or not all(map(_name, value)):
                raise ValueError(f"the label must be a list of {self.multi_hot} 0s and 1s, as in the first rows.")
            value = dict(enumerate(value))
        if isinstance(value, str):
            return (value,) if value else None
        if isinstance(value, dict):
            if self.shares and _adds_up_to_one(value.values()):
                return _winner({_name(key): _score(mark) for key, mark in value.items()})
            value = [key for key, mark in value.items() if _score(mark) >= 0.5]
            if self.shares and not value:
                raise ValueError("the row's shares do not add up to 1, as those of the first rows do.")
        elif self.votes:
            votes = Counter(filter(None, map(_name, value)))
            if votes and all(re.fullmatch(r"[-\d.]+", vote) for vote in votes):
                raise ValueError("lists that repeat numbers may be votes or counts. Give each row a single label.")
            return _winner(votes) if votes else None
        elif self.separator and not isinstance(cell, str):
            value = [part for item in value for part in _name(item).split(self.separator)]
        return tuple(dict.fromkeys(filter(None, map(_name, value))))

    def _value(self, cell: Any) -> str | list[Any] | dict[Any, Any]:
        if not isinstance(cell, list | dict):
            name = _name(cell)
            may_be_data = name.startswith(("[", "{", "(")) and plain(name) not in self._known
            if may_be_data and re.fullmatch(_LIST, name):
                return list(map(_list_item, re.findall(_ITEM, name)))
            if not (may_be_data and re.match(_STRUCTURED, name)):
                return name.split(self.separator) if self.separator and name else name
            cell = _literal(name, list | dict)
        if isinstance(cell, dict) and len(cell) == 1 and isinstance(inner := next(iter(cell.values())), list):
            return inner  # such as {"choices": ["a", "b"]}
        return cell

    @cached_property
    def _known(self) -> set[str]:
        return set(map(plain, self.known))

    def knows(self, cell: str) -> bool:
        """Say whether a cell holds only labels of the model."""
        with suppress(ValueError):
            return bool(self.known and (labels := self(cell)) and all(plain(label) in self._known for label in labels))
        return False


def _name(cell: Any) -> str:
    if isinstance(cell, list | tuple | set | dict):
        raise ValueError("the label is nested. Give a flat list of names, or name a key inside it, as in label.name.")
    return " ".join((cell if isinstance(cell, str) else shown(cell)).strip("\ufeff").split())


def _score(cell: Any) -> float:
    word = _name(cell).lower()
    if word in _TRUTHS:
        return _TRUTHS[word]
    with suppress(ValueError):
        if 0 <= (score := float(word.replace(",", "."))) <= 1:
            return score
    raise ValueError(f"{quote(word)} does not say whether a label applies. Use 0 or 1, true or false, or a share.")


def _are_shares(rows: Iterable[Collection[Any]]) -> bool:
    """Say whether nine in ten of the rows that hold fractions add up to 1. 0s and 1s alone show nothing."""
    sums = [_adds_up_to_one(marks) for marks in rows if any(re.match(r"0?[.,]0*[1-9]", str(mark)) for mark in marks)]
    return sum(sums) >= 0.9 * len(sums) > 0


def _adds_up_to_one(marks: Collection[Any]) -> bool:
    """Allow for each share having been rounded to two decimals."""
    with suppress(ValueError):
        return abs(sum(map(_score, marks)) - 1) <= min(0.005 * len(marks), 0.05) + 1e-9
    return False


def _winner(scores: Mapping[str, float]) -> Labels:
    best = max(scores.values())
    winner, *tied = (name for name, score in scores.items() if score == best)
    if tied:
        raise ValueError(f"the labels {quote(winner)} and {quote(tied[0])} are tied. Choose one for the row.")
    return (winner,)


def _list_item(item: str) -> str:
    if item[0] not in "'\"":
        return "" if item[0] in "nN" else item
    return _literal(item, str) if "\\" in item else item[1:-1]


def _literal(text: str, kind: Any) -> Any:
    """Return the value of this type that JSON or Python writes so."""
    import ast

    for parse in (json.JSONDecoder(parse_float=str).decode, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if isinstance(value := parse(text), kind):
                return value
    raise ValueError(f"""cannot read the label {quote(text)}. Write a list as JSON does: ["a", "b"].""")
