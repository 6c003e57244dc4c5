"""What a cell says about a row's labels: a name, names with a separator, a list, 0s and 1s, or an object of scores."""

import json
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from nbsvm_cli.errors import quote
from nbsvm_cli.formats.documents.cells import shown
from nbsvm_cli.formats.documents.layout import plain

Labels = tuple[str, ...]

# A list as JSON, Python or numpy prints it. `[urgent]` and `(1,200)` are names.
_ITEM = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[+-]?[0-9][0-9.e+-]*+|[Tt]rue|[Ff]alse)"""
_ITEMS = rf"\s*+(?:{_ITEM}[\s,]*+)*+"
_LIST = rf"\[{_ITEMS}\]|\{{{_ITEMS}\}}|\((?=.*,\D){_ITEMS}\)"
_OBJECT = rf"\{{\s*+(?:{_ITEM}\s*+:\s*+{_ITEM}[\s,]*+)++\}}"
_TRUTHS = {**dict.fromkeys(("true", "yes", "y", "x"), True), **dict.fromkeys(("false", "no", "n", ""), False)}


class LabelParser:
    """Reads label cells. `multi_hot` is the length of lists of 0 and 1, and `known` are a model's labels."""

    def __init__(self, separator: str | None, known: Collection[str] = (), multi_hot: int = 0) -> None:
        self.separator, self.known, self.multi_hot = separator, known, multi_hot

    def __call__(self, cell: Any) -> Labels | None:
        """Return a cell's labels, or None if it is empty. A cell that makes no sense is a ValueError."""
        value = self._value(cell)
        if isinstance(value, str):
            return (value,) if value else None
        if isinstance(value, dict):
            value = [key for key, score in value.items() if _is_true(score)]
        elif self.multi_hot:
            if len(value) != self.multi_hot:
                raise ValueError(f"the row's list has {len(value)} values, and the first rows' have {self.multi_hot}.")
            return tuple(str(place) for place, score in enumerate(value) if _is_true(score))
        elif self.separator and not isinstance(cell, str):
            value = [part for item in value for part in shown(item).split(self.separator)]
        return tuple(dict.fromkeys(filter(None, map(_name, value))))

    def _value(self, cell: Any) -> str | Sequence[Any] | dict[str, Any]:
        if isinstance(cell, list | dict):
            return cell
        name = _name(cell)
        if name.startswith(("[", "{", "(")) and plain(name) not in self._known:
            if re.fullmatch(_LIST, name):
                return list(map(_unquoted, re.findall(_ITEM, name)))
            if re.fullmatch(_OBJECT, name):
                items = list(map(_unquoted, re.findall(_ITEM, name)))
                return dict(zip(items[::2], items[1::2], strict=False))
        return name.split(self.separator) if self.separator and name else name

    def multi_hot_length(self, cells: Sequence[Any]) -> int:
        """Return the length of these cells' lists if all are equally long and hold only scores, and else 0."""
        with suppress(ValueError):
            values = [value for value in map(self._value, cells) if value != ""]
            if all(isinstance(value, list) for value in values) and len(lengths := set(map(len, values))) == 1:
                marks = {tuple(_is_true(item, words=("true", "false")) for item in value) for value in values}
                if (length := lengths.pop()) > 2 or (length == 2 and marks != {(False, True)}):  # [0, 1] is two labels
                    return length
        return 0

    @cached_property
    def _known(self) -> set[str]:
        return set(map(str.casefold, self.known))

    def knows(self, cell: str) -> bool:
        """Say whether a cell holds only labels of the model."""
        with suppress(ValueError):
            return bool(self.known and (labels := self(cell)) and all(plain(label) in self._known for label in labels))
        return False


def marked_labels(names: Sequence[str], cells: Sequence[Any]) -> Labels | None:
    """Return the names whose cells say yes, or None if all are empty."""
    if not any(map(_name, cells)):
        return None
    return tuple(_name(name) for name, cell in zip(names, cells, strict=True) if _is_true(cell))


def _name(cell: Any) -> str:
    if isinstance(cell, list):
        raise ValueError("the label is a list of lists.")
    return " ".join((cell if isinstance(cell, str) else shown(cell)).strip("\ufeff").split())


def _is_true(cell: Any, words: Collection[str] = _TRUTHS) -> bool:
    word = _name(cell).lower()
    if word in words:
        return _TRUTHS[word]
    with suppress(ValueError):
        if 0 <= (score := float(word.replace(",", "."))) <= 1:
            return score >= 0.5
    raise ValueError(f"{quote(word)} does not say whether a label applies. Use 0 or 1, true or false, or a share.")


def _unquoted(item: str) -> str:
    if "\\" not in item:
        return item[1:-1] if item[0] in "'\"" else item
    import ast

    try:
        return json.loads(item) if item[0] == '"' else ast.literal_eval(item)
    except (ValueError, SyntaxError):
        raise ValueError(f"cannot read the label {quote(item)}: it has an unknown escape.") from None
