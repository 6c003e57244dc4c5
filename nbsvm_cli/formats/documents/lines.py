"""The formats with a record on each line and no columns: bare texts, fastText's, and a label before a space."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from nbsvm_cli.formats.documents.blocks import TextBlock, undecodable
from nbsvm_cli.formats.documents.cells import OutputTable
from nbsvm_cli.formats.documents.layout import Column
from nbsvm_cli.formats.documents.records import BlockRecords, Reading

# fastText ends a label only at an ASCII space. The literal comes first, for a fast search.
_FASTTEXT_LABEL = re.compile(r"__label__(?<!\S__label__)([^ \t\r\v\f\0]*)\s?")
_UNPAIRED = (
    "the row's quotation marks do not pair up. "
    'A quoted cell must end with a quotation mark, and write any inside it as "".'
)
_WIDE_SPACE = (
    "the line has no text, as only an ASCII space ends a label. Put one in place of the wide or no-break space."
)


class TextRecords(BlockRecords):
    """Records of a text file, which can be copied as they were written."""

    def __init__(self, reading: Reading, block: TextBlock) -> None:
        super().__init__(reading, block.lines)
        self.block = block

    def note_broken_rows(self, decoded: Iterable[int]) -> None:
        """Note unpaired quotation marks, and invalid bytes outside the columns that have been decoded."""
        self.fault(self.block.undecodable_rows(but=decoded), undecodable(self.layout.encoding.codec))
        self.fault(self.block.unpaired.nonzero()[0].tolist(), _UNPAIRED)

    def decoded(self, position: int) -> list[str]:
        cells, invalid = self.block.column(position)
        self.fault(invalid, undecodable(self.layout.encoding.codec))
        return cells


class LineRecords(TextRecords):
    def __init__(self, reading: Reading, block: TextBlock) -> None:
        super().__init__(reading, block)
        self.written = lines = list(map(" ".join, block.rows())) if self.layout.quoted else self.decoded(0)
        if self.layout.quoted:
            self.note_broken_rows(decoded=())
        self.labels: list[Any] = []
        if self.layout.format == "lines":
            self.texts = self._without_labels(lines)
            return
        self.blank = {row for row, line in enumerate(lines) if not line or line.isspace()}
        lines = [line.lstrip("\ufeff") for line in lines]
        if self.layout.format == "fasttext":
            parts = list(map(_FASTTEXT_LABEL.split, lines))
            self.texts = ["".join(part[::2]) for part in parts]
            self.labels = [part[1] if len(part) == 3 else part[1::2] or "" for part in parts]
            if not block.data.isascii():
                bare = (row for row, text in enumerate(self.texts) if not text)
                self.fault((row for row in bare if len("".join(parts[row]).split()) > 1), _WIDE_SPACE)
        else:
            parts = [[*line.split(None, 1), "", ""] for line in lines]
            self.labels, self.texts = [part[0] for part in parts], [part[1] for part in parts]

    def _without_labels(self, lines: list[str]) -> list[str]:
        """A co-process may be sent labelled lines after bare ones."""
        parser, data = self.reading.labels, self.block.data
        if not parser.known or self.reading.options.format == "lines":
            return lines

        def text_of(line: str) -> str:
            first, tab, rest = line.partition("\t")
            return rest if tab and parser.knows(first) else _FASTTEXT_LABEL.sub("", line)

        if b"\t" not in data and b"_" not in data:
            return lines
        return [text_of(line) if "\t" in line or ("_" in line and "__label__" in line) else line for line in lines]

    def column(self, column: Column) -> list[Any]:
        return self.texts if column.name == "text" else self.labels

    def table(self, rows: Sequence[int]) -> OutputTable:
        if self.layout.format == "lines":
            return OutputTable(["text"], [[self.written[row] for row in rows]])
        return super().table(rows)._replace(typed=True)
