"""The recipes in docs/guides/recipes.md run as they stand, on files made from the sample data."""

import csv
import gzip
import json
import re
import subprocess
from pathlib import Path

import pytest


@pytest.fixture
def recipe(root, work, installed):
    """recipe(start of a heading) runs that section's commands, and returns their stdout."""

    def run(heading):
        [section] = [
            part for part in (root / "docs/guides/recipes.md").read_text().split("\n## ") if part.startswith(heading)
        ]
        script = "".join(re.findall(r"```sh\n(.*?)```", section, re.DOTALL))
        result = subprocess.run(["bash", "-euo", "pipefail", "-c", script], capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run


@pytest.fixture
def tickets(root):
    """Rows of id, text and label."""
    with open(root / "data" / "tickets.csv") as file:
        return list(csv.reader(file))[1:]


def write_csv(path, rows, header=("id", "text", "label")):
    with open(path, "w") as file:
        csv.writer(file).writerows([header, *rows])


def test_triage_a_workbook(recipe, tickets):
    xlsxwriter, calamine = pytest.importorskip("xlsxwriter"), pytest.importorskip("python_calamine")
    rows = [["subject", "body", "team"], *(["Help", text, label] for _, text, label in tickets)]
    rows.append(["Help", "I was charged twice", ""])
    with xlsxwriter.Workbook("inbox.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    recipe("Triage")
    triaged = calamine.load_workbook("triaged.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [row[:3] for row in triaged] == rows
    assert (triaged[0][3:], triaged[-1][3]) == (["predicted", "score"], "billing")


def test_route_intents(recipe, tickets):
    write_csv("intents.csv", tickets[:54])
    write_csv("valid.csv", [*tickets[54:], ["X1", "wie spät ist es", "other"]])
    Path("queries.txt").write_text("I was charged twice for the same order\nwie spät ist es\n")
    assert "--min-score" in recipe("Route")
    assert Path("routes.txt").read_text() == "billing\nask-a-person\n"


def test_filter_a_crawl(recipe, tickets):
    pages = [json.dumps({"page": {"text": text}}) + "\n" for _, text, _ in tickets]
    rated = [{"page": {"text": text}, "label": "good" if label == "billing" else "bad"} for _, text, label in tickets]
    Path("rated.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rated))
    Path("crawl.jsonl.gz").write_bytes(gzip.compress("".join([*pages, '{"page": {"te\n']).encode()))
    assert 0.7 < float(recipe("Filter")) <= 1
    good = [page for page, row in zip(pages, rated, strict=True) if row["label"] == "good"]
    assert gzip.decompress(Path("good.jsonl.gz").read_bytes()).decode() == "".join(good)


def test_find_wrong_labels(recipe, tickets):
    write_csv("labelled.csv", [*tickets, ["WRONG", "My password reset email for my account login fails", "shipping"]])
    write_csv("unlabelled.csv", [*(row[:2] for row in tickets), ["NEW", "wie spät ist es"]], ("id", "text"))
    recipe("Find")
    assert any(line.startswith("WRONG,") for line in Path("doubts.csv").read_text().splitlines()[1:4])
    following = Path("next.tsv").read_text().splitlines()
    assert (len(following), following[0].split()[0]) == (20, "NEW")


def test_refit_weekly(recipe, nbsvm, tickets):
    for name, rows in {"last-week": tickets[:12], "this-week": tickets[:45], "held-out": tickets[45:]}.items():
        write_csv(f"{name}.csv", rows)
    nbsvm("fit", "last-week.csv", "--ngrams", 1, "-o", "old.model")
    assert "McNemar" in recipe("Refit")
    assert "--ngrams 1" in nbsvm("info", "new.model")
