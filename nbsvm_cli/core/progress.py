"""What goes to stderr: warnings, and progress bars for long work on a terminal."""

import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from nbsvm_cli.core.options import called_from_python
from nbsvm_cli.errors import NbsvmWarning

Item = TypeVar("Item")

QUIET_SECONDS = 0.7


def warn(message: str) -> None:
    if called_from_python.get():
        warnings.warn(message, NbsvmWarning, stacklevel=_callers_level())
    else:
        print(f"Warning: {message}", file=sys.stderr)


def _callers_level() -> int:
    """Return how many frames lie between `warn` and the first that is not ours."""
    frame, level = sys._getframe(1), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(("nbsvm_cli", "scdv_cli")):
        frame, level = frame.f_back, level + 1
    return level


def track(
    items: Iterable[Item],
    title: str,
    *,
    total: int | None = None,
    unit: str = "it",
    size: Callable[[Item], int] = lambda _: 1,
) -> Iterator[Item]:
    """Yield the items, under a bar once they have taken a while. Quick work never imports tqdm."""
    remaining = iter(items)
    if not sys.stderr.isatty():
        yield from remaining
        return
    done, start = 0, time.monotonic()
    for item in remaining:
        done += size(item)
        yield item
        if time.monotonic() - start > QUIET_SECONDS:
            break
    else:
        return
    from tqdm import tqdm

    with tqdm(desc=title, total=total, initial=done, unit=unit, unit_scale=unit == "B", leave=False) as bar:
        for item in remaining:
            bar.update(size(item))
            yield item
