"""The table of what crossing each of `fit`'s thresholds costs.

Each input has about the threshold's size. It is fitted twice, with the threshold moved to either side of it, so that
the two models differ by the rule alone and not by their rows.
"""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from math import inf, sqrt
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from reproduction.dirty import fit, passages
from reproduction.results import Results, markdown
from reproduction.rows import Row, read_rows

MULTI_LABEL = ("reuters", "goemotions", "tib-en")
ABSTRACTS = "tib-en/train.tsv.gz"
MOST_TEST_ROWS = 10_000

Cut = Callable[[list[Row], Path], list[Row]]  # takes the training rows, and the corpora's folder
Constants = Mapping[str, float]  # by their names under nbsvm_cli.classifier


def first(count: int | None) -> Cut:
    return lambda rows, _: rows[:count]


def classes(count: int) -> Cut:
    """Keep the commonest classes, or add classes of three rows up to this many."""

    def cut(rows: list[Row], corpora: Path) -> list[Row]:
        sizes = Counter(label for labels, _ in rows for label in labels.split(","))
        kept = {label for label, _ in sizes.most_common(count)}
        rows = [(",".join(sorted(kept & set(labels.split(",")))), text) for labels, text in rows]
        return [row for row in rows if row[0]] + passages(count - len(kept), corpora / ABSTRACTS)

    return cut


class Threshold(NamedTuple):
    name: str
    title: str
    below: Constants
    above: Constants
    inputs: Sequence[tuple[str, Cut]]


def budgets(characters: float) -> Constants:
    return {f"training.defaults.{kind}_TEXT_BUDGET": characters for kind in ("LONG", "SHORT")}


def curve_from(rows: float) -> Constants:
    return {f"training.{module}.FEWEST_ROWS_FOR_CURVE": rows for module in ("calibrating", "calibrator")}


THRESHOLDS = [
    Threshold(
        "curve",
        "200 rows: the full calibration",
        curve_from(inf),
        curve_from(100),
        [(corpus, first(200)) for corpus in ("sst2", "tweet-emotion", "r52")],
    ),
    Threshold(
        "negatives",
        "15 classes: chosen negatives",
        {"shortlists.scope.FEWEST_NEAREST": 11},
        {},
        [(corpus, classes(15)) for corpus in ("banking77", "ohsumed", "tweet-emoji")],
    ),
    Threshold(
        "shortlists",
        "301 classes: shortlists",
        {"shortlists.scope.MOST_CLASSES_SCORED": 301},
        {},
        [(corpus, classes(301)) for corpus in ("banking77", "clinc150", "goemotions")],
    ),
    Threshold(
        "many",
        "300 effective classes: centroids",
        {"training.targets.MANY_CLASSES": 1000},
        {"training.targets.MANY_CLASSES": 50},
        [("banking77", first(None)), ("clinc150", first(None)), ("tib-en", first(100))],
    ),
    Threshold(
        "very-many",
        "3,000 effective classes: words alone",
        {"training.defaults.MOST_CROWDING": inf},
        {"training.defaults.MOST_CROWDING": 0},
        [("tib-en", first(2500))],
    ),
    Threshold(
        "tolerance",
        "5,000 rows on each side: fewer passes",
        {"training.svm.MANY_ROWS": inf},
        {"training.svm.MANY_ROWS": 3000},
        [("sst2", first(None)), ("tweet-emoji", first(None)), ("imdb", first(10_000))],
    ),
    Threshold(
        "budget",
        "8 million characters of long text: `--min-df 2`, and heads",
        budgets(8.6e6),
        budgets(7.4e6),
        [("imdb", first(6000)), ("20news", first(4200)), ("tripadvisor", first(7800))],
    ),
    Threshold(
        "cheap-words",
        "16 million bytes of long text: cheaper members on words",
        {"training.defaults.FULL_WORDS_UNTIL": inf},
        {"training.defaults.FULL_WORDS_UNTIL": 1},
        [("imdb", first(12_000)), ("20news", first(8400)), ("tripadvisor", first(15_600))],
    ),
    Threshold(
        "min-df",
        "20 million characters of short text: `--min-df 2`",
        {},
        {"training.defaults.MIN_DF_FROM": 0},
        [(corpus, first(None)) for corpus in ("tweet-emoji", "goemotions", "lid-lingua")],
    ),
    Threshold(
        "head",
        "about 25 million characters of long text: no character n-grams",
        {"training.defaults.SHORTEST_HEAD": 1},
        {"training.defaults.SHORTEST_HEAD": inf},
        [("imdb", first(19_000)), ("20news", first(None)), ("tripadvisor", first(23_000))],
    ),
]


def measure(threshold: Threshold, cut: Cut, corpora: Path, train: Path, test: Path) -> list[float]:
    """Return how often the best label is right below and above the threshold, and the difference's standard error."""
    rows = cut(read_rows(train), corpora)
    known = {label for labels, _ in rows for label in labels.split(",")}
    tests = [(truth, text) for labels, text in read_rows(test) if (truth := known & set(labels.split(",")))]
    tests, outcomes = tests[:MOST_TEST_ROWS], []
    for constants in (threshold.below, threshold.above):
        with ExitStack() as stack:
            for name, value in constants.items():
                stack.enter_context(patch(f"nbsvm_cli.classifier.{name}", value))
            model = fit(rows, label_sep="," if train.parent.name in MULTI_LABEL else None)
        answers = model.predict([text for _, text in tests], top=1)
        outcomes.append([best in truth for (best,), (truth, _) in zip(answers, tests, strict=True)])
    changed = sum(below != above for below, above in zip(*outcomes, strict=True))
    return [100 * count / len(tests) for count in (*map(sum, outcomes), sqrt(changed))]


def table(corpora: Path, names: Collection[str], results: Results) -> str:
    rows = []
    for threshold in THRESHOLDS:
        cells = []
        for corpus, cut in (pair for pair in threshold.inputs if pair[0] in names):
            files = [corpora / corpus / f"{part}.tsv.gz" for part in ("train", "test")]
            work = partial(measure, threshold, cut, corpora, *files)
            if figures := results.get(f"{corpus}/threshold-{threshold.name}", [*files, corpora / ABSTRACTS], work):
                below, above, error = figures
                cells.append(f"{corpus} {above - below:+.1f} ± {error:.1f}")
        if cells:
            rows.append([threshold.title, "; ".join(cells)])
    return markdown(["from", "points gained by crossing it"], rows, text_columns=2) if rows else ""
