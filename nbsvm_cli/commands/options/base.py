"""What every command shares: the kinds of argument, and the checks on files that come before any work."""

import os
import re
import stat
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

import click
from click.core import ParameterSource
from click.shell_completion import CompletionItem

from nbsvm_cli.commands.options.help import HeadedCommand
from nbsvm_cli.commands.streams import outlive_stdout
from nbsvm_cli.core import options
from nbsvm_cli.core.limits import MAX_MAGNITUDE
from nbsvm_cli.errors import NbsvmError
from nbsvm_cli.formats.files import check_output, is_stdout, reading
from nbsvm_cli.weighting.options import ALPHAS


class FileName(click.ParamType):
    name = "file"

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[CompletionItem]:
        return [CompletionItem(incomplete, type="file")]


INPUT, OUTPUT = FileName(), FileName()


class Checked(click.ParamType):
    """Values that are checked as Python's options are. Unlike click's ranges, these refuse NaN and infinity."""

    def __init__(self, values: options.Values) -> None:
        self._values, self.name = values, values.metavar

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._values.check(value)
        except ValueError as error:
            self.fail(str(error), param, ctx)


POSITIVE = Checked(options.Real(1e-30, MAX_MAGNITUDE))
FRACTION, ALPHA = Checked(options.FRACTION), Checked(ALPHAS)


class Command(HeadedCommand):
    """Checks its INPUT and OUTPUT parameters before it runs."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            if re.fullmatch(r"-[0-9.]", error.option_name):
                raise click.UsageError("no argument may be a negative number.", ctx) from None
            raise

    def invoke(self, ctx: click.Context) -> Any:
        outputs = list(self._paths(ctx, OUTPUT))
        check_files(list(self._paths(ctx, INPUT)), outputs)
        if any(not is_stdout(path) and path != os.devnull for path in outputs):
            outlive_stdout()
        return super().invoke(ctx)

    def _paths(self, ctx: click.Context, kind: FileName) -> Iterator[str]:
        for parameter in self.params:
            value = ctx.params.get(parameter.name or "")
            if parameter.type is kind and value is not None:
                yield from [value] if isinstance(value, str) else value


def refuse_given(names: Collection[str], reason: str) -> None:
    """Refuse any of the running command's parameters with these names, unless it was left out."""
    context = click.get_current_context()
    for parameter in context.command.params:
        if parameter.name in names and context.get_parameter_source(parameter.name) != ParameterSource.DEFAULT:
            raise click.UsageError(f"{parameter.opts[0]} {reason}")


def check_files(inputs: list[str], outputs: list[str]) -> None:
    """Refuse a missing input, stdin read twice, and an output that cannot be written or would destroy another file."""
    if sum(path in ("-", "/dev/stdin") for path in inputs) > 1:
        raise click.UsageError("two inputs are stdin (`-`, or left out). Name a file for one of them.")
    read = {_regular_file(path, sys.stdin) for path in (*inputs, *_tables_in_folders(inputs))} - {None}
    stdout = _regular_file("-", sys.stdout)
    targets = [
        "-" if is_stdout(path) or (stdout and _regular_file(path, sys.stdout) == stdout) else os.path.realpath(path)
        for path in outputs
        if path != os.devnull
    ]
    if len(set(targets)) < len(targets):
        twice = max(targets, key=targets.count)
        raise NbsvmError(f"two outputs go to {'stdout' if twice == '-' else twice}. Give each its own file.")
    for path in outputs:
        if _regular_file(path, sys.stdout) in read:
            raise NbsvmError(
                f"{'stdout' if path == '-' else path} is both an input and an output. Write to another file."
            )
        check_output(path)
    for path in inputs:
        with reading(path):
            if path != "-":
                os.stat(path)


def _tables_in_folders(inputs: list[str]) -> Iterator[str]:
    for folder in filter(os.path.isdir, inputs):
        from nbsvm_cli.formats.documents.folders import is_table, list_folder

        yield from (os.path.join(folder, path) for path in list_folder(folder) if is_table(path))


def _regular_file(path: str, standard: Any) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):
        status = os.stat(standard.fileno() if path == "-" else path)
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None
