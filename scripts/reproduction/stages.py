"""The accuracy of some pipelines of the stage commands, each on its corpus's own test part."""

import os
import subprocess
import sys
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from reproduction.datasets import Benchmark
from reproduction.ours import report, scratch
from reproduction.paper import sweep, vectorized
from reproduction.results import Results, markdown, percent

BETAS = (0, 0.25, 1)
EXPERIMENT = Path(__file__).resolve().parents[1] / "experiment.mk"
BESIDE_FIT = ("sst2", "tweet-emotion", "ohsumed", "banking77")
BLENDED = ("svm", "nbsvm-tfidf", "nbsvm-chars")


class Pipeline(NamedTuple):
    """The options of `vectorize`, `calc-lcr` and `train --lcr`."""

    corpus: str
    vectorize: str
    alpha: float
    train: str


PIPELINES = {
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


def beside_fit_table(corpora: Path, names: Collection[str], results: Results) -> str:
    """experiment.mk chooses all settings and the blend's weights on three folds of the training part."""
    columns, rows = [*BLENDED, "blend"], []
    for corpus in (corpus for corpus in BESIDE_FIT if corpus in names):
        files = Benchmark(corpus).files(corpora)
        scores = results.get(f"{corpus}/stages-beside-fit", files, partial(measure_beside_fit, *files)) or {}
        rows.append([corpus, *(percent(scores.get(column)) for column in columns)])
    return markdown(["corpus", *columns], rows) if rows else ""


def measure_beside_fit(train: Path, test: Path) -> dict[str, float]:
    systems = [*BLENDED, "blend"]
    with scratch() as folder:
        variables = {"DATA": train, "TEST": test, "OUT": folder, "FOLDS": 3}
        variables |= {"SYSTEMS": " ".join(systems), "BLEND": " ".join(BLENDED)}
        make = ["make", "-s", "-f", str(EXPERIMENT), *(f"{name}={value}" for name, value in variables.items())]
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        subprocess.run([*make, folder / "blend.scores"], check=True, env=os.environ | {"PATH": path})
        reports = {
            name: report("evaluate", "--answers", folder / f"{name}.scores", folder / "tfidf.test.svm")
            for name in systems
        }
    return {name: 100 * result["accuracy"] for name, result in reports.items()}
