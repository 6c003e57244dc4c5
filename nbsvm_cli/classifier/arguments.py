"""Checking what Python callers give: texts, labels, weights and groups."""

import math
from collections.abc import Iterable, Mapping, Set
from numbers import Real
from typing import Any

from nbsvm_cli.core.options import FRACTION, Option, Whole, for_python
from nbsvm_cli.errors import InputError
from nbsvm_cli.formats.documents.cells import shown
from nbsvm_cli.formats.documents.columns import Header
from nbsvm_cli.formats.documents.layout import Column, TextOptions

TOP = Option("top", Whole(1, metavar="K"), "Give the K likeliest labels.")
MIN_SCORE = Option("min_score", FRACTION, "Leave out labels less probable than X.")


def listed(name: str, items: Any, length: int | None = None) -> list[Any]:
    """Return a list, Series, array or other ordered iterable as a list."""
    is_table = hasattr(items, "columns") or isinstance(items, Mapping)
    if is_table or isinstance(items, str | bytes | Set) or not isinstance(items, Iterable):
        wanted = "a list of strings, as [text] for one" if name == "texts" else "a list with an item for each text"
        advice = ' Pass one column, as table["name"].' if is_table else ""
        raise TypeError(f"{name} must be {wanted}, not a {type(items).__name__}.{advice}")
    values = items.tolist() if hasattr(items, "tolist") else list(items)
    if length is not None and len(values) != length:
        raise ValueError(f"{name} has {len(values):,} items, but texts has {length:,}.")
    return list(values)


def checked_texts(texts: Any, reading: TextOptions | None = None) -> list[str]:
    """Return a list of strings. With `reading`, a DataFrame's text columns are chosen and joined as a file's are."""
    if reading and hasattr(texts, "columns"):
        header = Header(list(map(str, texts.columns)), nested=True)
        if not reading.text and any(map(str.isdecimal, trained := reading.trained.get("text", ()))):
            reading = reading._replace(text=tuple(trained))
        try:
            with for_python():
                columns = header.choose("texts", None, reading, "answer").text
        except InputError as error:
            raise ValueError(str(error)) from None
        cells = (_column_texts(texts, column) for column in columns)
        return list(map(" ".join, zip(*cells, strict=True)))
    values = listed("texts", texts)
    if not all(isinstance(text, str) for text in values):
        position, item = next((position, text) for position, text in enumerate(values) if not isinstance(text, str))
        advice = 'Fill it, as with fillna(""), or drop the row.' if is_missing(item) else "Each text must be a string."
        raise TypeError(f"texts[{position}] is {item!r:.50}, at position {position} from 0. {advice}")
    return values


def _column_texts(table: Any, column: Column) -> list[str]:
    from nbsvm_cli.formats.documents.objects import MISSING, inside

    values = table[table.columns[column.position]]
    cells: list[Any] = [None if is_missing(cell) else inside(cell, column.path) for cell in values]
    if any(cell is MISSING for cell in cells):
        raise ValueError(f"texts: the column {column.name!r} has a row without {column.path!r}.")
    return [shown(cell.tolist() if hasattr(cell, "tolist") else cell) for cell in cells]


def is_missing(item: object) -> bool:
    return item is None or (isinstance(item, Real) and math.isnan(item)) or type(item).__name__ in ("NAType", "NaTType")
