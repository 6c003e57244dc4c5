"""The sides of the benchmarks that are Python programs: python -m benchmarks.programs JOB ARGUMENT...

Each job imports only what it needs, as the whole process is timed.
"""

import pickle
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from reproduction import label_trees
from reproduction.rows import read_columns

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


def scikit_bayes(data: str) -> None:
    from sklearn.datasets import load_svmlight_file
    from sklearn.naive_bayes import MultinomialNB

    MultinomialNB().fit(*load_svmlight_file(data))


def _time_with_sentence_transformer(job: Callable[[Any], None], *, offline: bool) -> None:
    """Time loading the model and the job, once all that they import is in."""
    import sklearn.linear_model  # noqa: F401
    import transformers.models.bert.modeling_bert  # noqa: F401
    from sentence_transformers import SentenceTransformer

    start = time.perf_counter()
    job(SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu", local_files_only=offline))
    print("seconds", time.perf_counter() - start)


def sentence_fit(text: str, _option: str, head: str) -> None:
    """The arguments are TEXT -o HEAD."""
    from sklearn.linear_model import LogisticRegression

    def fit(encoder: Any) -> None:
        labels, texts = read_columns(Path(text))
        Path(head).write_bytes(pickle.dumps(LogisticRegression(C=10, max_iter=300).fit(encoder.encode(texts), labels)))

    _time_with_sentence_transformer(fit, offline=False)


def sentence_predict(text: str, head: str) -> None:
    def predict(encoder: Any) -> None:
        vectors = encoder.encode(read_columns(Path(text))[1])
        Path("out").write_text("\n".join(pickle.loads(Path(head).read_bytes()).predict(vectors)))

    _time_with_sentence_transformer(predict, offline=True)


def tfidf(train: str, test: str, data: str) -> None:
    label_trees.write_tfidf(Path(train), Path(test), Path(f"{data}.train.tfidf"), Path(f"{data}.test.tfidf"))


def tree_train(peer: str, data: str, _option: str, model: str) -> None:
    """The arguments are PEER DATA -o MODEL."""
    import shutil

    shutil.rmtree(model, ignore_errors=True)  # Omikuji would add its trees to those already there
    label_trees.PEERS[peer][0](data, model)


def tree_predict(peer: str, data: str, model: str) -> None:
    Path("out").write_text(str(label_trees.PEERS[peer][1](data, model)))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
