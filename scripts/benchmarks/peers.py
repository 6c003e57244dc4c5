"""The sides of scripts/benchmarks/speed.py that are Python programs. Usage: peers.py JOB ARGUMENT..."""

import sys
import time
from collections.abc import Callable
from typing import Any

TOKEN = r"\w+|[^\w\s]"
CALLS = 2000


def _read(path: str) -> tuple[list[str], list[str]]:
    with open(path, encoding="utf-8", newline="\n") as file:
        rows = [line.rstrip("\n").partition("\t") for line in file]
    return [row[0] for row in rows], [row[2] for row in rows]


def _pipeline() -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    return make_pipeline(TfidfVectorizer(token_pattern=TOKEN, ngram_range=(1, 2), sublinear_tf=True), LinearSVC())


def _time_calls(predict: Callable[[list[str]], Any]) -> None:
    """Print the median seconds of one call, which the benchmark takes in place of the process's time."""
    seconds = []
    for _ in range(CALLS):
        start = time.perf_counter()
        predict(["A warm and funny film, though the ending is a little too long."])
        seconds.append(time.perf_counter() - start)
    print("seconds", sorted(seconds)[CALLS // 2])


def vectorize(text: str, output: str) -> None:
    from sklearn.datasets import dump_svmlight_file
    from sklearn.feature_extraction.text import CountVectorizer

    labels, texts = _read(text)
    numbers = {label: number for number, label in enumerate(sorted(set(labels)))}
    counts = CountVectorizer(token_pattern=TOKEN, ngram_range=(1, 2)).fit_transform(texts)
    dump_svmlight_file(counts, [numbers[label] for label in labels], output, zero_based=False)


def split(text: str) -> None:
    from sklearn.model_selection import train_test_split

    labels, texts = _read(text)
    for number, part in enumerate(
        train_test_split(list(zip(labels, texts, strict=True)), test_size=0.2, stratify=labels)
    ):
        with open(f"out{number}", "w", encoding="utf-8") as file:
            file.writelines(f"{label}\t{text}\n" for label, text in part)


def cv(text: str) -> None:
    from sklearn.model_selection import cross_val_score

    labels, texts = _read(text)
    print(cross_val_score(_pipeline(), texts, labels, cv=3, n_jobs=-1).mean())


def vw(*arguments: str) -> None:
    import vowpalwabbit

    workspace = vowpalwabbit.Workspace(arg_list=list(arguments))
    workspace.finish()


def pipeline_call(text: str) -> None:
    labels, texts = _read(text)
    _time_calls(_pipeline().fit(texts, labels).predict)


def nbsvm_call(model: str) -> None:
    import nbsvm_cli

    _time_calls(nbsvm_cli.load(model).predict)


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (vectorize, split, cv, vw, pipeline_call, nbsvm_call)}
    jobs[sys.argv[1]](*sys.argv[2:])
