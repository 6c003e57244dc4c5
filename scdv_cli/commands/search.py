import click

from nbsvm_cli.commands.options.base import INPUT, Checked, Command
from nbsvm_cli.commands.options.common import output_option, svmlight_options
from nbsvm_cli.commands.options.text import text_options
from nbsvm_cli.core.options import Whole
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.formats.files import write_lines
from nbsvm_cli.formats.svmlight import SvmlightInput
from scdv_cli.loading import load
from scdv_cli.search import search_table


@click.command("scdv-search", cls=Command)
@click.argument("model", type=INPUT)
@click.argument("vectors", type=INPUT)
@click.argument("queries", type=INPUT, default="-")
@click.option(
    "--top",
    type=Checked(Whole(1, 10**9)),
    default=10,
    metavar="N",
    help="List the N nearest rows for each query.  [default: 10]",
)
@text_options
@output_option
@svmlight_options
def command(
    model: str, vectors: str, queries: str, top: int, reading: TextOptions, output: str, zero_based: bool, threads: int
) -> None:
    """Find the documents nearest to each query.

    MODEL is from scdv-fit or fit --features scdv, and VECTORS is its scdv-transform output. The table gives query,
    rank, row, cosine similarity and the row's label; queries and rows count from 1. It holds the queries in memory,
    and streams VECTORS once.

    \b
    Example:
      nbsvm scdv-transform scdv.model train.tsv > train.svm
      echo "a quiet, moving film" | nbsvm scdv-search scdv.model train.svm --top 3
    """
    scdv, classes, trained_reading, _ = load(model)
    questions = TextInput([queries], reading.like(trained_reading), purpose="answer", known=frozenset(classes.names))
    write_lines(output, search_table(scdv, classes, questions, SvmlightInput([vectors], zero_based, threads), top))
