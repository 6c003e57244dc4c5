import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import nbsvm_cli
from nbsvm_cli.classifier.summary import summary
from nbsvm_cli.core import parallel
from nbsvm_cli.core.blas import one_blas_thread


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_the_model_does_not_depend_on_the_callers_blas_threads(rows, work):
    labels, texts = zip(*rows(1200, 120), strict=True)
    for threads in (1, 2):
        with threadpool_limits(threads):
            nbsvm_cli.fit(texts, labels, ngrams=1).save(work / str(threads))
    assert (work / "1").read_bytes() == (work / "2").read_bytes()


@pytest.mark.parametrize(("threads", "spread"), [(1, False), (3, True)])
def test_many_texts_get_their_single_answers_on_the_threads_asked_for(rows, work, monkeypatch, threads, spread):
    labels, texts = zip(*rows(300), strict=True)
    fitted = nbsvm_cli.fit(texts, labels, threads=threads)
    fitted.save(work / "model")
    expected = [fitted.predict([text], scores=True)[0] for text in texts]
    submitted, submit = [], parallel._submit
    monkeypatch.setattr(parallel, "_submit", lambda *job: submitted.append(job) or submit(*job))
    monkeypatch.setattr("nbsvm_cli.text.tokens.BATCH_CHARACTERS", 500)
    for model in (fitted, nbsvm_cli.load(work / "model", threads=threads)):
        submitted.clear()
        assert model.predict(texts, scores=True) == expected
        assert bool(submitted) == spread
    with pytest.raises(ValueError, match="threads"):
        nbsvm_cli.load(work / "model", threads=0)


def test_overlapping_fits_keep_one_blas_thread_and_then_give_the_others_back():
    with threadpool_limits(2):
        before, first, second = blas_threads(), one_blas_thread(), one_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert blas_threads() <= {1}
        second.__exit__(None, None, None)
        assert blas_threads() == before


@pytest.mark.filterwarnings("ignore:the solver ran out")
def test_weights_of_any_size_give_finite_probabilities(rows):
    labels, texts = zip(*rows(60), strict=True)
    model = nbsvm_cli.fit(texts, labels, np.logspace(-200, 200, 60))
    assert model.predict_proba(texts).sum(axis=1) == pytest.approx(1)


def test_weights_that_leave_one_class_are_refused():
    with pytest.raises(nbsvm_cli.errors.InputError, match="only one class has rows whose weight"):
        nbsvm_cli.fit(["good", "fine", "bad"], ["a", "a", "b"], [1, 1, 0])


def test_one_group_gives_a_warning_no_held_out_score_and_no_search(rows):
    labels, texts = zip(*rows(200), strict=True)
    with pytest.warns(match="not calibrated"):
        plain, tuned = (nbsvm_cli.fit(texts, labels, groups=["one"] * 200, tune=tune) for tune in (False, True))
    assert plain.metadata.held_out_score is None and "nothing held out" in summary(plain)
    assert tuned.metadata.options == plain.metadata.options


def test_too_few_rows_to_tune_still_get_the_settings_given(rows):
    labels, texts = zip(*rows(30), strict=True)
    model = nbsvm_cli.fit(texts, labels, tune=True, features="tfidf", ngrams=1)
    assert model.metadata.options[:4] == ["--features", "tfidf", "--ngrams", "1"]


def test_a_tuned_model_of_few_features_is_made_again_by_its_options(rows, work):
    labels, texts = zip(*rows(200), strict=True)
    nbsvm_cli.fit(texts, labels, tune=True, max_features=60, ngrams=1).save(work / "tuned")
    nbsvm_cli.fit(texts, labels, like=str(work / "tuned")).save(work / "again")
    assert (work / "tuned").read_bytes() == (work / "again").read_bytes()


def test_a_blends_order_does_not_change_its_shortlists():
    texts, labels = [f"item w{row % 310} v{row % 7}" for row in range(620)], [row % 310 for row in range(620)]
    blend = ["ngrams=0,chars=2:3", "ngrams=1"]
    one, other = (nbsvm_cli.fit(texts, labels, blend=order).predict_proba(texts[:9]) for order in (blend, blend[::-1]))
    assert one == pytest.approx(other, abs=1e-4)


@pytest.mark.parametrize("reading", [{"label_sep": 1}, {"text": [[]]}, {"text": 2}, {"encoding": "x"}])
def test_stored_reading_options_that_cannot_be_are_a_damaged_file(reading, work):
    model = nbsvm_cli.fit(["good", "bad"], ["a", "b"])
    model.metadata = model.metadata._replace(reading=reading)
    model.save(work / "model")
    with pytest.raises(nbsvm_cli.errors.InputError, match="damaged"):
        nbsvm_cli.load(work / "model")


def test_like_leaves_out_the_options_of_a_kind_that_is_replaced(root):
    earlier = str(root / "tests" / "stored" / "version2-scdv.model")
    model = nbsvm_cli.fit(["good", "bad"], ["a", "b"], like=earlier, features="nb")
    assert "--dim" in nbsvm_cli.load(earlier).metadata.options and "--dim" not in model.metadata.options


def test_a_member_at_beta_0_stores_no_weights_of_the_svm():
    texts, labels = [f"w{row % 12} x{row}" for row in range(48)], [row % 12 for row in range(48)]
    model = nbsvm_cli.fit(texts, labels, features="tfidf", ngrams=1, beta=0)
    assert model.describe()[0]["weights"] == 12 + 48  # each word is in one class's centroid
