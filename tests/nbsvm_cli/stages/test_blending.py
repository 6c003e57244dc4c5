import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose


def write(**files):
    """Write each file with tabs for its spaces, and return their names."""
    for name, text in files.items():
        Path(name).write_text(text.replace(" ", "\t"))
    return list(files)


def test_two_classes_are_answered_by_the_sign_of_the_sum(nbsvm):
    files = write(a="spam 1\nham -1\nspam 0\n", b="ham -1.5\nham -2\nham 0\n")
    assert nbsvm("blend", *files) == "ham\t-0.5\nham\t-3\nspam\t0\n"
    assert nbsvm("blend", *files, "--weights", "2,1") == "spam\t0.5\nham\t-4\nspam\t0\n"


def test_columns_are_matched_by_class_in_each_fold(nbsvm):
    files = write(
        a="x 3 2 1 #x,y,z\n" + "w 4 1 2 3 #w,x,y,z\n" + "y 2\n",
        b="y 0 2 0 #z,y,x\n" + "z 1 2 5 #x,y,z\n" + "z 1 0 9 #x,y,z\n",
    )
    lines = nbsvm("blend", *files).replace("\t", " ").splitlines()
    assert lines == ["y 3 4 1 #x,y,z", "z 5 2 4 8 #w,x,y,z", "z -1 2 7 #x,y,z"]


def test_files_of_many_blocks_stay_in_step(nbsvm):
    scores = np.random.default_rng(0).normal(size=(2, 60_000))
    for name, values in (("long", scores[0]), ("short", scores[1].round(2))):
        Path(name).write_text("".join(f"{1 if value > 0 else -1}\t{value}\n" for value in values.tolist()))
    assert_allclose(np.loadtxt(nbsvm("blend", "long", "short").splitlines())[:, 1], scores[0] + scores[1].round(2))


@pytest.mark.parametrize("solver", [1, 4])
@pytest.mark.parametrize("labels", [["a,b", "c\\", "#d %e"], ["no", "100%"]])
def test_a_system_blended_with_itself_keeps_its_answers(labels, solver, nbsvm):
    Path("text.tsv").write_text("".join(f"{label}\tword{n} {row}\n" for row in "pqr" for n, label in enumerate(labels)))
    nbsvm("vectorize", "text.tsv", "--save-vocab", "vocab", "-o", "data")
    nbsvm("train", "-s", solver, "data", "model")
    nbsvm("predict", "--scores", "--names", "vocab", "data", "model", "scores")
    nbsvm("blend", "scores", "scores", "--weights", ".5,.5", "-o", "blend")
    assert json.loads(nbsvm("evaluate", "--answers", "blend", "text.tsv", "--json"))["accuracy"] == 1
    if len(labels) > 2:
        assert Path("blend").read_text() == Path("scores").read_text()


def test_line_ends_and_blank_lines_do_not_matter(nbsvm):
    (clean,) = write(a="x 3 2 1 #x,y,z\ny 1 2 1 #x,y,z\n")
    saved = b"\xef\xbb\xbfx\t3\t2\t1\t#x,y,z\r\n\r\ny\t1\t2\t1\t#x,y,z"
    assert nbsvm("blend", clean, "-", input=saved) == nbsvm("blend", clean, clean)


@pytest.mark.parametrize(
    ("other", "options", "cause"),
    [
        ("1 2\n", [], "b: it ends after 1 rows, and a has more"),
        ("", [], "b: no rows"),
        ("1\n0\n", [], "b:1: '1' is not an answer and its scores"),
        ("1 2\n0 nan\n", [], "b:2: 'nan' is not finite"),
        ("1 0.9\n0 0.8\n", [], "do not follow the sign"),
        ("spam 1\nham -1\n", [], "all with --names or all without"),
        ("0 1\n1 -1\n", [], "are not those of a"),
        ("1 1 2 0\n0 2 1 0\n", [], "do not say which class they are"),
        ("1 1e308\n0 -1\n", ["--weights", "1,9"], "overflows"),
        ("1 2\n0 -1\n", ["--weights", "1"], "Give one for each"),
        *(("1 2\n0 -1\n", ["--weights", text], "is not a list") for text in ("1,-1", "0,0", "1,nan", "a,b")),
    ],
)
def test_scores_that_cannot_be_added_are_refused(other, options, cause, nbsvm):
    assert cause in nbsvm.fails("blend", *write(a="1 1\n0 -1\n", b=other), *options, "-o", "out")
    assert not Path("out").exists()


def simulate(name, n_rows, n_classes, seed):
    """Write labelled rows, and the scores of a good system with a bias and of a loud one that knows nothing."""
    random = np.random.default_rng(seed)
    truth = random.integers(0, n_classes, n_rows)
    Path(name).write_text("".join(f"{label} 1:1\n" for label in truth))
    good = 2.5 * np.eye(n_classes)[truth] + random.normal(size=(n_rows, n_classes)) + 3 * np.eye(n_classes)[0]
    for system, table in (("good", good), ("noise", random.normal(0, 20, good.shape))):
        end = "\t#" + ",".join(map(str, range(n_classes))) if n_classes > 2 else ""
        cells = (table if n_classes > 2 else np.diff(table)).astype(str)
        lines = (
            "\t".join([str(best), *row]) + f"{end}\n" for best, row in zip(table.argmax(axis=1), cells, strict=True)
        )
        Path(f"{name}.{system}").write_text("".join(lines))
    return [f"{name}.good", f"{name}.noise"]


def accuracy(nbsvm, answers, data):
    return json.loads(nbsvm("evaluate", "--answers", "-", data, "--json", input=answers))["accuracy"]


@pytest.mark.parametrize("n_classes", [2, 3])
def test_learning_drops_the_noise_and_the_bias(n_classes, nbsvm):
    test, (good, noise) = simulate("test", 500, n_classes, 0), simulate("valid", 500, n_classes, 1)
    result = nbsvm.run("blend", *test, "--learn", "valid", "--validation", good, "--validation", noise)
    weights = list(map(float, result.stderr.removeprefix("Learnt weights:").split(",")))
    assert weights[0] > 20 * weights[1] >= 0
    assert accuracy(nbsvm, result.stdout, "test") > 0.9 > 0.75 > accuracy(nbsvm, Path(test[0]).read_text(), "test")
    assert accuracy(nbsvm, nbsvm("blend", *test, "--learn", "test"), "test") > 0.9


def test_without_validation_no_row_is_blended_by_weights_that_saw_its_label(nbsvm):
    """Forty systems of noise can fit 60 labels, but cannot foretell them."""
    random = np.random.default_rng(0)
    Path("data").write_text("0 1:1\n1 1:1\n" * 30)
    files = write(**{f"s{n}": "".join(f"{int(x > 0)} {x}\n" for x in random.normal(size=60)) for n in range(40)})
    in_sample = nbsvm("blend", *files, "--learn", "data", *(f"--validation={name}" for name in files))
    assert (
        accuracy(nbsvm, nbsvm("blend", *files, "--learn", "data"), "data") < 0.65 < accuracy(nbsvm, in_sample, "data")
    )


def test_a_class_that_no_system_answers_can_be_learnt(nbsvm):
    Path("data.tsv").write_text("ham\tx\nspam\ty\n" * 20)
    files = write(a="ham -3\nham -1\n" * 20)
    assert nbsvm("blend", *files, "--learn", "data.tsv").split()[::2] == ["ham", "spam"] * 20


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        ("1 1:1\n", [], "a: it has 2 rows of scores, but data has 1 rows"),
        ("1 1:1\n1 1:1\n", [], "a few rows each of two classes"),
        ("no\tx\nyes\ty\n", [], "give --names"),
        ("1 1:1\n0 1:1\n", ["--weights", "1"], "not both"),
        ("1 1:1\n0 1:1\n", ["--validation", "a", "--validation", "a"], "Give one for each"),
    ],
)
def test_rows_that_cannot_be_learnt_from_are_refused(data, options, cause, nbsvm):
    Path("data").write_text(data)
    assert cause in nbsvm.fails("blend", *write(a="1 1\n0 -1\n"), "--learn", "data", *options)


def test_learnt_offsets_do_not_overrule_rows_with_small_scores(nbsvm):
    """The system is always right, but on the rare classes its scores are small, as they are for short texts."""
    Path("data").write_text(("0 1:1\n" * 8 + "1 1:1\n2 1:1\n") * 30)
    rows = ["0 .01 0 0"] * 7 + ["0 100 0 0", "1 0 .01 0", "2 0 0 .01"]
    files = write(a="".join(f"{row} #0,1,2\n" for row in rows) * 30)
    for options in ([], ["--validation", "a"]):
        assert accuracy(nbsvm, nbsvm("blend", *files, "--learn", "data", *options), "data") == 1
