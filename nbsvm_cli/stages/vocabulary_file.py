"""Opening the file of `vectorize --save-vocab`, which holds n-grams or an encoder."""

from typing import TYPE_CHECKING, Any

from nbsvm_cli.core.rows import Array
from nbsvm_cli.errors import InputError
from nbsvm_cli.formats import container
from nbsvm_cli.formats.files import Input, name_of
from nbsvm_cli.stages.vectorizing import Vectorizer

if TYPE_CHECKING:
    from nbsvm_cli.stages.encoding import EncoderVectorizer


def load_vectorizer(source: Input) -> "Vectorizer | EncoderVectorizer":
    return container.load(source, {"vocabulary": _from_stored})


def load_ngram_vectorizer(source: Input) -> Vectorizer:
    if not isinstance(vectorizer := load_vectorizer(source), Vectorizer):
        raise InputError(name_of(source), None, "it holds an encoder, whose dimensions are no n-grams.")
    return vectorizer


def _from_stored(meta: dict[str, Any], arrays: dict[str, Array]) -> "Vectorizer | EncoderVectorizer":
    if "encoder" not in meta:
        return Vectorizer.from_stored(meta, arrays)
    from nbsvm_cli.stages.encoding import EncoderVectorizer

    return EncoderVectorizer.from_stored(meta, arrays)
