"""The program's standard streams, and what happens when their readers stop early, as `head` does."""

import io
import os
import sys
from typing import Any

from nbsvm_cli.errors import StdoutClosed


class _Stream(io.FileIO):
    """Once its reader has gone it ends the command, or if `expendable` discards what is written."""

    expendable = False

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            if not self.expendable:
                raise StdoutClosed from None
            return len(data)


def set_up() -> None:
    if sys.stdout is None:
        sys.exit("Error: stdout is closed. Redirect it to /dev/null instead.")
    # A file that we open must not take the number of a closed stream.
    sys.stdin = sys.stdin or open(os.devnull)  # noqa: SIM115
    messages = _Stream(sys.stderr.fileno(), "w", closefd=False) if sys.stderr else _Stream(os.devnull, "w")
    messages.expendable = True
    encoding = sys.stderr.encoding if sys.stderr else "utf-8"
    # Buffered whatever PYTHONUNBUFFERED says, since a raw write may be partial.
    sys.stderr = io.TextIOWrapper(io.BufferedWriter(messages), encoding, "backslashreplace", line_buffering=True)
    results = _Stream(sys.stdout.fileno(), "w", closefd=False)
    sys.stdout = io.TextIOWrapper(io.BufferedWriter(results), "utf-8", line_buffering=results.isatty())


def outlive_stdout() -> None:
    """Carry on when stdout's reader has gone: the command has files to write too."""
    results = getattr(sys.stdout.buffer, "raw", None)
    if isinstance(results, _Stream):
        results.expendable = True
