"""The checks on files that come before any work."""

import shutil
import subprocess
from pathlib import Path


def test_train_does_not_replace_a_second_data_file_with_the_model(nbsvm, cases):
    shutil.copy(cases / "clean.svm", "b.svm")
    assert "b.svm holds svmlight rows" in nbsvm.fails("train", cases / "clean.svm", "b.svm")
    assert Path("b.svm").read_bytes() == (cases / "clean.svm").read_bytes()


def test_an_output_may_not_be_the_file_that_stdout_goes_to(work, installed, cases):
    done = subprocess.run(f"nbsvm vectorize '{cases}/clean.txt' --save-vocab x > x", shell=True, capture_output=True)
    assert (done.returncode, b"two outputs" in done.stderr) == (1, True)


def test_a_star_in_an_output_needs_a_cluster(nbsvm, cases):
    assert "--scheduler" in nbsvm.fails("data2lcr", cases / "clean.lcr", cases / "clean.svm", "-o", "*.new")


def test_a_missing_input_is_found_before_an_earlier_one_is_read(nbsvm, cases):
    assert "absent.svm: cannot read it" in nbsvm.fails("calc-lcr", 1, cases / "bad_csv.svm", "absent.svm")
