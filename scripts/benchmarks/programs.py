"""The sides of the benchmarks that are Python programs: python -m benchmarks.programs JOB ARGUMENT...

Each job imports only what it needs, as the whole process is timed.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

from reproduction import label_trees
from reproduction.rows import read_columns, read_lines, read_rows, write_rows

CALLS = 2000


def _time_calls(predict: Callable[[list[str]], object]) -> None:
    seconds = []
    for _ in range(CALLS):
        start = time.perf_counter()
        predict(["I was charged twice for the same payment, and would like my money back."])
        seconds.append(time.perf_counter() - start)
    print("seconds", sorted(seconds)[CALLS // 2])


def api_fit(text: str) -> None:
    import nbsvm_cli

    labels, texts = read_columns(Path(text))
    nbsvm_cli.fit(texts, labels).save("out")


def api_predict(model: str, text: str) -> None:
    import nbsvm_cli

    nbsvm_cli.load(model).predict(read_columns(Path(text))[1])


def api_call(model: str) -> None:
    import nbsvm_cli

    _time_calls(nbsvm_cli.load(model).predict)


def api_estimator(text: str) -> None:
    from nbsvm_cli.estimator import NbsvmClassifier

    labels, texts = read_columns(Path(text))
    NbsvmClassifier().fit(texts, labels)


def scikit_fit(text: str) -> None:
    from reproduction.scikit import pipeline

    labels, texts = read_columns(Path(text))
    pipeline().fit(texts, labels)


def scikit_call(text: str) -> None:
    from reproduction.scikit import pipeline

    labels, texts = read_columns(Path(text))
    _time_calls(pipeline().fit(texts, labels).predict)


def scikit_cv(text: str, folds: str) -> None:
    from reproduction.scikit import pipeline
    from sklearn.model_selection import cross_val_score

    labels, texts = read_columns(Path(text))
    print(cross_val_score(pipeline(), texts, labels, cv=int(folds), n_jobs=-1).mean())


def scikit_vectorize(text: str) -> None:
    from sklearn.datasets import dump_svmlight_file
    from sklearn.feature_extraction.text import CountVectorizer

    labels, texts = read_columns(Path(text))
    numbers = {label: number for number, label in enumerate(sorted(set(labels)))}
    counts = CountVectorizer(token_pattern=r"\w+|[^\w\s]", ngram_range=(1, 2)).fit_transform(texts)
    dump_svmlight_file(counts, [numbers[label] for label in labels], "out", zero_based=False)


def scikit_split(text: str) -> None:
    from sklearn.model_selection import train_test_split

    rows = read_rows(Path(text))
    for number, part in enumerate(train_test_split(rows, test_size=0.2, stratify=[label for label, _ in rows])):
        write_rows(Path(f"out{number}"), part)


def tfidf(train: str, test: str, data: str) -> None:
    label_trees.write_tfidf(Path(train), Path(test), Path(f"{data}.train.tfidf"), Path(f"{data}.test.tfidf"))


def tree_train(peer: str, data: str, _option: str, model: str) -> None:
    """The arguments are PEER DATA -o MODEL."""
    import shutil

    shutil.rmtree(model, ignore_errors=True)  # Omikuji would add its trees to those already there
    label_trees.PEERS[peer][0](data, model)


def tree_predict(peer: str, data: str, model: str) -> None:
    Path("out").write_text(str(label_trees.PEERS[peer][1](data, model)))


def vw_accuracy(data: str, answers: str) -> None:
    """The answer for two classes is a score, whose sign is the class."""
    pairs = zip(read_lines(Path(data)), read_lines(Path(answers)), strict=True)
    right = [float(row.partition(" ")[0]) * float(answer) > 0 for row, answer in pairs]
    print(f"{sum(right) / len(right):.2%} right")


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
