"""The merged matrix and the solver, against scikit-learn's liblinear on a plain matrix."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from nbsvm_cli.classifier.features.matrix import Counted
from nbsvm_cli.classifier.recipe import Member, Recipe
from nbsvm_cli.classifier.training import learning
from nbsvm_cli.classifier.training.fitting import fit
from nbsvm_cli.classifier.training.learning import Split, at_beta, beta_of
from nbsvm_cli.classifier.training.task import Task

MEMBERS = [Member(norm=norm, alpha=0.5, cost=0.7) for norm in ("before", "after", "none")] + [Member("tfidf", cost=2)]


def obvious_scores(member, texts, positive, others, min_df=1):
    """Return the other texts' scores, from a vocabulary of `texts` alone, as the design defines them."""
    cutting = {"token_pattern": r"\S+", "ngram_range": (1, 2), "min_df": min_df}
    svm = LinearSVC(C=member.cost, tol=1e-9, dual=False, max_iter=10_000)
    if member.features == "tfidf":
        words = TfidfVectorizer(sublinear_tf=True, **cutting).fit(texts)
        return svm.fit(words.transform(texts), positive).decision_function(words.transform(others))
    words = CountVectorizer(binary=True, dtype=float, **cutting).fit(texts)
    seen = words.transform(texts).toarray()
    p, q = member.alpha + seen[positive].sum(axis=0), member.alpha + seen[~positive].sum(axis=0)
    r = np.log((p / p.sum()) / (q / q.sum()))

    def scaled(f):
        return {"before": normalize(f) * r, "after": normalize(f * r), "none": f * r}[member.norm]

    w = svm.fit(scaled(seen), positive).coef_[0]
    mixed = (1 - member.beta) * np.abs(w).mean() + member.beta * w
    return scaled(words.transform(others).toarray()) @ mixed + member.beta * svm.intercept_[0]


@pytest.mark.parametrize("min_df", [1, 2])
@pytest.mark.parametrize("member", MEMBERS, ids=str)
def test_held_out_scores_equal_those_of_a_model_that_never_saw_the_rows(member, min_df, rows, corpus_of, monkeypatch):
    monkeypatch.setattr(learning, "TOLERANCE", 1e-9)
    task = Task(corpus_of(rows(150)), Recipe())
    texts, held, positive = task.corpus.texts, task.folds[0], task.targets[1]
    matrix = Counted(texts, Recipe().ngrams, keep_counts=True, threads=1).matrix(member.kinds, min_df)
    _, scores = Split(matrix, held, min_df=min_df).learn(member, positive, task.row_weights)
    expected = obvious_scores(member, texts[held.stop :], positive[held.stop :], texts[: held.stop], min_df)
    assert_allclose(at_beta(scores, beta_of(member)), expected, atol=2e-3)
    assert (matrix.sizes.max() > 1) == (min_df == 1)


@pytest.mark.parametrize("member", MEMBERS, ids=str)
def test_a_model_scores_new_text_as_the_definition_does_up_to_calibration(member, rows, corpus_of, monkeypatch):
    monkeypatch.setattr(learning, "TOLERANCE", 1e-9)
    corpus = corpus_of(rows(150))
    # Halves of training rows hold n-grams that share a column.
    others = [text for _, text in rows(20, seed=1)] + [text[: len(text) // 2] for text in corpus.texts[:20]]
    logits = fit(corpus, Recipe((member,))).logits(others)
    expected = np.column_stack([obvious_scores(member, corpus.texts, truth, others) for truth in corpus.truth().T])
    logits, expected = logits - logits.mean(axis=0), expected - expected.mean(axis=0)  # less each class's offset
    slope = (logits * expected).sum() / np.square(expected).sum()
    assert slope > 0
    assert_allclose(logits / slope, expected, atol=2e-3)


def test_the_default_tolerance_leaves_scores_close_to_the_optimum(rows, corpus_of):
    task = Task(corpus_of(rows(1000, classes=2)), Recipe())
    texts, held, positive, member = task.corpus.texts, task.folds[0], task.targets[0], Member()
    matrix = Counted(texts, Recipe().ngrams, keep_counts=False, threads=1).matrix(member.kinds, 1)
    _, scores = Split(matrix, held).learn(member, positive, task.row_weights)
    expected = obvious_scores(member, texts[held.stop :], positive[held.stop :], texts[: held.stop])
    assert_allclose(at_beta(scores, member.beta), expected, atol=0.05)
