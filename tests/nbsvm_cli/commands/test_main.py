import math
import re
import subprocess
import sys

import click
import pytest

from nbsvm_cli import __version__
from nbsvm_cli.commands.main import MODULES, cli
from nbsvm_cli.commands.options.declared import Checked

BLOG_SCRIPT = """
nbsvm calc-lcr 0.25 < train > train.lcr
nbsvm data2lcr train.lcr < train > train.new
nbsvm data2lcr train.lcr < test > test.new
nbsvm train -s 2 train.new
for b in 0 0.25 0.5 1; do
  nbsvm model-modif $b < train.new.model > model.$b
  nbsvm predict test.new model.$b out
done
"""


def bash(script):
    result = subprocess.run(["bash", "-e", "-c", script], capture_output=True, text=True, timeout=300)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def test_the_blog_posts_script_runs_with_only_the_program_names_changed(nbsvm, installed, make_svmlight):
    nbsvm("data2binary", make_svmlight("real", (0, 1), rows=400), "-o", "train")
    nbsvm("data2binary", make_svmlight("real", (0, 1), rows=200, seed=1), "-o", "test")
    printed = bash(BLOG_SCRIPT)
    table = [
        line.split() for line in nbsvm("sweep", "test.new", "train.new.model", "--betas", "0,.25,.5,1").splitlines()[1:]
    ]
    assert printed.splitlines() == [f"Accuracy = {percent}% ({right}/200)" for _, percent, right, _ in table]
    assert all(int(right) > 160 for _, _, right, _ in table)  # the post's own scripts get under half at beta 0


def test_bash_completes_commands_options_and_choices(installed):
    script = """
    eval "$(_NBSVM_COMPLETE=bash_source nbsvm 2> /dev/null)"
    try() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); COMPREPLY=(); _nbsvm_completion nbsvm; echo "${COMPREPLY[@]}"; }
    try nbsvm data2
    try nbsvm train --ze
    try nbsvm data2lcr --norm b
    """
    assert bash(script).splitlines() == ["data2lcr data2binary", "--zero-based", "before"]


def test_file_arguments_complete_as_files():
    from click.shell_completion import ShellComplete

    (item,) = ShellComplete(cli, {}, "nbsvm", "_NBSVM_COMPLETE").get_completions(["predict"], "te")
    assert item.type == "file"


def test_version_and_the_list_of_commands(nbsvm):
    assert nbsvm("--version") == f"nbsvm {__version__}\n"
    listing = nbsvm("--help")
    assert all(f"\n  {name} " in listing for name in MODULES)


@pytest.mark.parametrize("name", MODULES)
def test_each_help_has_an_example(nbsvm, name):
    assert f"nbsvm {name} " in nbsvm(name, "--help").partition("Example")[2]


def test_predict_imports_nothing_slow(work, cases):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "nbsvm_cli",
        "predict",
        cases / "clean.svm",
        cases / "clean.model",
    ]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "nbsvm_cli.core.rows" in imported
    assert not imported & {
        "numpy.ma",
        "numpy.random",
        "scipy",
        "liblinear",
        "xopen",
        "tqdm",
        "concurrent.futures",
        "dask",
    }


@pytest.mark.parametrize(
    ("command", "name", "values"),
    [
        ("calc-lcr", "ALPHA", "0 nan inf 1,5 1_0 abc"),
        ("model-modif", "BETA", "1.5 nan"),
        ("train -s", "-s", "abc 8"),
        ("train -c", "-c", "nan 0 1,5 inf"),
        ("train -e", "-e", "0"),
        ("train -p", "-p", "-1"),
        ("train -B", "-B", "nan"),
        ("train -n", "-n", "0 1"),
        ("train -v", "-v", "1"),
        ("train -w1", "-w", "-2 0"),
        ("train -wx", "-w", "2"),
        ("train -w3000000000", "-w", "1"),
        ("train --threads", "--threads", "0"),
        ("predict a b -b", "-b", "2"),
        ("sweep a b --betas", "--betas", "0:2:1 1:0:0.1 0:1:0 0:1 nan ,"),
        ("sweep a b --tag", "--tag", "x beta=1"),
        ("split a b c --test-size", "--test-size", "0 1 20"),
        ("split a b c --seed", "--seed", "-1"),
        *(
            (f"{command} {name}", name, values)
            for command in ("vectorize --save-vocab v", "fit -o m")
            for name, values in {"--ngrams": "11", "--chars": "5:3 0:2", "--min-df": "-1", "--encoding": "hex"}.items()
        ),
        ("fit -o m --alpha", "--alpha", "0"),
        ("fit -o m --beta", "--beta", "1.5"),
        ("cv --folds", "--folds", "1"),
        ("classify m --min-score", "--min-score", "2"),
    ],
)
def test_a_value_out_of_range_is_a_usage_error_that_names_its_parameter(nbsvm, command, name, values):
    for value in values.split():
        result = nbsvm.run(*command.split(), value)
        assert result.exit_code == 2
        assert re.search(f"Error: Invalid value for ('.*' / )?'{name}'", result.stderr), result.stderr


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("calc-lcr -1", "no argument may be a negative number"),
        ("model-modif -0.1", "no argument may be a negative number"),
        ("calc-lcr 1 -x", "No such option"),
        ("train -w1", "'-w' requires 2 arguments"),
        ("train --norm none", "it needs --lcr"),
        ("predict /dev/null /dev/null -b 1 --scores", "-b 1 or --scores, not both"),
        ("vectorize", "give either --save-vocab"),
        ("vectorize --save-vocab v --ngrams 0", "--ngrams 0 leaves no features"),
        ("fit -o m --ngrams 0", "--ngrams 0 leaves no features"),
    ],
)
def test_other_usage_errors_name_their_cause(nbsvm, command, cause):
    result = nbsvm.run(*command.split())
    assert result.exit_code == 2
    assert cause in result.stderr


@pytest.mark.parametrize("name", MODULES)
def test_no_numeric_option_takes_nan_infinity_or_any_negative_number(name):
    for parameter in cli.get_command(None, name).params:
        is_declared = isinstance(parameter.type, Checked) and parameter.metavar in ("N", "X")
        if is_declared or isinstance(parameter.type, click.types.IntParamType | click.types.FloatParamType):
            for value in (math.nan, math.inf, -(10**40)):
                with pytest.raises(click.BadParameter):
                    parameter.type.convert(str(value), parameter, None)
