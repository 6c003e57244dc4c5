"""Timing commands as whole processes, and remembering the figures."""

import json
import os
import re
import statistics
import time
from collections.abc import Sequence
from typing import NamedTuple

from benchmarks.inputs import Inputs

MOST_RUNS = 7


class Figure(NamedTuple):
    """The memory is the peak of the command's largest process."""

    seconds: float
    megabytes: float


class Bench:
    """Runs commands among the files of `inputs`, and keeps each command's figure there."""

    def __init__(self, inputs: Inputs) -> None:
        self.inputs = inputs
        self._store = inputs.work / "figures.json"
        kept = json.loads(self._store.read_text()) if self._store.exists() else {}
        self.figures = {command: Figure(*figure) for command, figure in kept.items()}

    def measure(self, commands: Sequence[str], seconds: float) -> None:
        """Run those without a figure in turn, each until it has had these seconds, and keep the medians."""
        runs: dict[str, list[Figure]] = {command: [] for command in commands if command not in self.figures}
        for command in runs:
            self.inputs.provide(command)
            os.sync()  # or the writing of the inputs would go on during the timing
        spent = dict.fromkeys(runs, 0.0)
        for _ in range(MOST_RUNS):
            for command in (command for command in runs if not runs[command] or spent[command] < seconds):
                start = time.perf_counter()
                runs[command].append(self._run(command))
                spent[command] += time.perf_counter() - start
        for command, figures in runs.items():
            self.figures[command] = Figure(*map(statistics.median, zip(*figures, strict=True)))
        self._save()

    def forget(self, commands: Sequence[str]) -> None:
        self.figures = {command: figure for command, figure in self.figures.items() if command not in commands}
        self._save()

    def _save(self) -> None:
        self._store.write_text(json.dumps(self.figures, indent=0))

    def _run(self, command: str) -> Figure:
        """A command that prints `seconds X` has timed a part of itself, which counts in place of the whole."""
        for stale in self.inputs.work.glob("out*"):
            stale.unlink()
        start = time.perf_counter()
        done = self.inputs.run(command, "time", "-f", "%M")
        seconds = time.perf_counter() - start
        kibibytes = float(done.stderr.split()[-1])
        timed = re.match(r"seconds (\S+)", done.stdout)
        return Figure(float(timed[1]) if timed else seconds, kibibytes * 1024 / 1e6)
