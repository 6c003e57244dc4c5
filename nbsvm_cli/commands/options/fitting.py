"""The options that `fit` and `cv` share."""

import functools
from collections.abc import Callable
from typing import Any

from nbsvm_cli.classifier.options import all_options, plan_and_reading
from nbsvm_cli.commands.options.declared import click_options


def fit_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options, and hand them to the command as `plan`. Put it below the reader's, to which --like adds."""
    options = all_options()

    @click_options(options)
    @functools.wraps(function)
    def gather(**given: Any) -> Any:
        training = {option.name: given.pop(option.name) for option in options}
        plan, reading = plan_and_reading(training, given.pop("reading"))
        return function(plan=plan, reading=reading, **given)

    return gather
