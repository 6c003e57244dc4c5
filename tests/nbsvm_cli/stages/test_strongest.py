import subprocess

import pytest


def table(text):
    return [tuple(line.split("\t")) for line in text.splitlines()[1:]]


def test_worked_answers(nbsvm, work, cases):
    """The weights are 3, -1 and -2, and speak for the model's first label."""
    listed = table(nbsvm("explain", cases / "clean.model"))
    assert listed == [("-1", "3", "2.000000"), ("-1", "2", "1.000000"), ("1", "1", "3.000000")]
    (work / "lcr").write_text("1\t0.5\n3\t-2\n")
    listed = table(nbsvm("explain", cases / "clean.model", "--lcr", "lcr", "--top", 1))
    assert listed == [("1", "3", "4.000000")]


@pytest.mark.parametrize("kept", [("bug", "billing"), ("billing", "bug", "feature")])
def test_a_weight_is_the_score_of_the_named_word_alone(nbsvm, work, tickets, kept):
    lines = (work / tickets).read_text().splitlines(keepends=True)
    rows = "".join(line for label in kept for line in lines if line.startswith(label))
    nbsvm("vectorize", "--save-vocab", "vocab", "-o", "data", input=rows)
    nbsvm("calc-lcr", 1, "data", "-o", "lcr")
    nbsvm("train", "--lcr", "lcr", "--norm", "none", "data", "model")
    options = ("--names", "vocab", "--lcr", "lcr", "--beta", 0.25)
    listed = table(nbsvm("explain", "model", *options, "--top", 2, "--html", "page.html"))
    assert [label for label, _, _ in listed] == sorted(2 * kept)
    for label, word, weight in listed:
        row = nbsvm("vectorize", "--vocab", "vocab", input=f"{word}\n")
        answer, *scores = nbsvm("predict", "--scores", *options, "-", "model", input=row).partition("#")[0].split()
        best = max(map(float, scores)) if len(scores) > 1 else abs(float(scores[0]))
        assert (answer, best) == (label, pytest.approx(float(weight), abs=1e-6))
        assert f"<td>{word}</td>" in (work / "page.html").read_text()
    assert "--lcr" in nbsvm.fails("explain", "model", "--names", "vocab")


def test_a_model_of_data2lcr_rows_asks_for_the_ratios(nbsvm, tickets, work):
    rows = "".join(line for line in (work / tickets).read_text().splitlines(True) if line.startswith("b"))
    nbsvm("vectorize", "--save-vocab", "vocab", "-o", "data", input=rows)
    nbsvm("calc-lcr", 1, "data", "-o", "lcr")
    nbsvm("train", "-o", "model", input=nbsvm("data2lcr", "lcr", "data"))
    assert "--lcr" in nbsvm.run("explain", "model").stderr
    assert nbsvm.run("explain", "model", "--lcr", "lcr").stderr == ""


def test_a_smaller_vocabulary_and_text_are_refused(nbsvm, cases, tickets):
    nbsvm("vectorize", tickets, "--save-vocab", "vocab", "--max-features", 2)
    assert "3 features" in nbsvm.fails("explain", cases / "clean.model", "--names", "vocab")
    assert "liblinear model" in nbsvm.fails("explain", cases / "clean.model", tickets)


def test_explain_leaves_a_loops_stdin_alone(nbsvm, installed, tickets):
    nbsvm("fit", tickets, "-o", "model")
    loop = "printf '1\\n2\\n' | while read top; do nbsvm explain model --top $top | wc -l; done"
    assert subprocess.check_output(["bash", "-c", loop], text=True).split() == ["4", "7"]
