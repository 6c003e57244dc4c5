"""A row of the speed tables, and the peers that several rows share.

Commands are lines of bash, run in the working folder. The files that they name as DATA.SUFFIX are made beforehand by
inputs.py, except those after -o or -f. Files whose names start with `out` are deleted between runs.
"""

from typing import NamedTuple

PROGRAM = "python -m benchmarks.programs"


class Peer(NamedTuple):
    """Its time is multiplied by `times`."""

    name: str
    command: str
    times: int = 1


class Case(NamedTuple):
    title: str
    data: str
    command: str
    peer: Peer | None = None


IMPORTS = Peer("import click, numpy", "python -c 'import click, numpy'")
