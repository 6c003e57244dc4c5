"""From texts and options to a model: the steps that `scdv-fit` and `fit --features scdv` share.

`given` holds checked values by name: those of settings.OPTIONS, `tokens` and `seed`. One left out may be None.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from nbsvm_cli.core import progress
from nbsvm_cli.core.options import option_name
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.formats.word_vectors import write_vectors
from nbsvm_cli.text.tokens import batches
from scdv_cli.corpus import TokenCorpus
from scdv_cli.fitting import fit_model
from scdv_cli.model import Model
from scdv_cli.settings import TRAINING_ONLY, WORD2VEC_ONLY, settings_of
from scdv_cli.word_vectors import word_vectors


def fit_on_texts(texts: Sequence[str], given: Mapping[str, Any], threads: int, name: str) -> Model:
    return fit_on_corpus(corpus_of(batches(texts), given, threads, TextOptions(), name), given, threads)


def corpus_of(
    texts: Iterable[Sequence[str]], given: Mapping[str, Any], threads: int, reading: TextOptions, name: str
) -> TokenCorpus:
    """Tokenise batches of training text, which were read with `reading`, and then the unlabelled files."""
    _warn_of_idle_options(given, name)
    # Each of these files has its own layout, and is read by the training text's column names only where it has them.
    columns = {"text": reading.text, "label": reading.label or "", "optional": True}
    options = TextOptions(encoding=reading.encoding, trained=columns)
    extra = TextInput(() if given.get("vectors") else given.get("unlabelled") or (), options, purpose="answer")
    extra_texts = (documents.texts for documents in extra.batches())
    return TokenCorpus(texts, extra_texts, mode=settings_of(given).tokens, threads=threads, name=name)


def fit_on_corpus(
    corpus: TokenCorpus, given: Mapping[str, Any], threads: int, save_vectors: str | None = None
) -> Model:
    settings = settings_of(given)
    table = word_vectors(corpus, settings, threads, path=given.get("vectors"), dim=given.get("dim"))
    if save_vectors:  # at once, so that a later failure does not lose the slow stage
        write_vectors(save_vectors, table)
    return fit_model(corpus, table, settings, threads)


def _warn_of_idle_options(given: Mapping[str, Any], corpus_name: str) -> None:
    if given.get("vectors"):
        cause, unused = option_name("vectors"), TRAINING_ONLY
    elif given.get("architecture") == "svd":
        cause, unused = option_name("architecture", "svd"), WORD2VEC_ONLY
    else:
        return
    if idle := [option_name(name) for name in unused if given.get(name) not in (None, ())]:
        progress.warn(f"{corpus_name}: {cause} takes the place of word2vec, so this has no effect: {', '.join(idle)}.")
