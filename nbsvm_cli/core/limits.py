"""The stated limits (docs/limits.md), and the check that work fits in memory."""

import os
import resource
from contextlib import suppress

from nbsvm_cli.errors import NbsvmError

MAX_INDEX = 2**31 - 1
MAX_TRAINING_INDEX = 500_000_000
MAX_LINE_BYTES = 256 * 2**20
MAX_CLASSES = 10_000
MAX_DIM = 10_000  # of a word vector
MAX_WEIGHTS = 2**31 - 1  # liblinear indexes features x classes with a C int
MAX_MAGNITUDE = 1e30  # the solvers multiply up to nine such numbers, which must stay finite


def memory_limit() -> int:
    """Return the bytes this process may use: the machine's memory, less under a container's limit or `ulimit -v`."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    with suppress(OSError, ValueError), open("/sys/fs/cgroup/memory.max") as cgroup:
        limits.append(int(cgroup.read()))
    address_space = resource.getrlimit(resource.RLIMIT_AS)[0]
    if address_space != resource.RLIM_INFINITY:
        with suppress(OSError), open("/proc/self/statm") as statm:
            address_space -= int(statm.read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
        limits.append(address_space)
    return min(limits)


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
    advice = "Use fewer features (--min-df, --max-features)."
    if n_features * n_classes > MAX_WEIGHTS:
        raise NbsvmError(f"{table} is over the limit of {MAX_WEIGHTS:,} weights. {advice}")
    check_memory(n_features * n_classes * bytes_each, table, advice)
