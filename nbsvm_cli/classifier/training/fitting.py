"""`fit`: from a corpus and a plan to a calibrated classifier. Each step takes values and returns values."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from nbsvm_cli.classifier.corpus import Corpus
from nbsvm_cli.classifier.features.protocol import Context, kind_of
from nbsvm_cli.classifier.metadata import Metadata
from nbsvm_cli.classifier.model import Classifier
from nbsvm_cli.classifier.recipe import MemberSettings, Plan, Recipe
from nbsvm_cli.classifier.shortlists.scope import choose_scope, index_settings
from nbsvm_cli.classifier.training.blending import weigh_members, with_required
from nbsvm_cli.classifier.training.calibrator import Calibrator, scores_by_kind
from nbsvm_cli.classifier.training.defaults import with_members
from nbsvm_cli.classifier.training.linear import Trained
from nbsvm_cli.classifier.training.split import Split
from nbsvm_cli.classifier.training.steps import FeaturesByView, HeldOutByMember, extract_features, hold_out, train
from nbsvm_cli.classifier.training.storing import build, scores_as_stored, shrink, usual_storage, weighted
from nbsvm_cli.classifier.training.svm import MOST_PASSES
from nbsvm_cli.classifier.training.task import task_of
from nbsvm_cli.core import progress
from nbsvm_cli.core.options import option_name
from nbsvm_cli.core.parallel import ordered_map
from nbsvm_cli.core.rows import Rows
from nbsvm_cli.core.runner import Runner


class FitJob(NamedTuple):
    """What to fit, on any corpus.

    `reading` is how the text was read, for the model to remember. `prepared` is what `prepare` has made for a larger
    corpus. A search runs on the `runner`, and says what it found to `report`.
    """

    plan: Plan
    reading: Mapping[str, Any] = {}
    prepared: Mapping[str, object] | None = None
    runner: Runner = Runner()
    report: Callable[[str], None] = lambda _: None


def prepare(corpus: Corpus, recipe: Recipe, threads: int) -> dict[str, object]:
    """Let each kind do the slow work that the folds of `cv` can share."""
    kinds = {member.features for member in (*recipe.members, *recipe.named_kinds())}
    return {kind: kind_of(kind).prepare(corpus.texts, recipe, threads) for kind in kinds}


def fit(job: FitJob, corpus: Corpus, threads: int) -> Classifier:
    # 1. The task: distinct rows in folds. The members are the user's, or those that suit the rows.
    plan, classes, metadata = job.plan, corpus.classes, _metadata(corpus, job.reading)
    task, texts = task_of(corpus, plan.recipe)
    rule = task.target.rule(plan.recipe.threshold)
    recipe = with_members(plan.recipe, task, texts)
    context = Context(recipe, threads, job.prepared or prepare(corpus, recipe, threads))
    features: FeaturesByView = {}
    held_out: HeldOutByMember = {}
    if plan.search:
        from nbsvm_cli.classifier.training.tuning import tune

        tuned = tune(corpus, task, texts, plan.search, context, job.runner)
        job.report(tuned.account)
        recipe, features, held_out = tuned.recipe, tuned.features, tuned.held_out
        rule = task.target.rule(recipe.threshold)
        plan = plan.after_search(tuned.recipe if tuned.has_winner else None)
        del tuned

    # 2. Features. The texts then make room for the solver, unless the caller still holds the corpus.
    index = index_settings(task, recipe)
    missing = [member for member in (*recipe.members, *index) if member.view not in features]
    features = {**features, **extract_features(texts, task, missing, context)}
    held_out_texts = texts[: task.calibration_folds[-1].stop] if recipe.max_size else []
    del corpus, texts
    recipe = _without_empty_members(recipe, features)
    scope = choose_scope(task, recipe, features, task.calibration_folds, threads)
    split = Split(task, scope, recipe, threads)

    # 3. Held-out scores, 4. the blend, and 5. its members trained on all rows.
    calibrator = Calibrator(split, scope.held_out_targets(task.calibration_folds), rule)
    held_out, trained = _hold_out_and_train_lone_member(features, recipe.members, split, held_out)
    members = weigh_members(recipe, {member: held_out[member].scores for member in held_out}, calibrator.targets, task)
    members = with_required(members, [member for member in recipe.members if _is_required(member, recipe, index)])
    starts = held_out if task.target.n_columns > 1 else {}
    parts = weighted(members, _converged(trained or train(features, members, split, starts)))
    del trained
    if recipe.max_size is None:
        features = {view: features[view].without_rows() for view in features}

    # 6. The calibration, and 7. the members as they are stored.
    calibrated = calibrator.calibrate(scores_by_kind(members, held_out))
    chosen = recipe._replace(members=tuple(members)).to_json()
    metadata = metadata._replace(asked=plan.asked, chosen=chosen, metric=task.target.metric)
    storage = usual_storage(parts, float(calibrated.whole.calibration.slopes.min()))
    built = build(features, parts, storage)
    model = calibrated.classifier(classes, built, metadata)
    if recipe.max_size is None or model.size() <= recipe.max_size:
        return model
    storage, built = shrink(features, parts, storage, lambda fewer: calibrated.classifier(classes, fewer, metadata))
    recalibrated = calibrator.calibrate(scores_as_stored(features, parts, storage, starts, held_out_texts))
    return recalibrated.classifier(classes, built, metadata)


def _metadata(corpus: Corpus, reading: Mapping[str, Any]) -> Metadata:
    rows = np.bincount(Rows.of(corpus.labels).indices, minlength=len(corpus.classes)).tolist()
    return Metadata(reading=reading, rows=rows, n_rows=len(corpus.texts), checksum=corpus.checksum())


def _without_empty_members(recipe: Recipe, features: FeaturesByView) -> Recipe:
    """Leave out a member that has no features, such as words where no word is in two rows, unless none has any."""
    members = tuple(member for member in recipe.members if features[member.view].n_features)
    return recipe._replace(members=members or recipe.members)


def _is_required(member: MemberSettings, recipe: Recipe, index: Sequence[MemberSettings]) -> bool:
    """A kind that was named, as by --encoder, stays in the model. So do the characters that chose the negatives."""
    return member.features in recipe.kind_options or any(member.chars and member.view == other.view for other in index)


def _hold_out_and_train_lone_member(
    features: FeaturesByView, members: Sequence[MemberSettings], split: Split, known: HeldOutByMember
) -> tuple[HeldOutByMember, list[Trained]]:
    """Add the held-out scores that are not yet known. One column of one member trains on all rows meanwhile.

    Otherwise it would leave every other core idle, and no blend can drop it.
    """
    is_lone = len(members) == split.task.target.n_columns == 1
    steps: list[Callable[[], Any]] = [
        lambda: hold_out(features, [member for member in members if member.trained_as not in known], split),
        lambda: train(features, members if is_lone else [], split, {}),
    ]
    held_out, trained = ordered_map(lambda step: step(), steps, split.threads)
    return {**known, **held_out}, trained


def _converged(trained: list[Trained]) -> list[Trained]:
    if unfinished := sum(member.solution.unfinished for member in trained):
        progress.warn(
            f"{trained[0].split.task.name}: the solver ran out of its {MOST_PASSES:,} passes on {unfinished:,} of the "
            f"models, which may be less accurate for it. Lower {option_name('cost')}."
        )
    return trained
