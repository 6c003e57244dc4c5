"""The benchmark's inputs and its bookkeeping. No test depends on how long anything takes."""

import gzip
import json
import shutil
from collections import Counter
from importlib import import_module

import pytest
from click.testing import CliRunner


@pytest.fixture
def script(root, work, monkeypatch):
    monkeypatch.syspath_prepend(root / "scripts")
    (work / "data").mkdir()
    return import_module("benchmark")


@pytest.fixture
def benchmark(script, monkeypatch):
    """benchmark(cases, *options) runs each side of these cases once."""
    if not shutil.which("time"):
        pytest.skip("needs GNU time")

    def run(cases, *options):
        monkeypatch.setattr(script, "TABLES", {"table": lambda: cases})
        return CliRunner().invoke(script.main, ["--work", "bench", "--seconds", "0", *options], catch_exceptions=False)

    return run


def side(name, seconds):
    """A command that logs its name, and claims to have taken these seconds."""
    return f"echo {name} >> log; echo seconds {seconds}"


def test_a_command_is_timed_once_and_again_spares_slow_peers(script, benchmark, work):
    peer = import_module("benchmarks.case").Peer
    cases = [
        script.Case("a", "x", side("ours", 2), peer("slow", side("slow", 50))),
        script.Case("b", "x", side("ours", 2), peer("quick", side("quick", 1), times=3)),
    ]
    first = benchmark(cases).stdout
    rows = [line.strip("| ").split(" | ") for line in first.splitlines()[-2:]]
    assert [(row[2], row[-1]) for row in rows] == [("slow", "25.0x"), ("quick", "1.50x")]
    assert benchmark(cases).stdout == first
    assert (work / "bench/log").read_text().split() == ["ours", "slow", "quick"]
    benchmark(cases, "--again")
    assert (work / "bench/log").read_text().split()[3:] == ["ours", "quick"]


def test_a_failing_row_stops_no_other(script, benchmark):
    result = benchmark([script.Case("a", "x", "echo broken >&2; false"), script.Case("b", "x", side("ours", 2))])
    assert result.exit_code == 1
    assert "broken" in result.stderr
    assert "| b | x |  | 2.00 s" in result.stdout


def test_a_baseline_makes_its_own_models_and_shares_the_text(script, benchmark, work):
    other = work / "other" / "nbsvm"
    other.parent.mkdir()
    other.write_text('#!/bin/sh\ncase $1 in fit) cp "$2" "$4" ;; classify) echo seconds 7 ;; *) exit 2 ;; esac\n')
    other.chmod(0o755)
    cases = [script.Case("a", "tiny", "nbsvm classify tiny.fit tiny.test.tsv"), script.Case("b", "", "nbsvm --version")]
    known, unknown = benchmark(cases, "--baseline", other).stdout.splitlines()[-2:]
    assert "| 7.00 s" in known
    assert unknown.endswith("| - |")
    (model,) = work.glob("bench/baseline*/tiny.fit")
    assert model.read_bytes() == (work / "bench/tiny.train.tsv").read_bytes() != (work / "bench/tiny.fit").read_bytes()


def test_every_input_that_a_case_names_can_be_made(script):
    inputs = import_module("benchmarks.inputs")
    made = {"tiny", inputs.ALL_LANGUAGES, *inputs.TENFOLD, *inputs.PASSAGES}
    known = made | set(import_module("reproduction.homes").HOMES)
    cases = [case for table in script.TABLES.values() for case in table()]
    named = {data for case in cases for command in script.commands(case) for data, _ in inputs.named_inputs(command)}
    assert {"imdb10", "tib-en"} <= named <= known


def test_massive_is_made_of_its_languages_folders(script, work):
    make = ["--work", ".", "--make", "massive.train.tsv"]
    assert CliRunner().invoke(script.main, make).exit_code != 0
    for language, text in {"de": "weck mich", "en": "wake me"}.items():
        (work / "data/massive" / language).mkdir(parents=True)
        (work / "data/massive" / language / "train.tsv.gz").write_bytes(gzip.compress(f"alarm\t{text}\n".encode()))
    CliRunner().invoke(script.main, make, catch_exceptions=False)
    assert sorted((work / "massive.train.tsv").read_text().splitlines()) == ["alarm\twake me", "alarm\tweck mich"]


def test_the_formats_hold_the_same_rows(script, nbsvm, work):
    names = [f"tiny.test.{kind}" for kind in ("tsv", "txt", "csv", "jsonl")]
    CliRunner().invoke(script.main, ["--work", ".", *(f"--make={name}" for name in [*names, "tiny.fit"])])
    answers = {nbsvm("classify", "tiny.fit", name, "--scores") for name in names}
    assert len(answers) == 1
    assert len(answers.pop().splitlines()) == 5
    first = json.loads((work / "tiny.test.jsonl").read_text().splitlines()[0])
    assert (work / "tiny.test.tsv").read_text().startswith("{label}\t{text}\n".format(**first))


def test_made_up_corpora_grow_as_they_say(script, monkeypatch):
    made_up = import_module("benchmarks.made_up")
    monkeypatch.setattr(made_up, "COMMON_WORDS", 1)
    copies = list(made_up.tenfold([("a,b", "the cat, the dog")], new_labels=True))
    assert [labels for labels, _ in copies] == [f"a-{copy},b-{copy}" for copy in range(10)]
    assert all(text.count("the ") == 2 for _, text in copies)
    assert len({text for _, text in copies}) > 5

    texts = ["too short", *(" ".join(f"{name}{place}" for place in range(300)) for name in "xyz")]
    train, test = (made_up.passages(texts, 2, part) for part in ("train", "test"))
    assert Counter((label, text[0]) for label, text in train) == {("class0", "x"): 10, ("class1", "y"): 10}
    assert len(test) == 4
    assert not {word for _, text in train for word in text.split()} & {
        word for _, text in test for word in text.split()
    }
