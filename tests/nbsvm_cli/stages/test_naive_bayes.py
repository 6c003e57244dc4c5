import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from sklearn.naive_bayes import MultinomialNB


@pytest.mark.parametrize("labels", [(0, 1, 1), (-1, 1), (3, 1, 2, 2)])
def test_answers_and_probabilities_are_scikit_learns(nbsvm, make_svmlight, dense, labels):
    truth, rows = dense(Path(make_svmlight("data", labels)).read_text(), 40)
    test = dense(Path(make_svmlight("test", labels, features=45, seed=1)).read_text(), 45)[1][:, :40]
    peer = MultinomialNB(alpha=0.5).fit(rows, truth)
    nbsvm("train", "--mnb", "--alpha", 0.5, "data", "model")
    table = np.loadtxt(nbsvm("predict", "--scores", "test", "model").splitlines())
    assert table[:, 0].tolist() == peer.predict(test).tolist()
    joint = peer.predict_joint_log_proba(test)
    assert table[:, 1:] == pytest.approx(np.diff(joint) if joint.shape[1] == 2 else joint)
    if shutil.which("liblinear-predict"):
        subprocess.run(["liblinear-predict", "-q", "test", "model", "out"], check=True)
        assert np.loadtxt("out").tolist() == table[:, 0].tolist()


def test_explain_lists_what_sets_a_class_apart(nbsvm):
    nbsvm("train", "--mnb", "-o", "model", input="1 1:2 4:9\n2 2:2 4:9\n3 3:2 4:9\n")
    assert [line.split()[:2] for line in nbsvm("explain", "model", "--top", 1).splitlines()[1:]] == [
        [label, label] for label in "123"
    ]


@pytest.mark.parametrize(
    ("command", "rows", "cause"),
    [
        ("train --mnb", "0 1:1\n1 2:-1\n", "<stdin>:2: value -1 is negative"),
        ("train --mnb", "1 1:1\n", "only one class"),
        ("train --mnb", "0\n1\n", "no row has a feature"),
        ("train --mnb -c 2", "", "-c does not apply"),
        ("train --alpha 2", "", "is for --mnb"),
        ("model-modif 0.5 model", "", "train --mnb"),
    ],
)
def test_what_naive_bayes_cannot_take_is_refused(nbsvm, command, rows, cause):
    nbsvm("train", "--mnb", "-o", "model", input="0 1:1\n1 2:1\n")
    assert cause in nbsvm.fails(*command.split(), input=rows)
