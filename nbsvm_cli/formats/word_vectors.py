"""Word-vector files: word2vec's text and binary formats, GloVe's, and fastText's `.vec`."""

import codecs
import io
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from nbsvm_cli.core import progress
from nbsvm_cli.core.limits import MAX_DIM
from nbsvm_cli.errors import InputError, quote
from nbsvm_cli.formats.compression import stream_of
from nbsvm_cli.formats.files import Input, name_of, open_output, read_chunks

MAX_VALUE = 1e15  # sums of squares must fit in 32-bit floats
_MAX_LINE = 1 << 20
_SHORTEST_CUT = 48  # word2vec cuts words at 98 bytes, or at what its MAX_STRING was set to
_HEADER = re.compile(rb"\s*(\d{1,18})[ \t]+(\d{1,18})\s*")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_FASTTEXT_MODEL = (793712314).to_bytes(4, "little")

Vector = NDArray[np.float32]
# Where an entry stands (its line, or its number plus one), its word, and a reader of its vector.
_Entry = tuple[int, bytes, Callable[[], Vector]]


@dataclass(frozen=True)
class WordVectors:
    """Distinct words and their (words, d) vectors."""

    words: list[str]
    vectors: NDArray[np.float32]

    def select(self, rows: NDArray[np.intp]) -> "WordVectors":
        """Return only the words at `rows`."""
        return WordVectors([self.words[row] for row in rows], self.vectors[rows])


def write_vectors(path: str, table: WordVectors) -> None:
    """Write word2vec's binary format if the name says .bin, or else its text format, which reads back exactly."""
    count, dim = table.vectors.shape
    binary, numbers = ".bin" in PurePath(path).suffixes[-2:], b" ".join([b"%.9g"] * dim)
    with open_output(path) as output:
        output.write(b"%d %d\n" % (count, dim))
        for word, vector in zip(table.words, table.vectors, strict=True):
            values = vector.astype("<f4").tobytes() if binary else numbers % tuple(vector.tolist())
            output.write(b"%s %s\n" % (word.encode(), values))


def read_vectors(source: Input, wanted: Callable[[int, str], bool] = lambda _position, _word: True) -> WordVectors:
    """Read any of the formats, told apart by content.

    `wanted` sees each word with its position. The numbers of a word that it turns down are not parsed, so a file of
    millions of words costs little memory.
    """
    name = name_of(source)
    promised, entries = _open_entries(stream_of(read_chunks(source)), name)
    table: dict[str, Vector] = {}
    repeated: list[tuple[int, str]] = []
    cut: list[tuple[int, bytes]] = []
    count = 0
    for line, raw_word, vector in entries:
        word = _decoded(raw_word, name, line)
        if word is None:
            cut.append((line, raw_word))
        elif word in table:
            repeated.append((line, word))
        elif wanted(count, word):
            table[word] = vector()
        count += 1
    if promised is not None and promised != count:
        cause = f"the header promises {promised} words, but {count} follow. Is the file whole?"
        raise InputError(name, 1, cause)
    if not table:
        raise InputError(name, None, "no word vectors. Expected lines such as 'word 0.1 -0.2 ...'.")
    if repeated:
        line, word = repeated[0]
        progress.warn(
            f"{name}:{line}: {quote(word)} is a duplicate ({len(repeated)} in all); each word keeps its first vector."
        )
    if cut:
        line, raw_word = cut[0]
        progress.warn(f"{name}:{line}: {quote(raw_word)} ends inside a character ({len(cut)} in all), and is skipped.")
    return WordVectors(list(table), np.stack(list(table.values())))


def _decoded(word: bytes, name: str, line: int) -> str | None:
    """Return the word, or None for a long one that word2vec's own program has cut inside a character."""
    try:
        return word.decode()
    except UnicodeDecodeError as error:
        if error.reason == "unexpected end of data" and len(word) >= _SHORTEST_CUT:
            return None
        cause = f"the word {quote(word)} is not UTF-8. Convert the file, with iconv say."
        raise InputError(name, line, cause) from None


def _open_entries(stream: BinaryIO, name: str) -> tuple[int | None, Iterator[_Entry]]:
    """Return the header's word count, if there is a header, and the entries."""
    first = stream.readline(_MAX_LINE).removeprefix(codecs.BOM_UTF8)
    if first.startswith(_FASTTEXT_MODEL):
        raise InputError(name, None, "this is a fastText model. Pass the .vec file that goes with it.")
    if b"\r" in first.strip():
        raise InputError(name, 1, "lines end with CR alone. Convert the line ends to LF.")
    header = _HEADER.fullmatch(first)
    if not header:
        return None, _text_entries(itertools.chain([first], _lines(stream)), name, 1, None)
    count, dim = int(header[1]), int(header[2])
    _check_dim(dim, name, 1)
    sample = stream.read(4 * dim + 4096) + stream.readline(_MAX_LINE)
    if _is_binary(sample, dim):
        return count, _binary_entries(sample, stream, name, dim)
    return count, _text_entries(itertools.chain(io.BytesIO(sample), _lines(stream)), name, 2, dim)


def _lines(stream: BinaryIO) -> Iterator[bytes]:
    return iter(lambda: stream.readline(_MAX_LINE), b"")


def _check_dim(dim: int, name: str, line: int) -> None:
    if not 1 <= dim <= MAX_DIM:
        cause = f"vectors of {dim} numbers, but 1 to {MAX_DIM} are allowed. Expected lines such as 'word 0.1 -0.2 ...'."
        raise InputError(name, line, cause)


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _trailing_numbers(line: bytes) -> int:
    """Count the numbers that end the line; its first field is a word, whatever it looks like."""
    return sum(1 for _ in itertools.takewhile(_is_number, reversed(line.split()[1:])))


def _is_binary(sample: bytes, dim: int) -> bool:
    """Tell whether what follows the header is raw floats, as against text or faulty text."""
    if _trailing_numbers(sample.lstrip().partition(b"\n")[0]) >= dim:
        return False
    first_vector = sample.partition(b" ")[2][: 4 * dim]
    try:
        codecs.getincrementaldecoder("utf-8")().decode(first_vector)
    except UnicodeDecodeError:
        return True
    return bool(_CONTROL.search(sample))


def _text_entries(lines: Iterable[bytes], name: str, first_line: int, dim: int | None) -> Iterator[_Entry]:
    for number, line in enumerate(lines, first_line):
        if len(line) >= _MAX_LINE:
            raise InputError(name, number, "a line of over 1 MB. Is this a file of word vectors?")
        if not line.strip():
            continue
        if dim is None:
            dim = _trailing_numbers(line)
            _check_dim(dim, name, number)
        word, *fields = line.strip().rsplit(None, dim)
        parts = word.split()  # A word may hold spaces, but a number at its end is one too many.
        if len(fields) != dim or (len(parts) > 1 and _is_number(parts[-1])):
            cause = f"expected a word and {dim} numbers, found {_trailing_numbers(line)} numbers."
            raise InputError(name, number, cause)
        yield number, word, partial(_parse_vector, fields, name, number)


def _parse_vector(fields: list[bytes], name: str, line: int) -> Vector:
    try:
        values = np.array(list(map(float, fields)))
    except ValueError:
        values = None
    if values is None or b"_" in b"".join(fields):  # Python's float() reads 3_0 as 30.
        bad = next(field for field in fields if b"_" in field or not _is_number(field))
        raise InputError(name, line, f"{quote(bad)} is not a number.")
    return _in_range(values, name, line)


def _in_range(values: NDArray[Any], name: str, line: int) -> Vector:
    if not np.abs(values).max() <= MAX_VALUE:
        raise InputError(name, line, f"a value is not finite, or is over {MAX_VALUE:g}. Create the vectors again.")
    return values.astype(np.float32)


def _binary_entries(buffer: bytes, stream: BinaryIO, name: str, dim: int) -> Iterator[_Entry]:
    """Yield `word SPACE floats` records, with or without a newline between them."""
    position = 0
    for line in itertools.count(2):
        if len(buffer) - position < _MAX_LINE:
            buffer, position = buffer[position:] + stream.read(4 * _MAX_LINE), 0
        space = buffer.find(b" ", position)
        if space < 0 and not buffer[position:].strip():
            return
        end = space + 1 + 4 * dim
        if space < 0 or end > len(buffer):
            raise InputError(name, line, "the binary vectors are cut short. Is the file whole?")
        word = buffer[position:space].lstrip(b"\n")
        if not word or b"\n" in word:
            raise InputError(name, line, f"{quote(word)} is not a word. Is the header's dimension right?")
        yield line, word, partial(_in_range, np.frombuffer(buffer, "<f4", dim, space + 1), name, line)
        position = end
