"""Whatever goes wrong, the old file survives or the new one is whole, the status is right, and nothing hangs."""

import bz2
import fcntl
import gzip
import lzma
import os
import resource
import signal
import stat
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import pytest

from nbsvm_cli.formats.files import BLOCK_BYTES, open_output, read_chunks

ROW, BINARY = "1 1:2 3:4\n", "1 1:1 3:1\n"
PATIENCE = 60
# Each reads the `inputs` fixture's files, and writes OUT.
WRITERS = [
    "vectorize tickets.tsv --save-vocab OUT",
    "vectorize tickets.tsv --vocab vocab -o OUT",
    "calc-lcr 1 data -o OUT",
    "data2lcr lcr data -o OUT",
    "data2binary data -o OUT",
    "train data OUT",
    "model-modif 0.5 model -o OUT",
    "predict data model OUT",
    "sweep data model -o OUT",
    "split data OUT /dev/null",
    "split data /dev/null OUT",
    "fit tickets.tsv -o OUT",
    "cv tickets.tsv --folds 2 -o OUT",
    "cv tickets.tsv --folds 2 --predictions OUT",
    "classify classifier tickets.tsv -o OUT",
    "evaluate classifier tickets.tsv -o OUT",
    "explain classifier tickets.tsv -o OUT",
    "explain classifier tickets.tsv --html OUT",
]


@pytest.fixture
def inputs(nbsvm, work, cases, tickets):
    for name, kind in (("data", "svm"), ("lcr", "lcr"), ("model", "model")):
        (work / name).write_bytes((cases / f"clean.{kind}").read_bytes())
    nbsvm("vectorize", tickets, "--save-vocab", "vocab")
    nbsvm("fit", tickets, "-o", "classifier")
    (work / "out").write_text("old")


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def shell(command, **options):
    arguments = ["bash", "-o", "pipefail", "-c", command]
    return subprocess.run(arguments, capture_output=True, text=True, timeout=PATIENCE, **options)


@pytest.mark.parametrize("command", WRITERS)
def test_a_disk_that_fills_up_leaves_the_old_file(nbsvm, inputs, monkeypatch, command):
    monkeypatch.setattr("sys.dont_write_bytecode", True)  # or an import would leave a cut .pyc
    before, limits = contents(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4, limits[1]))  # Python ignores SIGXFSZ, so writes fail
    try:
        result = nbsvm.run(*command.replace("OUT", "out").split())
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (result.exit_code, contents()) == (1, before)
    assert "out: cannot write it: File too large" in result.stderr


@pytest.mark.parametrize("command", WRITERS)
def test_a_missing_folder_is_found_before_any_input_is_read(nbsvm, command):
    assert "no/out: cannot write it: its folder does not exist" in nbsvm.fails(
        *command.replace("OUT", "no/out").split()
    )


@pytest.mark.parametrize("command", WRITERS)
def test_an_output_that_names_an_input_is_refused(nbsvm, inputs, command):
    os.symlink(next(word for word in command.split() if os.path.isfile(word)), "alias")
    before = contents()
    assert "alias is both an input and an output" in nbsvm.fails(*command.replace("OUT", "alias").split())
    assert contents() == before


@pytest.mark.parametrize("command", WRITERS)
def test_a_missing_input_is_named_and_leaves_the_old_file(nbsvm, work, command):
    (work / "out").write_text("old")
    assert "cannot read it: No such file" in nbsvm.fails(*command.replace("OUT", "out").split())
    assert contents() == {"out": b"old"}


@pytest.mark.parametrize(
    ("folder_mode", "file_mode", "message"),
    [
        (0o555, 0o666, "out: cannot write it: Permission denied"),
        (0o777, 0o444, "out: cannot write it: the file is read-only"),
        (0o777, 0o666, "missing: cannot read it"),
    ],
)
def test_a_read_only_folder_or_file_is_found_before_any_input_is_read(nbsvm, folder_mode, file_mode, message):
    nbsvm("data2binary", input=ROW)  # does the imports, which another user may not be able to
    user = os.geteuid()
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # pytest's own folders are closed to other users
        out = Path(folder, "out")
        out.touch()
        out.chmod(file_mode)
        out.parent.chmod(folder_mode)
        os.seteuid(user or 65534)  # root may write anywhere
        try:
            assert message in nbsvm.fails("data2binary", Path(folder, "missing"), "-o", out)
        finally:
            os.seteuid(user)


def test_folders_are_not_files(nbsvm):
    assert ".: cannot write it: it is a folder" in nbsvm.fails("data2binary", "-o", ".", input=ROW)
    assert ".: cannot read it: Is a directory" in nbsvm.fails("data2binary", ".")


def test_stdin_and_each_output_are_used_once(nbsvm):
    assert "two inputs are stdin" in nbsvm.fails("data2lcr", "-")
    assert "two outputs" in nbsvm.fails("split", "-", "same", "./same")
    assert "two outputs go to stdout" in nbsvm.fails("vectorize", "--save-vocab", "/dev/stdout")


def test_a_link_stays_a_link_and_the_file_keeps_its_mode(nbsvm, work):
    (work / "real").write_text("old")
    (work / "real").chmod(0o640)
    (work / "link").symlink_to("real")
    nbsvm("data2binary", "-o", "link", input=ROW)
    assert (work / "link").is_symlink()
    assert ((work / "real").read_text(), stat.S_IMODE((work / "real").stat().st_mode)) == (BINARY, 0o640)


def test_a_fifo_is_written_through(nbsvm, work):
    os.mkfifo("fifo")
    received = []
    reader = threading.Thread(target=lambda: received.append((work / "fifo").read_text()), daemon=True)
    reader.start()
    nbsvm("data2binary", "-o", "fifo", input=ROW)
    reader.join(PATIENCE)
    assert received == [BINARY]
    assert (work / "fifo").is_fifo()


def test_two_jobs_writing_one_target_leave_one_whole_file(work):
    with open_output("out") as first, open_output("out") as second:
        for _ in range(100):
            first.write(b"1" * 1000)
            second.write(b"2" * 999)
    assert contents() == {"out": b"1" * 100_000}


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compression(nbsvm, work, suffix, module):
    packed = module.compress(ROW.encode())
    nbsvm("data2binary", "-o", f"out.{suffix}", input=packed * 2)
    assert module.decompress((work / f"out.{suffix}").read_bytes()).decode() == BINARY * 2
    assert "truncated archive" in nbsvm.fails("data2binary", input=packed[:-5])
    assert " archive" in nbsvm.fails("data2binary", input=packed[:14] + b"\xff" * 8 + packed[22:])


def test_text_may_start_like_an_archive(nbsvm):
    assert nbsvm("vectorize", "--save-vocab", "vocab", input="BZh9\tword\n") == "0 1:1\n"


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def default_signals():
    for number in (signal.SIGINT, signal.SIGHUP):  # a background job or nohup passes them on as ignored
        signal.signal(number, signal.SIG_DFL)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_signal_during_a_write_leaves_the_old_file(installed, work, number):
    (work / "out").write_text("old")
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "preexec_fn": default_signals}
    with subprocess.Popen(["nbsvm", "data2binary", "--threads", "2", "-o", "out"], **pipes) as process:
        process.stdin.write(ROW.encode() * 700_000)
        process.stdin.flush()
        wait_until(lambda: any(path.stat().st_size for path in work.glob(".out.*")))
        process.send_signal(number)
        assert (process.wait(PATIENCE), process.stderr.read()) == (-number, b"")
    assert (work / "out").read_text() == "old"
    assert number == signal.SIGKILL or list(contents()) == ["out"]


def test_ctrl_c_stops_a_solver(installed, work, make_svmlight):
    make_svmlight("data", (0, 1), rows=3000)
    command = ["nbsvm", "train", "-s", "3", "-c", "1e9", "-v", "3000", "data"]  # minutes in one call of the library
    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=default_signals) as process:
        try:
            assert any(b"WARNING" in line for line in process.stderr)
            process.send_signal(signal.SIGINT)
            assert process.wait(PATIENCE) == -signal.SIGINT
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("command", "status", "stdout", "stderr"),
    [
        ("nbsvm data2binary big | head -1", 0, BINARY, ""),
        ("echo first > out; nbsvm data2binary small -o /dev/stdout >> out; cat out", 0, "first\n" + BINARY, ""),
        ("nbsvm data2binary <(gzip < small) -o >(cat) | cat", 0, BINARY, ""),
        ("nbsvm split big - out --split-repeats --test-size 1e-9 | true; cat out", 0, ROW, ""),
        ("nbsvm data2binary big -o /dev/stdout | head -1", 0, BINARY, ""),
        ("nbsvm data2binary small <&- 2>&-", 0, BINARY, ""),
        ("nbsvm data2binary small >&-", 1, "", "Error: stdout is closed"),
        ("nbsvm data2binary small > /dev/full", 1, "", "Error: <stdout>: cannot write it: No space left"),
        ("nbsvm --version > /dev/full", 1, "", "Error: "),
        ("nbsvm data2binary < small >> small", 1, "", "Error: stdout is both an input and an output"),
        ("nbsvm data2binary big -o >(true)", 1, "", "Error: /dev/fd/"),
    ],
)
def test_pipes_and_redirections(installed, work, command, status, stdout, stderr):
    if "/dev/full" in command and not os.path.exists("/dev/full"):
        pytest.skip("needs /dev/full")
    (work / "small").write_text(ROW)
    (work / "big").write_text(ROW * 300_000)
    result = shell(command)
    assert (result.returncode, result.stdout) == (status, stdout)
    assert result.stderr.startswith(stderr) and result.stderr.count("\n") == bool(stderr)


@pytest.mark.skipif(not hasattr(fcntl, "F_GETPIPE_SZ"), reason="only Linux sizes its pipes")
def test_a_pipe_that_is_read_eagerly_holds_a_whole_block():
    reader, writer = os.pipe()
    with open(reader, "rb"), open(writer, "wb", buffering=0) as source:
        source.write(b"a first line\n")
        assert next(read_chunks(f"/dev/fd/{reader}", eager=True)) == b"a first line\n"
        assert fcntl.fcntl(source, fcntl.F_GETPIPE_SZ) == BLOCK_BYTES
