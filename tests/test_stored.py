"""Files of every released format version open whole. The files in tests/stored are never made again."""

import pytest

import nbsvm_cli


@pytest.fixture
def stored(root):
    return root / "tests" / "stored"


def test_a_version_1_vocabulary_numbers_its_training_text_as_it_did(nbsvm, stored):
    rows = nbsvm("vectorize", "--vocab", stored / "version1.vocab", input="neg\tbad film\npos\tgood good film\n")
    assert rows == "0 1:1 2:1 3:1 4:1 5:1 6:1 7:1 8:1\n1 1:1 2:1 3:1 4:1 9:2 10:1 11:1 12:2 13:2 14:2\n"


def test_a_version_1_tfidf_vocabulary_keeps_its_tokeniser_and_idf(nbsvm, stored):
    rows = nbsvm("vectorize", "--vocab", stored / "version1-tfidf.vocab", input="neg\tbad film\npos\t映画 CAFÉ\n")
    assert rows == "0 1:0.6053485 2:0.7959605\n1 4:0.5773503 5:0.5773503 6:0.5773503\n"


@pytest.mark.parametrize(
    ("name", "labels", "scores"),
    [
        ("version1.model", ["pos", "neg", "pos"], [0.8012, 0.8564, 0.5184]),
        ("version1-blend.model", ["account", "account", "billing"], [0.4834, 0.4834, 0.9662]),
        ("version1-scdv.model", [["a"], ["b"], ["b", "a"]], [0.7719, 0.7723, 0.5130]),
    ],
)
def test_a_version_1_classifier_answers_as_it_did_when_written(name, labels, scores, stored):
    model, texts = nbsvm_cli.load(stored / name), ["good", "bad", "my refund"]
    assert model.predict(texts) == labels
    assert model.predict_proba(texts).max(axis=1) == pytest.approx(scores, abs=1e-4)


def test_a_version_2_vocabulary_keeps_its_ngrams_and_idf(nbsvm, stored):
    rows = nbsvm("vectorize", "--vocab", stored / "version2.vocab", input="neg\tbad film\npos\tgood good film\n")
    assert rows == "0 1:0.5264054 2:0.5264054 4:0.6676785\n1 2:0.3365367 5:0.7227269 6:0.4268541 7:0.4268541\n"


def test_version_2_files_keep_the_dotted_i_and_the_tatweel_apart_also_when_saved_again(nbsvm, stored):
    rows = "İade\tİADE جمـيل\niade\tiade\n"  # the expected values are what 0.2.0 printed
    vectors = nbsvm("vectorize", "--vocab", stored / "version2-letters.vocab", "--tokens", "word", input=rows)
    assert vectors == "1 1:1 6:1\n0 3:1\n"
    composed = nbsvm("scdv-transform", stored / "version2-letters.scdv", input=rows)
    assert composed == "1 1:0.7098542 2:-0.7043487\n0 3:-0.1583346 4:0.9873855\n"
    nbsvm_cli.load(stored / "version2-letters.model").save("again")
    assert nbsvm("classify", "again", "--scores", input=rows) == "İade\t0.9999572\niade\t0.9999032\n"


@pytest.mark.parametrize("name", ["version1-blend", "version1-scdv", "version2-scdv", "version2-shortlist"])
def test_every_part_of_an_older_classifier_keeps_its_tokens(name, stored):
    texts = ["good w1 refund", "gooـd wـ1 refuـnd"]  # a tatweel was a letter like any other
    plain, stretched = nbsvm_cli.load(stored / f"{name}.model").predict_proba(texts)
    assert abs(plain - stretched).max() > 0.01


def test_a_version_2_scdv_model_composes_as_it_did_when_written(nbsvm, stored):
    assert nbsvm("scdv-transform", stored / "version2.scdv", input="neg\tbad film\n") == "0 3:-0.4486568 4:-0.8937041\n"


@pytest.mark.parametrize(
    ("name", "labels", "scores"),
    [
        ("version2.model", ["pos", "neg", "neg"], [0.9991, 0.9895, 0.998]),
        ("version2-scdv.model", ["pos", "neg", "neg"], [0.9993, 0.9958, 0.9987]),
        ("version2-sparse.model", [["c1"], ["c7"], []], [0.9965, 0.974, 0.0089]),
        ("version2-shortlist.model", ["c1", "c7", "c0"], [1.0, 0.9994, 1.0]),
    ],
)
def test_a_version_2_classifier_answers_as_it_did_when_written(name, labels, scores, stored):
    model, texts = nbsvm_cli.load(stored / name), ["good w1", "bad w7 film", "w0 dull"]
    assert model.predict(texts) == labels
    assert model.predict_proba(texts).max(axis=1) == pytest.approx(scores, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "labels", "scores"),
    [
        ("version2-encoder.model", ["feature", "billing", "bug", "feature"], [0.6574, 0.9992, 0.9818, 0.7801]),
        ("version2-cascade.model", ["billing", "billing", "bug", "feature"], [1.0, 0.8359, 0.8771, 0.5499]),
        ("version2-labels-shortlist.model", [["c129"], ["c1"], ["c7"], ["c0"]], [0.0, 0.4811, 0.6984, 0.4607]),
        ("version2-size.model", ["billing", "billing", "bug", "billing"], [0.3522, 0.8296, 0.7476, 0.7328]),
    ],
)
def test_a_version_2_encoder_cascade_shortlist_or_pruned_model_answers_as_it_did(name, labels, scores, stored):
    pytest.importorskip("tokenizers")
    model = nbsvm_cli.load(stored / name)
    texts = ["bilx bilx", "refund my card w1", "app crashes w7 film", "money broken wish w0"]
    assert model.predict(texts) == labels
    assert model.predict_proba(texts).max(axis=1) == pytest.approx(scores, abs=1e-4)


def test_a_version_2_vocabulary_with_an_encoder_gives_the_vectors_that_it_did(nbsvm, stored):
    pytest.importorskip("tokenizers")
    label, *pairs = nbsvm("vectorize", "--vocab", stored / "version2-encoder.vocab", input="bug\tapp crashes\n").split()
    expected = [-0.054627, 0.967959, -0.062595, -0.003956, -0.118387, 0.090285, -0.177731, 0.048818]
    assert (label, [float(pair.split(":")[1]) for pair in pairs]) == ("1", pytest.approx(expected, abs=1e-5))


@pytest.mark.parametrize("name", ["version1.model", "version1-blend.model", "version1-scdv.model"])
def test_a_version_1_classifier_keeps_its_answers_when_saved_again(name, stored, tmp_path):
    model, texts = nbsvm_cli.load(stored / name), ["good", "bad", "my refund"]
    model.save(tmp_path / "again")
    assert (nbsvm_cli.load(tmp_path / "again").predict_proba(texts) == model.predict_proba(texts)).all()


@pytest.mark.parametrize(
    ("name", "labels", "scores"),
    [
        ("version3.model", ["pos", "neg", "neg"], [0.6926, 0.5036, 0.5109]),
        ("version3-shortlist.model", ["c301", "c1", "c0"], [0.0119, 0.9293, 0.7975]),
    ],
)
def test_a_version_3_classifier_with_frequent_texts_answers_as_it_did_when_written(name, labels, scores, stored):
    model, texts = nbsvm_cli.load(stored / name), ["good", "w7 film", "w0 dull w9"]
    assert model.predict(texts) == labels
    assert model.predict_proba(texts).max(axis=1) == pytest.approx(scores, abs=1e-4)
