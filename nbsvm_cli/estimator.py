"""`fit` as a scikit-learn classifier, from the extra `sklearn`. See docs/guides/python.md."""

from contextlib import suppress
from inspect import Parameter, Signature
from typing import Any

import numpy as np
from scipy import sparse

import nbsvm_cli
from nbsvm_cli.classifier.arguments import checked_texts, is_missing
from nbsvm_cli.classifier.options import all_options
from nbsvm_cli.core.options import THREADS
from nbsvm_cli.core.rows import Array
from nbsvm_cli.errors import InputError, missing_extra
from nbsvm_cli.formats.documents.label_cells import LabelParser

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.validation import check_is_fitted
except ImportError as error:
    raise ImportError(missing_extra("sklearn", "nbsvm_cli.estimator", error)) from error

_NOT_A_MATRIX = "for several labels a row, y must have a 0/1 column for each label, as MultiLabelBinarizer makes."
# scikit-learn takes an estimator's parameters from this signature. None leaves the choice to `nbsvm_cli.fit`.
_OPTIONS = [Parameter(option.name, Parameter.KEYWORD_ONLY, default=None) for option in (*all_options(), THREADS)]


class NbsvmClassifier(ClassifierMixin, BaseEstimator):
    """Classifies raw text. The parameters are the options of `nbsvm_cli.fit`, and `model_` is the model that it makes.

    X is a sequence of strings, or a table of one column. y has a label a row, or for several a 0/1 column a label.
    """

    def __init__(self, **options: Any) -> None:
        given = Signature(_OPTIONS).bind(**options)
        given.apply_defaults()
        for name, value in given.arguments.items():
            setattr(self, name, value)

    __init__.__signature__ = Signature([Parameter("self", Parameter.POSITIONAL_ONLY), *_OPTIONS])  # type: ignore[attr-defined]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = tags.classifier_tags.multi_label = True
        tags.input_tags.two_d_array = False
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> "NbsvmClassifier":
        """Rows of one of the `groups` stay on one side of the splits that calibrate and tune the model."""
        options = {option.name: getattr(self, option.name) for option in _OPTIONS}
        y = y if sparse.issparse(y) else _as_array(y)
        if y.ndim == 2:
            classes, labels = _label_sets(y)
            names, options = _names(classes), options | {"label_sep": ","}
        else:
            classes, numbers = _classes(y)
            names = _names(classes)
            labels = list(map(names.__getitem__, numbers.tolist()))
        try:
            self.model_ = nbsvm_cli.fit(_texts(X), labels, sample_weight, groups, exact_labels=True, **options)
        except InputError as error:
            raise ValueError(str(error)) from error  # as scikit-learn's users expect of unfit data
        column_of = {name: column for column, name in enumerate(names)}
        self.classes_, self._columns = classes, np.array([column_of[name] for name in self.model_.labels])
        return self

    def predict(self, X: Any) -> Array:
        check_is_fitted(self)
        predicted = self.model_.probabilities(checked_texts(_texts(X)))
        if not self.model_.multi_label:
            return self.classes_[self._columns[predicted.top(1)[0][:, 0]]]
        given = np.zeros((len(predicted.values), len(self.classes_)), np.int64)
        for row, labels in enumerate(predicted.answers()):
            given[row, self._columns[labels]] = 1
        return given

    def predict_proba(self, X: Any) -> Array:
        """Return (n_texts, n_classes) calibrated probabilities, in the order of `classes_`."""
        check_is_fitted(self)
        predicted = self.model_.predict_proba(_texts(X))
        probabilities = np.zeros((len(predicted), len(self.classes_)))
        probabilities[:, self._columns] = predicted
        return probabilities


def _texts(X: Any) -> Any:
    """Take the column of a table that has only one, as a ColumnTransformer hands on."""
    shape: Any = getattr(X, "shape", ())
    if sparse.issparse(X):
        raise TypeError("X must be raw text, not a matrix. NbsvmClassifier needs no vectorizer before it.")
    if len(shape) == 2 and shape[1] != 1:
        raise TypeError(f"X has {shape[1]} columns. Pass the one that holds the text, or join them into one.")
    return np.asarray(X, object)[:, 0] if len(shape) == 2 else X


def _as_array(y: Any) -> Array:
    """Return a 0/1 matrix, or else one label a row."""
    cells = np.asarray(y, object)  # numpy would make the string 'nan' of a missing label among strings
    if cells.ndim == 2 and cells.shape[1] > 1:
        return cells
    if cells.ndim not in (1, 2):
        raise TypeError(f"y must hold a label for each text, and not be {type(y).__name__}.")
    for position, label in enumerate(cells.ravel().tolist()):
        if isinstance(label, list | tuple | set | frozenset | np.ndarray):
            raise ValueError(_NOT_A_MATRIX)
        if is_missing(label):
            raise ValueError(f"y[{position}] is {label!r}, at position {position} from 0. Give it a label, or drop it.")
    return np.asarray(y).ravel()


def _classes(y: Array) -> tuple[Array, Array]:
    try:
        return np.unique(y, return_inverse=True)
    except TypeError:
        raise ValueError("y mixes labels of several types, such as numbers and strings. Convert them to one.") from None


def _label_sets(y: Any) -> tuple[Array, list[Any]]:
    if not np.isin(sparse.csr_array(y).data if sparse.issparse(y) else y, (0, 1)).all():
        raise ValueError(_NOT_A_MATRIX)
    given = sparse.csr_array(y.astype(bool))
    given.eliminate_zeros()
    return np.arange(y.shape[1]), [row.tolist() for row in np.split(given.indices, given.indptr[1:-1])]


def _names(classes: Array) -> list[str]:
    """Return the classes' names in the model: their own, or their numbers if one would not survive as text."""
    names = list(map(str, classes))
    with suppress(ValueError):
        if len(set(names)) == len(names) and list(map(LabelParser(None), names)) == list(zip(names)):
            return names
    return list(map(str, range(len(names))))
