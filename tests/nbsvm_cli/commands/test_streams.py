"""Only a closed stdout is a quiet end, and no closed stream costs a file."""

import os
import subprocess

import pytest


def run_with_closed(stream, *arguments):
    """Run nbsvm with this stream as a pipe whose reader has gone."""
    reader, writer = os.pipe()
    os.close(reader)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, stream: writer}
    try:
        return subprocess.run(["nbsvm", *map(str, arguments)], text=True, timeout=120, **streams)
    finally:
        os.close(writer)


def test_a_closed_stderr_does_not_cost_the_model(installed, nbsvm, work, tickets):
    arguments = ("fit", tickets, "--tune", "--threads", 1, "-o")
    assert nbsvm.run(*arguments, "expected").stderr
    assert run_with_closed("stderr", *arguments, "model").returncode == 0
    assert nbsvm("classify", "model", tickets) == nbsvm("classify", "expected", tickets)


def test_a_closed_stderr_does_not_hide_a_failure(installed, work):
    assert run_with_closed("stderr", "data2binary", "missing").returncode == 1
    assert run_with_closed("stderr", "data2binary", "--no-such-option").returncode == 2


@pytest.mark.parametrize("arguments", [["--help"], ["fit", "--help"]])
def test_help_into_a_closed_stdout_is_a_quiet_end(installed, arguments):
    result = run_with_closed("stdout", *arguments)
    assert (result.returncode, result.stderr) == (0, "")


def test_a_closed_stdout_does_not_cost_the_other_outputs(installed, nbsvm, work, tickets):
    nbsvm("fit", tickets, "-o", "model")
    nbsvm("explain", "model", tickets, "--html", "expected")
    result = run_with_closed("stdout", "explain", "model", tickets, "--html", "page")
    assert (result.returncode, result.stderr) == (0, "")
    assert (work / "page").read_text() == (work / "expected").read_text()


def test_any_other_broken_pipe_is_a_failure(nbsvm, monkeypatch):
    def break_pipe(*_):
        raise BrokenPipeError(32, "Broken pipe")

    monkeypatch.setattr("nbsvm_cli.commands.options.base.check_files", break_pipe)
    assert "a pipe or a connection closed early" in nbsvm.fails("data2binary")
