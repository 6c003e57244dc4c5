"""`--max-size`: the least pruning that makes a model fit."""

from collections.abc import Callable
from copy import copy

from nbsvm_cli.classifier.features.protocol import Member, Storage
from nbsvm_cli.classifier.model import Classifier
from nbsvm_cli.core.options import option_name
from nbsvm_cli.errors import NbsvmError

SPARE_BYTES = 512  # the header's numbers change when the smaller model is calibrated
LEAST_CUTOFF, LARGEST_CUTOFF = 1e-3, 10.0
CLOSE_ENOUGH = 0.97  # of the size
MOST_TRIES = 12


def fitted_to_size(
    model: Classifier, members_of: Callable[[Storage], list[Member]], usual: Storage, size: float
) -> tuple[Storage, list[Member]]:
    """Give up the weights' precision, then the n-grams' names, and then the weights that matter least."""

    def attempt(storage: Storage) -> tuple[float, list[Member]]:
        smaller = copy(model)
        smaller.members = members = members_of(storage)
        return smaller.size() + SPARE_BYTES, members

    for storage in (usual._replace(bits=8), usual._replace(bits=8, names=False)):
        found, members = attempt(storage)
        if found <= size:
            return storage, members
    low, high = max(usual.cutoff, LEAST_CUTOFF), LARGEST_CUTOFF
    best = None
    for _ in range(MOST_TRIES):
        storage = storage._replace(cutoff=(low * high) ** 0.5)
        found, members = attempt(storage)
        if found > size:
            low = storage.cutoff
            continue
        high, best = storage.cutoff, (storage, members)
        if found >= CLOSE_ENOUGH * size:
            break
    if best is None or not any(member.describe().get("features") for member in best[1]):
        least = max(found, size)
        raise NbsvmError(
            f"this model needs over {least:,.0f} bytes, however it is pruned. Raise {option_name('max_size')}."
        )
    return best
