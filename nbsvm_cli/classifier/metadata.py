"""What a classifier records about how it was made."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from nbsvm_cli.core.options import flag
from nbsvm_cli.version import __version__

_READING_TYPES = {
    **dict.fromkeys(("label", "label_sep", "encoding", "weight", "group"), str),
    **{"text": list, "header": bool, "exact_labels": bool},
}


class Metadata(NamedTuple):
    """`asked` and `chosen` hold options of `fit` by their Python names. A version 1 file has no counts or score."""

    asked: Mapping[str, Any] = {}  # what --like repeats
    chosen: Mapping[str, Any] = {}  # what gives this model from its rows, with nothing left to choose
    reading: Mapping[str, Any] = {}  # the reader's options, by their names in TextOptions
    rows: Sequence[int] | None = None  # of each class
    n_rows: int | None = None
    checksum: str | None = None  # of the training rows, in any order and format
    metric: str | None = None
    held_out_score: float | None = None  # by `metric`, from 0 to 1
    version: str = __version__

    @property
    def options(self) -> list[str]:
        """The chosen options, as the words after `fit`."""
        return option_words(self.chosen)

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "Metadata":
        metadata = cls(**stored)
        if not all(isinstance(options, dict) for options in (metadata.asked, metadata.chosen, metadata.reading)):
            raise ValueError("the model's options have no names")
        _check_reading(metadata.reading)
        return metadata


def option_words(options: Mapping[str, Any]) -> list[str]:
    """Write options that are in their JSON form as a command line has them. A list is an option that is repeated."""
    words = []
    for name, values in options.items():
        for value in values if isinstance(values, list) else [values]:
            words += [flag(name)] if value is True else [flag(name), _text(value)]
    return words


def _text(value: object) -> str:
    if isinstance(value, dict):
        return ",".join(f"{name}={_text(setting)}" for name, setting in value.items())
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def _check_reading(reading: Mapping[str, Any]) -> None:
    for name, kind in _READING_TYPES.items():
        if name in reading and type(reading[name]) is not kind:
            raise ValueError(f"the reading option {name!r} is of the wrong type")
    if not all(isinstance(column, str) for column in reading.get("text", ())):
        raise ValueError("the text columns have no names")
    if "encoding" in reading:
        "".encode(reading["encoding"])  # LookupError for an unknown one
