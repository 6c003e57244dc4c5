import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_svmlight_file
from sklearn.metrics.pairwise import cosine_similarity

from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.formats.svmlight import SvmlightInput
from scdv_cli.loading import load
from scdv_cli.search import search_table


def test_matches_are_those_of_scikit_learns_cosine(fitted, nbsvm):
    (fitted / "queries").write_text("moon and rocket\nsoup goal salt\n")
    nbsvm("scdv-transform", "scdv.model", "queries", "-o", "queries.svm")
    cosines = cosine_similarity(
        *(load_svmlight_file(name, zero_based=False, n_features=20)[0] for name in ("queries.svm", "train.svm"))
    )
    header, *lines = nbsvm("scdv-search", "scdv.model", "train.svm", "queries", "--top", 3).splitlines()
    queries, ranks, rows, similarities, labels = zip(*(line.split("\t") for line in lines), strict=True)
    assert header == "query\trank\trow\tsimilarity\tlabel"
    assert ("".join(queries), "".join(ranks), labels) == ("111222", "123123", ("space",) * 3 + ("food",) * 3)
    assert list(map(int, rows)) == (np.argsort(-cosines)[:, :3] + 1).ravel().tolist()
    assert_allclose(np.array(similarities, float), -np.sort(-cosines)[:, :3].ravel(), atol=1e-5)


def test_blocks_and_threads_change_nothing_and_the_earlier_of_equals_wins(fitted, labelled):
    (fitted / "queries").write_text(labelled[4][1])
    tables = [
        list(search_table(*load("scdv.model")[:2], TextInput(["queries"]), data, 2))
        for data in (SvmlightInput(["train.svm"] * 2), SvmlightInput(["train.svm"] * 2, threads=3, block_bytes=300))
    ]
    assert tables[0][1:] == tables[1][1:] == ["1\t1\t5\t1.00000\tspace", "1\t2\t95\t1.00000\tspace"]


def test_query_without_a_known_word_gets_a_warning_and_no_matches(fitted, nbsvm):
    result = nbsvm.run("scdv-search", "scdv.model", "train.svm", "--top", 1000, input="zzz\nmoon\n")
    assert "query 1 has no known word" in result.stderr
    assert [line[0] for line in result.stdout.splitlines()[1:]] == ["2"] * 90


def test_no_queries_give_the_header(fitted, nbsvm):
    assert len(nbsvm("scdv-search", "scdv.model", "train.svm", input="").splitlines()) == 1


def test_vectors_of_a_wider_model_are_refused(fitted, nbsvm):
    (fitted / "other.svm").write_text("0 1:1\n0 21:1\n")
    assert "other.svm:2: a feature is beyond" in nbsvm.fails("scdv-search", "scdv.model", "other.svm", input="moon\n")


@pytest.mark.parametrize(
    "options",
    ["", "--scale raw --normalize none", "--normalize cluster", "--sparsity 0", "--sparsity 0.6", "--covariance diag"],
)
def test_only_a_models_own_vectors_are_accepted(work, root, nbsvm, options):
    fit = ["scdv-fit", root / "data" / "train.tsv", "--architecture", "svd", "--dim", 8, *options.split()]
    models = {"own": "--clusters 4", "reseeded": "--clusters 4 --seed 1", "narrower": "--clusters 3"}
    for name, own_options in models.items():
        nbsvm(*fit, *own_options.split(), "-o", name)
        nbsvm("scdv-transform", name, root / "data" / "test.tsv", "-o", f"{name}.svm")
    assert len(nbsvm("scdv-search", "own", "own.svm", "--top", 2, input="the\n").splitlines()) == 3
    for other in ("reseeded.svm", "narrower.svm"):
        assert "the vectors of another model" in nbsvm.fails("scdv-search", "own", other, input="the\n")


def test_with_many_clusters_own_vectors_need_no_solving(work, root, nbsvm, monkeypatch):
    text = root / "data" / "train.tsv"
    options = ["--architecture", "svd", "--dim", 20, "--clusters", 20, "--sparsity", 0]
    for seed in (0, 1):
        nbsvm("scdv-fit", text, *options, "--seed", seed, "-o", seed)
    nbsvm("scdv-transform", 0, text, "-o", "vectors")
    assert "cannot add up" in nbsvm.fails("scdv-search", 1, "vectors", input="the\n")
    monkeypatch.delattr("scipy.optimize.nnls")
    assert len(nbsvm("scdv-search", 0, "vectors", "--top", 2, input="the\n").splitlines()) == 3


def test_a_value_that_the_model_would_have_made_zero_is_refused(fitted, nbsvm):
    (fitted / "other.svm").write_text((fitted / "train.svm").read_text() + "0 1:1e-9\n")
    assert "other.svm:91: a value is below" in nbsvm.fails("scdv-search", "scdv.model", "other.svm", input="moon\n")
