import click

from nbsvm_cli.commands.options.base import INPUT, OUTPUT, Checked, Command
from nbsvm_cli.commands.options.common import seed_option, svmlight_options
from nbsvm_cli.commands.options.declared import click_option
from nbsvm_cli.commands.options.text import group_option, text_options
from nbsvm_cli.core.options import Real, Whole
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.files import name_of, write_together
from nbsvm_cli.stages.folds import deal_folds
from nbsvm_cli.stages.splitter import Splitter
from nbsvm_cli.stages.splitting import read_records
from nbsvm_cli.text.options import SPLIT_REPEATS


@click.command("split", cls=Command)
@click.argument("file", type=INPUT)
@click.argument("train", type=OUTPUT)
@click.argument("test", type=OUTPUT)
@click.option(
    "--test-size",
    type=Checked(Real(0, 1, above=True, below=True)),
    metavar="X",
    help="The share of the rows that go to TEST.  [default: 0.2]",
)
@click.option(
    "--folds", type=Checked(Whole(2)), metavar="K", help="Cut K folds, and write the one that --fold names as TEST."
)
@click.option(
    "--fold", type=Checked(Whole(0)), metavar="I", help="With --folds K, the fold to write as TEST, from 1 to K."
)
@seed_option
@click_option(SPLIT_REPEATS)
@text_options
@group_option
@svmlight_options
def command(
    file: str,
    train: str,
    test: str,
    test_size: float | None,
    folds: int | None,
    fold: int | None,
    seed: int,
    split_repeats: bool | None,
    reading: TextOptions,
    zero_based: bool,
    threads: int,
) -> None:
    """Split svmlight or labelled text, shuffled and stratified.

    Rows are copied as they are, and a header goes to both parts. Rows with equal tokens, or equal features, go to
    the same part. Text and svmlight of the same rows are split alike, and into the folds of `cv` and `sweep --folds`.
    It holds the file in memory.

    \b
    Example:
      nbsvm split tickets.csv train.csv test.csv --test-size 0.25 --seed 1
      nbsvm split all.svm train.3.svm test.3.svm --folds 10 --fold 3
    """
    if (folds or fold is not None) and not (folds and fold and 1 <= fold <= folds):
        raise click.UsageError("give --folds K together with --fold I, where I is from 1 to K.")
    if folds and test_size:
        raise click.UsageError("give --test-size or --folds, not both.")
    records = read_records(file, reading, zero_based=zero_based, threads=threads)
    splitter = Splitter.of(name_of(file), records.keys, split_repeats=bool(split_repeats))
    if folds and fold:
        train_rows, test_rows = deal_folds(splitter, folds, seed)[fold - 1].parts()
    else:
        train_rows, test_rows = splitter.split(test_size or 0.2, seed)
    write_together({train: records.part(train_rows, train), test: records.part(test_rows, test)})
