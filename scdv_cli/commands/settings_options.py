"""An option for each of SCDV's settings. One that is left out is None, and the preset or the default decides."""

from typing import Any

import click

from nbsvm_cli.commands.options.base import FRACTION, Real
from nbsvm_cli.commands.options.common import Decorator, together
from nbsvm_cli.commands.options.text import tokens_option
from nbsvm_cli.core.limits import MAX_DIM
from scdv_cli import settings


def _setting(name: str, kind: Any, meaning: str, default: object = None) -> Decorator:
    default = default or getattr(settings.Settings(), name.replace("-", "_"))
    shown = "by the size of the text" if default is None else default
    metavar = "N" if isinstance(kind, click.IntRange) else None
    return click.option(f"--{name}", type=kind, metavar=metavar, help=f"{meaning}  [default: {shown}]")


settings_options = together(
    click.option(
        "--preset",
        type=click.Choice(tuple(settings.PRESETS)),
        help="Start from the SCDV paper's or the blog post's settings, in place of the defaults below.",
    ),
    tokens_option,
    _setting("dim", click.IntRange(1, MAX_DIM), "Dimensions of a word vector."),
    _setting("clusters", click.IntRange(1, settings.MAX_CLUSTERS), "Clusters of words.", settings.DEFAULT_CLUSTERS),
    _setting("architecture", click.Choice(settings.ARCHITECTURES), "word2vec: the model."),
    _setting("epochs", click.IntRange(1, 100_000), "word2vec: passes over the text."),
    _setting("window", click.IntRange(1, 10_000), "word2vec: words of context on each side."),
    _setting("negative", click.IntRange(1, 1000), "word2vec: negative samples."),
    _setting("rate", Real(0, 1, min_open=True), "word2vec: the first learning rate."),
    _setting("sample", Real(0, 1, max_open=True), "word2vec: thin out words above this frequency; 0 for none."),
    _setting("min-count", click.IntRange(1, 10**9), "word2vec: skip words that occur less often."),
    click.option("--punctuation", is_flag=True, default=None, help="word2vec: give punctuation vectors too."),
    _setting("min-df", click.IntRange(0, 10**9), "Keep words that at least N documents hold."),
    _setting("max-df", Real(0, 1, min_open=True), "Keep words that at most this fraction of documents hold."),
    _setting("max-words", click.IntRange(1, 10**9), "Keep at most N words, the most frequent."),
    _setting("scale", click.Choice(settings.SCALINGS), "Word vectors as they are, at unit length, or centred too."),
    _setting("covariance", click.Choice(settings.COVARIANCES), "The mixture's covariance."),
    _setting("iterations", click.IntRange(1, 100_000), "The mixture's most steps."),
    _setting("idf", click.Choice(settings.IDFS), "ln((1 + N) / (1 + df)) + 1, or log2(N / df)."),
    _setting("term-weight", click.Choice(settings.TERM_WEIGHTS), "1 + ln(count), or the count."),
    _setting("normalize", click.Choice(settings.NORMALIZATIONS), "Unit length for a document, or each cluster first."),
    _setting("sparsity", FRACTION, "Zero the values below this fraction of a typical extreme."),
    _setting("seed", click.IntRange(0, 2**32 - 1), "Seed for word2vec and the mixture."),
)
