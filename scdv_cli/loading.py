"""The SCDV model in a file of `scdv-fit` or of `fit --features scdv`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from nbsvm_cli.core.rows import Array
from nbsvm_cli.errors import InputError
from nbsvm_cli.formats import container
from nbsvm_cli.formats.files import Input, name_of
from nbsvm_cli.text.labels import Classes
from scdv_cli.model import Model

if TYPE_CHECKING:
    from nbsvm_cli.classifier.weights import Weights


class Loaded(NamedTuple):
    """Only a classifier has `reading`, the options that its training text was read with, and `weights`."""

    model: Model
    classes: Classes
    reading: Mapping[str, Any] = {}
    weights: "Weights | None" = None


def load(source: Input) -> Loaded:
    loaded = container.load(source, {"scdv": _of_scdv, "classifier": _of_classifier})
    if loaded is None:
        cause = "this classifier has no SCDV features. Train one with `fit --features scdv`, or run `scdv-fit`."
        raise InputError(name_of(source), None, cause)
    return loaded


def _of_scdv(meta: dict[str, Any], arrays: dict[str, Array]) -> Loaded | None:
    return Loaded(Model.from_stored(meta, arrays), Classes.from_stored(meta["classes"]))


def _of_classifier(meta: dict[str, Any], arrays: dict[str, Array]) -> Loaded | None:
    from nbsvm_cli.classifier.features.rows import RowMember
    from nbsvm_cli.classifier.model import Classifier
    from scdv_cli.features import ScdvFeatures

    classifier = Classifier.from_stored(meta, arrays)
    for member in classifier.members:
        if isinstance(member, RowMember) and isinstance(member.features, ScdvFeatures):
            return Loaded(member.features.model, classifier.classes, classifier.metadata.reading, member.weights)
    return None
