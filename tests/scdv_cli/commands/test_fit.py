import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

QUICK = ("--dim", 8, "--clusters", 3, "--epochs", 3, "--threads", 1)
QUICK_SVD = ("--dim", 8, "--clusters", 3, "--architecture", "svd")
needs_gensim = pytest.mark.skipif(not find_spec("gensim"), reason="needs gensim")


@pytest.mark.parametrize("options", [pytest.param((), marks=needs_gensim), ("--architecture", "svd")])
def test_defaults_classify_a_tiny_corpus_from_stdin(files, nbsvm, options):
    rows = (files / "train.tsv").read_text().splitlines(keepends=True)
    result = nbsvm.run("scdv-fit", "-o", "m", "--threads", 1, *options, input="".join(rows[:60]))
    assert "<stdin>: only 21 words have a vector, so there are 21 clusters, not 60" in result.stderr
    nbsvm("train", "-q", "-", "svm", input=nbsvm("scdv-transform", "m", input="".join(rows[:60])))
    test = nbsvm("scdv-transform", "m", input="".join(rows[60:]))
    answers = nbsvm("predict", "-q", "--names", "m", "-", "svm", input=test).split()
    assert sum(row.startswith(answer) for row, answer in zip(rows[60:], answers, strict=True)) >= 27


def test_only_word2vec_needs_gensim(files, nbsvm, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    nbsvm("scdv-fit", "train.tsv", "-o", "a", *QUICK_SVD)
    message = nbsvm.fails("scdv-fit", "train.tsv", "-o", "b")
    assert "word2vec needs gensim" in message and "--architecture svd" in message


@needs_gensim
@pytest.mark.parametrize("architecture", ["cbow", "skipgram", "svd"])
def test_a_seed_gives_one_model_on_any_number_of_threads(files, nbsvm, architecture):
    for name, seed, threads in (("a", 0, 1), ("b", 0, 3), ("c", 1, 1)):
        options = "--seed", seed, "--threads", threads, "--architecture", architecture
        nbsvm("scdv-fit", "train.tsv", "-o", name, "--dim", 8, "--clusters", 3, *options)
    assert (files / "a").read_bytes() == (files / "b").read_bytes() != (files / "c").read_bytes()


@needs_gensim
def test_fit_with_scdv_features_repeats_on_any_number_of_threads(files, nbsvm):
    for name, threads in (("a", 1), ("b", 3)):
        nbsvm("fit", "train.tsv", "--features", "scdv", "-o", name, "--dim", 8, "--clusters", 3, "--threads", threads)
    assert (files / "a").read_bytes() == (files / "b").read_bytes()


@pytest.mark.parametrize(
    ("name", "options"), [pytest.param("saved.vec", QUICK, marks=needs_gensim), ("saved.bin", QUICK_SVD)]
)
def test_saved_vectors_give_the_same_model_on_any_thread_count(files, nbsvm, name, options):
    (files / "more.txt").write_text("galaxy moon\n" * 9)
    nbsvm("scdv-fit", "train.tsv", "-o", "a", "--save-vectors", name, "--unlabelled", "more.txt", *options)
    nbsvm("scdv-fit", "train.tsv", "-o", "b", "--vectors", name, "--clusters", 3, "--threads", 3)
    assert (files / "a").read_bytes() == (files / "b").read_bytes()
    assert ":" in nbsvm("scdv-transform", "b", input="galaxy\n")


@needs_gensim
@pytest.mark.parametrize("preset", ["paper", "blog"])
def test_presets_run(files, nbsvm, preset):
    nbsvm("scdv-fit", "train.tsv", "-o", "m", "--preset", preset, *QUICK)
    assert len(nbsvm("scdv-clusters", "m").splitlines()) == 1 + 3


def test_cased_vectors_serve_lower_case_tokens(work, nbsvm):
    (work / "v").write_text("Paris 1 0\nRome 1 0\nrome 0 1\nnew york 1 1\n")
    nbsvm("scdv-fit", "--vectors", "v", "--clusters", 1, "--scale", "raw", "-o", "m", input="paris\nrome\n")
    assert nbsvm("scdv-transform", "m", input="PARIS\nRome\nnew york\n") == "0 1:1\n0 2:1\n0\n"


def test_japanese_is_cut_into_words_or_advised_to_be(work, nbsvm):
    text = "映画を見ました。\n面白い映画です。\n"
    assert "--tokens ja" in nbsvm.run("scdv-fit", "-o", "m", *QUICK_SVD, input=text).stderr
    assert nbsvm.run("scdv-fit", "-o", "m", "--tokens", "ja", *QUICK_SVD, input=text).stderr == ""
    assert "映画" in nbsvm("scdv-clusters", "m").split()
    assert ":" in nbsvm("scdv-transform", "m", input="その映画\n")


@pytest.mark.parametrize(
    ("source", "idle"), [("--vectors words.vec", "--window, --min-count."), ("--architecture svd", "--window.")]
)
def test_options_that_the_vectors_source_ignores_draw_a_warning(files, nbsvm, source, idle):
    result = nbsvm.run("scdv-fit", "train.tsv", "-o", "m", *source.split(), "--min-count", 2, "--window", 3)
    assert result.exit_code == 0 and f"no effect: {idle}" in result.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--sparsity 4", "--sparsity"),
        ("--sparsity nan", "--sparsity"),
        ("--window 0", "--window"),
        ("--negative 0", "--negative"),
        ("--dim 10000 --clusters 10000", "over the limit"),
        ("--vectors words.vec --clusters 22", "only 21 have a vector"),
        ("--vectors words.vec --dim 6", "5 dimensions, not 6"),
        ("--vectors words.vec --min-df 91", "no word with a vector is in at least 91"),
        ("--vectors other.vec", "a vector for no word"),
        ("--vectors missing.vec", "missing.vec: cannot read"),
        ("--unlabelled latin1.txt", "latin1.txt:2: "),
        ("--save-vectors no/such/folder", "folder does not exist"),
    ],
)
def test_refusal_names_the_cause_and_keeps_the_old_model(files, nbsvm, options, message, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models", None)  # each refusal comes before the slow stage
    (files / "m").write_text("old")
    (files / "other.vec").write_text("zzz 1 2\n")
    (files / "latin1.txt").write_bytes(b"fine\ncaf\xe9\n")
    assert message in nbsvm.fails("scdv-fit", "train.tsv", "-o", "m", *options.split())
    assert (files / "m").read_text() == "old"


def test_unlabelled_text_is_not_read_by_the_training_files_columns(nbsvm):
    Path("train.csv").write_text("body,team\ngood film,x\nbad film,y\n")
    Path("more.txt").write_text("another line\n")
    columns = ["--text", "body", "--label", "team"]
    files = ["--unlabelled", "more.txt", "--save-vectors", "w.vec", "-o", "m"]
    nbsvm("scdv-fit", "train.csv", *columns, *files, *QUICK_SVD)
    words = {line.split()[0] for line in Path("w.vec").read_text().splitlines()[1:]}
    assert words == {"good", "bad", "film", "another", "line"}


def test_a_warning_under_fit_names_the_training_file(files, nbsvm):
    result = nbsvm.run("fit", "train.tsv", "--features", "scdv", "--architecture", "svd", "--dim", 8, "-o", "m")
    assert "train.tsv: only 21 words have a vector" in result.stderr
