"""A row of the speed tables, and the peers that several rows share.

Commands are lines of bash, run in the working folder. The files that they name as DATA.SUFFIX are made beforehand by
inputs.py, except those after -o or -f. Files whose names start with `out` are deleted between runs.
"""

from typing import NamedTuple

PROGRAM = "python -m benchmarks.programs"
# The PyPI package has no `vw` program, and its compiled module starts sooner than `python -m vowpalwabbit`.
VW = "python -c 'import pylibvw, sys; vw = pylibvw.vw(sys.argv[1:]); vw.run_parser(); vw.finish()' --quiet"


class Peer(NamedTuple):
    """Its time is multiplied by `times`. What the untimed command `remark` prints is shown beside the name."""

    name: str
    command: str
    times: int = 1
    remark: str = ""


class Case(NamedTuple):
    title: str
    data: str
    command: str
    peer: Peer | None = None


IMPORTS = Peer("import click, numpy", "python -c 'import click, numpy'")
