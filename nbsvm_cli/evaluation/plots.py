"""The pictures, drawn by matplotlib from the extra `plot`."""

import os
import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from nbsvm_cli.errors import NbsvmError, import_extra
from nbsvm_cli.evaluation.measuring import Report
from nbsvm_cli.evaluation.metrics import share
from nbsvm_cli.evaluation.report import WIDEST_JSON_MATRIX, count
from nbsvm_cli.formats.files import open_output

if TYPE_CHECKING:
    from nbsvm_cli.evaluation.comparison import Comparison

FORMATS = ("png", "svg", "pdf", "jpg", "jpeg")
MOST_NAMED_CLASSES = 60
LONGEST_NAME = 80


class Plot:
    """A picture to be saved. Create it before the work, so that a missing extra or a wrong name is found early."""

    def __init__(self, path: str) -> None:
        self._path, self._format = path, os.path.splitext(path)[1][1:].lower()
        if self._format not in FORMATS:
            raise NbsvmError(f"{path}: end the picture's name with one of .{', .'.join(FORMATS)}.")
        self._figure: Any = import_extra("matplotlib.figure", extra="plot", purpose="--plot").Figure(
            layout="constrained"
        )

    def sweep(
        self,
        betas: Sequence[float],
        curves: Mapping[str, Sequence[float]],
        spreads: Mapping[str, Sequence[float]] | None = None,
        metric: str = "accuracy (%)",
    ) -> None:
        """Draw a metric against beta: a line for each named curve, in a band of its standard deviation."""
        label = metric + (", mean ± sd of the folds" if spreads else "")
        axes = self._figure.add_subplot(xlabel="β (0: the sum of the ratios, 1: the SVM)", ylabel=label)
        order = np.argsort(betas)
        x = np.take(betas, order)
        for number, (name, values) in enumerate(curves.items()):
            y = np.take(values, order)
            (line,) = axes.plot(x, y, marker="os^vD"[number // 10 % 5], markersize=4, label=_as_text(name))
            if spreads:
                sd, colour = np.take(spreads[name], order), line.get_color()
                if len(x) == 1:
                    axes.vlines(x, y - sd, y + sd, color=colour)
                else:
                    axes.fill_between(x, y - sd, y + sd, color=colour, alpha=0.3 / len(curves) ** 0.75, linewidth=0)
        if len(curves) > 4:
            self._figure.set_size_inches(9, max(4.8, 0.22 * len(curves)))
            self._figure.legend(loc="outside right upper")
        elif any(curves):
            axes.legend()
        axes.grid(alpha=0.3)
        self._save()

    def confusion(self, report: Report) -> None:
        if report.confusion is None:
            raise NbsvmError("multi-label data has no confusion matrix to draw. Leave out --plot.")
        confusion, title = report.confusion, f"accuracy {report.accuracy:.2%}"
        support = np.bincount(confusion.true, confusion.counts, len(confusion.names))
        if len(support) > WIDEST_JSON_MATRIX:
            drawn = confusion.most_confused(MOST_NAMED_CLASSES)
            title += f"; the {len(drawn)} most confused of {len(support):,} classes"
            confusion, support = confusion.among(drawn), support[drawn]
        counts, names = confusion.matrix(), list(map(_as_text, confusion.names))
        shares = share(counts, support[:, None])
        side = 4.5 + 0.3 * min(len(names), MOST_NAMED_CLASSES)
        self._figure.set_size_inches(side + 1, side)
        axes = self._figure.add_subplot(xlabel="predicted", ylabel="true", title=title)
        image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        self._figure.colorbar(image, shrink=0.7, label="share of the true class")
        if len(names) <= MOST_NAMED_CLASSES:
            axes.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor")
            axes.set_yticks(range(len(names)), names)
            for true, answer in zip(*counts.nonzero(), strict=True):
                colour = "white" if shares[true, answer] > 0.5 else "black"
                rows = count(counts[true, answer].round(1))
                axes.text(answer, true, rows, ha="center", va="center", color=colour, fontsize=8)
        self._save()

    def comparison(self, result: "Comparison") -> None:
        """Draw each system's score, and beside it the paired difference from the first, with their intervals."""
        systems = result.systems
        self._figure.set_size_inches(9, min(1.4 + 0.4 * len(systems), 40))
        scores, differences = self._figure.subplots(1, 2, sharey=True)

        def draw(axes: Any, place: int, value: float, interval: tuple[float, float]) -> None:
            axes.hlines(place, 100 * interval[0], 100 * interval[1], color="C0")
            axes.plot(100 * value, place, "o", color="C0")

        notes = ["baseline"]
        for place, (_, score, interval, contrast) in enumerate(systems):
            draw(scores, place, score, interval)
            if contrast:
                draw(differences, place, contrast.difference, contrast.interval)
                notes.append(f"p = {contrast.p_corrected:.2g}")
        scores.set_yticks(range(len(systems)), [_as_text(system.name) for system in systems])
        scores.set(xlabel=f"{result.metric} (%)", ylim=(len(systems) - 0.5, -0.5))
        differences.set(xlabel="difference from the baseline (points)")
        differences.axvline(0, color="grey", linewidth=1)
        differences.secondary_yaxis("right").set_yticks(range(len(systems)), notes)
        self._figure.suptitle(
            f"{result.rows:,} rows; 95% intervals; p-values with Holm's correction", fontsize="medium"
        )
        for axes in (scores, differences):
            axes.grid(axis="x", alpha=0.3)
        self._save()

    def _save(self) -> None:
        with open_output(self._path) as stream, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            self._figure.savefig(stream, format=self._format, dpi=130)


def _as_text(name: str) -> str:
    """Return a name that matplotlib can draw: it fails on a lone surrogate, and takes $ to open mathematics."""
    printable = "".join(character if character.isprintable() else "?" for character in name)
    return (printable if len(name) <= LONGEST_NAME else printable[: LONGEST_NAME - 3] + "...").replace("$", r"\$")
