"""What `sweep` prints and draws. Accuracy is in percent, except in JSON, and other metrics go from 0 to 1."""

import re
import shlex
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from nbsvm_cli import __version__
from nbsvm_cli.stages.sweeping import Measurement

if TYPE_CHECKING:
    from nbsvm_cli.evaluation.plots import Plot
    from nbsvm_cli.stages.grid import Setting

GRID_COLUMNS = ("alpha", "cost", "sd", "method", "scores")


class SweepReport(NamedTuple):
    """A row for each setting, by column. `settings` are what all rows share."""

    metric: str
    rows: list[dict[str, Any]]
    tags: Mapping[str, str]
    settings: Mapping[str, Any]

    @property
    def _scale(self) -> int:
        return 100 if self.metric == "accuracy" else 1

    def lines(self) -> list[str]:
        columns = [column for column in self.rows[0] if column != "scores"]
        table = [[*(self._cell(column, row[column]) for column in columns), *self.tags.values()] for row in self.rows]
        return list(map("\t".join, [[*columns, *self.tags], *table]))

    def _cell(self, column: str, value: Any) -> str:
        if value is None:
            return "NA"
        if column in (self.metric, "sd"):
            return f"{self._scale * value:g}"
        return f"{value:.10g}" if isinstance(value, float) else str(value)

    @property
    def best(self) -> dict[str, Any]:
        """The best row of the method that was asked for, which is the first row's. Of equals, it is the earliest."""
        rows = [row for row in self.rows if row.get("method") == self.rows[0].get("method")]
        return max(rows, key=lambda row: row[self.metric])

    def best_lines(self) -> list[str]:
        """Return the best row as assignments that both make and a shell can read. Tags are quoted for the shell."""
        columns = [
            column for column in ("method", "alpha", "cost", "beta", self.metric) if self.best.get(column) is not None
        ]
        values = {column: self._cell(column, self.best[column]) for column in columns} | dict(self.tags)
        return [f"{re.sub('[^A-Za-z0-9_]', '_', name)}={shlex.quote(value)}" for name, value in values.items()]

    def json(self) -> str:
        import json

        results = [
            {column.replace("-", "_"): value for column, value in row.items()} | dict(self.tags) for row in self.rows
        ]
        best = results[int(np.argmax([row[self.metric] for row in self.rows]))]
        report = {"metric": self.metric, **self.settings, "results": results, "best": best, "version": __version__}
        return json.dumps(report, indent=2, ensure_ascii=False)

    def draw(self, plot: "Plot") -> None:
        """Draw a curve over beta for each alpha and cost. A baseline has no beta, and is a level line."""
        betas = list(dict.fromkeys(row["beta"] for row in self.rows if row["beta"] is not None))
        curves: dict[str, list[float]] = {}
        spreads: dict[str, list[float]] = {}
        for row in self.rows:
            name, points = self._curve_name(row), len(betas) if row["beta"] is None else 1
            curves.setdefault(name, []).extend([self._scale * row[self.metric]] * points)
            if "sd" in row:
                spreads.setdefault(name, []).extend([self._scale * row["sd"]] * points)
        plot.sweep(betas, curves, spreads, f"{self.metric} (%)" if self._scale == 100 else self.metric)

    def _curve_name(self, row: Mapping[str, Any]) -> str:
        baseline = [row["method"].upper()] if row["beta"] is None else []
        settings = [f"{column}={row[column]:g}" for column in ("alpha", "cost") if row.get(column) is not None]
        return " ".join([*baseline, *settings, *map("=".join, self.tags.items())])


def model_rows(metric: str, betas: Sequence[float], results: Sequence[Measurement]) -> list[dict[str, Any]]:
    return [
        {"beta": beta, metric: result.value, "correct": result.correct, "rows": result.rows}
        for beta, result in zip(betas, results, strict=True)
    ]


def grid_rows(metric: str, results: Mapping["Setting", Sequence[Measurement]]) -> list[dict[str, Any]]:
    """The metric is the mean of the folds' own, and `sd` their sample standard deviation."""
    rows = []
    for (method, alpha, cost, beta), folds in results.items():
        scores, correct, n_rows = zip(*folds, strict=True)
        spread = {metric: float(np.mean(scores)), "sd": float(np.std(scores, ddof=1))}
        counts = {"correct": sum(correct), "rows": sum(n_rows)}
        rows.append(
            {"alpha": alpha, "cost": cost, "beta": beta, **spread, **counts, "method": method, "scores": scores}
        )
    return rows
