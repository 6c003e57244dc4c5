"""The memory limit and the CPU quota that Linux control groups set: those of a container, a job or a service.

A group is bound by each group above it too, in version 1 and in version 2.
"""

import math
import os
from collections.abc import Iterator
from functools import cache


@cache
def memory_bytes(root: str = "/") -> float:
    """Return the least limit, or infinity."""
    files = ("memory.max", "memory.limit_in_bytes")
    return min((limit for folder in _groups(root, "memory") for limit in _numbers(folder, files)), default=math.inf)


@cache
def cores(root: str = "/") -> float:
    """Return the least quota, as CPU seconds a second, or infinity."""
    least = math.inf
    for folder in _groups(root, "cpu"):
        match _numbers(folder, ("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")):
            case [quota, period]:
                least = min(least, quota / period)
    return least


def _groups(root: str, controller: str) -> Iterator[str]:
    """Yield the folders of this process's group and those above it. A container shows its own group as the top."""
    for line in _read(os.path.join(root, "proc/self/cgroup")).splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):  # version 2 names none
            top, names = os.path.join(root, "sys/fs/cgroup", controllers), path.strip("/").split("/")
            yield from (os.path.join(top, *names[:depth]) for depth in range(len(names) + 1))


def _numbers(folder: str, files: tuple[str, ...]) -> list[int]:
    """Return the numbers in those of the files that exist, less `max` and -1, which mean no limit."""
    return [int(word) for name in files for word in _read(os.path.join(folder, name)).split() if word.isdigit()]


def _read(path: str) -> str:
    try:
        with open(path, errors="surrogateescape") as file:
            return file.read()
    except OSError:
        return ""
