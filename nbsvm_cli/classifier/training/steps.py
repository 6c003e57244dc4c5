"""The steps that `fit` and its search both take: features, held-out scores and trained members."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from nbsvm_cli.classifier.features.protocol import Context, Features, kind_of
from nbsvm_cli.classifier.recipe import MemberSettings
from nbsvm_cli.classifier.training.linear import Trained
from nbsvm_cli.classifier.training.split import Split
from nbsvm_cli.classifier.training.task import Task
from nbsvm_cli.core.limits import return_freed_memory
from nbsvm_cli.core.parallel import ordered_map
from nbsvm_cli.core.rows import Array, Rows

Item = TypeVar("Item")
Result = TypeVar("Result")

FeaturesByView = Mapping[Hashable, Features]

LARGE_WORK = 600_000_000  # characters x columns
LARGE_TEXT = 50_000_000  # characters


class HeldOut(NamedTuple):
    """A member's scores on some folds, as in `Trained`, and the duals of the model without the last of them."""

    scores: Array
    duals: Rows


HeldOutByMember = Mapping[MemberSettings, HeldOut]  # by `MemberSettings.trained_as`


def extract_features(
    texts: Sequence[str], task: Task, members: Iterable[MemberSettings], context: Context
) -> FeaturesByView:
    by_view: dict[Hashable, list[MemberSettings]] = {}
    for member in members:
        by_view.setdefault(member.view, []).append(member)

    def extract(sharing: list[MemberSettings]) -> Features:
        return kind_of(sharing[0].features).extract(texts, task, sharing, context)

    return dict(zip(by_view, in_turn_if_large(extract, list(by_view.values()), task, context.threads), strict=True))


def hold_out_member(features: Features, member: MemberSettings, split: Split, folds: Sequence[range]) -> HeldOut:
    """Train without each fold in turn, each time from the duals of the time before."""
    scores, duals = [], None
    for fold in folds:
        trained = features.train(member, split._replace(held=fold, scores_only=True), duals)
        scores.append(trained.scores)
        duals = trained.solution.duals
        del trained  # its weights are large
    assert duals is not None
    return HeldOut(np.concatenate(scores, axis=1), duals)


def hold_out(features: FeaturesByView, members: Iterable[MemberSettings], split: Split) -> HeldOutByMember:
    """Score the members on the folds of the calibration. Those that differ only in beta or weight train once."""
    distinct, folds = list(dict.fromkeys(member.trained_as for member in members)), split.task.calibration_folds
    distinct.sort(key=lambda member: member.chars is None)  # the longest and largest work first
    results = in_turn_if_large(
        lambda member: hold_out_member(features[member.view], member, split, folds), distinct, split.task, split.threads
    )
    return dict(zip(distinct, results, strict=True))


def train(
    features: FeaturesByView, members: Sequence[MemberSettings], split: Split, starts: HeldOutByMember
) -> list[Trained]:
    """Train the members, from the duals of their held-out models where `starts` has them."""

    def train_member(member: MemberSettings) -> Trained:
        start = starts.get(member.trained_as)
        return features[member.view].train(member, split, start.duals if start else None)

    return in_turn_if_large(train_member, members, split.task, split.threads)


def in_turn_if_large(work: Callable[[Item], Result], items: Sequence[Item], task: Task, threads: int) -> list[Result]:
    """Work on small members side by side. A large one keeps all threads busy by itself, and needs the memory."""
    if task.n_characters * task.target.n_columns < LARGE_WORK and task.n_characters < LARGE_TEXT:
        return list(ordered_map(work, items, threads))
    results = []
    for item in items:
        return_freed_memory()
        results.append(work(item))
    return results
