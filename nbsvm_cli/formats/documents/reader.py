"""The one reader of text, labelled or not, in every format. See docs/reference/reading.md."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

from nbsvm_cli.core.parallel import ordered_map, prompt_map
from nbsvm_cli.errors import InputError
from nbsvm_cli.formats.documents.assembly import assemble
from nbsvm_cli.formats.documents.label_cells import LabelParser
from nbsvm_cli.formats.documents.layout import Layout, Purpose, TextOptions
from nbsvm_cli.formats.documents.opening import Job, Opened, never_waits, open_source
from nbsvm_cli.formats.documents.records import Documents, Reading, Skipped
from nbsvm_cli.formats.files import Input, name_of

Result = TypeVar("Result")

CHUNK_BYTES = 1 << 19


class TextInput(NamedTuple):
    """One or more files or folders of text, read as one. `known` are the labels of a model that is in use.

    With `whole`, each batch keeps its records for copying.py, and batches without rows come too.
    `spelling` gives the model's name for a label, so that other spellings are counted.
    """

    sources: Sequence[Input]
    options: TextOptions = TextOptions()
    threads: int = 1
    purpose: Purpose = "convert"
    known: Collection[str] = ()
    chunk_bytes: int = CHUNK_BYTES
    whole: bool = False
    spelling: Callable[[str], str] | None = None

    @property
    def name(self) -> str:
        return ", ".join(map(name_of, self.sources))

    def open(self, source: Input, name: str | None = None) -> Opened:
        parser = LabelParser(self.options.label_sep, self.known)
        reading = Reading(
            name or name_of(source), Layout("lines"), self.options, self.purpose, parser, self.whole, self.spelling
        )
        return open_source(source, reading, self.chunk_bytes)

    def batches(self) -> Iterator[Documents]:
        """Yield the documents in order. An input without any is an error, except when answering."""
        return self._replace(threads=1)._map(lambda documents: documents, ordered_map)

    def map(self, work: Callable[[Documents], Result]) -> Iterator[Result]:
        """Yield work(batch) in order, from all threads, and never hold an answer back while a pipe is silent."""
        waits = self.purpose == "answer" and not all(map(never_waits, self.sources))
        return self._map(work, prompt_map if waits else ordered_map)

    def _map(self, work: Callable[[Documents], Result], spread: Callable[..., Iterable["Done"]]) -> Iterator[Result]:
        skipped, empty = Skipped(), self.purpose != "answer"
        jobs = (job for source in self.sources for job in self.open(source).jobs)
        for done in spread(partial(run_job, work), jobs, self.threads):
            skipped.add(done.skipped)
            empty &= not done.n_rows
            yield from done.results
        skipped.report()
        if empty:
            raise no_text(self.name)


class Done(NamedTuple):
    n_rows: int
    skipped: Skipped | None
    results: list[Any]  # one, or none for a batch without rows


def run_job(work: Callable[[Documents], Any], job: Job) -> Done:
    documents = assemble(job())
    return Done(
        len(documents.texts), documents.skipped, [work(documents)] if documents.texts or documents.records else []
    )


def no_text(name: str) -> InputError:
    return InputError(name, None, "no rows of text. Check the file, or the step that wrote it.")
