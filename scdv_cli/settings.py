"""What can be chosen when fitting SCDV, and the presets. docs/guides/scdv.md gives the evidence for the default."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from nbsvm_cli.core.limits import MAX_DIM
from nbsvm_cli.core.options import FRACTION, Choice, Flag, InputFile, Option, Real, Values, Whole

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
    rate: float = 0.05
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
    Option("vectors", InputFile(), "Use these word vectors (word2vec, GloVe, fastText .vec); train none."),
    Option("unlabelled", InputFile(), "More text, for the word vectors only. May be repeated.", repeatable=True),
    Option("preset", Choice(tuple(PRESETS)), "Start from the SCDV paper's or the blog post's settings."),
    _setting("dim", Whole(1, MAX_DIM), "Dimensions of a word vector."),
    Option("clusters", Whole(1, MAX_CLUSTERS), "Clusters of words.", DEFAULT_CLUSTERS),
    _setting("architecture", Choice(ARCHITECTURES), "word2vec's two models, or a fast SVD that repeats exactly."),
    _setting("epochs", Whole(1, 100_000), "word2vec: passes over the text."),
    _setting("window", Whole(1, 10_000), "word2vec: words of context on each side."),
    _setting("negative", Whole(1, 1000), "word2vec: negative samples."),
    _setting("rate", Real(0, 1, above=True), "word2vec: the first learning rate."),
    _setting("sample", Real(0, 1, below=True), "word2vec: thin out words above this frequency; 0 for none."),
    _setting("min_count", Whole(1, 10**9), "Give no vector to words that occur less often."),
    Option("punctuation", Flag(), "Give punctuation vectors too."),
    _setting("min_df", Whole(0, 10**9), "Keep words that at least N documents hold."),
    _setting("max_df", Real(0, 1, above=True), "Keep words that at most this fraction of documents hold."),
    _setting("max_words", Whole(1, 10**9), "Keep at most N words, the most frequent."),
    _setting("scale", Choice(SCALINGS), "Word vectors as they are, at unit length, or centred too."),
    _setting("covariance", Choice(COVARIANCES), "The mixture's covariance."),
    _setting("iterations", Whole(1, 100_000), "The mixture's most steps."),
    _setting("idf", Choice(IDFS), "ln((1 + N) / (1 + df)) + 1, or log2(N / df)."),
    _setting("term_weight", Choice(TERM_WEIGHTS), "1 + ln(count), or the count."),
    _setting("normalize", Choice(NORMALIZATIONS), "Unit length for a document, or each cluster first."),
    _setting("sparsity", FRACTION, "Zero the values below this fraction of a typical extreme."),
)


def choose(preset: str | None = None, **given: Any) -> ScdvSettings:
    """Return a preset, or the default, changed by each given value that is not None."""
    base = PRESETS[preset] if preset else ScdvSettings()
    return base._replace(**{name: value for name, value in given.items() if value is not None})


def settings_of(given: Mapping[str, Any]) -> ScdvSettings:
    """Return the settings that these options make. The files that they name are no settings."""
    return choose(**{name: value for name, value in given.items() if name not in ("vectors", "unlabelled")})
