"""Measure the figures of docs/methods/cluster.md, with a scheduler and two one-thread workers on loopback. Linux only.

python scripts/benchmarks/cluster.py FOLDER PART...

FOLDER holds imdb.train.tsv, imdb.test.tsv and imdb10.train.tsv (see benchmark.py --make), and gets the work files.
Parts: overhead, quality, memory, kill. `kill` compares its model with that of `memory`.
"""

import filecmp
import os
import re
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from distributed import Client

from nbsvm_cli.commands.options.loading import load_model
from nbsvm_cli.formats.svmlight import SvmlightInput
from nbsvm_cli.stages.scoring import Scorer

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
# {} is a name that differs between the two runs.
COMMANDS = (
    "vectorize text/*.tsv --ngrams 2 --save-vocab {}.vocab -o {}.svm",
    "calc-lcr 0.25 imdb/*.svm -o {}.lcr",
    "data2lcr imdb.lcr imdb/*.svm -o {}.new",
    "predict test.svm imdb.model {}.labels -q --lcr imdb.lcr",
)


def run(command: str) -> tuple[float, float]:
    """Return a shell command's seconds and peak megabytes."""
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, shell=True).pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def peak(process: subprocess.Popen[bytes]) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[0]) * 1024 / 1e6


def prepare(name: str, text: str) -> None:
    """Write NAME.svm, its 8 shards in NAME/, and NAME.lcr."""
    if not Path(f"{name}.lcr").exists():
        run(f"nbsvm vectorize {text} --ngrams 2 --save-vocab {name}.vocab -o {name}.svm")
        run(f"mkdir -p {name} && split -n l/8 --additional-suffix .svm {name}.svm {name}/")
        run(f"nbsvm calc-lcr 0.25 {name}.svm -o {name}.lcr")


def prepare_imdb() -> None:
    prepare("imdb", "imdb.train.tsv")
    if not Path("imdb.model").exists():
        run("mkdir -p text && split -n l/8 --additional-suffix .tsv imdb.train.tsv text/")
        run("nbsvm vectorize imdb.test.tsv --vocab imdb.vocab -o test.svm")
        run("nbsvm train --lcr imdb.lcr imdb.svm imdb.model")


@contextmanager
def cluster() -> Iterator[tuple[str, list[subprocess.Popen[bytes]]]]:
    """Yield the option that names a new cluster, and its scheduler and workers. A killed worker stays dead."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = str(free.getsockname()[1])
    address = f"tcp://127.0.0.1:{port}"
    roles = [["scheduler", "--port", port], *[["worker", address, "--no-nanny", "--nthreads", "1"]] * 2]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # as a nanny would set it
    processes = [
        subprocess.Popen(["dask", *role, *LOOPBACK], stderr=subprocess.DEVNULL, env=environment) for role in roles
    ]
    try:
        with Client(address) as client:
            client.wait_for_workers(2, timeout=60)
        yield f"--scheduler {address}", processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def overhead() -> None:
    prepare_imdb()
    with cluster() as (option, _):
        for command in COMMANDS:
            here, there = (
                min(run(f"nbsvm {command.replace('{}', name)} {more}")[0] for _ in range(2))
                for name, more in (("here", ""), ("there", option))
            )
            same = all(filecmp.cmp(f"here{end}", f"there{end}", False) for end in re.findall(r"{}(\S+)", command))
            print(f"{command}: {here:.2f} s, cluster {there:.2f} s, same bytes: {same}")


def objective(model: str, name: str) -> float:
    """Return the primal objective of liblinear's -s 2, for C = 1."""
    scorer = Scorer(*load_model(model, f"{name}.lcr", None, 2))
    blocks = SvmlightInput([f"{name}.svm"], threads=2).map(
        lambda block: np.where(block.labels == scorer.model.labels[0], 1, -1) * scorer.scores(block)[:, 0]
    )
    margins = np.concatenate(list(blocks))
    losses = np.maximum(1 - margins, 0) ** 2
    return float(np.square(scorer.model.weights).sum() / 2 + losses.sum())


def quality() -> None:
    prepare_imdb()
    with cluster() as (option, _):
        for name, data in (("liblinear", "imdb.svm"), ("cluster", f"'imdb/*.svm' {option}")):
            seconds = run(f"nbsvm train -s 2 --lcr imdb.lcr {data} -o trained")[0]
            print(f"{name}: {seconds:.2f} s, objective {objective('trained', 'imdb'):.3f}")


def train_tenfold(model: str, option: str, processes: list[subprocess.Popen[bytes]]) -> None:
    seconds, size = run(f"nbsvm train -s 2 --lcr imdb10.lcr 'imdb10/*.svm' {model} {option}")
    scheduler, *workers = (round(peak(process)) for process in processes if process.poll() is None)
    print(f"cluster: {seconds:.1f} s, command {size:.0f} MB, scheduler {scheduler} MB, workers {workers} MB")


def memory() -> None:
    prepare("imdb10", "imdb10.train.tsv")
    print("one process: {:.1f} s, {:.0f} MB".format(*run("nbsvm train -s 2 --lcr imdb10.lcr imdb10.svm here10.model")))
    with cluster() as (option, processes):
        train_tenfold("there10.model", option, processes)
    print("objectives:", *(f"{objective(f'{name}10.model', 'imdb10'):.3f}" for name in ("here", "there")))


def kill() -> None:
    with cluster() as (option, processes):
        threading.Timer(20, processes[1].kill).start()
        train_tenfold("killed10.model", option, processes)
        print("a worker was killed during the run:", processes[1].poll() is not None)
    print("the same model:", filecmp.cmp("killed10.model", "there10.model", False))


if __name__ == "__main__":
    PARTS = {part.__name__: part for part in (overhead, quality, memory, kill)}
    if len(sys.argv) < 3 or not set(sys.argv[2:]) <= set(PARTS):
        sys.exit(__doc__)
    os.chdir(sys.argv[1])
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    for part in sys.argv[2:]:
        PARTS[part]()
