"""`fit`: from a corpus and a recipe to a calibrated classifier."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from nbsvm_cli.classifier.corpus import Corpus
from nbsvm_cli.classifier.features.matrix import Counted, Matrix
from nbsvm_cli.classifier.features.parts import NgramPart, ScdvPart, scdv_features
from nbsvm_cli.classifier.metadata import Metadata
from nbsvm_cli.classifier.model import Classifier
from nbsvm_cli.classifier.recipe import Member, Recipe
from nbsvm_cli.classifier.training.learning import Split, at_beta, beta_of
from nbsvm_cli.classifier.training.task import CALIBRATION_ROWS, Task
from nbsvm_cli.core import progress
from nbsvm_cli.core.limits import check_table
from nbsvm_cli.core.parallel import ordered_map
from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.stages.vectorizing import no_ngrams
from nbsvm_cli.text.tokens import batches
from nbsvm_cli.text.vocabulary import Vocabulary


class _Learnt:
    """A member's models of every class on one split. The tables are (n_columns, n_features)."""

    def __init__(self, member: Member, split: Split, width: int, *, keep: bool) -> None:
        self.member, self.split = member, split.prepare(member)
        shape = (width, len(split.sizes) if keep else 0)
        self.effects = np.empty(shape, np.float32)
        self.squares = np.empty(shape, np.float32) if (member.features, member.norm) == ("nb", "after") else None
        self.bias = np.empty(width)
        self.scores = np.empty((len(split.held), width))

    def learn(self, task: Task, column: int) -> None:
        beta = beta_of(self.member)
        solution, scores = self.split.learn(self.member, task.targets[column], task.weights_for(column))
        self.bias[column], self.scores[:, column] = beta * solution.bias, at_beta(scores, beta)
        if self.effects.size:
            self.effects[column] = solution.effects(beta)
            if self.squares is not None:
                self.squares[column] = np.square(solution.scales)


def fit(corpus: Corpus, recipe: Recipe, threads: int = 1, metadata: Metadata | None = None) -> Classifier:
    task = Task(corpus, recipe)
    texts, members = task.corpus.texts, recipe.members
    counted = features = None
    if members[0].features == "scdv":
        features = scdv_features().fit(
            texts, tokens=recipe.tokens, seed=recipe.seed, threads=threads, **dict(recipe.scdv)
        )
        rows = Rows.stack(list(ordered_map(features.transform, batches(texts), threads)))
        matrices = [Matrix.of(rows, features.n_features)]
    else:
        counted = Counted(
            texts, recipe.ngrams, keep_counts=any(m.features == "tfidf" for m in members), threads=threads
        )
        by_kinds = {kinds: counted.matrix(kinds, recipe.min_df) for kinds in {member.kinds for member in members}}
        matrices = [by_kinds[member.kinds] for member in members]
    if not all(len(matrix.sizes) for matrix in matrices):
        raise no_ngrams(corpus.name, recipe.min_df)
    check_table(sum(len(matrix.sizes) for matrix in matrices), len(task.targets), bytes_each=10)

    final, *held_out = _learn_splits(task, recipe, matrices, [range(0), *task.folds_holding(CALIBRATION_ROWS)], threads)
    scores = np.concatenate([sum(each.member.weight * each.scores for each in fold) for fold in held_out])
    calibration = task.calibrate(scores[None])
    shares = [float(calibration.slopes[0]) * member.weight for member in members]
    bias = calibration.offsets + sum(share * each.bias for share, each in zip(shares, final, strict=True))
    bias += (recipe.favor_rare or 0) * task.rarity()

    vocabulary, parts = _parts(final, shares, counted, features)
    curve = task.curve(calibration.logits(scores[None]))
    threshold = (recipe.threshold or 0.5) if corpus.multi else None
    return Classifier(
        corpus.classes,
        vocabulary,
        parts,
        bias,
        curve,
        threshold,
        (metadata or Metadata())._replace(options=recipe.options()),
    )


def _learn_splits(
    task: Task, recipe: Recipe, matrices: Sequence[Matrix], helds: Sequence[range], threads: int
) -> list[list[_Learnt]]:
    """Return, for each run of held-out rows, what each member learns without it."""
    width = len(task.targets)

    def learn_all(plans: list[tuple[Member, Split]], *, keep: bool) -> list[_Learnt]:
        learnt = list(ordered_map(lambda plan: _Learnt(*plan, width, keep=keep or not plan[1].held), plans, threads))
        jobs = [(each, column) for each in learnt for column in range(width)]
        done = ordered_map(lambda job: job[0].learn(task, job[1]), jobs, threads)
        for _ in progress.track(done, "training", total=len(jobs), unit=" models"):
            pass
        return learnt

    def pruned(plans: list[tuple[Member, Split]]) -> Iterator[tuple[Member, Split]]:
        """Choose the features afresh on each split, or the held-out rows' labels would take part in the choice."""
        for plan in plans:
            assert recipe.max_features
            yield plan[0], _strongest(learn_all([plan], keep=True)[0], max(recipe.max_features // len(matrices), 1))

    pairs = list(zip(recipe.members, matrices, strict=True))
    plans = [(member, Split(matrix, held, min_df=recipe.min_df)) for held in helds for member, matrix in pairs]
    learnt = learn_all(list(pruned(plans)) if recipe.max_features else plans, keep=False)
    return [learnt[start : start + len(pairs)] for start in range(0, len(learnt), len(pairs))]


def _strongest(learnt: _Learnt, most: int) -> Split:
    """Return the split with only the n-grams that move scores most: a large effect, in many rows."""
    split = learnt.split
    effects = learnt.effects
    spread = effects.max(axis=0) - effects.mean(axis=0) if len(effects) > 1 else np.abs(effects[0])
    order = np.argsort(-spread * split.frequencies**0.25, kind="stable")
    kept = np.zeros(len(order), bool)
    kept[order[np.cumsum(split.sizes[order], dtype=np.float64) <= most]] = True
    kept[order[0]] |= not kept.any()
    return Split(split.matrix, split.held, kept=kept & split.known)


def _parts(
    final: Sequence[_Learnt], shares: Sequence[float], counted: Counted | None, features: Any
) -> tuple[Vocabulary | None, list[NgramPart | ScdvPart]]:
    """Return the vocabulary of the n-grams that some member knows, and each member's part."""
    if counted is None:
        return None, [ScdvPart(features, np.ascontiguousarray(final[0].effects.T * shares[0]))]
    # Each member's columns, numbered again without the unknown ones.
    numbers = [
        np.append(np.where(each.split.known, np.cumsum(each.split.known) - 1, -1), -1).astype(np.int32)
        for each in final
    ]
    columns = [own.take(each.split.matrix.column_of) for own, each in zip(numbers, final, strict=True)]
    kept = counted.by_frequency[np.logical_or.reduce([own >= 0 for own in columns]).take(counted.by_frequency)]
    parts: list[NgramPart | ScdvPart] = []
    for each, share, column_of in zip(final, shares, columns, strict=True):
        known, is_nb = each.split.known, each.member.features == "nb"
        squares = each.squares if is_nb else np.square(each.split.idf)[None]
        effects = _by_feature(each.effects, known)
        effects *= share
        own = np.append(column_of.take(kept), np.int32(-1))
        parts.append(
            NgramPart(
                each.member.norm if is_nb else "tfidf",
                own,
                effects,
                None if squares is None else _by_feature(squares, known),
            )
        )
    return counted.builder.vocabulary(kept), parts


def _by_feature(table: Array, known: Array) -> Array:
    """Return a class-major table's known features, feature-major, as scoring reads them."""
    return np.ascontiguousarray((table if known.all() else table[:, known]).T)
