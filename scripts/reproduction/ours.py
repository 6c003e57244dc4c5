"""Running nbsvm as a user would."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


def nbsvm(*arguments: object) -> str:
    """Return what a command prints. -P has Python take the installed package, not the sources in this folder."""
    return subprocess.check_output([sys.executable, "-P", "-m", "nbsvm_cli", *map(str, arguments)], encoding="utf-8")


def report(*arguments: object) -> Any:
    return json.loads(nbsvm(*arguments, "--json"))


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@contextmanager
def fitted(*arguments: object) -> Iterator[Path]:
    """Yield the model file of `nbsvm fit` with these arguments."""
    with scratch() as folder:
        nbsvm("fit", *arguments, "-o", folder / "model")
        yield folder / "model"
