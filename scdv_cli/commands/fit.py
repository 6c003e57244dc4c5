from collections import Counter
from collections.abc import Iterator
from typing import Any

import click

from nbsvm_cli.commands.options.base import OUTPUT, Command
from nbsvm_cli.commands.options.common import inputs_argument, threads_option
from nbsvm_cli.commands.options.declared import click_options
from nbsvm_cli.commands.options.text import text_options
from nbsvm_cli.core.options import SEED
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.formats.documents.records import Labels
from nbsvm_cli.text.labels import Classes
from nbsvm_cli.text.options import TOKENS
from scdv_cli.model import save_model
from scdv_cli.pipeline import corpus_of, fit_on_corpus
from scdv_cli.settings import OPTIONS


@click.command("scdv-fit", cls=Command)
@inputs_argument("text")
@click.option("-o", "--output", type=OUTPUT, required=True, help="Write the model to this file.")
@click.option("--save-vectors", type=OUTPUT, help="Save the word vectors: as text, or in binary if named .bin.")
@click_options([*OPTIONS, TOKENS, SEED._replace(help="Seed for the word vectors and their clusters.")])
@text_options
@threads_option
def command(
    text: tuple[str, ...], output: str, save_vectors: str | None, reading: TextOptions, threads: int, **given: Any
) -> None:
    """Learn word vectors, their clusters and idf from text.

    It holds the text in memory. The same text and --seed give the same model, whatever --threads is.

    \b
    Example:
      nbsvm scdv-fit train.tsv -o quick.model --architecture svd
      nbsvm scdv-fit train.tsv -o scdv.model --save-vectors words.bin
      nbsvm scdv-fit train.tsv -o scdv20.model --vectors words.bin --clusters 20
    """
    data = TextInput(text, reading)
    labels: Counter[Labels | None] = Counter()

    def texts() -> Iterator[list[str]]:
        for documents in data.batches():
            labels.update(documents.labels)
            yield documents.texts

    corpus = corpus_of(texts(), given, threads, reading, data.name)
    classes = Classes.learn(labels, exact=reading.exact_labels, name=data.name)
    save_model(output, fit_on_corpus(corpus, given, threads, save_vectors), classes)
