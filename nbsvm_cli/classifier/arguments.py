"""Checking what Python callers give: texts, labels, weights, groups and threads."""

import math
from collections.abc import Iterable, Mapping, Set
from numbers import Real
from typing import Any

from nbsvm_cli.core.options import FRACTION, Option, Whole

THREADS = Option("threads", Whole(1, 1024), "Use this many cores.", "all")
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


def checked_texts(texts: Iterable[str]) -> list[str]:
    values = listed("texts", texts)
    if not all(isinstance(text, str) for text in values):
        position, item = next((position, text) for position, text in enumerate(values) if not isinstance(text, str))
        advice = 'Fill it, as with fillna(""), or drop the row.' if is_missing(item) else "Each text must be a string."
        raise TypeError(f"texts[{position}] is {item!r:.50}, at position {position} from 0. {advice}")
    return values


def is_missing(item: object) -> bool:
    return item is None or (isinstance(item, Real) and math.isnan(item)) or type(item).__name__ in ("NAType", "NaTType")
