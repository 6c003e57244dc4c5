"""The ratios follow the paper's formula, also where the blog post's script does not."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from nbsvm_cli.formats.svmlight import SvmlightInput
from nbsvm_cli.weighting import presence

RIGHT = [1.194, 0.095, -1.291, 0.501, -0.598]


def ratios(nbsvm, *args, input=None):
    return np.loadtxt(nbsvm("calc-lcr", *args, input=input).splitlines(), ndmin=2)[:, 1:]


def test_feature_seen_in_one_class_only_keeps_its_sign(nbsvm, cases):
    assert_allclose(ratios(nbsvm, 1, cases / "clean.svm")[:, 0], RIGHT, atol=5e-4)


def test_blog_smoothing_gives_the_scripts_numbers(nbsvm, cases):
    found = ratios(nbsvm, 1, cases / "clean.svm", "--blog-smoothing")
    assert_allclose(found[:, 0], [-0.981, 0.223, 0.916, 0.629, 1.609], atol=5e-4)


def test_explicit_zero_is_absent_in_counting_and_in_rewriting(nbsvm, cases, work):
    assert_allclose(ratios(nbsvm, 1, cases / "same_explicit_zero.svm")[:, 0], RIGHT, atol=5e-4)
    (work / "lcr").write_text("1\t2\n3\t5\n")
    assert nbsvm("data2lcr", "lcr", "--norm", "none", input="1 1:7 3:0\n").rstrip() == "1 1:2"


def test_the_larger_of_two_positive_labels_is_the_positive_class(nbsvm, cases):
    assert_allclose(ratios(nbsvm, 1, cases / "ok_labels_1_2.svm")[:, 0], RIGHT, atol=5e-4)


@pytest.mark.parametrize("name", ["same_comment_inline", "same_comment_header", "same_qid", "same_spaces", "same_bom"])
def test_comments_query_ids_indents_and_marks_are_no_features(nbsvm, cases, name):
    assert_allclose(ratios(nbsvm, 1, cases / f"{name}.svm")[:, 0], RIGHT, atol=5e-4)


@pytest.mark.parametrize("direct_counts", [0, 100, 1000])  # hashed from the start, from the third class, and never
@pytest.mark.parametrize("labels", [(0, 1), (7, -2, 3, 5)])
def test_ratios_equal_the_formula(nbsvm, work, make_svmlight, dense, monkeypatch, labels, direct_counts):
    monkeypatch.setattr(presence, "DIRECT_COUNTS", direct_counts)
    truth, matrix = dense((work / make_svmlight("data", labels)).read_text(), 40)
    expected = []
    for label in sorted(labels)[len(labels) == 2 :]:
        p, q = (0.25 + (matrix[rows] != 0).sum(axis=0) for rows in (truth == label, truth != label))
        expected.append(np.log((p / p.sum()) / (q / q.sum())))
    assert_allclose(ratios(nbsvm, 0.25, "data").T, expected, rtol=1e-8)
    in_small_blocks = presence.count_presence(SvmlightInput(["data"], threads=3, block_bytes=50))
    assert_allclose(presence.ClassRatios("data", in_small_blocks, alpha=0.25).whole().values.T, expected, rtol=1e-12)


def test_several_files_count_as_one(nbsvm, work, cases):
    lines = (cases / "clean.svm").read_text().splitlines()
    (work / "a").write_text("\n".join(lines[:2]))
    assert_allclose(ratios(nbsvm, 1, "a", "-", input="\n".join(lines[2:]))[:, 0], RIGHT, atol=5e-4)


@pytest.mark.parametrize(
    ("norm", "row"), [("after", "1:0.6 2:-0.8"), ("before", "1:2.12132 2:-2.828427"), ("none", "1:3 2:-4")]
)
def test_norms_ignore_values_and_unknown_features(nbsvm, work, norm, row):
    (work / "lcr").write_text("1\t3\n2\t-4\n")
    assert nbsvm("data2lcr", "lcr", "--norm", norm, input="5 1:9 2:0.1 3:1\n").rstrip() == f"5 {row}"


def test_data2lcr_points_to_lcr_for_many_classes(nbsvm, cases):
    nbsvm("calc-lcr", 1, cases / "ok_three_classes.svm", "-o", "lcr")
    assert "--lcr" in nbsvm.fails("data2lcr", "lcr", cases / "ok_three_classes.svm")


def test_binary_baselines(nbsvm):
    rows = "1 1:3 2:-1 5:0.5 6:2 7:0\n-1\n"
    assert nbsvm("data2binary", input=rows) == "1 1:1 2:1 5:1 6:1\n-1\n"
    assert nbsvm("data2binary", "--unit", input=rows) == "1 1:0.5 2:0.5 5:0.5 6:0.5\n-1\n"


def test_ids_in_place_of_labels_are_refused_before_they_fill_the_memory(nbsvm):
    rows = "".join(f"{row} {row}:1\n" for row in range(1, 20_000))
    assert "not an id" in nbsvm.fails("calc-lcr", 1, input=rows)


def test_more_than_ten_thousand_classes_are_counted(nbsvm):
    rows = "".join(f"{row} {row % 2 + 1}:1\n" for row in range(12_000))
    found = ratios(nbsvm, 1, input=rows)  # class 0 has p = (2, 1) and q = (6000, 6001)
    assert found.shape == (2, 12_000)
    assert_allclose(found[:, 0], np.log(np.array([2 / 6000, 1 / 6001]) * 12_001 / 3), rtol=1e-8)
