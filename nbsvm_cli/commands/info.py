import click

from nbsvm_cli.classifier.description import describe, description_lines
from nbsvm_cli.commands.options.base import INPUT, Command
from nbsvm_cli.commands.options.common import json_option, output_option, threads_option
from nbsvm_cli.evaluation.report import json_line
from nbsvm_cli.formats.files import rereadable, write_lines
from nbsvm_cli.stages.vocabulary_file import load_ngram_vectorizer


@click.command("info", cls=Command)
@click.argument("file", type=INPUT, default="-")
@json_option
@click.option("--features", is_flag=True, help="List a vocabulary as `index TAB n-gram`.")
@output_option
@threads_option
def command(file: str, as_json: bool, features: bool, output: str, threads: int) -> None:
    """Describe a model, a vocabulary, ratios or svmlight.

    For a model from `fit`, that is its classes and their rows, its options and columns, and its held-out score.

    \b
    Example:
      nbsvm info tickets.model
      nbsvm info train.vocab --features | grep -w 'not good'
    """
    if features and as_json:
        raise click.UsageError("give --features or --json, not both.")
    if features:
        names = load_ngram_vectorizer(file).vocabulary.names()
        write_lines(output, ["\n".join(f"{index}\t{name}" for index, name in enumerate(names, 1))])
        return
    description = describe(rereadable(file), threads)
    write_lines(output, [json_line(description)] if as_json else description_lines(description))
