"""The steps that `fit` and its search both take: features, held-out scores and trained members."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from nbsvm_cli.classifier.features.protocol import Context, Features, kind_of
from nbsvm_cli.classifier.recipe import MemberSettings
from nbsvm_cli.classifier.training.linear import Trained
from nbsvm_cli.classifier.training.split import Split
from nbsvm_cli.classifier.training.task import Task
from nbsvm_cli.core.parallel import ordered_map
from nbsvm_cli.core.rows import Array, Rows

FeaturesByView = Mapping[Hashable, Features]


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

    return dict(zip(by_view, ordered_map(extract, by_view.values(), context.threads), strict=True))


def hold_out_member(features: Features, member: MemberSettings, split: Split, folds: Sequence[range]) -> HeldOut:
    """Train without each fold in turn, each time from the duals of the time before."""
    scores, duals = [], None
    for fold in folds:
        trained = features.train(member, split._replace(held=fold), duals)
        scores.append(trained.scores)
        duals = trained.solution.duals
        del trained  # its weights are large
    assert duals is not None
    return HeldOut(np.concatenate(scores, axis=1), duals)


def hold_out(features: FeaturesByView, members: Iterable[MemberSettings], split: Split) -> HeldOutByMember:
    """Score the members on the folds of the calibration. Those that differ only in beta or weight train once."""
    distinct, folds = list(dict.fromkeys(member.trained_as for member in members)), split.task.calibration_folds
    results = ordered_map(
        lambda member: hold_out_member(features[member.view], member, split, folds), distinct, split.threads
    )
    return dict(zip(distinct, results, strict=True))


def train(
    features: FeaturesByView, members: Sequence[MemberSettings], split: Split, starts: HeldOutByMember
) -> list[Trained]:
    """Train the members, from the duals of their held-out models where `starts` has them."""

    def train_member(member: MemberSettings) -> Trained:
        start = starts.get(member.trained_as)
        return features[member.view].train(member, split, start.duals if start else None)

    return list(ordered_map(train_member, members, split.threads))
