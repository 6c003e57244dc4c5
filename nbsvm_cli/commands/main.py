"""The `nbsvm` program: finds the subcommand, and turns errors into a message and a status."""

import gc
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

import click

from nbsvm_cli import __version__
from nbsvm_cli.commands import streams
from nbsvm_cli.errors import NbsvmError, OptionError, StdoutClosed

# A command's module is imported only when it runs: imports are most of a small job's time.
SECTIONS = {
    "Text in, labels out": {
        name: f"nbsvm_cli.commands.{name}"
        for name in ("fit", "cv", "classify", "evaluate", "compare", "explain", "info")
    },
    "NBSVM stages": {
        name: f"nbsvm_cli.commands.{name.replace('-', '_')}"
        for name in (
            *("split", "vectorize", "calc-lcr", "data2lcr", "data2binary"),
            *("train", "model-modif", "predict", "blend", "sweep"),
        )
    },
    "SCDV stages": {f"scdv-{name}": f"scdv_cli.commands.{name}" for name in ("fit", "transform", "clusters", "search")},
}
MODULES = {name: module for section in SECTIONS.values() for name, module in section.items()}

BLAS_THREADS = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # Every command needs numpy. At some depths of a chain of imports, Python 3.11 takes 15 ms longer over it.
        import numpy  # noqa: F401

        return import_module(MODULES[cmd_name]).command if cmd_name in MODULES else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(name, import_module(module).command.get_short_help_str(80)) for name, module in section.items()]
                )

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except OptionError as error:
            raise click.UsageError(str(error)) from None
        except NbsvmError as error:
            raise click.ClickException(str(error)) from None
        except MemoryError:
            raise click.ClickException("out of memory. Use less data or fewer features, or a larger machine.") from None
        except StdoutClosed:
            raise
        except BrokenPipeError as error:  # click would end without a word
            raise click.ClickException(f"a pipe or a connection closed early ({error}).") from None


@click.group("nbsvm", cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="nbsvm", message="%(prog)s %(version)s")
def cli() -> None:
    """Classify text with NBSVM and SCDV.

    A missing or `-` input is stdin. Results go to stdout, or with -o to a file; all else goes to stderr.

    \b
    Example:
      nbsvm fit tickets.csv -o tickets.model
      echo "I was charged twice" | nbsvm classify tickets.model
    """


def _keep_freed_memory() -> None:
    """Stop glibc from handing each block's buffers back to the kernel, which would have to clear them for the next."""
    import ctypes

    if tune := getattr(ctypes.CDLL(None), "mallopt", None):
        trim_threshold, top_pad, mmap_threshold, arena_max = -1, -2, -3, -8
        tune(trim_threshold, 32 << 20)
        tune(top_pad, 8 << 20)
        tune(mmap_threshold, 16 << 20)
        tune(arena_max, 1)  # what one thread frees, the next can use


def main() -> NoReturn:
    # A BLAS's idle threads spin on the cores that ours need, and its sums depend on how many it has.
    os.environ.update(dict.fromkeys(BLAS_THREADS, "1"))
    # Arrow's own allocator reserves a gigabyte of addresses, which `ulimit -v` counts.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    gc.set_threshold(200_000, 20, 20)
    _keep_freed_memory()
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's handler would wait for a solver to return
    streams.set_up()
    status = 0
    try:
        cli.main(prog_name="nbsvm")
    except SystemExit as ending:
        status = ending.code if isinstance(ending.code, int) else 1
    except StdoutClosed:
        pass  # `nbsvm ... | head` is no failure
    except OSError as error:  # from printing the help or a message: commands report their own files' errors
        status = 1
        with suppress(OSError):
            print(f"Error: {error}", file=sys.stderr)
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, AttributeError):  # every result has been flushed, and a failure to do so reported
            stream.flush()
    os._exit(status)  # the interpreter's teardown frees nothing that matters, and takes 20 ms
