"""Decoding a text file into batches of lines."""

import codecs
from collections.abc import Iterable, Iterator

from nbsvm_cli.core.limits import MAX_LINE_BYTES
from nbsvm_cli.errors import InputError
from nbsvm_cli.formats.files import line_too_long


def decode_lines(name: str, chunks: Iterable[bytes], encoding: str) -> Iterator[list[str]]:
    """Yield the lines that each chunk completes, without their LF. The CR of a CRLF stays.

    Nothing else ends a line, so no control character in a text can shift rows. Only a file without any LF is cut at CR.
    """
    pending: list[str] = []
    size = done = 0
    try:
        for text in _decoded(chunks, encoding):
            lines = text.split("\n")
            if len(lines) > 1:
                lines[0] = "".join([*pending, lines[0]])
                pending, size = [], 0
            pending.append(lines.pop())
            size += len(pending[-1])
            if size > MAX_LINE_BYTES:
                raise line_too_long(name, done + 1)
            if lines:
                done += len(lines)
                yield lines
    except UnicodeError as error:
        raise undecodable(name, done + 1, encoding) from error
    if last := "".join(pending):
        yield [last] if done else last.removesuffix("\r").split("\r")


def undecodable(name: str, line: int, encoding: str) -> InputError:
    advice = "Save the file as UTF-8, or give --encoding, such as cp1252, shift_jis or utf-16."
    return InputError(name, line, f"the text is not valid {encoding.upper()}. {advice}")


def _decoded(chunks: Iterable[bytes], encoding: str) -> Iterator[str]:
    """Yield the text less any byte order mark. Before an error, yield what precedes it, so that its line is known."""
    decoder = codecs.getincrementaldecoder(encoding)()
    mark = "\ufeff"
    for chunk in chunks:
        state = decoder.getstate()
        try:
            text = decoder.decode(chunk)
        except UnicodeDecodeError as error:
            decoder.setstate(state)
            yield decoder.decode(chunk[: max(len(chunk) - len(error.object) + error.start, 0)]).removeprefix(mark)
            raise
        if text:
            yield text.removeprefix(mark)
            mark = ""
    yield decoder.decode(b"", final=True)
