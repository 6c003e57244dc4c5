"""`fit`: from a corpus and a plan to a calibrated classifier."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from nbsvm_cli.classifier.corpus import Corpus
from nbsvm_cli.classifier.features.protocol import Batch, Cache, Context, Design, Member, Storage, Trained
from nbsvm_cli.classifier.features.registry import kind_of
from nbsvm_cli.classifier.metadata import Metadata
from nbsvm_cli.classifier.model import Classifier
from nbsvm_cli.classifier.recipe import MemberSettings, Plan, Recipe
from nbsvm_cli.classifier.training.blending import LEAST_WEIGHT, blend, summed
from nbsvm_cli.classifier.training.defaults import FEWEST_ROWS_TO_WEIGH, added_members, completed, settled
from nbsvm_cli.classifier.training.held_out import HeldOut, Sums, default_metric
from nbsvm_cli.classifier.training.sizing import fitted_to_size
from nbsvm_cli.classifier.training.svm import MOST_PASSES, Solution
from nbsvm_cli.classifier.training.task import NO_ROWS, Task
from nbsvm_cli.classifier.training.trainer import Trainer
from nbsvm_cli.core import progress
from nbsvm_cli.core.limits import return_freed_memory
from nbsvm_cli.core.options import option_name
from nbsvm_cli.core.parallel import ordered_map
from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.core.runner import Runner

MOST_TUNED = 60_000_000
MOST_REUSED = 50_000_000  # characters; with more, the solver's arrays outgrow the gaps that the texts leave


class Fitter(NamedTuple):
    """Follows a plan on any corpus. Its cache lets `cv`'s folds share what does not depend on the labels.

    `reading` is how the text was read, for the model to remember. `report` gets what a search has to say.
    `frees_texts` lets it empty the corpus's list of texts once it has counted them.
    """

    plan: Plan
    cache: Cache
    reading: Mapping[str, Any] = {}
    runner: Runner | None = None
    report: Callable[[str], None] | None = None
    frees_texts: bool = False

    def __call__(self, corpus: Corpus, threads: int) -> Classifier:
        trainer = self._trainer(corpus, threads)
        self.warm_up(trainer.task.corpus, threads)
        if self.plan.search:
            from nbsvm_cli.classifier.training.tuning import tune

            # Over MOST_TUNED characters, the search has a sample of that size.
            share = MOST_TUNED / max(trainer.task.n_characters, 1)
            sample = share < 1 and corpus.take(np.flatnonzero(corpus.folds(100, trainer.recipe.seed) < 100 * share))
            tuned = tune(self._trainer(sample, threads) if sample else trainer, self.plan.search, self.runner)
            if self.report:
                self.report("\n".join(tuned.lines()))
            trainer.recipe = tuned.recipe
        rows = np.bincount(Rows.of(corpus.labels).indices, minlength=len(corpus.classes)).tolist()
        metadata = Metadata((), self.reading, rows, len(corpus.texts), corpus.checksum())
        if self.frees_texts and not (self.plan.search or trainer.recipe.max_size or trainer.task.shortlisted):
            for member in (*trainer.recipe.members, *added_members(trainer.recipe)):
                trainer.features(member)
            corpus.texts.clear()
            trainer.task.corpus.texts.clear()
            if trainer.task.n_characters > MOST_REUSED:
                return_freed_memory()
        return fit(trainer, metadata)

    def _trainer(self, corpus: Corpus, threads: int) -> Trainer:
        task = Task(corpus, self.plan.recipe)
        recipe = completed(self.plan.recipe, task)
        return Trainer(task, recipe, Context(threads, self.cache))

    def warm_up(self, corpus: Corpus, threads: int) -> None:
        """Let costly kinds see the whole corpus once, on all cores, before its folds are fitted."""
        recipe = self.plan.recipe
        for member in (*recipe.members, *added_members(recipe)):
            if (kind := kind_of(member.features)).costly:
                kind.prepare(corpus.texts, member, recipe, Context(threads, self.cache, corpus))


def fit(trainer: Trainer, metadata: Metadata) -> Classifier:
    """Fit the trainer's recipe, having first chosen any weights and betas that it leaves open."""
    task, folds = trainer.task, trainer.task.calibration_folds
    trainer.hold_out_recipe()
    members, evidence = list(trainer.recipe.members), trainer.evidence(folds)
    if not evidence.weights.any() and len(task.truth) >= FEWEST_ROWS_TO_WEIGH:
        progress.warn(
            f"{task.corpus.name}: no row can be held out without its whole class, so the probabilities are not "
            "calibrated. Each class needs two different texts, in two groups if there is a --group."
        )
    if np.count_nonzero(evidence.weights) < FEWEST_ROWS_TO_WEIGH:
        members = list(map(settled, members))
    elif any(member.weight is None or member.beta is None for member in members):
        members = blend({member: trainer.held_out_scores(member, folds) for member in members}, evidence)[0]
        if len(members) == 1:
            members = [members[0]._replace(weight=1.0)]
    recipe = trainer.recipe._replace(members=tuple(members))
    if unwanted := trainer.hold_out(added_members(recipe), folds):  # asked for by name, so it stays in the model
        members += [member._replace(weight=LEAST_WEIGHT, beta=1.0) for member in unwanted]
        recipe = recipe._replace(members=tuple(members))
    held_out = HeldOut(task, recipe, evidence)
    final = Blend(trainer, recipe, None)
    shortlist = trainer.centroids(NO_ROWS).shortlist() if task.shortlisted else None

    def calibrated(scores: Sums, stored: Sequence[Member]) -> Classifier:
        calibration, cascade, score = held_out.calibrate(scores, final.biases())
        facts = metadata._replace(options=recipe.options(), metric=default_metric(task), held_out_score=score)
        return Classifier(task.corpus.classes, stored, calibration, held_out.rule, facts, shortlist, cascade)

    scores = _sums(members, lambda own: summed(own, [trainer.held_out_scores(member, folds) for member in own]))
    model = calibrated(scores, ())
    storage = final.storage(model.calibration.slope)
    model.members = final.members(storage)
    if recipe.max_size is None or model.size() <= recipe.max_size:
        return model
    storage, stored = fitted_to_size(model, final.members, storage, recipe.max_size)
    parts = [Blend(trainer, recipe, fold).held_out_scores(storage) for fold in range(folds)]
    return calibrated(Sums.stack(parts), stored)


def _sums(members: Sequence[MemberSettings], total: Callable[[Sequence[MemberSettings]], Array]) -> Sums:
    cheap = [member for member in members if not kind_of(member.features).costly]
    return Sums(total(members), total(cheap) if 0 < len(cheap) < len(members) else None)


class Blend:
    """A recipe's members, trained on all rows or without a fold, and ready to be stored in any size."""

    def __init__(self, trainer: Trainer, recipe: Recipe, fold: int | None) -> None:
        self._trainer, self._recipe, self._fold = trainer, recipe, fold
        self._biases: dict[MemberSettings, Array] = {}
        self._groups: dict[Hashable, list[Trained]] = {}
        unfinished = 0
        for member, (design, solution) in zip(recipe.members, trainer.train(recipe.members, fold), strict=True):
            self._add(member, design, solution)
            unfinished += solution.unfinished
        if unfinished and fold is None:
            progress.warn(
                f"the solver ran out of its {MOST_PASSES:,} passes on {unfinished:,} of the models, which may be less "
                f"accurate for it. Lower {option_name('cost')}."
            )

    def _add(self, member: MemberSettings, design: Design, solution: Solution) -> None:
        assert member.weight is not None and member.beta is not None
        bias = member.weight * member.beta * solution.bias
        self._biases[member] = self._biases.get(member, 0) + (np.zeros_like(bias) if design.rescore else bias)
        # Under --max-features each member knows other n-grams.
        group = self._trainer.view(member), member if self._recipe.max_features else None
        trained = Trained(member, design, solution.weights(member.beta, member.weight), solution.squares, bias)
        self._groups.setdefault(group, []).append(trained)

    def biases(self) -> Sums:
        return _sums(list(self._biases), lambda own: np.sum([self._biases[member] for member in own], axis=0))

    def storage(self, slope: float) -> Storage:
        """Return how the members are stored unless a size is set."""
        task = self._trainer.task
        storage = Storage(task.shortlisted, slope=slope)
        if self._recipe.max_features:
            return storage._replace(bits=8 if task.n_columns > 1 else 32)
        cutoff = max(self._trainer.cutoff(group[0].design) for group in self._groups.values())
        return storage._replace(bits=16, cutoff=cutoff) if cutoff else storage

    def members(self, storage: Storage) -> list[Member]:
        def member_of(group: Sequence[Trained]) -> Member:
            return self._trainer.features(group[0].settings).member(group, storage)

        return list(ordered_map(member_of, self._groups.values(), self._trainer.context.threads))

    def held_out_scores(self, storage: Storage) -> Sums:
        """Return the held-out fold's scores from the members as they are stored."""
        assert self._fold is not None
        task = self._trainer.task
        held = task.folds[self._fold]
        batch, candidates = Batch(task.corpus.texts[held.start : held.stop]), self._trainer.candidates(held)
        firsts = [group[0].settings for group in self._groups.values()]
        scores = [member.scores(batch, candidates) for member in self.members(storage)]
        sums = _sums(firsts, lambda own: np.sum([scores[firsts.index(first)] for first in own], axis=0))
        return sums.plus(self.biases(), candidates)
