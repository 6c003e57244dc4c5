"""Recognising a file's layout: by what is declared, then by evidence that prose cannot fake."""

import re
from collections import Counter
from itertools import product
from typing import NamedTuple

from nbsvm_cli.core import progress
from nbsvm_cli.errors import InputError, quote
from nbsvm_cli.formats.documents.columns import Header, with_trained_numbers
from nbsvm_cli.formats.documents.label_cells import LabelParser
from nbsvm_cli.formats.documents.layout import ColumnRoles, Layout, Purpose, TextOptions, plain
from nbsvm_cli.formats.documents.sample import EVIDENCE_ROWS, Sample, are_labels, is_prose, most, read_sample

TITLE_ROWS = 10
LINES = Layout("lines", ColumnRoles(label=()))
_LABEL_NAME = "label|class|category|categories|sentiment|tag|topic|target|type|intent|polarity|rating"
_TEXT_NAME = "text|body|content|message|review|sentence|tweet|comment|description|title|subject|document|summary"
_USUAL_NAME = rf"(?:\w{{1,30}}[ _-])?(?:id|{_LABEL_NAME}|{_TEXT_NAME})s?(?:[ _-]\w{{1,30}})?"
_SVMLIGHT_ROW = r"[-+]?[0-9.]+( +[0-9]+:[-+0-9.eE]+){2}( +[0-9]+:| *$)"
_POSSIBLE_NAME = r"(?!\d)[\w()#./-]{0,30}(?: [\w()#./-]{1,30})?"
_OBJECT_START = r'\s*\{\s*"[^"]*"\s*:'


class Recognizer(NamedTuple):
    name: str
    declared: str | None
    options: TextOptions
    purpose: Purpose
    labels: LabelParser

    @property
    def may_be_prose(self) -> bool:
        return not (self.declared or self.options.column_names() or self.options.header is not None)

    def text_layout(self, start: bytes) -> Layout:
        """Return the layout of a file that starts with these whole lines. Of JSON, it gives only the format."""
        lines = [line.strip(" \r") for line in start.decode(errors="replace").split("\n") if line.strip()]
        # 1. Lines that are declared, or that show, to be fastText's, JSON or otherwise without columns.
        if kind := self._format_of_lines(lines):
            return _layout_of_lines(kind, start)
        tabbed = most(["\t" in line for line in lines]) or (self.declared == "tsv" and b"\t" in start)
        delimiters = "\t" if tabbed and self.declared != "csv" else ",;\t"
        samples = [read_sample(start, delimiter, as_csv=self.declared == "csv") for delimiter in delimiters]
        # 2. A table whose header names the text columns.
        if layout := self._by_names(samples):
            return layout
        # 3. Any other table: declared, with tabs, or with evidence that prose lacks.
        sample = max(samples, key=lambda sample: sample.regularity)
        named = _usual_names(sample.cells(0)) >= 2 or self._trained(sample) != self.options
        if not self.may_be_prose or tabbed or (named and sample.is_table(self.labels.knows)):
            return self._by_position(sample)
        # 4. A text on each line.
        return self._bare_lines(sample, lines)

    def sheet_layout(self, sample: Sample) -> Layout:
        return self._by_names([sample]) or self._by_position(sample)

    def _format_of_lines(self, lines: list[str]) -> str | None:
        declared, first = self.declared, "".join(lines[:1]).strip()
        if declared in ("fasttext", "label-first", "lines") or (self.options.format, self.purpose) == (
            "jsonl",
            "answer",
        ):
            return declared
        if declared in ("json", "jsonl"):
            return "json" if first.startswith("[") else "jsonl"
        if not lines:
            return "lines"
        if first.startswith("__label__") or all(line.rsplit(None, 1)[-1].startswith("__label__") for line in lines):
            return None if declared == "csv" or self.options.format else "fasttext"
        if not declared and first[-1] in "[]{}," and re.match(rf"\s*\[{_OBJECT_START}", "".join(lines[:3])):
            return "json"
        objects = [line.endswith("}") and bool(re.match(_OBJECT_START, line)) for line in lines]
        if self.purpose == "answer" and self.may_be_prose and not most([line[0] == "{" for line in lines]):
            return None
        return "jsonl" if not declared and (objects[0] or most(objects)) else None

    def _trained(self, sample: Sample) -> TextOptions:
        return with_trained_numbers(self.options, sample, self.labels, self.purpose)

    def _by_names(self, samples: list[Sample]) -> Layout | None:
        """Return the layout if an early row names the text columns. One that names only some of them is an error."""
        for enough, sample in product((all, any), samples if self.options.header is not False else ()):
            for place in range(min(len(sample), TITLE_ROWS + 1)):
                header = Header(sample.cells(place))
                text, label = header.wanted(self.options)
                names_text = enough(plain(name) in header.plain and not name.isdecimal() for name in text)
                if names_text and self._is_header(sample, place, plain(label[0]) in header.plain):
                    trained = self._trained(sample[place:])
                    numbers = {str(column.position + 1) for column in map(header.find, text) if column}
                    fits = numbers <= set(trained.text) or not trained.text
                    return self._with_header(sample, place, trained if fits else self.options)
        return None

    def _is_header(self, sample: Sample, place: int, names_label: bool) -> bool:
        """Say whether a row that names the text columns is a header, rather than a document that reads "text"."""
        cells, usual = sample.cells(place), _usual_names(sample.cells(place))
        alone = len(sample) == 1 and not sample.rows[0].spaced
        is_table = sample[place:].is_table(self.labels.knows) or (alone and (names_label or usual == len(cells) > 1))
        if self.may_be_prose and (self.purpose == "answer" or not names_label) and not is_table:
            return False
        if names_label or self.options.header or (place == 0 and self.options.text):
            return True
        data_above = any(sample.filled(above) >= max(len(cells), 2) for above in range(place))
        labelled = len(cells) > 1 and cells[0].strip() and self._is_a_label(sample[place:], 0)
        return (place == 0 or len(cells) >= sample[place:].width) and (usual >= 2 or not (data_above or labelled))

    def _is_a_label(self, sample: Sample, position: int) -> bool:
        """Say whether the first row's cell is a label of the model, or of another row."""
        label = plain(sample.cells(0)[position])
        return self.labels.knows(label) or label in sample.unlike_the_first().column(position)

    def _with_header(self, sample: Sample, place: int, options: TextOptions) -> Layout:
        line, last_line, names, _ = sample.rows[place]
        columns = Header(names).choose(self.name, line, options, self.purpose)
        layout = sample.layout._replace(columns=columns, names=tuple(names), has_header=True)
        full = [above for above in range(place) if sample.filled(above) == len(names) > 1]
        if any(self._is_a_label(sample[above:], label.position) for above in full for label in columns.label):
            return layout  # as `cat` leaves them, these rows are data, and the reader drops the header where it stands
        if title := [above for above in range(place) if not sample.cells(above)[0].startswith("sep=")]:
            progress.warn(f"{self.name}: skipped {len(title)} row(s) above the header on line {line}, as a title.")
        return layout._replace(skip=last_line, title_lines=line - 1)

    def _by_position(self, sample: Sample) -> Layout:
        """Return the layout of a table in which no row names the text columns."""
        place = next((place for place in range(min(len(sample), TITLE_ROWS)) if sample.filled(place) > 1), 0)
        options = self._trained(sample)
        named, header = options.column_names(), options.header
        if header is None:
            needs_names = (sample.layout.format != "tsv" and not options.text) or not all(map(str.isdecimal, named))
            header = needs_names or self._looks_like_header(sample[place:], options)
        if header and sample:
            return self._with_header(sample, place, options)  # without numbers, this lists the columns and stops
        if not named:
            titled = place and are_labels(sample[place:].column(0)) and not self._is_a_label(sample, 0)
            if titled and (self.purpose != "answer" or self.declared):
                above = sample.rows[place].line - 1
                progress.warn(f"{self.name}: skipped {place} row(s) above line {above + 1}, as a title.")
                return self._by_position(sample[place:])._replace(skip=above, title_lines=above)
            bare = not sample.regularity or self._starts_with_text(sample)
            return self._bare_lines(sample[:1], list(sample.cells(0))) if bare else sample.layout
        numbers = tuple(str(number + 1) for number in range(max(len(sample.cells(place)), sample.width, 2)))
        label = options.label or (None if "1" in named else "1")
        if not (text := options.text or tuple(number for number in numbers if number not in (label, *named))):
            raise InputError(self.name, sample.line, "no column is left for the text. Name it with --text.")
        options = options._replace(text=text, label=label)
        columns = Header(numbers).choose(self.name, sample.line, options, self.purpose)
        return sample.layout._replace(columns=columns, names=numbers)

    def _looks_like_header(self, sample: Sample, options: TextOptions) -> bool:
        """Say whether the first row is names, of which the label's is that of no row below."""
        first, below = list(map(plain, sample.cells(0))), sample.unlike_the_first()
        position = next((place for place in range(len(first)) if str(place + 1) == options.label), 0)
        if len(first) < 2 or self._is_a_label(sample, position) or (self.may_be_prose and not below):
            return False
        short, labels = all(re.fullmatch(_POSSIBLE_NAME, cell) for cell in first), set(below.column(position))
        if (short and _usual_names(first) >= 2) or (options != self.options and options.trained.get("header")):
            return True
        # One usual name, or a word above numbers, is a header only if the labels below repeat.
        names_label = re.fullmatch(rf"(?:\w+[ _-])?(?:{_LABEL_NAME})s?", first[position])
        names_text = short and any(re.fullmatch(_TEXT_NAME, cell) for cell in first)
        above_numbers = short and not _is_whole(first[position]) and all(map(_is_whole, labels))
        return bool(names_label or names_text or above_numbers) and len(below) >= 2 * len(labels) > 0

    def _starts_with_text(self, sample: Sample) -> bool:
        """Say whether lines to be answered merely hold tabs. Refuse a table that is not `label TAB text`."""
        first, *others = map(sample.column, range(min(sample.width, 30)))
        if most(list(map(self.labels.knows, first))):
            return False
        label = next((number for number, column in enumerate(others, 2) if _rivals(column, first)), None)
        if self.purpose == "answer" and self.may_be_prose and not label and most([" " in cell for cell in first]):
            return True
        unique = len(set(first)) > 0.9 * len(first) and (len(first) >= EVIDENCE_ROWS or self.labels.known)
        prose = [most(list(map(is_prose, column))) for column in (first, *others)]
        if (unique and prose[0] and (label or not any(prose[1:]))) or (label and len(others) > 1):
            doubt = f"the labels seem to be in column {label}, not 1" if label else "the text seems to be in column 1"
            raise InputError(self.name, sample.line, f"{doubt}. Number the columns with --label and --text.")
        if len(others) > 1 and len(first) >= EVIDENCE_ROWS and all(others[1]):
            progress.warn(f"{self.name}: all columns after the first are read as the text. Choose with --text, as 2,3.")
        return False

    def _bare_lines(self, sample: Sample, lines: list[str]) -> Layout:
        """Speak up if lines without labels seem to have some after all."""
        if most([bool(re.match(_SVMLIGHT_ROW, line)) for line in lines]):
            cause = "this is svmlight, not text. Use `train`, `predict` and their models, or else give --format lines."
            raise InputError(self.name, sample.line, cause)
        words, option = [word for line in lines for word in line.split(None, 1)[:1]], None
        if are_labels(sample.column(0)) and sample.regularity and all(len(row.cells) > 1 for row in sample.rows):
            option = "--format csv --no-header"
        elif len(sample) > 1 and {"text", "label"} <= set(map(plain, sample.cells(0))):
            option = "--format csv"
        elif are_labels(words) and (all(map(self.labels.knows, words)) or all(map(_is_whole, words))):
            option = "--format label-first"
        if self.purpose == "learn" or (self.purpose == "convert" and option == "--format label-first"):
            advice = option or "--format label-first for `label SPACE text`, or --format csv for CSV"
            if self.purpose == "convert":
                advice += ", or --format lines if the lines have no labels"
            cause = f"no labels: {quote(lines[0])} is not `label TAB text`. Give {advice}."
            raise InputError(self.name, sample.line, cause)
        if option:
            progress.warn(f"{self.name}: each whole line is read as a text. Give {option}, or else --format lines.")
        return LINES


def _layout_of_lines(kind: str, start: bytes) -> Layout:
    """fastText's lines may have been saved as a table, which quotes a text with line breaks."""
    if kind == "fasttext" and b'\t"' in start:
        table = read_sample(start, "\t", as_csv=False)
        if any(row.last_line > row.line for row in table.rows):
            return table.layout._replace(format=kind)
    return LINES if kind == "lines" else Layout(kind)


def _usual_names(cells: list[str]) -> int:
    return sum(len(cell) < 100 and bool(re.fullmatch(_USUAL_NAME, plain(cell))) for cell in cells)


def _rivals(column: list[str], first: list[str]) -> bool:
    """Say whether a later column may hold the labels. Words before a stray tab repeat too, but most come only once."""
    return are_labels(column) and (most([count > 1 for count in Counter(column).values()]) or not are_labels(first))


def _is_whole(cell: str) -> bool:
    return cell.lstrip("+-").isdecimal()
