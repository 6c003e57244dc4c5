"""The accuracy of some pipelines of the stage commands, each on its corpus's own test part."""

from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from reproduction.datasets import Benchmark
from reproduction.ours import scratch
from reproduction.paper import sweep, vectorized
from reproduction.results import Results, markdown, percent

BETAS = (0, 0.25, 1)


class Pipeline(NamedTuple):
    """The options of `vectorize`, `calc-lcr` and `train --lcr`."""

    corpus: str
    vectorize: str
    alpha: float
    train: str


PIPELINES = {
    "words": Pipeline("imdb", "--ngrams 1", 1, "--norm none"),
    "spaces": Pipeline("imdb", "--ngrams 1 --tokens space", 1, "--norm none"),
    "blog": Pipeline("imdb", "--ngrams 2", 1, "-s 2"),
    "classes": Pipeline("20news", "--ngrams 2", 0.25, "--norm before"),
}


def table(corpora: Path, names: Collection[str], results: Results) -> str:
    rows = []
    for name, pipeline in PIPELINES.items():
        if pipeline.corpus in names:
            files = Benchmark(pipeline.corpus).files(corpora)
            scores = results.get(f"{pipeline.corpus}/stages-{name}", files, partial(measure, files, pipeline))
            settings = [pipeline.corpus, f"`{pipeline.vectorize}`", f"{pipeline.alpha:g}", f"`{pipeline.train}`"]
            rows.append([*settings, *map(percent, scores or [None] * len(BETAS))])
    header = ["corpus", "`vectorize`", "alpha", "`train --lcr`", *(f"β = {beta}" for beta in BETAS)]
    return markdown(header, rows, text_columns=4) if rows else ""


def measure(files: Sequence[Path], pipeline: Pipeline) -> list[float]:
    with scratch() as folder:
        train, test = vectorized(files, folder, *pipeline.vectorize.split())
        return sweep(train, test, pipeline.alpha, BETAS, *pipeline.train.split())
