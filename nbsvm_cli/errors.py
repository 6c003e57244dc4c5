"""The errors a user can mend. The command line prints them without a traceback."""

from importlib import import_module
from types import ModuleType


class NbsvmError(Exception):
    """A problem with the input, the options or the machine."""


class OptionError(NbsvmError, ValueError):
    """A value out of its range, or options that do not go together."""


class NbsvmWarning(UserWarning):
    """What a command would print as a warning."""


class InputError(NbsvmError):
    """A problem in a file, at a line when one can be named."""

    def __init__(self, name: str, line: int | None, cause: str) -> None:
        super().__init__(name, line, cause)
        self.name, self.line, self.cause = name, line, cause

    def __str__(self) -> str:
        place = self.name if self.line is None else f"{self.name}:{self.line}"
        return f"{place}: {self.cause}"

    def after(self, lines: int) -> "InputError":
        """Return this error of a block as one of the file, in which `lines` lines precede the block."""
        return InputError(self.name, None if self.line is None else self.line + lines, self.cause)


class StdoutClosed(BrokenPipeError):
    """The reader of the program's stdout has stopped early, as `head` does. It is the one quiet end."""


def quote(text: str | bytes | bytearray) -> str:
    """Show a piece of the user's input: short, and with control characters escaped."""
    if not isinstance(text, str):
        text = text[:200].decode(errors="replace")
    return repr(text if len(text) <= 50 else text[:47] + "...")


def import_extra(module: str, *, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise NbsvmError(missing_extra(extra, purpose, error)) from error


def missing_extra(extra: str, purpose: str, error: ImportError) -> str:
    return f"{purpose} needs the extra '{extra}' ({error}). In nbsvm's source folder, run: pip install '.[{extra}]'"
