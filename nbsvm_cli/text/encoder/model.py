"""From texts to vectors, and an encoder's place in our files."""

import os
import threading
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from nbsvm_cli.core import progress
from nbsvm_cli.core.limits import MAX_DIM
from nbsvm_cli.core.parallel import ordered_map
from nbsvm_cli.core.rows import Array, inverse_root
from nbsvm_cli.errors import InputError
from nbsvm_cli.formats.container import checked
from nbsvm_cli.text.encoder.configuration import POOLINGS, Configuration
from nbsvm_cli.text.encoder.graph import check_graph
from nbsvm_cli.text.encoder.runtime import Session, Tokenizer

MOST_WINDOWS = 4
MOST_CHARACTERS_A_TOKEN = 32  # a text is cut by this before it is tokenised
TEXTS_A_JOB = 16
REMEMBERED_BYTES = 64 << 20


class Origin(NamedTuple):
    """`revision` is a commit on the Hub, or a hash of a folder's files. `file` is the graph's name in the model."""

    name: str
    revision: str
    file: str

    def is_named(self, name: str) -> bool:
        """Say whether `--encoder NAME` names this encoder."""
        return name == self.name or os.path.abspath(name) == self.name


class _Running:
    """An encoder with its libraries loaded."""

    def __init__(self, configuration: Configuration, graph: Array, tokenizer: Array) -> None:
        self._configuration, self._tokenizer, self._session = configuration, Tokenizer(tokenizer), Session(graph)
        self._n_prompt = len(self._tokenizer.ids(configuration.prompt.rstrip()))
        n_before = len(self._tokenizer.opening) + self._n_prompt
        self._n_unpooled = n_before if self._n_prompt and not configuration.pools_prompt else 0
        self._window = configuration.max_length - n_before - len(self._tokenizer.closing)
        if self._window < 1:
            raise ValueError("its length leaves no room for text")

    def vector(self, text: str) -> Array | None:
        """Return the mean over the text's first windows, weighted by their tokens, or None if nothing can be pooled."""
        text = self._configuration.prompt + text
        ids = self._tokenizer.ids(text.lower() if self._configuration.lower_case else text)
        before, body = self._tokenizer.opening + ids[: self._n_prompt], ids[self._n_prompt :]
        if len(before + body + self._tokenizer.closing) <= self._n_unpooled:
            return None
        windows = [body[start : start + self._window] for start in range(0, len(body) or 1, self._window)]
        pooled = [
            self._pool(self._session.run(before + window + self._tokenizer.closing)) * (len(window) or 1)
            for window in windows[:MOST_WINDOWS]
        ]
        return np.array(pooled, np.float64).sum(axis=0)

    def _pool(self, output: Array) -> Array:
        if output.ndim == 1:
            return output
        return np.concatenate([POOLINGS[mode](output[self._n_unpooled :]) for mode in self._configuration.pooling])


class Encoder:
    """A graph and a tokeniser, as arrays of bytes. Picklable, and safe to share between threads.

    The libraries load when the first text comes. A vector depends on its own text alone, bit for bit.
    """

    def __init__(
        self, origin: Origin, configuration: Configuration, graph: Array, tokenizer: Array, n_dimensions: int
    ) -> None:
        self.origin, self.configuration, self.n_dimensions = origin, configuration, n_dimensions
        self._graph, self._tokenizer = graph, tokenizer
        self._running: _Running | None = None
        self._starting = threading.Lock()
        self._remembered: dict[str, Array] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Encoder, (self.origin, self.configuration, self._graph, self._tokenizer, self.n_dimensions)

    @classmethod
    def tried(cls, origin: Origin, configuration: Configuration, graph: Array, tokenizer: Array) -> "Encoder":
        """Return the encoder that a model's files make, once it has encoded a text. Otherwise raise ValueError."""
        check_graph(graph.data)
        running = _Running(configuration, graph, tokenizer)
        vector = running.vector("a first text")
        if vector is None or not 0 < len(vector) <= MAX_DIM:
            raise ValueError(f"its vectors do not have from 1 to {MAX_DIM:,} dimensions")
        encoder = cls(origin, configuration, graph, tokenizer, len(vector))
        encoder._running = running
        return encoder

    def encode(self, texts: Sequence[str], threads: int = 1, *, title: str | None = None) -> Array:
        """Return float32 (n_texts, n_dimensions) of unit length, under a progress bar if there is a title."""
        longest = MOST_WINDOWS * MOST_CHARACTERS_A_TOKEN * self.configuration.max_length
        numbers: dict[str, int] = {}
        number_of_each = [numbers.setdefault(text.strip()[:longest], len(numbers)) for text in texts]
        distinct = list(numbers)
        vectors = np.empty((len(distinct), self.n_dimensions), np.float32)

        def encode_job(start: int) -> int:
            job = distinct[start : start + TEXTS_A_JOB]
            vectors[start : start + len(job)] = [self._vector(text) for text in job]
            return len(job)

        done = ordered_map(encode_job, range(0, len(distinct), TEXTS_A_JOB), threads)
        for _ in progress.track(done, title, total=len(distinct), unit=" texts", size=int) if title else done:
            pass
        return vectors if len(distinct) == len(texts) else vectors[number_of_each]

    def _vector(self, text: str) -> Array:
        """Return a text's vector. Recent ones are remembered, for the repeats in a stream's later blocks."""
        if (vector := self._remembered.get(text)) is None:
            vector = self._compute(text)
            if len(self._remembered) * (vector.nbytes + 1024) > REMEMBERED_BYTES:
                self._remembered.clear()
            if len(text) < 1024:
                self._remembered[text] = vector
        return vector

    def _compute(self, text: str) -> Array:
        try:
            vector = self._start().vector(text)
            if vector is None:
                return np.zeros(self.n_dimensions, np.float32)
            if len(vector) != self.n_dimensions:
                raise ValueError(f"it gives {len(vector)} dimensions, not {self.n_dimensions}")
        except ValueError as error:
            cause = f"the encoder cannot run: {error}. Upgrade onnxruntime and tokenizers, or train with another."
            raise InputError(self.origin.name, None, cause) from None
        return (vector * inverse_root(np.square(vector).sum(keepdims=True))).astype(np.float32)

    def _start(self) -> _Running:
        if self._running is None:
            with self._starting:
                self._running = self._running or _Running(self.configuration, self._graph, self._tokenizer)
        return self._running

    def to_stored(self) -> tuple[dict[str, Any], dict[str, Array]]:
        meta = self.origin._asdict() | {"dimensions": self.n_dimensions, "configuration": self.configuration._asdict()}
        return meta, {"graph": self._graph, "tokenizer": self._tokenizer}

    @classmethod
    def from_stored(cls, meta: Mapping[str, Any], arrays: Mapping[str, Array]) -> "Encoder":
        graph, tokenizer = (checked(arrays[name], np.uint8, None) for name in ("graph", "tokenizer"))
        check_graph(graph.data)
        if type(meta["dimensions"]) is not int or not 0 < meta["dimensions"] <= MAX_DIM:
            raise ValueError("the encoder's number of dimensions is out of range")
        origin = Origin(*(str(meta[field]) for field in Origin._fields))
        return cls(origin, Configuration(**meta["configuration"]).checked(), graph, tokenizer, meta["dimensions"])
