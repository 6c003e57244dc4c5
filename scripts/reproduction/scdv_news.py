"""SCDV's accuracy on 20 Newsgroups, and the time that scdv-fit takes there."""

import os
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

from reproduction.ours import nbsvm, report, scratch
from reproduction.results import markdown
from reproduction.rows import read_lines, write_lines


def test_table(corpora: Path, options: Sequence[str], seeds: int) -> str:
    return _table(corpora / "20news" / "train.tsv.gz", corpora / "20news" / "test.tsv.gz", options, seeds)


def validation_table(corpora: Path, options: Sequence[str], seeds: int) -> str:
    """Hold out every fourth row of the training file. ScdvSettings are chosen here, never on the test file."""
    lines = read_lines(corpora / "20news" / "train.tsv.gz")
    with scratch() as folder:
        write_lines(folder / "train.tsv", (line for number, line in enumerate(lines, 1) if number % 4))
        write_lines(folder / "validation.tsv", lines[3::4])
        return _table(folder / "train.tsv", folder / "validation.tsv", options, seeds)


def _table(train: Path, test: Path, options: Sequence[str], seeds: int) -> str:
    """Give a row for the options, or without any a row for the default and one for the SVD."""
    rows = []
    for variant in [options] if options else [[], ["--architecture", "svd"]]:
        accuracies, *costs = zip(*(_run(train, test, [*variant, "--seed", seed]) for seed in range(seeds)), strict=True)
        by_seed = ", ".join(f"{accuracy:.2f}" for accuracy in accuracies)
        rows.append(
            [" ".join(variant) or "default", f"{mean(accuracies):.2f}", by_seed, *(f"{mean(x):.1f}" for x in costs)]
        )
    return markdown(["scdv-fit", "accuracy, %", "by seed", "seconds", "core-seconds", "model, MB"], rows)


def _run(train: Path, test: Path, options: Sequence[object]) -> tuple[float, float, float, float]:
    with scratch() as folder:
        start, used = time.perf_counter(), _core_seconds()
        nbsvm("scdv-fit", train, "-o", folder / "scdv", *options)
        seconds, core_seconds = time.perf_counter() - start, _core_seconds() - used
        nbsvm("scdv-transform", folder / "scdv", train, "-o", folder / "train.svm")
        nbsvm("scdv-transform", folder / "scdv", test, "-o", folder / "test.svm")
        nbsvm("train", "-q", folder / "train.svm", folder / "svm")
        accuracy = report("evaluate", folder / "svm", folder / "test.svm")["accuracy"]
        return 100 * accuracy, seconds, core_seconds, (folder / "scdv").stat().st_size / 1e6


def _core_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system
