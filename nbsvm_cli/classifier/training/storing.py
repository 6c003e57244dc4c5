"""Turning trained members into those that a model stores, at the usual size or within `--max-size`."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np

from nbsvm_cli.classifier.features.member import Batch
from nbsvm_cli.classifier.features.protocol import Built, Storage
from nbsvm_cli.classifier.model import Classifier
from nbsvm_cli.classifier.recipe import MemberSettings
from nbsvm_cli.classifier.training.linear import Trained, Weighted
from nbsvm_cli.classifier.training.steps import FeaturesByView, HeldOutByMember, in_turn_if_large, train
from nbsvm_cli.core.options import option_name
from nbsvm_cli.core.rows import Array
from nbsvm_cli.errors import NbsvmError

SPARE_BYTES = 512  # the header's numbers change when the smaller model is calibrated
LEAST_CUTOFF, LARGEST_CUTOFF = 1e-3, 10.0
CLOSE_ENOUGH = 0.97  # of the size
MOST_TRIES = 12


def weighted(members: Sequence[MemberSettings], trained: Sequence[Trained]) -> list[Weighted]:
    return [result.weighted(member) for member, result in zip(members, trained, strict=True)]


def usual_storage(parts: Sequence[Weighted], slope: float) -> Storage:
    split = parts[0].split
    storage = Storage(split.scope.by_class, slope=slope)
    if split.recipe.max_features:
        return storage._replace(bits=8 if split.task.target.n_columns > 1 else 32)
    cutoff = max(split.cutoff(part.weights.n_features) for part in parts)
    return storage._replace(bits=16, cutoff=cutoff) if cutoff else storage


def build(features: FeaturesByView, parts: Sequence[Weighted], storage: Storage) -> list[Built]:
    """Make one member of the parts that share their features. Under --max-features each part keeps other n-grams."""
    split = parts[0].split
    groups: dict[Hashable, list[Weighted]] = {}
    for part in parts:
        key = part.settings.trained_as if split.recipe.max_features else part.settings.view
        groups.setdefault(key, []).append(part)

    def build_group(group: Sequence[Weighted]) -> Built:
        return features[group[0].settings.view].build(group, storage)

    return in_turn_if_large(build_group, list(groups.values()), split.task, split.threads)


def shrink(
    features: FeaturesByView, parts: Sequence[Weighted], usual: Storage, model_of: Callable[[list[Built]], Classifier]
) -> tuple[Storage, list[Built]]:
    """Give up the weights' precision, then the n-grams' names, and then the weights that matter least."""
    limit = parts[0].split.recipe.max_size
    assert limit is not None

    def attempt(storage: Storage) -> tuple[int, list[Built]]:
        built = build(features, parts, storage)
        return model_of(built).size() + SPARE_BYTES, built

    for storage in (usual._replace(bits=8), usual._replace(bits=8, names=False)):
        size, built = attempt(storage)
        if size <= limit:
            return storage, built
    low, high = max(usual.cutoff, LEAST_CUTOFF), LARGEST_CUTOFF
    best = None
    for _ in range(MOST_TRIES):
        storage = storage._replace(cutoff=(low * high) ** 0.5)
        size, built = attempt(storage)
        if size > limit:
            low = storage.cutoff
            continue
        high, best = storage.cutoff, (storage, built)
        if size >= CLOSE_ENOUGH * limit:
            break
    if best is None or not any(part.member.describe().get("features") for part in best[1]):
        raise NbsvmError(
            f"this model needs over {max(size, limit):,.0f} bytes, however it is pruned. "
            f"Raise {option_name('max_size')}."
        )
    return best


def scores_as_stored(
    features: FeaturesByView, parts: Sequence[Weighted], storage: Storage, starts: HeldOutByMember, texts: Sequence[str]
) -> dict[str, Array]:
    """Return each kind's held-out scores from members that are pruned as the model's are."""
    members, by_fold = [part.settings for part in parts], []
    for fold in parts[0].split.task.calibration_folds:
        split = parts[0].split._replace(held=fold)
        batch, totals = Batch(texts[fold.start : fold.stop], split.candidates), dict[str, Array]()
        for member, bias in build(features, weighted(members, train(features, members, split, starts)), storage):
            scores = member.scores(batch) + batch.candidates.pick(bias[None])
            totals[member.kind] = totals.get(member.kind, 0) + scores
        by_fold.append(totals)
    return {kind: np.concatenate([totals[kind] for totals in by_fold]) for kind in by_fold[0]}
