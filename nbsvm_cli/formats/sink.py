"""The output of a streaming command, written a block's result at a time."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from nbsvm_cli.formats.files import is_replaced, open_output


class FileSink(NamedTuple):
    """A file or a pipe that takes bytes, after a header."""

    path: str
    header: bytes = b""

    def at(self, path: str) -> "FileSink":
        return self._replace(path=path)

    def write(self, results: Iterable[Any]) -> Iterator[Any]:
        awaited = not is_replaced(self.path)  # a pipe's reader may need each answer before it sends more
        with open_output(self.path) as stream:
            for result in chain([self.header], results):
                text, *tally = result if isinstance(result, tuple) else (result,)
                stream.write(text)
                if awaited:
                    stream.flush()
                yield from tally
