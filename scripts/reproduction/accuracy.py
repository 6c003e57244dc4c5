"""The table of accuracy and training time, beside fastText and scikit-learn."""

import time
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import NamedTuple

from reproduction import fasttext
from reproduction.datasets import BENCHMARKS, Dataset
from reproduction.ours import fitted, report
from reproduction.results import Results, cells, markdown, percent


def ours(data: Dataset, *options: str) -> dict[str, object]:
    """The seconds are the wall time of the whole `fit` or `cv`."""
    benchmark, (train, *tests) = data.benchmark, data.files
    start = time.perf_counter()
    if benchmark.folds:
        reports = [report("cv", train, "--folds", benchmark.folds, *data.reading, *options)]
        seconds = time.perf_counter() - start
    else:
        with fitted(train, *data.reading, *options) as model:
            seconds = time.perf_counter() - start
            reports = [report("evaluate", model, test, *data.reading) for test in tests]
    return {"scores": [100 * own["micro_f1" if benchmark.multi else "accuracy"] for own in reports], "seconds": seconds}


def scikit_learn(data: Dataset) -> dict[str, object]:
    from reproduction import scikit  # only this column needs the library

    return scikit.measure(data)


class Column(NamedTuple):
    title: str
    measure: Callable[[Dataset], dict[str, object]]
    peer: bool = False
    timed: bool = False


COLUMNS = {
    "default": Column("nbsvm", ours, timed=True),
    "tuned": Column("nbsvm --tune", lambda data: ours(data, "--tune")),
    "sklearn": Column("scikit-learn", scikit_learn, peer=True, timed=True),
    "fasttext": Column("fastText", fasttext.measure, peer=True),
}


def table(corpora: Path, names: Collection[str], results: Results, parts: Collection[str]) -> str:
    """Measure the columns among `parts`. The others show what has been measured before."""
    timed = [part for part, column in COLUMNS.items() if column.timed]
    rows = []
    for benchmark in (each for each in BENCHMARKS if each.corpus in names):
        data, found = Dataset(benchmark, corpora), {}
        for part, column in COLUMNS.items():
            measure = partial(column.measure, data) if part in parts else None
            found[part] = results.get(f"{benchmark.name}/{part}", data.files, measure, peer=column.peer)
        for number, title in enumerate(benchmark.titles):
            scores = [percent(result and result["scores"][number]) for result in found.values()]
            times = ["" if number else cells(found[part], "{seconds:.1f} s")[0] for part in timed]
            rows.append([title, *scores, *times])
    titles = [column.title for column in COLUMNS.values()]
    return markdown(["corpus", *titles, *(f"{COLUMNS[part].title}'s time" for part in timed)], rows)
