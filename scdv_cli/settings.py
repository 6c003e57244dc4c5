"""What can be chosen when fitting SCDV, and the presets. docs/methods/scdv.md gives the evidence for the default."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from nbsvm_cli.core.limits import MAX_DIM
from nbsvm_cli.core.options import FRACTION, Choice, Flag, Heading, InputFile, Option, Real, Values, Whole, under

DEFAULT_CLUSTERS = 60
MAX_CLUSTERS = 10_000
MAX_FEATURES = 10_000_000

ARCHITECTURES = ("cbow", "skipgram", "svd")
SCALINGS = ("raw", "unit", "centred")
COVARIANCES = ("tied", "diag", "full")
IDFS = ("smooth", "log2")
TERM_WEIGHTS = ("log", "count")
NORMALIZATIONS = ("none", "document", "cluster")


class ScdvSettings(NamedTuple):
    """Each field is the option of that name. None leaves the value to the size of the corpus."""

    tokens: str = "word"
    seed: int = 0
    # the word vectors
    dim: int = 200
    architecture: str = "cbow"
    epochs: int | None = None
    window: int = 30
    negative: int = 5
    rate: float | None = None
    sample: float | None = None
    min_count: int | None = None
    punctuation: bool = False
    # the words kept, and their clusters
    min_df: int = 0
    max_df: float = 1.0
    max_words: int = 100_000
    scale: str = "centred"
    clusters: int | None = None
    covariance: str = "tied"
    iterations: int = 50
    # the document vectors
    idf: str = "smooth"
    term_weight: str = "log"
    normalize: str = "document"
    sparsity: float = 0.04


WORD2VEC_ONLY: tuple[str, ...] = ("epochs", "window", "negative", "rate", "sample")
TRAINING_ONLY: tuple[str, ...] = ("architecture", *WORD2VEC_ONLY, "min_count", "punctuation", "unlabelled")

PRESETS = {
    "paper": ScdvSettings(
        architecture="skipgram",
        epochs=25,
        window=10,
        negative=10,
        rate=0.025,
        sample=1e-3,
        min_count=20,
        scale="unit",
        term_weight="count",
    ),
    "blog": ScdvSettings(
        architecture="cbow",
        epochs=5,
        window=5,
        rate=0.025,
        sample=1e-3,
        min_count=5,
        min_df=5,
        max_df=0.5,
        scale="raw",
        covariance="full",
        iterations=100,
        idf="log2",
        term_weight="count",
        normalize="none",
    ),
}


def _setting(name: str, values: Values, meaning: str) -> Option:
    default = ScdvSettings._field_defaults[name]
    return Option(name, values, meaning, "by the size of the text" if default is None else default)


# The options of `scdv-fit` that `fit` and `cv` take too. Each of the three adds --tokens and --seed.
OPTIONS = (
    Option(
        "vectors", InputFile(), "Read word vectors from this word2vec, GloVe or fastText .vec file, and train none."
    ),
    Option(
        "unlabelled", InputFile(), "Also train the word vectors on this file's text. May be repeated.", repeatable=True
    ),
    Option("preset", Choice(tuple(PRESETS)), "Start from the settings of the SCDV paper, or of the blog post."),
    _setting(
        "architecture", Choice(ARCHITECTURES), "Train word vectors by word2vec (cbow, skipgram) or a quicker SVD."
    ),
    _setting("dim", Whole(1, MAX_DIM), "The number of dimensions of a word vector."),
    Option("clusters", Whole(1, MAX_CLUSTERS), "The number of clusters that the words are put in.", DEFAULT_CLUSTERS),
    _setting(
        "sparsity", FRACTION, "Set a document vector's values to 0 below this fraction of a typical largest value."
    ),
    *under(
        Heading("Training word vectors", rare=True),
        _setting("epochs", Whole(1, 100_000), "The number of word2vec's passes over the text."),
        _setting(
            "window", Whole(1, 10_000), "The most words on each side of a word that word2vec takes as its context."
        ),
        _setting("negative", Whole(1, 1000), "The number of negative samples in each of word2vec's steps."),
        _setting("rate", Real(0, 1, above=True), "word2vec's initial learning rate."),
        _setting(
            "sample", Real(0, 1, below=True), "word2vec subsamples words that are more frequent than this; 0 keeps all."
        ),
        _setting("min_count", Whole(1, 10**9), "Train vectors only for words that occur at least N times."),
        Option("punctuation", Flag(), "Train vectors for punctuation marks too."),
    ),
    *under(
        Heading("Clustering words", rare=True),
        _setting("min_df", Whole(0, 10**9), "Keep only words that are in at least N documents."),
        _setting(
            "max_df", Real(0, 1, above=True), "Keep only words that are in at most this fraction of the documents."
        ),
        _setting("max_words", Whole(1, 10**9), "Keep at most N words, the most frequent."),
        _setting(
            "scale", Choice(SCALINGS), "Use word vectors as they are, at unit length, or centred and at unit length."
        ),
        _setting(
            "covariance",
            Choice(COVARIANCES),
            "The word clusters share one covariance matrix (tied), or each has a diagonal or a full one.",
        ),
        _setting("iterations", Whole(1, 100_000), "Stop fitting the word clusters after at most N steps."),
    ),
    *under(
        Heading("Composing documents", rare=True),
        _setting(
            "idf",
            Choice(IDFS),
            "Weigh a word in df of N documents by ln((1 + N) / (1 + df)) + 1 (smooth), or log2(N / df).",
        ),
        _setting("term_weight", Choice(TERM_WEIGHTS), "Weigh a word in a document by 1 + ln(count), or by its count."),
        _setting(
            "normalize",
            Choice(NORMALIZATIONS),
            "Scale each document vector to unit length (document), each cluster's part first (cluster), or neither.",
        ),
    ),
)


def choose(preset: str | None = None, **given: Any) -> ScdvSettings:
    """Return a preset, or the default, changed by each given value that is not None."""
    base = PRESETS[preset] if preset else ScdvSettings()
    return base._replace(**{name: value for name, value in given.items() if value is not None})


def settings_of(given: Mapping[str, Any]) -> ScdvSettings:
    """Return the settings that these options make. The files that they name are no settings."""
    return choose(**{name: value for name, value in given.items() if name not in ("vectors", "unlabelled")})
