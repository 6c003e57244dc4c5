from functools import partial
from typing import Any

import click

from nbsvm_cli.commands.options.base import INPUT, OUTPUT
from nbsvm_cli.commands.options.cluster import ClusterCommand
from nbsvm_cli.commands.options.common import inputs_argument, output_option, threads_option
from nbsvm_cli.commands.options.declared import click_options
from nbsvm_cli.commands.options.text import text_options
from nbsvm_cli.core.options import Heading, under
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.stages.runner import StageRunner
from nbsvm_cli.stages.text_rows import write_rows
from nbsvm_cli.stages.vectorizing import StoredVectorizer, Vectorizer, VocabularyLearner
from nbsvm_cli.stages.vocabulary_file import load_vectorizer
from nbsvm_cli.text.ngrams import Ngrams
from nbsvm_cli.text.options import CHARS, MAX_FEATURES, MIN_DF, NGRAMS, TOKENS, check_some_ngrams


@click.command("vectorize", cls=ClusterCommand)
@inputs_argument("text")
@click.option("--save-vocab", type=OUTPUT, help="Learn a vocabulary from this text, and save it here.")
@click.option("--vocab", type=INPUT, help="Use this vocabulary, and the settings stored in it.")
@click.option("--tfidf", is_flag=True, help="Write tf-idf at unit length, not counts. The vocabulary keeps the idf.")
@click.option("--features", type=click.Choice(("counts", "tfidf")), hidden=True)  # 0.2.0's name for --tfidf
@click.option(
    "--encoder", metavar="NAME", help="Write this sentence encoder's vectors: a Hugging Face name or a folder."
)
@click_options(under(Heading("N-grams"), NGRAMS, CHARS, MIN_DF, MAX_FEATURES, TOKENS))
@text_options
@output_option
@threads_option
def command(
    text: tuple[str, ...],
    save_vocab: str | None,
    vocab: str | None,
    tfidf: bool,
    features: str | None,
    encoder: str | None,
    tokens: str | None,
    ngrams: int | None,
    chars: tuple[int, int] | None,
    min_df: int | None,
    max_features: int | None,
    reading: TextOptions,
    output: str,
    threads: int,
    runner: StageRunner,
) -> None:
    """Turn text into svmlight n-gram counts, or an encoder's vectors.

    Features are numbered from the most frequent. With --vocab it streams; --save-vocab holds the counts in memory.
    A row whose class the vocabulary lacks gets a number that no class has, and so counts as a miss.

    \b
    Example:
      nbsvm vectorize train.tsv --ngrams 2 --save-vocab vocab > train.svm
      nbsvm vectorize test.tsv --vocab vocab > test.svm
    """
    use_idf = tfidf or (None if features is None else features == "tfidf")
    names = ("--tokens", "--ngrams", "--chars", "--tfidf", "--min-df", "--max-features", "--encoder")
    settings = dict(zip(names, (tokens, ngrams, chars, use_idf, min_df, max_features, encoder), strict=True))
    given = {name: value for name, value in settings.items() if value is not None}
    data = TextInput(text, reading, threads)
    if vocab and not save_vocab:
        vectorizer = _load_vocabulary(vocab, given)
        data = data._replace(known=vectorizer.classes.names, spelling=vectorizer.classes.spelling)
        write_rows(vectorizer, data, output, runner)
    elif encoder is not None and not vocab:
        if len(given) > 1:
            raise click.UsageError(f"{next(iter(given))} is for n-grams, and --encoder writes none. Leave one out.")
        _encode(encoder, data, save_vocab, output, runner)
    elif save_vocab and not vocab:
        check_some_ngrams(ngrams, chars)
        cutting = Ngrams(tokens or "word", 1 if ngrams is None else ngrams, chars)
        learner = VocabularyLearner(cutting, use_idf=bool(use_idf), min_df=min_df or 1, max_features=max_features)
        runner.learn_vocabulary(learner, data, save_vocab, output)
    else:
        raise click.UsageError("give either --save-vocab FILE (for training text) or --vocab FILE (for other text).")


def _load_vocabulary(vocab: str, given: dict[str, Any]) -> StoredVectorizer:
    """Load the vocabulary, and refuse an option that contradicts it."""
    vectorizer = load_vectorizer(vocab)
    stored: dict[str, Any] = {}
    if isinstance(vectorizer, Vectorizer):
        stored = dict(zip(("--tokens", "--ngrams", "--chars"), vectorizer.vocabulary.ngrams[:3], strict=True))
        stored["--tokens"] = stored["--tokens"].split()[0]  # less the version of its rules
        stored["--tfidf"] = vectorizer.idf is not None
    elif vectorizer.encoder.origin.is_named(given.get("--encoder", "")):
        stored["--encoder"] = given["--encoder"]
    for name, value in given.items():
        if value != stored.get(name):
            raise click.UsageError(f"the vocabulary fixed {name} when it was saved. Leave {name} out.")
    return vectorizer


def _encode(name: str, data: TextInput, save_vocab: str | None, output: str, runner: StageRunner) -> None:
    from nbsvm_cli.stages.encoding import EncoderVectorizer, LabelCodes, LabelLearner
    from nbsvm_cli.text.encoder.fetching import fetch_encoder

    if save_vocab:
        runner.learn_vocabulary(LabelLearner(partial(fetch_encoder, name)), data, save_vocab, output)
    else:
        vectorizer = EncoderVectorizer(fetch_encoder(name), LabelCodes(data.name, exact=data.options.exact_labels))
        write_rows(vectorizer, data, output, runner)
