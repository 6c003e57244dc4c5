from collections import Counter
from typing import Any

import click

from nbsvm_cli.commands.options.base import INPUT, OUTPUT
from nbsvm_cli.commands.options.cluster import ClusterCommand
from nbsvm_cli.commands.options.common import inputs_argument, output_option, threads_option
from nbsvm_cli.commands.options.declared import click_options
from nbsvm_cli.commands.options.text import text_options
from nbsvm_cli.core.runner import Runner
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.formats.sink import FileSink
from nbsvm_cli.stages.vectorizing import Vectorizer, VocabularyLearner, learn_classes, load_vectorizer, save_with_rows
from nbsvm_cli.text.ngrams import Ngrams
from nbsvm_cli.text.options import CHARS, MAX_FEATURES, MIN_DF, NGRAMS, TOKENS, check_some_ngrams


@click.command("vectorize", cls=ClusterCommand)
@inputs_argument("text")
@click.option("--save-vocab", type=OUTPUT, help="Learn a vocabulary from this text, and save it here.")
@click.option("--vocab", type=INPUT, help="Use this vocabulary, and the settings stored in it.")
@click.option("--features", type=click.Choice(("counts", "tfidf")), help="The values to write.  [default: counts]")
@click.option(
    "--encoder", metavar="NAME", help="Write this sentence encoder's vectors: a Hugging Face name or a folder."
)
@click_options([TOKENS, NGRAMS, CHARS, MIN_DF, MAX_FEATURES])
@text_options
@output_option
@threads_option
def command(
    text: tuple[str, ...],
    save_vocab: str | None,
    vocab: str | None,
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
    runner: Runner,
) -> None:
    """Turn text into svmlight n-gram counts, or an encoder's vectors.

    Features are numbered from the most frequent. With --vocab it streams; --save-vocab holds the counts in memory.
    --ngrams is 1, where `fit` mostly takes bigrams too, and on small data character n-grams.

    \b
    Example:
      nbsvm vectorize train.tsv --ngrams 2 --save-vocab vocab > train.svm
      nbsvm vectorize test.tsv --vocab vocab > test.svm
    """
    names = ("--tokens", "--ngrams", "--chars", "--features", "--min-df", "--max-features", "--encoder")
    settings = dict(zip(names, (tokens, ngrams, chars, features, min_df, max_features, encoder), strict=True))
    given = {name: value for name, value in settings.items() if value is not None}
    if vocab and not save_vocab:
        _use_vocabulary(vocab, given, TextInput(text, reading, threads), output, runner)
    elif encoder is not None and not vocab:
        if len(given) > 1:
            raise click.UsageError(f"{next(iter(given))} is for n-grams, and --encoder writes none. Leave one out.")
        _encode(encoder, TextInput(text, reading, threads), save_vocab, output, runner)
    elif save_vocab and not vocab:
        check_some_ngrams(ngrams, chars)
        cutting = Ngrams(tokens or "word", 1 if ngrams is None else ngrams, chars)
        learner = VocabularyLearner(cutting, use_idf=features == "tfidf", min_df=min_df or 1, max_features=max_features)
        data = TextInput(text, reading, threads)
        if runner.is_cluster:
            from nbsvm_cli.cluster.vectorizing import learn_and_write

            learn_and_write(runner, learner, data, save_vocab, output)
        else:
            vectorizer, rows = learner.learn(data)
            save_with_rows(vectorizer, save_vocab, rows, output)
    else:
        raise click.UsageError("give either --save-vocab FILE (for training text) or --vocab FILE (for other text).")


def _use_vocabulary(vocab: str, given: dict[str, Any], data: TextInput, output: str, runner: Runner) -> None:
    vectorizer = load_vectorizer(vocab)
    data = data._replace(known=vectorizer.classes.names, spelling=vectorizer.classes.spelling)
    if isinstance(vectorizer, Vectorizer):
        own = (*vectorizer.vocabulary.ngrams, "counts" if vectorizer.idf is None else "tfidf")
        _check_settings(given, dict(zip(("--tokens", "--ngrams", "--chars", "--features"), own, strict=True)))
        runner.write(FileSink(output), data, lambda part: part.map(vectorizer))
    else:
        is_same = vectorizer.encoder.origin.is_named(given.get("--encoder", ""))
        _check_settings(given, {"--encoder": given["--encoder"]} if is_same else {})
        vectorizer.write(data, output, runner)


def _check_settings(given: dict[str, Any], stored: dict[str, Any]) -> None:
    for name, value in given.items():
        if value != stored.get(name):
            raise click.UsageError(f"the vocabulary fixed {name} when it was saved. Leave {name} out.")


def _encode(name: str, data: TextInput, save_vocab: str | None, output: str, runner: Runner) -> None:
    from nbsvm_cli.stages.encoding import EncoderVectorizer, LabelCodes, count_labels
    from nbsvm_cli.text.encoder.fetching import fetch_encoder

    encoder = fetch_encoder(name)
    if not save_vocab:
        EncoderVectorizer(encoder, LabelCodes(exact=data.options.exact_labels)).write(data, output, runner)
    elif runner.is_cluster:
        counts = runner.each(data, lambda piece: count_labels(piece.batches()))
        vectorizer = EncoderVectorizer(encoder, learn_classes(sum(counts, Counter()), data))
        vectorizer.write(data, output, runner)
        vectorizer.save(save_vocab)
    else:
        batches = list(data.batches())
        vectorizer = EncoderVectorizer(encoder, learn_classes(count_labels(batches), data))
        save_with_rows(vectorizer, save_vocab, vectorizer.svmlight_text(batches, data.threads), output)
