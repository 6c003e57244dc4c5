"""The true labels that files of answers are judged by, from svmlight or labelled text."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from nbsvm_cli.formats.documents.label_cells import Labels
from nbsvm_cli.formats.documents.layout import Layout, TextOptions
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.formats.files import Input, name_of
from nbsvm_cli.formats.svmlight import Block, SvmlightInput, is_svmlight, unlabelled_error
from nbsvm_cli.text.labels import Classes

START_CHARACTERS = 30


class AnswerKey:
    """`truth` has each row's classes. `starts` has each text's first words, to recognise a copy of the rows."""

    def __init__(self, sources: Sequence[Input], options: TextOptions, names: Classes | None, threads: int) -> None:
        self.name, self.options, self._names = ", ".join(map(name_of, sources)), options, names
        self.starts: list[str] = []
        self.ids: list[str] = []
        self.lines: list[int | None] = []
        self.weights: list[float] = []
        self._text: TextInput | None = None
        if options == TextOptions() and is_svmlight(sources[0]):
            written = self._read_svmlight(SvmlightInput(sources, zero_based=True, threads=threads))
        else:
            self._text = TextInput(sources, options, threads, "learn")
            written = self._read_text(self._text)
        named = {labels: tuple(map(self._named, labels)) for labels in set(written)}
        self.classes = Classes.learn(map(named.__getitem__, written), exact=options.exact_labels, name=self.name)
        self.names = list(self.classes.names)  # and after them, the answers that are no row's label
        self._others: dict[str, int] = {}
        numbered = {labels: self.numbers(labels) for labels in named}
        self.truth = list(map(numbered.__getitem__, written))
        self.multi = bool(options.label_sep) or any(len(labels) != 1 for labels in named)

    def _read_svmlight(self, data: SvmlightInput) -> list[Labels]:
        labels = np.concatenate(list(data.map(Block.classes)))
        if not labels.any():
            raise unlabelled_error(self.name)
        return [(str(label),) for label in labels.tolist()]

    def _read_text(self, data: TextInput) -> list[Labels]:
        written: list[Labels] = []
        for batch in data.batches():
            written += (labels or () for labels in batch.labels)
            self.starts += (" ".join(text[:START_CHARACTERS].split()) for text in batch.texts)
            self.ids += batch.ids or ()
            self.lines += batch.lines
            self.weights += batch.weights or ()
        return written

    def _named(self, label: str) -> str:
        """Return the name that --names has for a class's number. numpy saves the number 1 as 1.000e+00."""
        if re.fullmatch(r"-?[0-9]\.[0-9]{3,20}e\+0[0-9]", label) and float(label).is_integer():
            label = str(int(float(label)))
        if self._names and self._names.position(label) is None and re.fullmatch(r"-?[0-9]{1,10}", label):
            return self._names.name_of(int(label)) or label
        return label

    def position(self, label: str) -> int | None:
        return self.classes.position(self._named(label))

    def numbers(self, labels: Labels) -> tuple[int, ...]:
        """Return the labels' classes. A label that no row has gets a number after theirs."""

        def number(label: str) -> int:
            if (position := self.position(label)) is not None:
                return position
            identity = self.classes.identity(self._named(label))
            if identity not in self._others:
                self._others[identity] = len(self.names)
                self.names.append(self._named(label))
            return self._others[identity]

        return tuple(sorted(set(map(number, labels))))

    @cached_property
    def layout(self) -> Layout | None:
        return self._text and self._text.open(self._text.sources[0]).reading.layout

    def places_among(self, n_answers: int) -> Sequence[int] | None:
        """Return each row's place among so many answers, if they fit. `classify` answers blank and skipped rows too."""
        if n_answers == len(self.truth):
            return range(n_answers)
        if not self._text or len(self._text.sources) > 1 or n_answers < len(self.truth) or None in self.lines:
            return None
        answered = list(chain.from_iterable(batch.lines for batch in self._text._replace(purpose="answer").batches()))
        if len(answered) != n_answers or (np.diff(np.array(answered)) <= 0).any():  # each shard counts its lines anew
            return None
        return np.searchsorted(np.array(answered), np.array(self.lines)).tolist()
