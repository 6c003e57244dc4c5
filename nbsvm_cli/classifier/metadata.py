"""What a classifier records about how it was made."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from nbsvm_cli import __version__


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
    def from_stored(cls, stored: Mapping[str, Any]) -> "Metadata":
        metadata = cls(**stored)
        if not all(isinstance(word, str) for word in metadata.options) or not isinstance(metadata.reading, dict):
            raise ValueError("the model's options are not text")
        return metadata
