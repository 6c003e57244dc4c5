"""The docs stay true: the reference is current, and the examples run."""

import re
import runpy
import subprocess
from pathlib import Path

import pytest

from nbsvm_cli.commands.main import MODULES

PAGES = runpy.run_path(str(Path(__file__).parents[1] / "scripts" / "refresh_pages.py"))
FRACTION = r"\b\d+\.\d{4,}"  # whose last digits can depend on the processor


def test_the_command_reference_is_current(root):
    current = runpy.run_path(str(root / "scripts" / "command_reference.py"))["reference"]()
    assert (root / "docs/reference/commands.md").read_text() == f"{current}\n", "run `make docs`"


@pytest.mark.parametrize("name", MODULES)
def test_help_has_an_example(name, nbsvm):
    assert re.search(rf"Examples?:\n(?s:.*)nbsvm {name} ", nbsvm(name, "--help"))


@pytest.mark.parametrize("name", PAGES["PAGES"])
def test_each_command_prints_what_the_page_shows(root, name):
    shown = (root / name).read_text()
    if "scdv-fit" in shown:
        pytest.importorskip("gensim")
    printed = PAGES["refreshed"](shown)
    assert re.search(r"```console\n\$ (?s:.*)nbsvm ", shown)
    assert "Traceback" not in printed and ("Error:" not in printed or name == "docs/guides/text.md")
    assert re.sub(FRACTION, "X", printed) == re.sub(FRACTION, "X", shown), "run `make docs`"
    expected = pytest.approx(list(map(float, re.findall(FRACTION, shown))), rel=0.01, abs=0.02)
    assert list(map(float, re.findall(FRACTION, printed))) == expected, "run `make docs`"


def test_the_demo_prints_its_table(root, work, installed):
    printed = subprocess.run(["bash", root / "scripts" / "demo.sh", "demo"], capture_output=True, text=True, check=True)
    assert re.search(r"^0.25\t\d+", printed.stdout, re.MULTILINE)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", re.sub(r"(?s)```.*?```", "", page.read_text()))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere(root):
    for page in [*root.glob("*.md"), root / "data/README.md", *(root / "docs").rglob("*.md")]:
        for path, anchor in re.findall(r'(?:\]\(|src=")(?!https?:)([^)#"]*)#?([^)"]*)', page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page} links to {path}"
            assert not anchor or anchor in anchors(target), f"{page} links to {path}#{anchor}"


def test_the_readme_lists_every_page(root):
    readme = (root / "README.md").read_text()
    assert [page for page in (root / "docs").rglob("*.md") if f"({page.relative_to(root)})" not in readme] == []
