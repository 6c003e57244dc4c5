"""The stated limits (docs/reference/limits.md), and the check that work fits in memory."""

import os
import resource
from contextlib import suppress

from nbsvm_cli.core import cgroups
from nbsvm_cli.errors import NbsvmError

MAX_INDEX = 2**31 - 1
MAX_TRAINING_INDEX = 500_000_000
MAX_LINE_BYTES = 256 * 2**20
MAX_CLASSES = 1_000_000
MAX_DIM = 10_000  # of a word vector
MAX_WEIGHTS = 2**31 - 1  # liblinear indexes features x classes with a C int
MAX_MAGNITUDE = 1e30  # the solvers multiply up to nine such numbers, which must stay finite


def memory_limit() -> int:
    """Return the bytes this process may use: the machine's memory, less under a container's limit or `ulimit -v`."""
    address_space = resource.getrlimit(resource.RLIMIT_AS)[0]
    if address_space == resource.RLIM_INFINITY:
        return _shared_memory_limit()
    mapped, _ = _memory_in_use()
    return min(_shared_memory_limit(), address_space - mapped)


def workers_that_fit(wanted: int, bytes_each: int, *, reserved: int = 0) -> int:
    """Return how many of `wanted` forked workers fit beside this process, once it has grown by `reserved` bytes."""
    _, resident = _memory_in_use()
    return max(1, min(wanted, (_shared_memory_limit() - resident - reserved) // max(bytes_each, 1)))


def _shared_memory_limit() -> int:
    """Return the bytes for this process and its workers together. `ulimit -v` binds each by itself."""
    return int(min(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), cgroups.memory_bytes()))


def _memory_in_use() -> tuple[int, int]:
    """Return this process's mapped and resident bytes, or zeros where the system does not tell."""
    with suppress(OSError), open("/proc/self/statm") as statm:
        mapped, resident = (int(pages) * os.sysconf("SC_PAGE_SIZE") for pages in statm.read().split()[:2])
        return mapped, resident
    return 0, 0


def gigabytes(size: float) -> str:
    return f"{size / 1e9:.1f} GB"


def check_memory(size: int, purpose: str, advice: str) -> None:
    """Refuse to start `purpose` if its `size` bytes cannot fit: a failed allocation may kill the process."""
    if size > (available := memory_limit()):
        raise NbsvmError(
            f"{purpose} needs {gigabytes(size)} of memory, and {gigabytes(available)} is available. {advice}"
        )


def check_classes(n_classes: int) -> None:
    if n_classes > MAX_CLASSES:
        raise NbsvmError(
            f"the data has over {MAX_CLASSES:,} classes, which is the limit. Check that the labels are not ids."
        )


def check_table(n_features: int, n_classes: int, *, bytes_each: int) -> None:
    """Refuse a features x classes table that is past the limits or cannot fit in memory."""
    check_classes(n_classes)
    table = f"a table of {n_features:,} features x {n_classes:,} classes"
    advice = "Use fewer features (--min-df, --max-features), and check that the labels are not ids."
    if n_features * n_classes > MAX_WEIGHTS:
        raise NbsvmError(f"{table} is over the limit of {MAX_WEIGHTS:,} weights. {advice}")
    check_memory(n_features * n_classes * bytes_each, table, advice)


def return_freed_memory() -> None:
    """Have glibc hand back what many small objects have left free, which no large array could use."""
    import ctypes

    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
