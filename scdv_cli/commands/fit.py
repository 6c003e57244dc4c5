from collections import Counter
from collections.abc import Iterator
from typing import Any

import click

from nbsvm_cli.commands.options.base import INPUT, OUTPUT, Command
from nbsvm_cli.commands.options.common import inputs_argument, threads_option
from nbsvm_cli.commands.options.text import text_options
from nbsvm_cli.core import progress
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.formats.documents.records import Labels
from nbsvm_cli.formats.word_vectors import write_vectors
from nbsvm_cli.text.labels import Classes
from scdv_cli.commands.settings_options import settings_options
from scdv_cli.corpus import Corpus
from scdv_cli.fitting import fit_model
from scdv_cli.model import save_model
from scdv_cli.settings import WORD2VEC_ONLY, choose
from scdv_cli.word_vectors import word_vectors


@click.command("scdv-fit", cls=Command)
@inputs_argument("text")
@click.option("-o", "--output", type=OUTPUT, required=True, help="Write the model to this file.")
@click.option("--vectors", type=INPUT, help="Use these word vectors (word2vec, GloVe, fastText .vec); train none.")
@click.option("--save-vectors", type=OUTPUT, help="Save the word vectors: as text, or in binary if named .bin.")
@click.option("--unlabelled", type=INPUT, multiple=True, help="More text, for word2vec only. May be repeated.")
@settings_options
@text_options
@threads_option
def command(
    text: tuple[str, ...],
    output: str,
    vectors: str | None,
    save_vectors: str | None,
    unlabelled: tuple[str, ...],
    preset: str | None,
    reading: TextOptions,
    threads: int,
    **given: Any,
) -> None:
    """Learn word vectors, their clusters and idf from text.

    It holds the text in memory. word2vec repeats exactly only with --threads 1; all that follows it always does.

    \b
    Example:
      nbsvm scdv-fit train.tsv -o scdv.model --save-vectors words.bin
      nbsvm scdv-fit train.tsv -o scdv20.model --vectors words.bin --clusters 20
    """
    idle = [name for name in WORD2VEC_ONLY if given[name] is not None] + ["unlabelled"] * bool(unlabelled)
    if vectors and idle:
        options = ", ".join(f"--{name.replace('_', '-')}" for name in idle)
        progress.warn(f"--vectors takes the place of word2vec, so this has no effect: {options}.")
    settings = choose(preset, **given)
    labels: Counter[Labels | None] = Counter()

    def texts() -> Iterator[list[str]]:
        for documents in TextInput(text, reading).batches():
            labels.update(documents.labels)
            yield documents.texts

    # Each of these files has its own layout, and is read by the training text's column names only where it has them.
    own = TextOptions(encoding=reading.encoding, trained_text=reading.text, trained_label=reading.label)
    extra = TextInput(() if vectors else unlabelled, own, purpose="answer")
    corpus = Corpus(texts(), (documents.texts for documents in extra.batches()), mode=settings.tokens, threads=threads)
    classes = Classes.learn(labels)
    table = word_vectors(corpus, settings, threads, path=vectors, dim=given["dim"])
    if save_vectors:  # at once, so that a later failure does not lose the slow stage
        write_vectors(save_vectors, table)
    save_model(output, fit_model(corpus, table, settings, threads), classes)
