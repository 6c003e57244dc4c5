"""pyarrow's arrays: their values in Python, a choice of their rows, and the class names stored with them."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import pyarrow

from nbsvm_cli.errors import NbsvmError


def python_values(array: Any) -> list[Any]:
    """Return a column as a list. A time that is finer than Python's microseconds becomes text, as do a map's keys."""
    for exact in (True, False):
        try:
            wanted = _python_type(array.type, exact)
            return (array if wanted == array.type else array.cast(wanted)).to_pylist(maps_as_pydicts="lossy")
        except (ValueError, OverflowError, NotImplementedError) as error:
            cause = f"cannot read a Parquet column of the type {array.type} ({error}). Make it text."
    raise NbsvmError(cause)


def _python_type(kind: Any, exact: bool) -> Any:
    """Return the type with microseconds in place of nanoseconds, or if they are not `exact`, with text."""
    if pyarrow.types.is_map(kind):
        return pyarrow.map_(pyarrow.string(), _python_type(kind.item_type, exact))
    if pyarrow.types.is_struct(kind):
        return pyarrow.struct([field.with_type(_python_type(field.type, exact)) for field in kind])
    if pyarrow.types.is_list(kind) or pyarrow.types.is_large_list(kind):
        return pyarrow.large_list(_python_type(kind.value_type, exact))
    if getattr(kind, "unit", None) != "ns":
        return kind
    if not exact:
        return pyarrow.string()
    if pyarrow.types.is_timestamp(kind):
        return pyarrow.timestamp("us", kind.tz)
    return pyarrow.duration("us") if pyarrow.types.is_duration(kind) else pyarrow.time64("us")


def taken(array: Any, rows: Sequence[int]) -> Any:
    try:
        return array.take(pyarrow.array(rows, "int64"))
    except NotImplementedError:  # for string_view, at any depth
        return pyarrow.concat_arrays([array.slice(0, 0), *(array.slice(row, 1) for row in rows)])


def class_names(schema: Any, column: str) -> list[str]:
    """Return the names that Hugging Face's `datasets` stores for a column of class numbers, or of lists of them."""
    with suppress(LookupError, TypeError, ValueError, AttributeError):
        feature = json.loads(schema.metadata[b"huggingface"])["info"]["features"][column]
        feature = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
        return list(map(str, feature["names"]))
    return []


def named(cell: Any, names: Sequence[str]) -> Any:
    """Return the name of a class number. -1 is no label."""
    if isinstance(cell, list):
        return [named(item, names) for item in cell if item != -1]
    if type(cell) is not int or not -1 <= cell < len(names):
        return cell
    return names[cell] if cell >= 0 else None
