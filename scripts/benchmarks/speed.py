"""Time every command, whole process, in turn with its peer, and print the tables of docs/speed.md.

    python scripts/benchmarks/speed.py [CORPORA] [--only REGEX]

It times the `nbsvm` beside the Python that runs it, so install the package with the extra `bench` first. It also needs
liblinear-train, liblinear-predict, fasttext and GNU time. Let nothing else run meanwhile.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from inputs import FASTTEXT, Inputs

PEERS = f"python {Path(__file__).resolve().with_name('peers.py')}"
IMPORTS = "python -c 'import click, numpy'"
VW = "--ngram 2 -b 24 --loss_function logistic --passes 5 -c -k -f out --quiet"
BETAS = "0 0.5 1"
SECONDS_PER_SIDE = 4
MOST_RUNS = 9


class Case(NamedTuple):
    """The peer's time is multiplied by `times`. `target` is the least ratio of the peer's time to ours."""

    command: str
    data: str
    ours: str
    peer_name: str = ""
    peer: str = ""
    target: float | None = None
    times: int = 1


def stage_cases(c: str, *, targets: bool) -> Iterator[Case]:
    """The blog post's pipeline, on two classes."""
    predict = ("liblinear-predict", f"liblinear-predict {c}.test.new {c}.model out")
    same_file = ("liblinear-predict, same file", f"liblinear-predict {c}.train.svm {c}.model out")
    loop = f"for b in {BETAS}; do nbsvm model-modif $b < {c}.model > m; nbsvm predict {c}.test.new m out; done"
    cases = [
        Case("predict", c, f"nbsvm predict {c}.test.new {c}.model out", *predict, 3.5),
        Case(
            "train", c, f"nbsvm train {c}.train.new out", "liblinear-train", f"liblinear-train -q {c}.train.new out", 2
        ),
        Case("calc-lcr", c, f"nbsvm calc-lcr 1 {c}.train.svm -o out", *same_file, 2),
        Case("data2lcr", c, f"nbsvm data2lcr {c}.lcr {c}.train.svm -o out", *same_file, 1.3),
        Case("data2binary", c, f"nbsvm data2binary --unit {c}.train.svm -o out", *same_file),
        Case("sweep, 11 betas", c, f"nbsvm sweep {c}.test.new {c}.model", "11 x liblinear-predict", predict[1], 30, 11),
        Case("3 x model-modif, predict", c, loop, "3 x liblinear-predict", predict[1], 2, 3),
        Case("evaluate, liblinear model", c, f"nbsvm evaluate {c}.model {c}.test.new", *predict),
    ]
    return (case if targets else case._replace(target=None) for case in cases)


def text_cases(c: str, classes: int, *, targets: bool = False, slow_peers: bool = True) -> Iterator[Case]:
    fit = f"nbsvm fit {c}.train.tsv -o out" + " --label-sep ," * (c == "reuters")
    vw = f"{PEERS} vw -d {c}.train.vw --oaa {classes} {VW}"
    fasttext = ("fastText", f"fasttext predict {c}.ft.bin {c}.test.ft > out") if slow_peers else ("", "")
    scikit = ("scikit-learn", f"{PEERS} vectorize {c}.train.tsv out") if slow_peers else ("", "")
    cases = [
        Case("vectorize", c, f"nbsvm vectorize {c}.train.tsv --ngrams 2 --save-vocab v -o out", *scikit, 15),
        Case("fit", c, fit, "Vowpal Wabbit", vw, 2),
        *[Case("fit", c, fit, "fastText", FASTTEXT.format(c=c), 7)] * slow_peers,
        Case("classify", c, f"nbsvm classify {c}.fit {c}.test.tsv > out", *fasttext, 2),
    ]
    return (case if targets else case._replace(target=None) for case in cases)


def all_cases() -> Iterator[Case]:
    yield from stage_cases("imdb", targets=True)
    yield from text_cases("imdb", 2, targets=True)
    yield from text_cases("20news", 20, targets=True)
    imports = ("import click, numpy", IMPORTS)
    yield Case("predict, five rows", "tiny", "nbsvm predict tiny.test.new tiny.model out", *imports, 1 / 1.3)
    yield Case("classify, one line", "imdb", "echo a fine film | nbsvm classify imdb.fit", *imports, 1 / 2)
    call = ("scikit-learn pipeline", f"{PEERS} pipeline_call imdb.train.tsv")
    yield Case("API, one short text", "imdb", f"{PEERS} nbsvm_call imdb.fit", *call, 3)

    fasttext = ("fastText", "fasttext predict imdb.ft.bin imdb.test.ft > out")
    yield Case("classify, CSV", "imdb", "nbsvm classify imdb.fit imdb.test.csv > out", *fasttext)
    yield Case("classify, gzip", "imdb", "nbsvm classify imdb.fit imdb.test.tsv.gz > out", *fasttext)
    yield Case("classify, pipe", "imdb", "cat imdb.test.tsv | nbsvm classify imdb.fit > out", *fasttext)
    yield Case(
        "evaluate",
        "imdb",
        "nbsvm evaluate imdb.fit imdb.test.tsv",
        "fastText",
        "fasttext test imdb.ft.bin imdb.test.ft",
    )
    for name, feed in (("pipe", "cat imdb.test.new"), ("gzip", "zcat imdb.test.new.gz")):
        ours = (
            f"{feed} | nbsvm predict - imdb.model out"
            if name == "pipe"
            else "nbsvm predict imdb.test.new.gz imdb.model out"
        )
        yield Case(
            f"predict, {name}",
            "imdb",
            ours,
            "liblinear-predict",
            f"{feed} | liblinear-predict /dev/stdin imdb.model out",
        )
    yield Case("split", "imdb", "nbsvm split imdb.train.tsv out0 out1", "scikit-learn", f"{PEERS} split imdb.train.tsv")
    yield Case("cv, 3 folds", "imdb", "nbsvm cv imdb.train.tsv --folds 3", "scikit-learn", f"{PEERS} cv imdb.train.tsv")
    yield Case("fit --tune", "imdb", "nbsvm fit imdb.train.tsv --tune -o out")
    yield Case("explain", "imdb", "nbsvm explain imdb.fit tiny.test.tsv --html out")
    yield Case("vectorize --vocab", "imdb", "nbsvm vectorize imdb.test.tsv --vocab imdb.vocab -o out")
    for name, line in (
        ("vectorize --vocab", "vectorize imdb10.test.tsv --vocab imdb.vocab -o out"),
        ("calc-lcr", "calc-lcr 1" + " imdb.train.svm" * 10 + " -o out"),
        ("data2lcr", "data2lcr imdb.lcr imdb10.test.svm -o out"),
        ("predict", "predict imdb10.test.new imdb.model out"),
        ("classify", "classify imdb.fit imdb10.test.tsv -o out"),
    ):
        yield Case(name, "imdb10, imdb's vocabulary", f"nbsvm {line}")

    yield Case("calc-lcr", "20news", "nbsvm calc-lcr 1 20news.train.svm -o out")
    plain = ("liblinear-train, unscaled", "liblinear-train -q 20news.train.unit out")
    yield Case("train --lcr", "20news", "nbsvm train --lcr 20news.lcr --norm before 20news.train.svm out", *plain)
    yield Case("sweep --lcr", "20news", "nbsvm sweep --lcr 20news.lcr 20news.test.svm 20news.lcr.model")
    for c, train, test, model in (
        ("20news", "20news.train.unit", "20news.test.unit", "20news.unit.model"),
        ("tweets", "tweets.train.unit", "tweets.test.unit", "tweets.unit.model"),
        ("tweets, SCDV rows", "tweets.dense", "tweets.dense", "tweets.dense.model"),
    ):
        yield Case("train", c, f"nbsvm train {train} out", "liblinear-train", f"liblinear-train -q {train} out")
        yield Case(
            "predict",
            c,
            f"nbsvm predict {test} {model} out",
            "liblinear-predict",
            f"liblinear-predict {test} {model} out",
        )
    yield Case("scdv-fit", "tweets", "nbsvm scdv-fit tweets.train.tsv -o out")
    yield Case("scdv-transform", "tweets", "nbsvm scdv-transform tweets.scdv tweets.test.tsv -o out")
    yield Case("scdv-clusters", "tweets", "nbsvm scdv-clusters tweets.scdv")
    yield Case("scdv-search", "tweets", "nbsvm scdv-search tweets.scdv tweets.dense tiny.test.tsv")
    for c, classes in (("tweets", 20), ("livedoor", 9), ("reuters", 90)):
        yield from (case for case in text_cases(c, classes) if (c, case.command) != ("reuters", "vectorize"))
    yield from stage_cases("imdb10", targets=False)
    yield from text_cases("imdb10", 2, slow_peers=False)
    for case in (*stage_cases("tiny", targets=False), *text_cases("tiny", 2, slow_peers=False)):
        if "predict" not in case.command:
            yield case._replace(peer_name=imports[0], peer=imports[1], times=1)


def run(command: str, work: Path) -> tuple[float, float]:
    """Return the seconds and the peak megabytes of the command's largest process."""
    for stale in work.glob("out*"):
        stale.unlink()
    start = time.perf_counter()
    done = subprocess.run(["time", "-f", "%M", "bash", "-ec", command], cwd=work, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(f"failed: {command}\n{done.stderr}")
    own = re.match(r"seconds (\S+)", done.stdout)
    return float(own[1]) if own else seconds, int(done.stderr.split()[-1]) * 1.024 / 1000


def measure(case: Case, work: Path) -> list[list[float]]:
    """Run the sides in turn, each until it has had its seconds, and return each one's median time and peak memory."""
    sides = [command for command in (case.ours, case.peer) if command]
    runs: dict[str, list[tuple[float, float]]] = {command: [] for command in sides}
    spent = dict.fromkeys(sides, 0.0)
    for _ in range(MOST_RUNS):
        for command in (command for command in sides if spent[command] < SECONDS_PER_SIDE):
            start = time.perf_counter()
            runs[command].append(run(command, work))
            spent[command] += time.perf_counter() - start
    return [[statistics.median(column) for column in zip(*runs[command], strict=True)] for command in sides]


def table_row(case: Case, sides: list[list[float]]) -> str:
    def shown(seconds: float, megabytes: float) -> str:
        return f"{seconds * 1000:.2f} ms" if seconds < 0.01 else f"{seconds:.2f} s, {megabytes:.0f} MB"

    cells = [case.command, case.data, shown(*sides[0]), case.peer_name, "", "", ""]
    if case.peer:
        ratio = sides[1][0] * case.times / sides[0][0]
        target = "" if case.target is None else f"{case.target:.2g}x" + ", **missed**" * (ratio < case.target)
        cells[4:] = shown(sides[1][0] * case.times, sides[1][1]), f"{ratio:.{2 if ratio < 2 else 1}f}x", target
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="?", type=Path, default=Path("data"))
    parser.add_argument("--work", type=Path, default=Path("build/bench"), help="for the inputs, about 15 GB")
    parser.add_argument("--only", default="", help="a pattern for `COMMAND on DATA against PEER`")
    parser.add_argument("--resume", action="store_true", help="keep the figures of an earlier run")
    arguments = parser.parse_args()
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    work = arguments.work
    work.mkdir(parents=True, exist_ok=True)
    inputs, store = Inputs(arguments.corpora, work), work / "figures.json"
    figures = json.loads(store.read_text()) if store.exists() else {}
    print("| command | data | nbsvm | peer | the peer's | ratio | target |\n|---|---|--:|---|--:|--:|---|")
    for case in all_cases():
        name = f"{case.command} on {case.data} against {case.peer_name}"
        if not re.search(arguments.only, name):
            continue
        if not (arguments.resume and name in figures):
            inputs.provide(f"{case.ours} {case.peer}")
            os.sync()  # or the writing of the inputs would go on during the timing
            figures[name] = measure(case, work)
            store.write_text(json.dumps(figures))
        print(table_row(case, figures[name]), flush=True)


if __name__ == "__main__":
    main()
