import re

import click
import pytest

from nbsvm_cli.commands.main import MODULES, cli


def described(text):
    return set(re.findall(r"(?:^  |, | / )(--?[a-zA-Z][\w-]*)", text.partition("Rarer options")[0], re.MULTILINE))


def test_fit_describes_common_options_first_and_only_names_rare_ones(nbsvm):
    text = nbsvm("fit", "--help")
    assert text.index("Options:") < text.index("--tune") < text.index("Reading text:") < text.index("General:")
    assert "--window" in text and "--window" not in described(text)
    assert re.search(r"With --features scdv:\n  --vectors FILE", nbsvm("fit", "--help-all"))


@pytest.mark.parametrize("name", MODULES)
def test_no_option_is_lost_from_the_help(nbsvm, name):
    command = cli.get_command(click.Context(cli), name)
    flags = {param.opts[-1] for param in command.params if isinstance(param, click.Option) and not param.hidden}
    text = nbsvm(name, "--help")
    assert flags <= set(re.findall(r"--?[a-zA-Z][\w-]*", text))
    assert flags <= described(nbsvm(name, "--help-all") if "--help-all" in text else text)
