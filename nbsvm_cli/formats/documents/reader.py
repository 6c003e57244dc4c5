"""The one reader of text, labelled or not, in every format. See docs/text.md."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

from nbsvm_cli.core import progress
from nbsvm_cli.core.parallel import ordered_map, prompt_map
from nbsvm_cli.errors import InputError, quote
from nbsvm_cli.formats.documents.layout import Layout, TextOptions, declared_format, plain
from nbsvm_cli.formats.documents.lines import decode_lines
from nbsvm_cli.formats.documents.recognition import find_layout
from nbsvm_cli.formats.documents.records import (
    BareLineReader,
    Documents,
    FastTextReader,
    JsonReader,
    Labels,
    Purpose,
    RecordReader,
)
from nbsvm_cli.formats.documents.tables import TableReader
from nbsvm_cli.formats.files import Input, name_of, path_of, read_chunks, read_whole, reading

Result = TypeVar("Result")

CHUNK_BYTES = 1 << 19
SAMPLE_LINES = 200
SAMPLE_CHARACTERS = 1 << 21
_READERS = {"table": TableReader, "jsonl": JsonReader, "fasttext": FastTextReader, "lines": BareLineReader}


class TextInput(NamedTuple):
    """One or more files or folders of text, read as one. `known` are the labels of a model that is in use."""

    sources: Sequence[Input]
    options: TextOptions = TextOptions()
    threads: int = 1
    purpose: Purpose = "convert"
    known: frozenset[str] = frozenset()
    chunk_bytes: int = CHUNK_BYTES

    @property
    def name(self) -> str:
        return ", ".join(map(name_of, self.sources))

    def batches(self) -> Iterator[Documents]:
        """Yield the documents in order. An input without any is an error, except when answering."""
        empty = self.purpose != "answer"
        for source in self.sources:
            for batch in self._read(source):
                if batch.texts:
                    empty = False
                    yield batch
        if empty:
            raise no_text(self.name)

    def map(self, work: Callable[[Documents], Result]) -> Iterator[Result]:
        """Yield work(batch) in order, from all threads, and never hold an answer back while a pipe is silent."""
        if self.purpose == "answer" and not all(map(_never_waits, self.sources)):
            return prompt_map(work, self.batches(), self.threads)
        return ordered_map(work, self.batches(), self.threads)

    def open(self, source: Input) -> tuple[Layout, Iterator[list[str]]]:
        """Return a file's layout, and all its lines in batches."""
        name, declared = name_of(source), declared_format(path_of(source), self.options)
        hurry = self.purpose == "answer" and not _never_waits(source)
        lines = decode_lines(name, read_chunks(source, size=self.chunk_bytes, eager=hurry), self.options.encoding)
        head: list[str] = []
        size = None
        for batch in lines:
            head += batch
            size = _sample_size(head)
            if size or (hurry and (declared != "csv" or self._has_layout(name, declared, head))):
                break
        layout = find_layout(name, declared, head[:size], self.options)
        if layout == Layout("table") and declared is None and self._are_bare_lines(head[:size]):
            layout = Layout("lines")
        return layout, chain([head], lines)

    def _are_bare_lines(self, sample: list[str]) -> bool:
        """Say whether lines to be answered merely hold tabs: before each stand several words, and no known label."""
        starts = [line.partition("\t")[0] for line in sample if line.strip()]
        known = set(map(plain, self.known))
        plain_texts = all(len(start.split()) > 1 and plain(start) not in known for start in starts)
        return self.purpose == "answer" and bool(known) and not self.options.label_sep and plain_texts

    def _has_layout(self, name: str, declared: str | None, head: list[str]) -> bool:
        try:
            return find_layout(name, declared, head, self.options).format == "table"
        except InputError:
            return False

    def records(self, name: str, layout: Layout, lines: Iterable[list[str]]) -> Iterator[Documents]:
        return _READERS[layout.format](name, layout, self.options, self.purpose, self.known).read(lines)

    def _read(self, source: Input) -> Iterator[Documents]:
        if isinstance(source, str) and os.path.isdir(source):
            return self.read_folder(source)
        return self.records(name_of(source), *self.open(source))

    def read_folder(self, folder: str) -> Iterator[Documents]:
        """Read a document per file, labelled by the subfolder that holds it."""
        reader = RecordReader(folder, Layout("lines"), self.options, self.purpose, self.known)
        with reading(folder):
            files = _files_by_class(folder)
        if files and files[0][0] is None and self.purpose == "learn":
            cause = "no labels: it has no subfolders. Put each class's files in a folder named for the class."
            raise InputError(folder, None, cause)
        labels: list[Labels | None] = []
        texts: list[str] = []
        ids: list[str] = []
        size = 0
        for count, (label, path) in enumerate(progress.track(files, folder, total=len(files), unit=" files"), 1):
            texts.append(
                "\n".join(chain.from_iterable(decode_lines(path, [read_whole(path).content], self.options.encoding)))
            )
            labels.append(None if label is None else reader.labels_of(label))
            ids.append(path[len(os.path.join(folder, "")) :])
            size += len(texts[-1]) + 8
            if size > self.chunk_bytes or count == len(files):
                yield Documents(folder, [None] * len(texts), texts, labels, ids)
                labels, texts, ids, size = [], [], [], 0


def no_text(name: str) -> InputError:
    return InputError(name, None, "no rows of text. Check the file, or the step that wrote it.")


def _sample_size(head: list[str]) -> int | None:
    """Return how many of the first lines decide the layout, however they were cut into chunks. None asks for more."""
    filled = characters = 0
    for count, line in enumerate(head, 1):
        filled += bool(line.strip())
        characters += len(line) + 1
        if filled == SAMPLE_LINES or characters > SAMPLE_CHARACTERS:
            return count
    return None


def _never_waits(source: Input) -> bool:
    return (
        not isinstance(source, str)
        or os.path.isdir(source)
        or os.path.isfile("/dev/stdin" if source == "-" else source)
    )


def _files_by_class(folder: str) -> list[tuple[str | None, str]]:
    """Return (class, path) in sorted order. Hidden files are left out, and so are files beside the classes' folders."""

    def entries(path: str) -> list[os.DirEntry[str]]:
        visible = (entry for entry in os.scandir(path) if not entry.name.startswith("."))
        return sorted(
            (entry for entry in visible if entry.name not in ("Thumbs.db", "desktop.ini", "__MACOSX")),
            key=lambda e: e.name,
        )

    def files(path: str) -> list[str]:
        return [found for entry in entries(path) for found in (files(entry.path) if entry.is_dir() else [entry.path])]

    classes = [entry for entry in entries(folder) if entry.is_dir()]
    if not classes:
        return [(None, path) for path in files(folder)]
    if beside := [entry.name for entry in entries(folder) if not entry.is_dir()]:
        progress.warn(f"{folder}: left out {len(beside)} file(s) that are in no class's folder, as {quote(beside[0])}.")
    return [(entry.name, path) for entry in classes for path in files(entry.path)]
