import click

from nbsvm_cli.commands.options.base import INPUT, OUTPUT, Command, Real
from nbsvm_cli.commands.options.common import seed_option, svmlight_options
from nbsvm_cli.commands.options.text import group_option, text_options
from nbsvm_cli.core.sampling import stratified_split
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.files import write_together
from nbsvm_cli.stages.splitting import read_records


@click.command("split", cls=Command)
@click.argument("file", type=INPUT)
@click.argument("train", type=OUTPUT)
@click.argument("test", type=OUTPUT)
@click.option(
    "--test-size", type=Real(0, 1, min_open=True, max_open=True), default=0.2, show_default=True, help="TEST's share."
)
@seed_option
@text_options
@group_option
@svmlight_options
def command(
    file: str, train: str, test: str, test_size: float, seed: int, reading: TextOptions, zero_based: bool, threads: int
) -> None:
    """Split svmlight or labelled text, shuffled and stratified.

    Rows are copied as they are, and a header goes to both parts. It holds the file in memory.

    \b
    Example:
      nbsvm split tickets.csv train.csv test.csv --test-size 0.25 --seed 1
    """
    records = read_records(file, reading, zero_based=zero_based, threads=threads)
    train_rows, test_rows = stratified_split(records.strata, test_size, seed)
    write_together({train: records.part(train_rows), test: records.part(test_rows)})
