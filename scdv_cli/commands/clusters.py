import click

from nbsvm_cli.commands.options.base import INPUT, Checked, Command
from nbsvm_cli.commands.options.common import output_option
from nbsvm_cli.core.options import Whole
from nbsvm_cli.formats.files import write_lines
from scdv_cli.clusters import cluster_table
from scdv_cli.importance_file import read_importances
from scdv_cli.loading import load


@click.command("scdv-clusters", cls=Command)
@click.argument("model", type=INPUT)
@click.option(
    "--importance",
    type=INPUT,
    help="Rank the clusters by the weights of this model from `train` or `fit`, or by `index TAB importance` lines.",
)
@click.option("--zero-based", is_flag=True, help="The importance lines number the features from 0.")
@click.option(
    "--top",
    type=Checked(Whole(1, 10**9)),
    default=10,
    metavar="N",
    help="List N words for each cluster.  [default: 10]",
)
@output_option
def command(model: str, importance: str | None, zero_based: bool, top: int, output: str) -> None:
    """List the clusters of an SCDV model, with their words.

    MODEL is from scdv-fit or fit --features scdv. A cluster's importance is the sum over its features, or without
    --importance its share of the training text.

    \b
    Example:
      nbsvm scdv-clusters scdv.model --importance svm.model | head
    """
    scdv = load(model).model
    importances = read_importances(importance, scdv, zero_based=zero_based) if importance else None
    write_lines(output, cluster_table(scdv, importances, top))
