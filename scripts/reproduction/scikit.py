"""The scikit-learn peer: tf-idf of words and of characters, from raw text, and a linear SVM."""

import time

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.svm import LinearSVC

from reproduction.datasets import Dataset, Labels, chosen


def pipeline(*, multi: bool = False) -> Pipeline:
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    svm = LinearSVC(random_state=0)
    return make_pipeline(make_union(words, characters), OneVsRestClassifier(svm) if multi else svm)


def measure(data: Dataset) -> dict[str, object]:
    """The seconds are CPU time of fitting alone, over all folds. It uses one core."""
    multi, seconds = data.benchmark.multi, []

    def answer(train: np.ndarray, test: np.ndarray) -> list[Labels]:
        names, truth = data.truth(train)
        start = time.process_time()
        model = pipeline(multi=multi).fit([data.texts[row] for row in train], truth if multi else truth.argmax(axis=1))
        seconds.append(time.process_time() - start)
        unseen = [data.texts[row] for row in test]
        if multi:
            return [chosen(dict(zip(names, own, strict=True)), 0) for own in model.decision_function(unseen)]
        return [frozenset([names[label]]) for label in model.predict(unseen)]

    return {"scores": data.scores(answer), "seconds": sum(seconds)}
