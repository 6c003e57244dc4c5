"""A comparison as a few lines, as a table, and as JSON."""

import re
from collections.abc import Iterator
from typing import Any

from nbsvm_cli.evaluation.comparison import Comparison, SystemScore
from nbsvm_cli.evaluation.significance import Interval

TSV_COLUMNS = ("low", "high", "difference", "difference_low", "difference_high", "p_value", "p_corrected")


def pair_lines(result: Comparison) -> Iterator[str]:
    """Describe a comparison of two systems."""

    def shown(value: float, sign: str = "") -> str:
        return f"{value:{sign}.2%}" if result.metric == "accuracy" else f"{value:{sign}.4f}"

    a, b = result.systems
    assert b.contrast
    low, high = (shown(bound, "+") for bound in b.contrast.interval)
    yield f"{result.metric} on {result.rows} rows"
    yield f"A         {shown(a.score):>7}  {a.name}"
    yield f"B         {shown(b.score):>7}  {b.name}"
    yield f"B - A     {shown(b.contrast.difference, '+'):>7}  (95% interval {low} to {high})"
    yield f"only A is right on {b.contrast.only_first} rows, and only B on {b.contrast.only_this}"
    yield f"p = {b.contrast.p_value:.3g} ({result.test}, two-sided)"


def tsv_lines(result: Comparison) -> Iterator[str]:
    """Scores are in percent, as those of `sweep` are."""
    from nbsvm_cli.formats.documents.cells import as_text

    yield "\t".join(["system", result.metric, *TSV_COLUMNS])
    for name, score, interval, contrast in result.systems:
        cells = [as_text(" ".join(name.split())), *map(_percent, (score, *interval))]
        if contrast:
            cells += map(_percent, (contrast.difference, *contrast.interval))
            cells += (f"{contrast.p_value:.3g}", f"{contrast.p_corrected:.3g}")
        yield "\t".join(cells + [""] * (2 + len(TSV_COLUMNS) - len(cells)))


def markdown_lines(result: Comparison) -> Iterator[str]:
    def escaped(name: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(name.split()))

    def span(interval: Interval, sign: str = "") -> str:
        return " to ".join(_percent(bound, sign) for bound in interval)

    yield f"| system | {result.metric}, % | 95% interval | difference | 95% interval | p | corrected p |"
    yield "|---|--:|--:|--:|--:|--:|--:|"
    for name, score, interval, contrast in result.systems:
        tested = ["", "", "", ""]
        if contrast:
            p_values = f"{contrast.p_value:.3g}", f"{contrast.p_corrected:.3g}"
            tested = [_percent(contrast.difference, "+"), span(contrast.interval, "+"), *p_values]
        yield f"| {' | '.join([escaped(name), _percent(score), span(interval), *tested])} |"
    yield ""
    yield (
        f"{result.rows} rows. Each system is tested against {escaped(result.systems[0].name)} "
        f"({result.test}, two-sided), with Holm's correction for {len(result.systems) - 1} test(s)."
    )


def _percent(share: float, sign: str = "") -> str:
    return f"{100 * share:{sign}.2f}"


def comparison_fields(result: Comparison) -> dict[str, Any]:
    """Return the comparison for JSON. That of two systems also has their figures at the top level."""
    fields: dict[str, Any] = {"metric": result.metric, "rows": result.rows}
    if len(result.systems) == 2 and (contrast := result.systems[1].contrast):
        fields |= {
            "a": result.systems[0].score,
            "b": result.systems[1].score,
            "difference": contrast.difference,
            "interval": contrast.interval,
            "only_a": contrast.only_first,
            "only_b": contrast.only_this,
            "p_value": contrast.p_value,
        }
    return fields | {"test": result.test, "systems": list(map(_system_fields, result.systems))}


def _system_fields(system: SystemScore) -> dict[str, Any]:
    fields: dict[str, Any] = {"system": system.name, "score": system.score, "interval": system.interval}
    if contrast := system.contrast:
        fields |= {"difference": contrast.difference, "difference_interval": contrast.interval}
        fields |= {"p_value": contrast.p_value, "p_corrected": contrast.p_corrected}
    return fields
