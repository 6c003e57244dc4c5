"""Time every command, whole process, in turn with its peer, and print the tables of docs/methods/speed.md."""

import os
import re
import subprocess
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import click
from benchmarks import classifier_cases, encoder_cases, stage_cases
from benchmarks.case import Case
from benchmarks.inputs import MODELS, BaselineInputs, Inputs
from benchmarks.timing import Bench, Figure
from reproduction.results import markdown, markdown_row

TABLES = {
    "training": classifier_cases.training,
    "classifying": classifier_cases.classifying,
    "formats": classifier_cases.formats,
    "labels": classifier_cases.many_labels,
    "encoder": encoder_cases.table,
    "python": classifier_cases.python,
    "stages": stage_cases.table,
    "start-up": classifier_cases.start_up,
}
HEADER = ("command", "data", "peer", "nbsvm", "the peer's", "ratio")
SLOW_SECONDS = 3  # a peer that takes longer is not timed again
FAILURES = (subprocess.CalledProcessError, OSError)


def environment(programs: Path, *, own_code: bool) -> dict[str, str]:
    """Put a folder's `nbsvm` and `python` first. Only our own may take its code from PYTHONPATH."""
    modules = [str(Path(__file__).resolve().parent), *filter(None, [own_code and os.environ.get("PYTHONPATH")])]
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    path = os.pathsep.join([str(programs.absolute()), os.environ["PATH"]])
    return inherited | {"PATH": path, "PYTHONPATH": os.pathsep.join(modules)}


def commands(case: Case) -> list[str]:
    return [case.command, case.peer.command] if case.peer else [case.command]


def forget(bench: Bench, cases: Iterable[Case]) -> None:
    """Drop nbsvm's models, and these rows' figures but for slow peers'."""
    for suffix in MODELS:
        for model in bench.inputs.work.glob(f"*.{suffix}"):
            model.unlink()
    for case in cases:
        peer = case.peer and not case.peer.name.startswith("nbsvm") and bench.figures.get(case.peer.command)
        bench.forget([case.command] if peer and peer.seconds > SLOW_SECONDS else commands(case))


def shown(figure: Figure, times: int = 1) -> str:
    seconds = figure.seconds * times
    return f"{seconds * 1000:.2f} ms" if seconds < 0.01 else f"{seconds:.2f} s, {figure.megabytes:.0f} MB"


def measured_cells(bench: Bench, case: Case, seconds: float) -> list[str]:
    bench.measure(commands(case), seconds)
    ours, peer = bench.figures[case.command], case.peer
    if not peer:
        return ["", shown(ours), "", ""]
    theirs = bench.figures[peer.command]
    ratio = theirs.seconds * peer.times / ours.seconds
    return [peer.name, shown(ours), shown(theirs, peer.times), f"{ratio:.{2 if ratio < 3 else 1}f}x"]


def baseline_cell(baseline: Bench, case: Case, seconds: float) -> str:
    """Another release may lack the feature, or take too long."""
    try:
        baseline.measure([case.command], seconds)
    except FAILURES:
        return "-"
    return shown(baseline.figures[case.command])


def print_table(cases: Sequence[Case], bench: Bench, baseline: Bench | None, seconds: float) -> int:
    """Print each row once it is measured, and return how many failed."""
    failed = 0
    print(markdown([*HEADER, "baseline"] if baseline else HEADER, [], text_columns=3))
    for case in cases:
        related = [other for other in cases if set(commands(other)) & set(commands(case))]
        with suppress(*FAILURES):  # rows that share a command take turns too; a failure shows in its own row
            bench.measure([command for other in related for command in commands(other)], seconds)
        try:
            row = [case.title, case.data, *measured_cells(bench, case, seconds)]
        except FAILURES as error:
            print(f"Error: {case.title} on {case.data}: {error}\n{getattr(error, 'stderr', '')}", file=sys.stderr)
            failed += 1
            continue
        print(markdown_row([*row, baseline_cell(baseline, case, seconds)] if baseline else row), flush=True)
    return failed


@click.command(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.argument("corpora", type=click.Path(exists=True, file_okay=False, path_type=Path), default="data")
@click.option("--table", "tables", type=click.Choice(TABLES), multiple=True, help="Only this; repeat for more.")
@click.option("--only", metavar="PATTERN", default="", help="Only rows where it is in `COMMAND on DATA against PEER`.")
@click.option("--work", type=click.Path(file_okay=False, path_type=Path), default="build/bench", help="Needs 8 GB.")
@click.option("--seconds", default=2.5, help="Repeat a command until it has had this long.")
@click.option("--again", is_flag=True, help="Time the rows even where figures are kept, except for slow peers.")
@click.option(
    "--baseline",
    "other",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Also time this other `nbsvm` program, such as the last release's.",
)
@click.option("--make", "names", metavar="FILE", multiple=True, help="Only make this input, such as imdb10.train.tsv.")
def main(
    corpora: Path,
    tables: Sequence[str],
    only: str,
    work: Path,
    seconds: float,
    again: bool,
    other: Path | None,
    names: Sequence[str],
) -> None:
    """Time the nbsvm beside this Python on the corpora in CORPORA (default: data). Let nothing else run meanwhile.

    It needs the extra `bench`, liblinear-train, liblinear-predict, fasttext and GNU time. Each command's figure is kept
    in the --work folder, so an interrupted run resumes. A row that fails does not stop the others.
    """
    inputs = Inputs(corpora, work, environment(Path(sys.executable).parent, own_code=True))
    if names:
        inputs.provide(" ".join(names))
        return
    bench, baseline = Bench(inputs), None
    if other:
        folder = work / ("baseline" + re.sub(r"\W", "-", str(other.absolute())))
        baseline = Bench(BaselineInputs(inputs, folder, environment(other.parent, own_code=False)))
    chosen = {
        table: [
            case
            for case in TABLES[table]()
            if re.search(only, f"{case.title} on {case.data} against {case.peer.name if case.peer else 'none'}")
        ]
        for table in tables or TABLES
    }
    if again:
        forget(bench, (case for cases in chosen.values() for case in cases))
    failed = 0
    for table, cases in chosen.items():
        if cases:
            print(f"\n## {table}\n")
            failed += print_table(cases, bench, baseline, seconds)
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
