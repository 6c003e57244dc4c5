"""What can be chosen when fitting SCDV, and the presets. docs/scdv.md gives the evidence for the default."""

from typing import Any, NamedTuple

DEFAULT_CLUSTERS = 60
MAX_CLUSTERS = 10_000
MAX_FEATURES = 10_000_000

ARCHITECTURES = ("cbow", "skipgram")
SCALINGS = ("raw", "unit", "centred")
COVARIANCES = ("tied", "diag", "full")
IDFS = ("smooth", "log2")
TERM_WEIGHTS = ("log", "count")
NORMALIZATIONS = ("none", "document", "cluster")


class Settings(NamedTuple):
    """Each field is the option of that name. None leaves the value to the size of the corpus."""

    tokens: str = "word"
    seed: int = 0
    # word2vec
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


WORD2VEC_ONLY = ("architecture", "epochs", "window", "negative", "rate", "sample", "min_count", "punctuation")

PRESETS = {
    "paper": Settings(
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
    "blog": Settings(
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


def choose(preset: str | None = None, **given: Any) -> Settings:
    """Return a preset, or the default, changed by each given value that is not None."""
    base = PRESETS[preset] if preset else Settings()
    return base._replace(**{name: value for name, value in given.items() if value is not None})
