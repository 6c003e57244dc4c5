import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics as peer

from nbsvm_cli.evaluation.judge import Terms
from nbsvm_cli.evaluation.measuring import measure
from nbsvm_cli.evaluation.plots import Plot
from nbsvm_cli.evaluation.report import JSON_KEYS, json_line, report_fields, report_lines
from nbsvm_cli.evaluation.tally import Outcome, Tally


def single(truth, answers, weights=None):
    return Tally.of([Outcome((int(a),), (int(b),)) for a, b in zip(truth, answers, strict=True)], weights)


@pytest.mark.parametrize("weighted", [False, True])
def test_the_report_equals_scikit_learns(weighted):
    random = np.random.default_rng(0)
    truth, weights = random.integers(0, 4, 500), random.random(500) if weighted else None
    answers = np.where(random.random(500) < 0.6, truth, random.integers(1, 5, 500))  # class 4 is never true
    ours = measure(single(truth, answers, weights), "abcdef", Terms())
    columns = peer.precision_recall_fscore_support(truth, answers, sample_weight=weights, zero_division=0)
    assert_allclose([row[1:] for row in ours.classes], np.transpose(columns))
    assert ours.macro_f1 == pytest.approx(peer.f1_score(truth, answers, average="macro", sample_weight=weights))
    assert_allclose(ours.confusion.matrix(), peer.confusion_matrix(truth, answers, sample_weight=weights))


def test_repeats_do_not_narrow_the_interval():
    once = single([0, 0, 1, 1], [0, 1, 1, 1])
    thrice = measure(Tally.merged([once] * 3), "ab", Terms(), repeats=3)
    assert report_fields(thrice) == report_fields(measure(once, "ab", Terms()))


def test_a_multi_label_report_counts_each_label_and_takes_none_for_an_answer():
    first, second = (True, False, False, False, False), (False, True, False, False, False)
    outcomes = [
        Outcome((0, 1), (1,), (1,), (True, False, True, False, False)),
        Outcome((0,), (1, 0), (1, 1), second),
        Outcome((0,), (0,), (1,), first),
        Outcome((), (), (), (False,) * 5),
    ]
    ours = measure(Tally.of(outcomes), "abcde", Terms(multi=True, min_score=0))
    # a: 2 hits, 3 true, 2 given. b: 1 hit, 1 true, 2 given.
    assert_allclose([ours.accuracy, ours.micro_f1, ours.macro_f1], [2 / 4, 6 / 8, (4 / 5 + 2 / 3) / 2])
    ndcg = peer.ndcg_score([[1, 0, 1, 0, 0], second, first], [[5, 4, 3, 2, 1]] * 3, k=5)
    expected = {"p_at_1": 2 / 3, "p_at_3": 4 / 9, "p_at_5": 4 / 15, "r_at_5": 1, "ndcg_at_5": ndcg}
    assert ours.ranking == pytest.approx(expected)
    assert [level[1:3] for level in ours.coverage[:2]] == [(1, 0.5), (0.25, 1)]


def test_a_threshold_turns_rows_away_which_is_right_for_those_out_of_scope():
    sure, unsure = (8,), (1,)
    outcomes = [((0,), (0,), sure)] * 3 + [((1,), (1,), unsure), (("x",), (0,), unsure), (("x",), (1,), sure)]
    plain, strict = (report_fields(measure(Tally.of(outcomes), "ab", Terms(min_score=x))) for x in (0, 0.5))
    assert (plain["accuracy"], plain["out_of_scope"], plain["confusion"][2]) == (4 / 6, 2, [1, 1, 0])
    assert (strict["accuracy"], strict["confusion"]) == (4 / 6, [[3, 0, 0], [0, 0, 1], [0, 1, 1]])
    level = {"coverage": 4 / 6, "accuracy": 3 / 4, "in_scope_coverage": 3 / 4, "out_of_scope_turned_away": 1}
    assert strict["at_min_score"] == plain["coverage"][1] == {"min_score": 0.5} | level
    assert set(strict) <= set(JSON_KEYS)


def test_with_many_classes_the_text_is_a_screenful_and_json_has_everything(work):
    truth = np.arange(20_000) // 2 * 97
    answers = np.where(np.arange(20_000) % 1000 == 0, 97, truth)
    report = measure(single(truth, answers), [f"c{number}" for number in range(1_000_000)], Terms())
    assert len(list(report_lines(report))) < 35
    fields = json.loads(json_line(report_fields(report)))
    assert (len(fields["classes"]), len(fields["confusions"]), "confusion" in fields) == (10_000, 20, False)
    assert fields["confusions"][0] == {"true": "c0", "predicted": "c97", "rows": 1}
    assert [report.confusion.names[label] for label in report.confusion.most_confused(2)] == ["c0", "c97"]


def test_any_label_can_be_drawn(work):
    Plot("matrix.svg").confusion(measure(single([0, 1], [0, 0]), ["a\ud800", "$x^$\0"], Terms()))
    assert "<!-- a? -->" in Path("matrix.svg").read_text()
