"""Running blog_experiment.sh, and showing its results."""

import csv
import os
import subprocess
import sysconfig
from collections.abc import Collection
from functools import partial
from pathlib import Path

from nbsvm_cli.evaluation.plots import Plot
from reproduction.results import Results, markdown, percent

SCRIPT = Path(__file__).parent / "blog_experiment.sh"
CURVES = {"formula": "the formula", "blog-smoothing": "--blog-smoothing"}
BASELINES = {"binary": "SVM on 0/1 values", "unit": "SVM on 0/1 values at unit length"}


def table(corpora: Path, names: Collection[str], results: Results) -> str:
    """The experiment goes with 20news. Its picture is left in the results' folder."""
    if "20news" not in names or not (printed := results.get("blog", sources(corpora), partial(measure, corpora))):
        return ""
    sweep = Sweep(printed)
    sweep.draw(results.folder / "blog-sweep.png")
    return f"On {sweep.data}:\n\n{sweep.tables()}"


def sources(corpora: Path) -> list[Path]:
    """Return the files that the script will read."""
    original = corpora / "news20.binary" / "all.svm.gz"
    return [original] if original.exists() else [corpora / "20news" / f"{part}.tsv.gz" for part in ("train", "test")]


def measure(corpora: Path) -> str:
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])  # this environment's nbsvm comes first
    return subprocess.check_output(["bash", SCRIPT, corpora], env=os.environ | {"PATH": path}, encoding="utf-8")


class Sweep:
    """The script's table."""

    def __init__(self, table: str) -> None:
        rows = list(csv.DictReader(table.splitlines(), delimiter="\t"))
        self.data = rows[0]["data"]
        self.betas = list(dict.fromkeys(row["beta"] for row in rows if row["beta"]))
        self.accuracies = {
            method: [row["accuracy"] for row in rows if row["method"] == method] for method in CURVES | BASELINES
        }

    def tables(self) -> str:
        curves = ([name, *map(percent, self.accuracies[method])] for method, name in CURVES.items())
        baselines = ([name, *map(percent, self.accuracies[method])] for method, name in BASELINES.items())
        return f"{markdown(['β', *self.betas], curves)}\n\n{markdown(['baseline', 'accuracy'], baselines)}"

    def draw(self, path: Path) -> None:
        curves = {name: list(map(float, self.accuracies[method])) for method, name in CURVES.items()}
        Plot(str(path)).sweep(list(map(float, self.betas)), curves)
