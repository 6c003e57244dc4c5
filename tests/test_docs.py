"""The docs stay true: the reference is current, and the examples run."""

import re
import runpy
import shutil
import subprocess

import pytest

from nbsvm_cli.commands.main import MODULES


def test_the_command_reference_is_current(root):
    current = runpy.run_path(str(root / "scripts" / "command_reference.py"))["reference"]()
    assert (root / "docs/reference/commands.md").read_text() == f"{current}\n", "run `make docs`"


@pytest.mark.parametrize("name", MODULES)
def test_help_has_an_example(name, nbsvm):
    assert re.search(rf"Examples?:\n(?s:.*)nbsvm {name} ", nbsvm(name, "--help"))


def test_the_readmes_examples_run(root, work, installed):
    shutil.copytree(root / "data", "data", ignore=lambda _, names: [name for name in names if "." not in name])
    blocks = re.findall(r"```sh\n(nbsvm .*?)```", (root / "README.md").read_text(), re.DOTALL)
    printed = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", "".join(blocks)], capture_output=True, text=True, check=True
    )
    assert len(blocks) >= 2
    assert "billing\t" in printed.stdout
    assert "beta\taccuracy" in printed.stdout


def test_the_demo_prints_its_table(root, work, installed):
    printed = subprocess.run(["bash", root / "scripts" / "demo.sh", "demo"], capture_output=True, text=True, check=True)
    assert re.search(r"^0.25\t\d+", printed.stdout, re.MULTILINE)


def test_links_lead_somewhere(root):
    for page in [root / "README.md", *(root / "docs").rglob("*.md")]:
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
