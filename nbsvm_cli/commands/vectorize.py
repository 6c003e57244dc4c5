import click

from nbsvm_cli.commands.options.base import INPUT, OUTPUT
from nbsvm_cli.commands.options.cluster import ClusterCommand
from nbsvm_cli.commands.options.common import inputs_argument, output_option, threads_option
from nbsvm_cli.commands.options.text import check_some_ngrams, ngram_options, text_options
from nbsvm_cli.core.runner import Runner
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.formats.sink import FileSink
from nbsvm_cli.stages.vectorizing import Vectorizer, VocabularyLearner, save_with_rows
from nbsvm_cli.text.ngrams import Ngrams


@click.command("vectorize", cls=ClusterCommand)
@inputs_argument("text")
@click.option("--save-vocab", type=OUTPUT, help="Learn a vocabulary from this text, and save it here.")
@click.option("--vocab", type=INPUT, help="Use this vocabulary, and the settings stored in it.")
@click.option("--features", type=click.Choice(("counts", "tfidf")), help="The values to write.  [default: counts]")
@ngram_options(default=1)
@text_options
@output_option
@threads_option
def command(
    text: tuple[str, ...],
    save_vocab: str | None,
    vocab: str | None,
    features: str | None,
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
    """Turn text into svmlight n-gram counts.

    Features are numbered from the most frequent. With --vocab it streams; --save-vocab holds the counts in memory.

    \b
    Example:
      nbsvm vectorize train.tsv --ngrams 2 --save-vocab vocab > train.svm
      nbsvm vectorize test.tsv --vocab vocab > test.svm
    """
    if vocab and not save_vocab:
        vectorizer = Vectorizer.load(vocab)
        stored = (*vectorizer.vocabulary.ngrams, "counts" if vectorizer.idf is None else "tfidf", None, None)
        names = ("--tokens", "--ngrams", "--chars", "--features", "--min-df", "--max-features")
        for name, given, own in zip(
            names, (tokens, ngrams, chars, features, min_df, max_features), stored, strict=True
        ):
            if given is not None and given != own:
                raise click.UsageError(f"the vocabulary fixed {name} when it was saved. Leave {name} out.")
        data = TextInput(text, reading, threads, known=frozenset(vectorizer.classes.names))
        runner.write(FileSink(output), data, lambda part: part.map(vectorizer))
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
