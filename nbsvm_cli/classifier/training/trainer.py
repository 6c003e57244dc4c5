"""Training members on a task: without each fold in turn, for held-out scores, and on all rows."""

import math
import time
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from nbsvm_cli.classifier.features.ngrams import NgramFeatures
from nbsvm_cli.classifier.features.protocol import Cache, Context, Design, Features
from nbsvm_cli.classifier.features.registry import kind_of
from nbsvm_cli.classifier.recipe import MemberSettings, Recipe
from nbsvm_cli.classifier.training.calibrating import Evidence
from nbsvm_cli.classifier.training.confusions import ANSWERING_LIST, Centroids
from nbsvm_cli.classifier.training.defaults import usual_beta
from nbsvm_cli.classifier.training.svm import Solution, solve
from nbsvm_cli.classifier.training.task import NO_ROWS, Task
from nbsvm_cli.classifier.weights import ClassWeights, of_candidates
from nbsvm_cli.core import progress
from nbsvm_cli.core.limits import return_freed_memory
from nbsvm_cli.core.parallel import ordered_map
from nbsvm_cli.core.rows import Array, Rows, inverse_root
from nbsvm_cli.core.runner import Runner
from nbsvm_cli.stages.vectorizing import no_ngrams

SMALL_MODEL = 1 << 18  # features x columns; so small a member is never pruned
# A weight times its reach must come to CUTOFF * sqrt(rows / a row's characters), in logits: among more rows a feature
# is rarer, and a longer text adds up more errors. The solver drops those under a share of it at once, in its margins.
CUTOFF, MOST_ROWS_COUNTED, FLOOR_SHARE = 0.001, 50_000, 0.2
SHORTLISTED_FLOOR = 0.04


class Job(NamedTuple):
    """Some columns of a member, without each of these folds in turn. Each starts from the duals of the one before."""

    member: MemberSettings
    columns: range
    folds: range
    duals: Rows | None


class FoldResult(NamedTuple):
    """`scores` are (2, the fold's rows, columns or candidates): at beta 0, and at beta 1."""

    scores: Array
    duals: Rows


class Trainer:
    """Counts, designs and held-out scores are made once, when first needed, from any number of threads."""

    def __init__(self, task: Task, recipe: Recipe, context: Context) -> None:
        self.task, self.recipe, self.context = task, recipe, context
        self._made = Cache()
        self._results: dict[MemberSettings, list[FoldResult]] = {}

    def __reduce__(self) -> tuple[type["Trainer"], tuple[Task, Recipe, Context]]:
        return Trainer, (self.task, self.recipe, self.context._replace(threads=1))

    def view(self, member: MemberSettings) -> Hashable:
        """Return what members that can share their features have in common."""
        return kind_of(member.features), member.ngrams, member.chars

    def features(self, member: MemberSettings) -> Features:
        prepare, context = kind_of(member.features).prepare, self.context._replace(corpus=self.task.corpus)
        return self._made.get(self.view(member), lambda: prepare(self.task.corpus.texts, member, self.recipe, context))

    def forget(self, member: MemberSettings) -> None:
        """Free the member's features, and all that was made from them but held-out scores."""
        self._made.drop(self.view(member))
        self._made.drop(("designs", self.view(member)))
        return_freed_memory()

    def design(self, member: MemberSettings, held: range) -> Design:
        def make(kept: Array | None = None) -> Design:
            design = self.features(member).design(member, self.task.without(held, self.task.counts), kept)
            if not len(design.known):
                raise no_ngrams(self.task.corpus.name, self.recipe.min_df or 1)
            return design

        designs = self._made.get(("designs", self.view(member)), Cache)
        if not self.recipe.max_features or member.ngrams is None:
            return designs.get((held, member.alpha, member.norm), make)
        return designs.get((held, member.trained_as), lambda: make(self._strongest(member, make(), held)))

    def _strongest(self, member: MemberSettings, design: Design, held: range) -> Array:
        """Mark the features that move scores most: a large weight, in many rows. No held-out label takes part."""
        assert self.recipe.max_features and design.reach is not None
        runs = ordered_map(
            lambda columns: self._solve(member, design, columns, held, None), self.task.runs(), self.context.threads
        )
        weights = Solution.stack(list(runs)).weights(usual_beta(member))
        rows = (weights.folded() if self.task.n_columns == 1 else weights).rows
        sizes = np.zeros(len(design.known), np.float32)
        np.maximum.at(sizes, rows.indices, np.abs(np.asarray(rows.values)))
        most = self.recipe.max_features // sum(each.ngrams is not None for each in self.recipe.members)
        kept = np.zeros(len(sizes), bool)
        kept[np.argsort(-sizes * design.reach * design.known, kind="stable")[:most]] = True
        return kept

    def centroids(self, held: range) -> Centroids:
        def make() -> Centroids:
            members, settings = self.recipe.members, MemberSettings.of("tfidf", ngrams=1)
            if not any(member.ngrams for member in members):
                chars = min((member.chars for member in members if member.chars), default=None)
                settings = settings._replace(ngrams=0, chars=chars) if chars else settings
            features = self.features(settings)
            assert isinstance(features, NgramFeatures)
            return Centroids(self.task, features, settings, held, self.context.threads)

        return self._made.get(("centroids", held), make)

    def candidates(self, held: range) -> Array | None:
        """Return the held-out rows' shortlists, if the task has them."""
        if not self.task.shortlisted:
            return None
        return self._made.get(("candidates", held), lambda: self.centroids(held).nearest(held, ANSWERING_LIST))

    def evidence(self, folds: int) -> Evidence:
        shortlists = [self.candidates(fold) for fold in self.task.folds[:folds]]
        return self._made.get(("evidence", folds), lambda: Evidence.of(self.task, shortlists))

    def cutoff(self, design: Design) -> float:
        """Return how much a weight must matter to be stored: 0 where nothing is to be pruned."""
        if self.recipe.max_size == np.inf or len(design.known) * self.task.n_columns <= SMALL_MODEL:
            return 0.0
        n_rows = len(self.task.truth)
        return CUTOFF * math.sqrt(min(n_rows, MOST_ROWS_COUNTED) / (self.task.n_characters / n_rows + 1))

    def _floor(self, design: Design) -> float:
        cutoff = self.cutoff(design)
        return SHORTLISTED_FLOOR if cutoff and self.task.shortlisted else FLOOR_SHARE * cutoff

    def _solve(
        self, member: MemberSettings, design: Design, columns: range, held: range, duals: Rows | None
    ) -> Solution:
        # One set of confusions serves every fold: it only chooses among rows that are all true negatives.
        confusions = self._made.get("confusions", self.centroids(NO_ROWS).confusions) if self.task.shortlisted else None
        examples = self.task.examples(columns, held, confusions)
        if design.named is not None:
            examples = examples.with_names(design.named, columns)
        naive = not design.rescore and (bool(held) or member.beta != 1)
        return solve(design, examples, member.cost, self._floor(design), duals, naive=naive)

    def __call__(self, job: Job) -> list[FoldResult]:
        results, duals = [], job.duals
        for held in (self.task.folds[fold] for fold in job.folds):
            design = self.design(job.member, held)
            solution = self._solve(job.member, design, job.columns, held, duals)
            duals = solution.duals
            results.append(FoldResult(self._held_out_scores(design, solution, job.columns, held), duals))
        return results

    def _held_out_scores(self, design: Design, solution: Solution, columns: range, held: range) -> Array:
        rows, candidates = design.rows.between(held.start, held.stop), self.candidates(held)
        chosen = None if candidates is None else candidates - np.int32(columns.start)

        def scores_of(weights: ClassWeights) -> Array:
            return weights.stored(by_class=self.task.shortlisted).scores(rows, chosen)

        factors = design.factors[held.start : held.stop, None]
        if solution.squares and design.unknown_squares is not None:
            factors = inverse_root(scores_of(solution.squares) + design.unknown_squares[held.start : held.stop, None])
        svm = scores_of(solution.svm) * factors + of_candidates(solution.bias[None], chosen)
        scores = np.zeros((2, *svm.shape), np.float32)
        scores[0], scores[1] = scores_of(solution.naive) * factors if solution.naive else 0, svm
        return scores

    def hold_out(
        self, members: Iterable[MemberSettings], folds: int, runner: Runner | None = None, deadline: float = np.inf
    ) -> list[MemberSettings]:
        """Score the members on the first folds. Return those that were begun by the deadline; the first always is."""
        runs = self.task.runs()
        done: list[MemberSettings] = []

        def jobs() -> Iterator[Job]:
            for member in members:
                if done and time.monotonic() > deadline:
                    return
                results = self._results.setdefault(member.trained_as, [])
                done.append(member)
                for columns in runs if len(results) < folds else ():
                    duals = results[-1].duals.between(columns.start, columns.stop) if results else None
                    started.append(member.trained_as)
                    yield Job(member, columns, range(len(results), folds), duals)

        started: list[MemberSettings] = []
        finished = (runner or Runner()).map_jobs(self, jobs(), self.context.threads)
        numbered = enumerate(progress.track(finished, "held-out models"))
        for member, own in groupby(numbered, key=lambda pair: started[pair[0]]):
            by_fold = zip(*(results for _, results in own), strict=True)
            for result in map(self._joined, by_fold):
                self._results[member].append(self._rescored(member, result, len(self._results[member])))
        return done

    def _joined(self, runs: Sequence[FoldResult]) -> FoldResult:
        parts = [run.scores for run in runs]
        scores = sum(parts[1:], parts[0]) if self.task.shortlisted else np.concatenate(parts, axis=2)
        return FoldResult(scores, Rows.stack([run.duals for run in runs]))

    def _rescored(self, member: MemberSettings, result: FoldResult, fold: int) -> FoldResult:
        held = self.task.folds[fold]
        # Only a costly kind is asked: on a cluster, the others' features are made by the workers alone.
        if not kind_of(member.features).costly or not (rescore := self.design(member, held).rescore):
            return result
        return result._replace(scores=rescore(result.scores[1], held, self.candidates(held)))

    def held_out_scores(self, member: MemberSettings, folds: int) -> Array:
        """Return (2, rows, columns or candidates): the scores at beta 0 and 1, which `hold_out` has made."""
        return np.concatenate([result.scores for result in self._results[member.trained_as][:folds]], axis=1)

    def train(self, members: Sequence[MemberSettings], fold: int | None = None) -> list[tuple[Design, Solution]]:
        """Train the members on all rows, or without a fold, from the duals that `hold_out` has left.

        One column starts afresh, so that it need not wait for those.
        """
        held = NO_ROWS if fold is None else self.task.folds[fold]
        runs, nearest_fold = self.task.runs(), self.task.calibration_folds - 1 if fold is None else fold

        def train_run(job: tuple[MemberSettings, range]) -> Solution:
            member, columns = job
            if self.task.n_columns == 1:
                return self._afresh(member, held)
            duals = self._results[member.trained_as][nearest_fold].duals.between(columns.start, columns.stop)
            return self._solve(member, self.design(member, held), columns, held, duals)

        jobs = [(member, columns) for member in members for columns in runs]
        done = progress.track(ordered_map(train_run, jobs, self.context.threads), "training", total=len(jobs))
        by_member = groupby(enumerate(done), key=lambda pair: pair[0] // len(runs))
        solutions = [Solution.stack([solution for _, solution in own]) for _, own in by_member]
        return [(self.design(member, held), solution) for member, solution in zip(members, solutions, strict=True)]

    def _afresh(self, member: MemberSettings, held: range) -> Solution:
        member = member.trained_as
        return self._made.get(
            (member, held), lambda: self._solve(member, self.design(member, held), range(1), held, None)
        )

    def hold_out_recipe(self) -> None:
        """Score the recipe's members on the folds of the calibration. A lone model trains on all rows meanwhile."""
        members = self.recipe.members
        steps: list[Callable[[], object]] = [partial(self.hold_out, members, self.task.calibration_folds)]
        if self.task.n_columns == len(members) == 1:
            self.features(members[0])
            steps.append(partial(self.train, members))
        for _ in ordered_map(lambda step: step(), steps, self.context.threads):
            pass
