"""The guides to reading and classifying show what their commands really print."""

import re
import shutil
import subprocess

import pytest

NUMBER = r"\b[01]\.\d{4,}"


@pytest.mark.parametrize("page", ["text.md", "classify.md"])
def test_each_command_prints_what_the_page_shows(root, work, installed, page):
    shutil.copytree(root / "data", "data", ignore=lambda _, names: set(names) - {"tickets.csv"})
    sessions = "".join(re.findall(r"(?s)```console\n(.*?)```", (root / "docs/guides" / page).read_text()))
    steps = re.findall(r"(?m)^\$ (.*)\n((?:[^$\n].*\n|\n)*)", sessions)
    assert len(steps) > 5
    for command, shown in steps:
        printed = subprocess.run(
            command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ).stdout
        assert re.sub(NUMBER, "P", printed) == re.sub(NUMBER, "P", shown), command
        expected = pytest.approx(list(map(float, re.findall(NUMBER, shown))), abs=0.02)
        assert list(map(float, re.findall(NUMBER, printed))) == expected, command
