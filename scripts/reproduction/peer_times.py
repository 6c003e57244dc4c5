"""What the README's picture needs beside the table of accuracy: fastText's time, and Vowpal Wabbit."""

import subprocess
import time
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from nbsvm_cli.core.parallel import available_cores
from reproduction import fasttext, vowpal
from reproduction.datasets import Benchmark, Dataset, Labels
from reproduction.ours import scratch
from reproduction.results import Results, cells, markdown
from reproduction.rows import read_columns, read_lines, write_lines

CORPORA = ("banking77", "ohsumed", "imdb")


def fasttext_seconds(data: Dataset) -> dict[str, float]:
    """With the settings of the table of accuracy, but on all cores."""
    labels, texts = read_columns(data.files[0])
    tokenized = fasttext.tokenized(texts)
    with scratch() as folder:
        start = time.perf_counter()
        fasttext.train(folder, data.benchmark.corpus, list(zip(labels)), tokenized, f"-thread {available_cores()}")
        return {"seconds": time.perf_counter() - start}


def vowpal_wabbit(data: Dataset) -> dict[str, float]:
    """One pass, over shuffled rows: it would forget the first classes of a sorted file."""
    labels = list(map(min, data.labels))
    names, lines, seconds = sorted(set(labels)), list(vowpal.lines(labels, data.texts)), []
    classes = f"--oaa {len(names)}" if len(names) > 2 else "--binary"

    def answer(training: np.ndarray, test: np.ndarray) -> list[Labels]:
        with scratch() as folder:
            write_lines(folder / "train", (lines[row] for row in np.random.default_rng(0).permutation(training)))
            write_lines(folder / "test", (lines[row] for row in test))
            run = partial(subprocess.run, shell=True, cwd=folder, check=True)
            start = time.perf_counter()
            run(f"{vowpal.PROGRAM} -d train {classes} {vowpal.OPTIONS} -f model")
            seconds.append(time.perf_counter() - start)
            run(f"{vowpal.PROGRAM} -t -i model -d test -p answers {'--binary' if len(names) == 2 else ''}")
            name_of = {number: name for name, number in vowpal.class_numbers(names).items()}
            return [frozenset([name_of[int(line)]]) for line in read_lines(folder / "answers")]

    return {"accuracy": data.scores(answer)[0], "seconds": sum(seconds)}


def table(corpora: Path, names: Collection[str], results: Results) -> str:
    def rows() -> Iterator[Sequence[str]]:
        for corpus in (corpus for corpus in CORPORA if corpus in names):
            data = Dataset(Benchmark(corpus), corpora)
            timed = results.get(f"{corpus}/fasttext-time", data.files, partial(fasttext_seconds, data), peer=True)
            one_pass = results.get(f"{corpus}/vowpal", data.files, partial(vowpal_wabbit, data), peer=True)
            yield [corpus, *cells(timed, "{seconds:.1f} s"), *cells(one_pass, "{accuracy:.2f}", "{seconds:.1f} s")]

    header = ["corpus", "fastText's time", "Vowpal Wabbit", "Vowpal Wabbit's time"]
    return markdown(header, rows()) if set(CORPORA) & set(names) else ""
