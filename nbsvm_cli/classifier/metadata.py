"""What a classifier records about how it was made."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from nbsvm_cli import __version__

_READING_TYPES = {
    **dict.fromkeys(("label", "label_sep", "encoding", "weight", "group"), str),
    **{"text": list, "header": bool, "exact_labels": bool},
}


class Metadata(NamedTuple):
    """A version 1 file has only `options`, `reading` and `version`."""

    options: Sequence[str] = ()  # the words after `fit` that give this model from its rows
    reading: Mapping[str, Any] = {}  # the reader's options, by their names in TextOptions
    rows: Sequence[int] | None = None  # of each class
    n_rows: int | None = None
    checksum: str | None = None  # of the training rows, in any order and format
    metric: str | None = None
    held_out_score: float | None = None  # by `metric`, from 0 to 1
    version: str = __version__

    @classmethod
    def of_model(cls, meta: Mapping[str, Any]) -> "Metadata":
        metadata = cls(**meta["metadata"])
        if not all(isinstance(word, str) for word in metadata.options) or not isinstance(metadata.reading, dict):
            raise ValueError("the model's options are not text")
        _check_reading(metadata.reading)
        return metadata


def _check_reading(reading: Mapping[str, Any]) -> None:
    for name, kind in _READING_TYPES.items():
        if name in reading and type(reading[name]) is not kind:
            raise ValueError(f"the reading option {name!r} is of the wrong type")
    if not all(isinstance(column, str) for column in reading.get("text", ())):
        raise ValueError("the text columns have no names")
    if "encoding" in reading:
        "".encode(reading["encoding"])  # LookupError for an unknown one
