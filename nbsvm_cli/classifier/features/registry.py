"""The feature kinds by name. A kind's module is imported only when a recipe or a model file has the kind."""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from nbsvm_cli.core.options import Name, Option
from nbsvm_cli.errors import NbsvmError

if TYPE_CHECKING:
    from nbsvm_cli.classifier.features.protocol import FeatureKind

Setting = str | int | float | tuple[int, int] | None


class Registration(NamedTuple):
    """A kind, and its own options, are given as themselves or as `module:name`.

    `settings` are those of a member's that apply to the kind besides its cost and weight, with their defaults.
    """

    kind: "FeatureKind | str"
    options: tuple[Option, ...] | str = ()
    settings: Mapping[str, Setting] = {"beta": 1.0}


_NGRAMS = "nbsvm_cli.classifier.features.ngrams:NgramFeatures"
KINDS = {
    "nb": Registration(_NGRAMS, settings={"ngrams": 2, "chars": None, "alpha": 0.25, "beta": 0.35, "norm": "before"}),
    "tfidf": Registration(_NGRAMS, settings={"ngrams": 2, "chars": None, "beta": 1.0}),
    "scdv": Registration("scdv_cli.features:ScdvFeatures", "scdv_cli.settings:OPTIONS"),
    "encoder": Registration(
        "nbsvm_cli.classifier.features.encoder:EncoderFeatures",
        (Option("encoder", Name(), "Add this sentence encoder: a Hugging Face model in ONNX form, or a folder."),),
        settings={"beta": 0.5},
    ),
}


def register(name: str, kind: "FeatureKind", options: tuple[Option, ...] = ()) -> None:
    KINDS[name] = Registration(kind, options)


def kind_of(name: str) -> "FeatureKind":
    if name not in KINDS:
        raise NbsvmError(f"the model has features of the kind {name!r}, which this nbsvm lacks. Upgrade nbsvm.")
    return cast("FeatureKind", _imported(KINDS[name].kind))


def options_of(name: str) -> tuple[Option, ...]:
    return tuple(_imported(KINDS[name].options))


def _imported(target: object) -> Any:
    return _named(target) if isinstance(target, str) else target


@cache
def _named(target: str) -> Any:
    module, _, name = target.partition(":")
    return getattr(import_module(module), name)
