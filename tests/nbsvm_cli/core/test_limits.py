"""Large input within the limits works, and input past them gets a refusal that names the cause."""

import subprocess
import sys

import pytest

from nbsvm_cli.core import limits


def capped(command):
    """Run a shell command in 2 GB of address space, and return the message with which it fails."""
    if sys.platform != "linux":
        pytest.skip("needs ulimit -v")
    result = subprocess.run(
        ["bash", "-c", f"ulimit -v 2000000; {command}"], capture_output=True, text=True, timeout=120
    )
    assert (result.returncode, result.stdout) == (1, ""), result.stderr
    assert "Traceback" not in result.stderr
    return result.stderr


@pytest.mark.parametrize("command", ["data2binary", "vectorize --save-vocab vocab", "model-modif 1"])
def test_an_endless_line_is_refused(installed, work, command):
    assert "/dev/zero:1: the line is over the limit of 256 MiB" in capped(f"nbsvm {command} /dev/zero --threads 2")


@pytest.mark.parametrize(
    ("rows", "command", "cause"),
    [
        ("1 1:1\n-1 100000000:1\n", "train", "data:2: feature index 100000000 needs up to 6.4 GB"),
        ("".join(f"{row} 1000000:1\n" for row in range(1000)), "train", "x 1,000 classes needs 16.0 GB"),
        ("".join(f"{row} 1000000:1\n" for row in range(3000)), "train", "over the limit of 2,147,483,647 weights"),
        ("".join(f"{row} 1000000:1\n" for row in range(60)), "train -C", "x 60 classes need"),
        ("".join(f"{row % 5000} 1:1\n" for row in range(100_000)), "train -s 4", "100,000 rows x 5,000 classes"),
        ("1 1:1\n0 2:1\n" * 10_000, "train -C -v 20000", "-C in 20,000 folds needs 6.4 GB"),
    ],
    ids=["index", "memory", "weights", "search", "crammer-singer", "folds"],
)
def test_a_model_that_cannot_fit_is_refused_before_liblinear_tries(installed, work, rows, command, cause):
    (work / "data").write_text(rows)
    assert cause in capped(f"nbsvm {command} data --threads 2")


@pytest.mark.parametrize("command", ["calc-lcr 1", "train", "fit -o model"])
def test_too_many_classes_are_refused(nbsvm, command, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CLASSES", 10_000)
    rows = "".join(f"{row}\t1:1\n" for row in range(limits.MAX_CLASSES + 1)) * 3
    assert "over 10,000 classes" in nbsvm.fails(*command.split(), input=rows)


def test_1000_classes(nbsvm, work):
    (work / "text").write_text("".join(f"class{row % 1000}\tthe word{row % 1000}\n" for row in range(2000)))
    nbsvm("vectorize", "text", "--save-vocab", "vocab", "-o", "data")
    nbsvm("calc-lcr", 1, "data", "-o", "lcr")
    nbsvm("train", "-s", 2, "--lcr", "lcr", "data", "model")
    assert nbsvm("predict", "--lcr", "lcr", "data", "model", "out") == "Accuracy = 100% (2000/2000)\n"
    nbsvm("fit", "text", "--ngrams", 1, "-o", "model")
    assert nbsvm("classify", "model", input="word7\nword999\n") == "class7\nclass999\n"


def test_one_document_of_100_mb(nbsvm, work):
    (work / "text").write_bytes(b"1\t" + b"a-rather-long-word another-rather-long-word-here, " * 2_000_000 + b"\n")
    assert nbsvm("vectorize", "text", "--tokens", "space", "--save-vocab", "vocab") == "1 1:2000000 2:2000000\n"
    nbsvm("fit", "--tokens", "space", "-o", "model", input="long\ta-rather-long-word\nshort\tword\n" * 5)
    assert nbsvm("classify", "model", "text") == "long\n"
    (work / "text").unlink()


def test_a_million_empty_rows(nbsvm, cases, tickets):
    nbsvm("fit", tickets, "-o", "model")
    assert nbsvm("classify", "model", input="\n" * 1_000_000).count("\n") == 1_000_000
    nbsvm("vectorize", cases / "clean.txt", "--save-vocab", "vocab")
    rows = nbsvm("vectorize", "--vocab", "vocab", input="\n" * 1_000_000)
    assert nbsvm("predict", "-", cases / "clean.model", input=rows).count("-1\n") == 1_000_000


def test_labelled_rows_after_many_empty_ones_keep_their_labels(nbsvm):
    assert nbsvm("vectorize", "--save-vocab", "vocab", input="\n" * 1000 + "1\ta\n2\tb\n") == "1 1:1\n2 2:1\n"
