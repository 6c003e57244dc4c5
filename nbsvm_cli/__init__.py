"""Text classification with NBSVM. `fit` and `load` are the Python API: see docs/guides/python.md."""

from collections.abc import Iterable
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any

from nbsvm_cli import errors
from nbsvm_cli.version import __version__

if TYPE_CHECKING:
    from nbsvm_cli.classifier.model import Classifier

__all__ = ["__version__", "errors", "fit", "load"]


def fit(
    texts: Iterable[str],
    labels: Iterable[Any],
    sample_weight: Iterable[float] | None = None,
    groups: Iterable[Any] | None = None,
    **options: Any,
) -> "Classifier":
    """Train the model that `nbsvm fit` would. Its options keep their names, as in `min_df=2` and `tune=True`.

    `texts` may be a DataFrame, whose text is in the column `text`, or in those named by `text=["title", "body"]`.
    A label may be a list of labels. `sample_weight` and `groups` are the columns of --weight and --group.
    """
    from nbsvm_cli.classifier.api import fit

    return fit(texts, labels, sample_weight, groups, options)


def load(path: str | PathLike[str], *, threads: int | None = None) -> "Classifier":
    """Load a saved model. Raises nbsvm_cli.errors.NbsvmError if the file is not one, or is damaged.

    The model spreads many texts over all cores, or over so many `threads`.
    """
    from nbsvm_cli.classifier.model import Classifier
    from nbsvm_cli.core.options import THREADS, for_python

    with for_python():
        threads = None if threads is None else THREADS.check(threads)
    return Classifier.load(fspath(path)).with_threads(threads)
