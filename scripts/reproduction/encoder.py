"""The table of accuracy with and without `--encoder`."""

from collections.abc import Collection
from functools import partial
from pathlib import Path

import numpy as np

import nbsvm_cli
from reproduction import sizes
from reproduction.datasets import Benchmark
from reproduction.ours import fitted
from reproduction.results import Results, cells, markdown
from reproduction.rows import read_columns, read_lines

ENCODER = "Xenova/all-MiniLM-L6-v2"
BENCHMARKS = (
    *(Benchmark(corpus, part) for corpus in ("banking77", "clinc150") for part in ("train", "train-10shot")),
    *map(Benchmark, ("sst2", "tweet-emotion", "ohsumed", "20news")),
)
HEADER = ("corpus", "default", "with the encoder", "its calibration error", "rows that ask it")


def measure(train: Path, test: Path, out_of_scope: Path | None = None, *, options: tuple[str, ...]) -> dict[str, float]:
    labels, texts = read_columns(test)
    with fitted(train, *options) as path:
        model = nbsvm_cli.load(path)
        answers = model.predict(texts, scores=True)
        result = sizes.qualities(path, answers, labels)
    result["asked"] = np.mean(["(encoder)" in dict(model.explain(text).summary(0)) for text in texts])
    if out_of_scope:
        from sklearn.metrics import roc_auc_score

        both = answers + model.predict(read_lines(out_of_scope), scores=True)
        result["auroc"] = roc_auc_score(np.arange(len(both)) < len(answers), [probability for _, probability in both])
    return result


def table(corpora: Path, names: Collection[str], results: Results) -> str:
    rows = []
    for benchmark in (benchmark for benchmark in BENCHMARKS if benchmark.corpus in names):
        has_scope = benchmark.name == "clinc150"
        files = benchmark.files(corpora) + ([corpora / "clinc150/oos.txt.gz"] if has_scope else [])
        plain, encoded = (
            results.get(f"{benchmark.name}/{name}", files, partial(measure, *files, options=options))
            for name, options in (("without-encoder", ()), ("with-encoder", ("--encoder", ENCODER)))
        )
        figures = cells(encoded, "{accuracy:.2f}", "{calibration_error:.3f}", "{asked:.0%}")
        rows.append([benchmark.name, *cells(plain, "{accuracy:.2f}"), *figures])
        if has_scope:
            aurocs = cells(plain, "{auroc:.3f}") + cells(encoded, "{auroc:.3f}")
            rows.append(["clinc150, out-of-scope AUROC", *aurocs, "", ""])
    return markdown(HEADER, rows) if rows else ""
