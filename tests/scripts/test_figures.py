"""The measures behind the tables of size, many labels and robustness, on worked examples."""

from importlib import import_module

import pytest


@pytest.fixture
def part(root, work, monkeypatch):
    monkeypatch.syspath_prepend(root / "scripts")
    return lambda name: import_module(f"reproduction.{name}")


def test_calibration_error_weighs_each_bins_gap_by_its_rows(part, work):
    (work / "model").write_bytes(bytes(500_000))
    answers = [("a", 0.9), ("a", 1.0), ("a", 0.6), ("b", 0.65)]
    # The top bin claims 1.9 right answers and has 1, and the other claims 1.25 and has 2.
    expected = {"megabytes": 0.5, "accuracy": 75, "calibration_error": (0.9 + 0.75) / 4}
    assert part("sizes").qualities(work / "model", answers, ["a", "b", "a", "b"]) == pytest.approx(expected)


def test_precision_at_k_divides_by_k_even_where_a_row_has_fewer_labels(part, work):
    (work / "test.tsv").write_text("a,b\tone\nc\ttwo\n")
    found = part("many_labels").qualities([], [list("axybz"), list("xcyzw")], work / "test.tsv")
    assert found == pytest.approx({"p1": 50, "p3": 100 / 3, "p5": 30, "megabytes": 0})


@pytest.mark.parametrize("name", ["Omikuji", "napkinXC"])
def test_the_label_trees_answer_with_the_labels_names(part, work, name):
    pytest.importorskip(name.lower())
    words = ["oil", "gas", "tin", "wheat", "corn", "rice"]
    (work / "train.tsv").write_text("".join(f"{word}\t{word} news\n" for word in words) * 10)
    (work / "test.tsv").write_text("tin\ttin\nrice\trice news\ncorn\toil\nunseen\tgas\n")
    assert part("many_labels").peer(name, work / "train.tsv", work / "test.tsv")["p1"] == 50


def test_each_test_part_gets_its_own_score(part, work):
    datasets, rows = part("datasets"), {"train": "a\tx\n", "test": "a\tx\nb\ty\n", "test-more": "a\tx\n"}
    data = datasets.Dataset(datasets.Benchmark("toy", tests=("test", "test-more")), work)
    data.files = [work / name for name in rows]
    for name, text in rows.items():
        (work / name).write_text(text)
    assert data.scores(lambda train, test: [data.labels[train[0]]] * len(test)) == [50, 100]
    assert data.benchmark.titles == ["toy", "toy, more"]


def test_unknown_words_are_told_from_known_ones(part, work):
    (work / "train.tsv").write_text(
        "".join(f"{word}\t{word} {n}\n" for word in ("oil", "gas", "tin") for n in range(20))
    )
    (work / "test.tsv").write_text("oil\toil\ngas\tgas\n")
    (work / "outside.txt").write_text("zebra\nkumquat\n")
    files = [work / name for name in ("train.tsv", "test.tsv", "outside.txt")]
    assert part("robustness").out_of_scope_auroc(*files) == {"auroc": 1}
    assert part("robustness").share_confident(*files[:2]) == {"share": 1}


def test_the_picture_takes_its_figures_from_the_accuracy_page(part, root, work):
    pytest.importorskip("matplotlib")
    pictures = import_module("draw_pictures")
    tables = [
        f"| corpus | {program} | {program}'s time |\n| --- | ---: | ---: |\n| a | 9{n}.5 | {n}.1 s |\n| ab | 0 | 0 s |"
        for n, program in enumerate(pictures.COLOURS)
    ]
    figures = pictures.figures("\n\nSome text.\n\n".join(tables), "a")
    assert (figures["nbsvm"], figures["fastText's time"], len(figures)) == (90.5, 2.1, 8)
    pictures.draw_accuracy_and_time((root / "docs/methods/accuracy.md").read_text(), work / "picture.png")
    assert (work / "picture.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("words", [["oil", "gas"], ["oil", "gas", "tin"]])
def test_vowpal_wabbits_answers_are_read_as_the_labels(part, work, installed, words):
    pytest.importorskip("vowpalwabbit")
    data = part("datasets").Dataset(part("datasets").Benchmark("toy"), work)
    data.files = [work / "train", work / "test"]
    data.files[0].write_text("".join(f"{word}\t{word}: news\n" * 20 for word in words))
    data.files[1].write_text("oil\toil\ngas\tgas\ngas\tgas\ngas\toil\n")
    assert part("peer_times").vowpal_wabbit(data)["accuracy"] == 75
