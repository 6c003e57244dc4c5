import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

import nbsvm_cli
from nbsvm_cli.estimator import NbsvmClassifier

TOPICS = ("refund invoice", "parcel courier", "password login")
NUMBERS = np.arange(60) % 3
TEXTS = [f"{TOPICS[topic]} w{row} w{row // 6}" for row, topic in enumerate(NUMBERS)]


@pytest.mark.parametrize(
    "classes",
    [
        [10, 9, -1],
        [True, False, False],
        [0.5, 10.0, 2.0],
        ["spam", "Spam", "SPAM"],
        ["10", "9", "9.0"],
        ["a b", "a  b", ""],
        ["a,b", "a", "[1, 2]"],
    ],
)
@pytest.mark.filterwarnings("ignore::nbsvm_cli.errors.NbsvmWarning")
def test_labels_keep_their_type_and_probabilities_follow_the_classes(classes):
    y = np.array(classes)[NUMBERS]
    estimator = NbsvmClassifier(ngrams=1).fit(TEXTS, y.tolist())
    assert_array_equal(estimator.classes_, np.unique(y), strict=True)
    assert_array_equal(estimator.predict(TEXTS), y, strict=True)
    assert_array_equal(estimator.classes_[estimator.predict_proba(TEXTS).argmax(axis=1)], y)


def test_the_model_is_that_of_fit_and_survives_pickle():
    labels, weights = [TOPICS[topic] for topic in NUMBERS], 1 + np.arange(60) % 4
    estimator = pickle.loads(pickle.dumps(NbsvmClassifier(seed=3).fit(TEXTS, labels, sample_weight=weights)))
    assert_array_equal(
        estimator.predict_proba(TEXTS), nbsvm_cli.fit(TEXTS, labels, weights, seed=3).predict_proba(TEXTS)
    )
    assert (estimator.predict_proba(TEXTS) != nbsvm_cli.fit(TEXTS, labels, seed=3).predict_proba(TEXTS)).any()


def test_parameters_are_fits_options_and_are_checked_by_it():
    estimator = clone(NbsvmClassifier(chars=(2, 3)).set_params(min_df=2))
    assert repr(estimator) == "NbsvmClassifier(chars=(2, 3), min_df=2)"
    with pytest.raises(NotFittedError):
        estimator.predict(TEXTS)
    with pytest.raises(TypeError, match="mindf"):
        NbsvmClassifier(mindf=2)
    with pytest.raises(ValueError, match="invalid value for beta"):
        estimator.set_params(beta=2).fit(TEXTS, NUMBERS)


def test_a_pipeline_over_a_data_frame_is_searched_and_cross_validated():
    frame = pd.DataFrame({"body": TEXTS, "other": 0}, index=np.arange(60)[::-1])
    y = pd.Series(NUMBERS == 0, index=frame.index)
    pipeline = make_pipeline(ColumnTransformer([("text", "passthrough", ["body"])]), NbsvmClassifier(ngrams=1))
    search = GridSearchCV(pipeline, {"nbsvmclassifier__beta": [0.25, 1]}, cv=2, scoring="roc_auc").fit(frame, y)
    assert search.best_score_ == 1
    assert_array_equal(search.predict(frame), y)
    assert cross_val_score(NbsvmClassifier(ngrams=1), frame[["body"]], y, cv=2).tolist() == [1, 1]


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, pd.DataFrame])
def test_a_column_for_each_label_gives_the_same_back(form):
    y = np.column_stack([NUMBERS == 0, np.zeros(60), NUMBERS < 2]).astype(int)  # one unused label, and rows with none
    estimator = NbsvmClassifier(ngrams=1).fit(TEXTS, form(y))
    assert_array_equal(estimator.predict(TEXTS), y)
    assert_array_equal(estimator.predict_proba(TEXTS) > 0.5, y)


@pytest.mark.parametrize(
    ("texts", "y", "cause"),
    [
        (pd.DataFrame({"a": ["x", "y"], "b": ["x", "y"]}), [0, 1], "X has 2 columns"),
        (sparse.eye_array(2), [0, 1], "raw text"),
        (["x", "y"], ["a", float("nan")], r"y\[1\] is nan"),
        (["x", "y"], [1, 1], "only one class"),
        (["x", "y"], pd.Series(["a", 1]), "several types"),
        (["x", "y"], [["a"], ["a", "b"]], "MultiLabelBinarizer"),
        (["x", "y"], [["a", "c"], ["a", "b"]], "MultiLabelBinarizer"),
    ],
)
def test_input_of_another_shape_is_refused(texts, y, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        NbsvmClassifier().fit(texts, y)
