"""Commands on a real scheduler and two worker processes must give what one process gives."""

import os
import random
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster

from nbsvm_cli.cluster import connection, training
from nbsvm_cli.cluster import runner as cluster_runner

SHARDS = ["part0.svm", "part1.svm", "part2.svm"]
TEXTS = ["part0.tsv", "part1.tsv"]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """The workers start in another folder than any test's. A killed one is started again."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("workers"))
        loopback = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
        cluster = LocalCluster(
            n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address=None, scheduler_kwargs=loopback
        )
    with cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture
def on(client, monkeypatch):
    """The option that names the cluster. Pieces are made small enough for the tests' files to be cut."""
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 60)
    monkeypatch.setattr(cluster_runner, "SMALLEST_PIECE", 1000)
    client.wait_for_workers(2)
    return f"--scheduler={client.scheduler.address}"


@pytest.fixture
def shards(work, make_svmlight):
    """shards(labels) writes SHARDS, of which one is empty, and all.svm."""

    def make(labels):
        make_svmlight(SHARDS[0], labels, rows=200, features=30)
        Path(SHARDS[1]).write_text("")
        make_svmlight(SHARDS[2], labels[::-1], rows=60, seed=1)
        Path("all.svm").write_text(joined(SHARDS))

    return make


@pytest.fixture
def texts(work):
    chance = random.Random(0)
    for name, rows in zip(TEXTS, (400, 30), strict=True):
        labels = chance.choices(range(3), k=rows)
        words = [" ".join(f"w{chance.randrange(30) + 5 * label}" for _ in range(8)) for label in labels]
        lines = [f"{number}\t{'abc'[label]}\t{words[number]}\n" for number, label in enumerate(labels)]
        Path(name).write_text("id\tlabel\ttext\n" + "".join(lines))


def joined(paths):
    return "".join(Path(path).read_text() for path in paths)


@pytest.mark.parametrize("options", ["--keep a --min-score 0.5", "--append --scores", "--score-of b"])
def test_classify_writes_the_same_rows_and_counts(nbsvm, on, texts, options):
    nbsvm("fit", *TEXTS, "--ngrams", 1, "-o", "model")
    lines = Path(TEXTS[0]).read_bytes().splitlines(keepends=True)
    Path(TEXTS[0]).write_bytes(b"".join([*lines[:300], b"7\ta\t\xff\n", *lines[300:]]))
    command = ["classify", "model", *TEXTS, "--skip-bad", *options.split()]
    alone, spread = nbsvm.run(*command), nbsvm.run(*command, on)
    assert (spread.stdout, spread.stderr) == (alone.stdout, alone.stderr)
    assert "skipped part0.tsv:301: " in spread.stderr and spread.stdout.count("\n") > 100
    nbsvm(*command, on, "-o", "*.parquet")
    assert nbsvm("classify", "model", "part1.parquet", "--text", 1, on) == nbsvm(
        "classify", "model", "part1.parquet", "--text", 1
    )


@pytest.mark.parametrize("labels", [(1, -1), (3, 1, 2)])
def test_stage_commands_give_the_same_bytes(nbsvm, on, shards, labels):
    shards(labels)
    nbsvm("calc-lcr", 0.5, "part*.svm", "-o", "lcr", on)
    assert joined(["lcr"]) == nbsvm("calc-lcr", 0.5, "all.svm")
    nbsvm("train", "-s", 0, "--lcr", "lcr", "all.svm", "model")
    for command, *more in [("predict", "-b", 1), ("sweep",)]:
        here = nbsvm.run(command, "all.svm", "model", "--lcr", "lcr", *more)
        there = nbsvm.run(command, *SHARDS, "model", "--lcr", "lcr", *more, on)
        assert (there.exit_code, there.stdout, there.stderr) == (0, here.stdout, here.stderr)
    report = nbsvm("evaluate", "model", "all.svm", "--lcr", "lcr")
    assert nbsvm("evaluate", "model", *SHARDS, "--lcr", "lcr", on) == report


def test_a_grid_gives_the_same_table_on_workers_with_several_threads(nbsvm, on, shards):
    shards((3, 1, 2))
    options = ("--folds", 4, "--costs", "1,10", "--baseline", "--json")
    assert nbsvm("sweep", *SHARDS, *options, "--answers", "there", on) == nbsvm(
        "sweep", "all.svm", *options, "--answers", "here"
    )
    assert joined(["there"]) == joined(["here"])


def test_naive_bayes_and_the_mark_of_scaled_rows_are_the_same(nbsvm, on, shards):
    shards((1, -1))
    assert nbsvm("train", "--mnb", *SHARDS, "-o", "-", on) == nbsvm("train", "--mnb", "all.svm", "-")
    nbsvm("calc-lcr", 1, "all.svm", "-o", "lcr")
    assert "not counts" in nbsvm.run("data2lcr", "lcr", *SHARDS, "-o", "*.new", on).stderr
    nbsvm("train", "-s", 2, "part*.new", "model", on)
    assert "unscaled counts" in nbsvm.fails("predict", "-", "model", input="1 1:1 2:1\n")


def test_rows_of_unseen_classes_are_counted_over_all_shards(nbsvm, on, texts):
    nbsvm("vectorize", "--save-vocab", "vocab", input="a\tw1\nb\tw2\n")
    here, there = (nbsvm.run("vectorize", *TEXTS, "--vocab", "vocab", *more) for more in ([], [on]))
    assert "training lacked: 'c'" in here.stderr
    assert (there.stdout, there.stderr) == (here.stdout, here.stderr)


def test_an_empty_shard_is_never_taken_for_the_model(nbsvm, on, shards):
    shards((1, -1))
    assert "is no model" in nbsvm.fails("train", "-s", 2, *SHARDS[:2], on)
    assert joined(SHARDS[1:2]) == ""
    nbsvm("train", "all.svm", "model")
    assert nbsvm("predict", *SHARDS[:2], "model", on) == nbsvm("predict", SHARDS[0], "model")


def test_a_star_in_the_output_gives_a_file_per_shard(nbsvm, on, shards):
    shards((1, -1))
    nbsvm("calc-lcr", 1, "all.svm", "-o", "lcr")
    nbsvm("data2lcr", "lcr", *SHARDS, "-o", "*.new", on)
    assert joined(["part0.new", "part1.new", "part2.new"]) == nbsvm("data2lcr", "lcr", "all.svm")
    nbsvm("train", "all.svm", "model")
    assert nbsvm("predict", *SHARDS, "model", "*.out", on) == nbsvm("predict", "all.svm", "model", "out")
    assert joined(["part0.out", "part1.out", "part2.out"]) == joined(["out"])
    assert "both an input and an output" in nbsvm.fails("data2lcr", "lcr", *SHARDS, "-o", "*.svm", on)
    assert "has one result" in nbsvm.fails("calc-lcr", 1, *SHARDS, "-o", "*.lcr", on)


def test_vectorize_gives_the_same_vocabulary_and_rows(nbsvm, on, texts):
    options = ("--ngrams", 2, "--features", "tfidf", "--min-df", 2)
    rows = nbsvm("vectorize", *TEXTS, *options, "--save-vocab", "here")
    assert nbsvm("vectorize", "part*.tsv", *options, "--save-vocab", "there", on) == rows
    nbsvm("vectorize", *TEXTS, *options, "--save-vocab", "again", "-o", "*.svm", on)
    assert Path("there").read_bytes() == Path("again").read_bytes() == Path("here").read_bytes()
    assert joined(SHARDS[:2]) == nbsvm("vectorize", *TEXTS, "--vocab", "here", on) == rows


def test_text_models_give_the_same_answers(nbsvm, on, texts):
    nbsvm("fit", *TEXTS, "-o", "model")
    Path("vectors").write_text("".join(f"w{word} {word % 3} {word % 7} {word / 9}\n" for word in range(40)))
    nbsvm("scdv-fit", *TEXTS, "--vectors", "vectors", "--clusters", 2, "-o", "scdv")
    for command in [
        ("classify", "model", *TEXTS, "--scores", "--id", "id", "--output-format", "csv"),
        ("evaluate", "model", *TEXTS, "--json"),
        ("evaluate", "model", *TEXTS, "--min-score", 0.7, "--predictions", "-", "-o", "report"),
        ("scdv-transform", "scdv", *TEXTS),
        ("cv", *TEXTS, "--folds", 3),
        ("cv", *TEXTS, "--folds", 2, "--features", "scdv", "--vectors", "vectors", "--clusters", 2),
    ]:
        assert nbsvm(*command, on) == nbsvm(*command)


def test_tuning_finds_the_same_model(nbsvm, on, texts):
    fixed = ("--ngrams", 1, "--alpha", 1, "--norm", "before")
    nbsvm("fit", *TEXTS, "--tune", *fixed, "-o", "here")
    nbsvm("fit", *TEXTS, "--tune", *fixed, "-o", "there", on)
    assert Path("there").read_bytes() == Path("here").read_bytes()


@pytest.mark.parametrize(
    ("labels", "flags"),
    [
        ((-1, 1), "-s 2 -c 0.01"),
        ((0, 1), "-s 0 -c 0.02 -B 2 -w0 2 -w1 0.5"),
        ((1, 0), "-s 2 -c 0.02 -B 1 -R --lcr lcr --norm before"),
        ((3, 1, 2), "-s 2 -c 0.01 -B 0.5 -w1 3 --lcr lcr"),
        ((0, 1), "-s 2 -c 0.02 --lcr lcr --keep-values"),
        ((3, 1, 2), "-s 2 -c 0.02 --lcr lcr --keep-values --norm before"),
    ],
)
def test_training_finds_liblinears_weights(nbsvm, on, shards, weights, labels, flags):
    shards(labels)
    counted = [
        line for line in nbsvm("calc-lcr", 1, "all.svm").splitlines(True) if not line.startswith(("7\t", "40\t"))
    ]
    Path("lcr").write_text("".join(counted))  # with gaps
    here = nbsvm("train", *flags.split(), "-e", 1e-7, "all.svm", "-")
    there = nbsvm("train", *flags.split(), "-e", 1e-3, "part*.svm", "-", on)
    assert [line for line in there.splitlines() if not line.endswith(" ")] == [
        line for line in here.splitlines() if not line.endswith(" ")
    ]
    np.testing.assert_allclose(weights(there), weights(here), atol=2e-3)


def kill_a_busy_worker(client):
    worker = max(client.has_what().items(), key=lambda pair: len(pair[1]))[0]
    os.kill(client.run(os.getpid, workers=[worker])[worker], signal.SIGKILL)


def test_a_killed_worker_does_not_change_the_model(nbsvm, on, shards, client, monkeypatch):
    shards((1, -1))
    undisturbed = nbsvm("train", "-s", 2, "-c", 0.01, *SHARDS, "-o", "-", on)
    product, killed = training.Objective.hessian_product, []

    def kill_once(objective, *vectors):
        if objective.rounds > 2 and not killed:
            killed.append(kill_a_busy_worker(client))
        return product(objective, *vectors)

    monkeypatch.setattr(training.Objective, "hessian_product", kill_once)
    assert nbsvm("train", "-s", 2, "-c", 0.01, *SHARDS, "-o", "-", on) == undisturbed
    assert killed


def test_a_map_outlives_a_worker_that_dies_in_a_task(on, work):
    def square(number, mark=work / "died"):
        if number == 3 and not mark.exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return number**2

    with connection.Connection(on.partition("=")[2], 0) as link:
        assert list(link.map(square, range(12))) == [number**2 for number in range(12)]
    assert (work / "died").exists()


@pytest.mark.parametrize("command", [("calc-lcr", 1), ("train", "-s", 2)])
def test_a_bad_line_is_named_and_nothing_is_lost(nbsvm, on, shards, command):
    shards((1, -1))
    Path(SHARDS[0]).write_text(joined(SHARDS[:1]) + "\n1 2:x\n")
    Path("out").write_text("old")
    assert "Error: part0.svm:202: value 'x'" in nbsvm.fails(*command, *SHARDS, "-o", "out", on)
    assert "no rows" in nbsvm.fails(*command, SHARDS[1], "-o", "out", on)
    assert joined(["out"]) == "old"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train part0.svm model", "Use -s 2"),
        ("train -s 2 -v 5 part0.svm", "one machine"),
        ("train -s 2 part0.svm part2.svm", "part2.svm would be replaced"),
        ("train -s 2 part*.svm", "no default name"),
        ("calc-lcr 1 absent*.svm", "no file matches"),
        ("calc-lcr 1", "cannot read a pipe"),
        ("fit part0.svm -o model", "only --tune"),
    ],
)
def test_mistakes_are_refused_before_connecting(nbsvm, shards, monkeypatch, command, message):
    shards((1, -1))
    monkeypatch.setattr(connection.Connection, "_client", None)
    assert message in nbsvm.fails(*command.split(), "--scheduler", "local")


@pytest.mark.parametrize("listening", [False, True])
def test_an_unreachable_scheduler_is_an_error(nbsvm, shards, monkeypatch, listening):
    shards((1, -1))
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.2)
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listening:
            port.listen()
        address = f"tcp://127.0.0.1:{port.getsockname()[1]}"
        assert f"cannot reach a Dask scheduler at {address}" in nbsvm.fails(
            "calc-lcr", 1, "all.svm", "--scheduler", address
        )


def test_an_interrupted_local_cluster_leaves_no_process(installed, work):
    Path("lcr").write_text("1\t0.5\n")
    Path("a.svm").write_text("1 1:1\n" * 100_000)  # more than a pipe holds
    command = ["nbsvm", "data2lcr", "lcr", "a.svm", "--scheduler", "local", "--threads", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        assert run.stdout.readline().rstrip() == b"1 1:1"
        children = psutil.Process(run.pid).children(recursive=True)
        run.terminate()
        assert run.communicate(timeout=60)[1] == b""
    assert children
    deadline = time.monotonic() + 60
    while any(map(is_alive, children)):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_dask_is_not_imported_without_the_option(shards):
    shards((1, -1))
    command = [sys.executable, "-X", "importtime", "-m", "nbsvm_cli", "train", "all.svm"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "numpy" in imports
    assert not any(name in imports for name in ("dask", "distributed", "scipy"))
