"""Loading what the scoring commands name."""

import click

from nbsvm_cli.formats.files import Input
from nbsvm_cli.formats.liblinear_model import LinearModel, read_model
from nbsvm_cli.formats.ratio_file import read_ratios
from nbsvm_cli.stages.scoring import scaling_for
from nbsvm_cli.weighting.interpolation import interpolate
from nbsvm_cli.weighting.ratios import Scaling


def check_norm_has_ratios(lcr: str | None, norm: str | None, keep_values: bool) -> None:
    if (norm or keep_values) and not lcr:
        raise click.UsageError(f"{'--norm' if norm else '--keep-values'} says how to apply ratios, so it needs --lcr.")


def load_model(
    source: Input, lcr: str | None, norm: str | None, threads: int, beta: float | None = None, keep_values: bool = False
) -> tuple[LinearModel, Scaling | None]:
    check_norm_has_ratios(lcr, norm, keep_values)
    model = read_model(source, threads)
    if beta is not None:
        model = interpolate(model, beta)
    return model, scaling_for(model, read_ratios(lcr, threads) if lcr else None, norm, keep_values)
