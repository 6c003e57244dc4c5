"""`--scheduler`, and the shards that it allows in place of one input."""

import os
from typing import Any

import click

from nbsvm_cli.commands.options.base import INPUT, OUTPUT, Command, check_files
from nbsvm_cli.commands.options.help import HeadedOption
from nbsvm_cli.core.options import GENERAL
from nbsvm_cli.errors import InputError, NbsvmError, import_extra
from nbsvm_cli.formats.files import open_input, reading
from nbsvm_cli.stages.runner import StageRunner

WRITE_ROWS = ("vectorize", "data2lcr", "predict", "classify", "scdv-transform")  # these can write a file per shard


class ClusterCommand(Command):
    """Takes --scheduler. The command gets the `runner` to work on, and its DATA or TEXT always as a tuple of paths."""

    def __init__(self, *args: Any, **settings: Any) -> None:
        super().__init__(*args, **settings)
        explanation = "Work on this Dask cluster, or start one with `local`. An input can then be a quoted glob."
        self.params.append(HeadedOption(["--scheduler"], metavar="ADDRESS", heading=GENERAL, help=explanation))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.allow_extra_args = any(word.partition("=")[0] == "--scheduler" for word in args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        given = ctx.params
        address, name = given.pop("scheduler"), "data" if "data" in given else "text"
        if address is not None and isinstance(given[name], str):
            _regroup(ctx)
        elif isinstance(given[name], str):
            given[name] = (given[name],)
        if address is None:
            if any("*" in os.path.basename(given.get(key) or "") for key in ("out", "output")):
                raise click.UsageError("a * in the output stands for each shard's name, which needs --scheduler.")
            given["runner"] = StageRunner()
            return super().invoke(ctx)
        if not address.strip():
            raise click.UsageError("--scheduler is empty. Give an address such as tcp://10.0.0.1:8786, or `local`.")
        import_extra("distributed", extra="dask", purpose="--scheduler")
        from nbsvm_cli.cluster.connection import Connection
        from nbsvm_cli.cluster.runner import ClusterRunner, is_pattern, shard_outputs

        given[name] = tuple(path for pattern in given[name] for path in _matches(pattern))
        outputs = [path for path in (given.get("out"), given["output"]) if path and is_pattern(path)]
        if outputs and self.name not in WRITE_ROWS:
            raise click.UsageError(f"{self.name} has one result, so its output cannot have a * for the shard's name.")
        for pattern in outputs:
            others = [path for path in self._paths(ctx, OUTPUT) if path != pattern]
            check_files(list(self._paths(ctx, INPUT)), [*shard_outputs(pattern, given[name]), *others])
        given["runner"] = ClusterRunner(ctx.with_resource(Connection(address, given["threads"])))
        return super().invoke(ctx)


def _matches(pattern: str) -> list[str]:
    import glob

    if os.path.exists(pattern) or glob.escape(pattern) == pattern:
        return [pattern]
    if not (paths := sorted(glob.glob(pattern, recursive=True))):
        raise InputError(pattern, None, "no file matches. Check the pattern and the working directory.")
    return paths


def _regroup(ctx: click.Context) -> None:
    """Read `DATA MODEL [OUT]` as `DATA... MODEL [OUT]`, without ever taking a shard for a file to write."""
    given = ctx.params
    paths = [path for path in (given["data"], given["model"], given.get("out"), *ctx.args) if path is not None]
    if ctx.command.name == "train":
        given["model"] = model = paths.pop() if len(paths) > 1 and not given["output"] else None
        if model and _is_shard(model):
            raise NbsvmError(f"{model} would be replaced by the model, but is no model. Name the model with -o.")
    else:
        if "out" in given:
            given["out"] = paths.pop() if len(paths) > 2 and not _is_shard(paths[-2]) else None
        given["model"] = paths.pop() if len(paths) > 1 and not given.get("folds") else None
    given["data"] = tuple(paths)


def _is_shard(path: str) -> bool:
    """Say whether a path is a pattern, or a file that holds no liblinear model, as an empty one."""
    if not os.path.isfile(path):
        return "*" in path
    with open_input(path) as stream, reading(path):
        return b"solver_type" not in stream.read(100)
