"""`nbsvm_cli.fit`: the command's work, on lists."""

import math
from collections.abc import Iterable
from numbers import Real
from typing import Any

from nbsvm_cli.classifier.arguments import checked_texts, is_missing, listed
from nbsvm_cli.classifier.corpus import corpus_of
from nbsvm_cli.classifier.model import Classifier
from nbsvm_cli.classifier.options import plan_and_reading
from nbsvm_cli.classifier.training import fitting
from nbsvm_cli.core.blas import one_blas_thread
from nbsvm_cli.core.options import THREADS, Name, Option, checked, for_python
from nbsvm_cli.core.parallel import available_cores
from nbsvm_cli.formats.documents.label_cells import LabelParser
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.documents.options import EXACT_LABELS, LABEL_SEP
from nbsvm_cli.formats.documents.records import Documents, Labels
from nbsvm_cli.formats.documents.sample import SAMPLE_ROWS
from nbsvm_cli.text.repeats import signatures

PYTHON_OPTIONS = (
    Option("text", Name(), "The columns of a DataFrame that hold the text.", repeatable=True),
    LABEL_SEP,
    EXACT_LABELS,
    THREADS,
)


def fit(texts: Any, labels: Any, sample_weight: Any, groups: Any, options: dict[str, Any]) -> Classifier:
    with for_python(), one_blas_thread():
        given = checked(PYTHON_OPTIONS, {option.name: options.pop(option.name, None) for option in PYTHON_OPTIONS})
        asked = given.pop("threads", None)
        threads = asked or available_cores()
        plan, reading = plan_and_reading(options, TextOptions(**given))
        batch = _documents(checked_texts(texts, reading), labels, sample_weight, groups, reading.label_sep)
        signed = signatures(batch.texts, plan.recipe.tokens, threads)
        corpus = corpus_of(batch.name, [(batch, signed)], reading, plan.recipe)
        return fitting.fit(fitting.FitJob(plan, reading.to_stored()), corpus, threads).with_threads(asked)


def _documents(texts: list[str], labels: Any, weights: Any, groups: Any, separator: str | None) -> Documents:
    if not texts:
        raise ValueError("texts is empty, so there is nothing to learn from.")
    items = listed("labels", labels, len(texts))
    parser = LabelParser(separator).fitted(map(_as_cell, items[:SAMPLE_ROWS]))
    parsed = [_labels(*pair, parser) for pair in enumerate(items)]
    batch = Documents("the training data", [None] * len(texts), texts, list(parsed))
    if weights is not None:
        batch = batch._replace(
            weights=[_weight(*pair) for pair in enumerate(listed("sample_weight", weights, len(texts)))]
        )
    if groups is not None:
        batch = batch._replace(
            groups=["" if is_missing(group) else str(group) for group in listed("groups", groups, len(texts))]
        )
    return batch


def _is_list(item: Any) -> bool:
    return isinstance(item, Iterable) and not isinstance(item, str | bytes)


def _as_cell(item: Any) -> Any:
    """Spell a row's labels as a file would have them."""
    if isinstance(item, str | dict):
        return item
    if _is_list(item):
        return list(map(_as_cell, item))
    return "" if is_missing(item) else str(item)


def _labels(position: int, item: Any, parser: LabelParser) -> Labels:
    """Only a list, or a cell with a separator, may be empty."""
    try:
        labels = parser(_as_cell(item))
    except ValueError as error:
        raise ValueError(f"labels[{position}]: {error}") from None
    if labels is None and not parser.separator:
        raise ValueError(
            f"labels[{position}] is {item!r}, at position {position} from 0. Give it a label, or drop the row."
        )
    return labels or ()


def _weight(position: int, item: Any) -> float:
    if not isinstance(item, Real) or not 0 <= float(item) < math.inf:
        raise ValueError(f"sample_weight[{position}] is {item!r:.50}. A weight is a finite number, 0 or more.")
    return float(item)
