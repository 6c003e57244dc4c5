"""The matrix, the solver and the stored weights, against scikit-learn's liblinear on a plain matrix."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.svm import LinearSVC

from nbsvm_cli.classifier.features.member import Batch
from nbsvm_cli.classifier.features.protocol import Context
from nbsvm_cli.classifier.recipe import MemberSettings, Plan, Recipe
from nbsvm_cli.classifier.shortlists.scope import EveryClass
from nbsvm_cli.classifier.training import svm
from nbsvm_cli.classifier.training.fitting import FitJob, fit
from nbsvm_cli.classifier.training.split import Split
from nbsvm_cli.classifier.training.steps import extract_features
from nbsvm_cli.classifier.training.task import task_of

MEMBERS = [MemberSettings.of(norm=norm, alpha=0.5, cost=0.7, beta=0.35) for norm in ("before", "after", "none")]
MEMBERS.append(MemberSettings.of("tfidf", cost=2, beta=1.0))


def obvious_scores(member, texts, positive, others, min_df=1):
    """Return the other texts' scores, from a vocabulary of `texts` alone. Unknown n-grams count in a row's length."""
    counts = CountVectorizer(token_pattern=r"\S+", ngram_range=(1, 2), dtype=float).fit_transform([*texts, *others])
    counts, n = counts.toarray(), len(texts)
    present = (counts > 0) * 1.0
    known = present[:n].sum(axis=0) >= min_df
    if member.features == "tfidf":
        idf = np.log((1 + n) / (1 + present[:n].sum(axis=0) * known)) + 1
        idf[~known] *= 1.4
        x = present * (1 + np.log(np.maximum(counts, 1))) * idf
        x = (x / np.linalg.norm(x, axis=1, keepdims=True))[:, known]
    else:
        p, q = (member.alpha + present[:n][side][:, known].sum(axis=0) for side in (positive, ~positive))
        x = present[:, known] * np.log((p / p.sum()) / (q / q.sum()))
        unknown = present[:, ~known].sum(axis=1) * np.log(1 + 1 / member.alpha) ** 2
        lengths = {"before": present.sum(axis=1), "after": np.square(x).sum(axis=1) + unknown, "none": np.ones(len(x))}
        x /= np.sqrt(lengths[member.norm])[:, None]
    model = LinearSVC(C=member.cost, tol=1e-9, dual=False, max_iter=10_000).fit(x[:n], positive)
    weights = (1 - member.beta) * np.abs(model.coef_[0]).mean() + member.beta * model.coef_[0]
    return x[n:] @ weights + member.beta * model.intercept_[0]


def first_fold(corpus, member, min_df=1):
    """Return the first fold's held-out scores for the last class, and what they should be."""
    recipe = Recipe((member,), min_df=min_df)
    task, texts = task_of(corpus, recipe)
    (features,) = extract_features(texts, task, [member], Context(recipe, 1, {})).values()
    split, stop = Split(task, EveryClass(task), recipe, 1, task.folds[0]), task.folds[0].stop
    naive, margins = features.train(member, split, None).scores[:, :, -1]
    positive = task.target.truth.indices == len(corpus.classes) - 1
    expected = obvious_scores(member, texts[stop:], positive[stop:], texts[:stop], min_df)
    return (1 - member.beta) * naive + member.beta * margins, expected


@pytest.fixture
def exact(monkeypatch):
    monkeypatch.setattr(svm, "TOLERANCE", 1e-9)


@pytest.mark.parametrize("min_df", [1, 2])
@pytest.mark.parametrize("member", MEMBERS, ids=str)
def test_held_out_scores_equal_those_of_a_model_that_never_saw_the_rows(member, min_df, rows, corpus_of, exact):
    assert_allclose(*first_fold(corpus_of(rows(150)), member, min_df), atol=2e-3)


def test_the_default_tolerance_leaves_scores_close_to_the_optimum(rows, corpus_of):
    assert_allclose(*first_fold(corpus_of(rows(1000, classes=2)), MEMBERS[0]), atol=0.05)


@pytest.mark.parametrize("cost", [0.001, 1, 30])
def test_many_rows_leave_no_shift_in_the_scores_whatever_rows_come_last(cost, rows, corpus_of, monkeypatch):
    monkeypatch.setattr(svm, "MANY_ROWS", 500)
    for seed in range(4):
        member = MEMBERS[0]._replace(cost=cost, beta=1.0)
        found, expected = first_fold(corpus_of(rows(1500, classes=2, seed=seed)), member)
        assert abs(np.mean(found - expected)) < 0.05 * expected.std()
        assert np.corrcoef(found, expected)[0, 1] > 0.99


@pytest.mark.parametrize("classes", [2, 3, 12])
@pytest.mark.parametrize("members", [*([member] for member in MEMBERS), [*MEMBERS, MEMBERS[0]._replace(alpha=2.0)]])
def test_a_model_scores_new_text_as_the_definition_does_before_its_bias(members, classes, rows, corpus_of, exact):
    corpus, others = corpus_of(rows(150, classes)), [text for _, text in rows(20, classes, seed=1)]
    recipe = Recipe(tuple(member._replace(weight=1.0) for member in members))
    (member,) = fit(FitJob(Plan(recipe)), corpus, 1).members
    scores = member.scores(Batch(others))[:, -1]
    positive = np.array([labels == (classes - 1,) for labels in corpus.labels])
    expected = sum(obvious_scores(member, corpus.texts, positive, others) for member in members)
    assert_allclose(scores - scores.mean(), expected - expected.mean(), atol=2e-3 * len(members))


def test_beta_0_of_tfidf_is_the_nearest_centroid(rows, corpus_of):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.preprocessing import normalize

    corpus, member = corpus_of(rows(90)), MemberSettings.of("tfidf", beta=0.0)
    x = (
        TfidfVectorizer(token_pattern=r"\S+", ngram_range=(1, 2), sublinear_tf=True)
        .fit_transform(corpus.texts)
        .toarray()
    )
    labels = np.ravel(corpus.labels)
    centroids = normalize([x[labels == label].sum(axis=0) for label in range(3)]) * 30**svm.CENTROID_POWER
    (trained,) = fit(FitJob(Plan(Recipe((member,)))), corpus, 1).members
    assert_allclose(trained.scores(Batch(corpus.texts)), x @ centroids.T, atol=1e-5)


def test_a_solver_that_runs_out_of_passes_says_so(nbsvm, rows, tsv, monkeypatch):
    assert "ran out" not in nbsvm.run("fit", tsv(rows(90)), "-o", "model").stderr
    monkeypatch.setattr(svm, "MOST_PASSES", 1)
    assert "ran out" in nbsvm.run("fit", tsv(rows(90)), "--ngrams", 1, "-c", 1000, "-o", "model").stderr


@pytest.mark.parametrize("count", [3, 4])
def test_equal_weights_count_as_1_however_large(count, rows, corpus_of):
    corpus = corpus_of(rows(count))._replace(weights=np.full(count, 1e308))
    assert task_of(corpus, Recipe())[0].counts.tolist() == [1] * count
