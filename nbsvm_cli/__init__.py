"""Text classification with NBSVM. `load` is the Python API: see docs/python.md."""

from os import PathLike, fspath
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nbsvm_cli.classifier.model import Classifier

__version__ = "0.2.0"


def load(path: str | PathLike[str]) -> "Classifier":
    """Load a model that `nbsvm fit` wrote. Raises nbsvm_cli.errors.NbsvmError if the file is not one, or is damaged."""
    from nbsvm_cli.classifier.model import Classifier

    return Classifier.load(fspath(path))
