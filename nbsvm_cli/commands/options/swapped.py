"""`predict` takes DATA MODEL, as liblinear's does, and `evaluate` takes MODEL DATA. Users mix them up."""

import os
import shlex

import click

from nbsvm_cli.formats.container import MAGIC
from nbsvm_cli.formats.files import open_input, reading


def check_not_swapped(model: str, data: str, *, model_first: bool) -> None:
    if _holds_model(data) and not _holds_model(model):
        context = click.get_current_context()
        order, paths = ("MODEL DATA", [data, model]) if model_first else ("DATA MODEL", [model, data])
        raise click.UsageError(
            f"MODEL and DATA are swapped: {data} is a model, and `{context.info_name}` takes {order}. "
            f"Run: {context.command_path} {shlex.join(paths)}"
        )


def _holds_model(path: str) -> bool:
    if not os.path.isfile(path) or path.startswith("/dev/"):  # a pipe cannot be read twice
        return False
    with open_input(path) as stream, reading(path):
        return stream.read(100).startswith((MAGIC, b"solver_type "))
