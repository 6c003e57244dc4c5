import json
import pickle
import random
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nbsvm_cli
from nbsvm_cli.classifier.features.encoder import as_text
from nbsvm_cli.classifier.shortlists import scope
from nbsvm_cli.formats import container
from nbsvm_cli.text.encoder.model import Encoder

LABELS = ["billing", "bug", "feature"]
UNSEEN = ["payment money", "broken frozen", "wish idea"]  # words that only the encoder knows


@pytest.fixture
def rows(tiny_encoder):
    """(labels, texts), which are also in rows.tsv, with the encoder in the folder `tiny`.

    Half of the texts hold only words that no other does, though the encoder knows them.
    """
    chance, labels, texts = random.Random(0), [], []
    topics = [words.split()[:8] for words in tiny_encoder.TOPICS]
    for row in range(300):
        topic = row % 3
        if row % 2:
            texts.append(" ".join([*chance.sample(topics[topic], 3), f"n{row}"]))
        else:
            texts.append("".join(chance.choices("0123456789", k=9)))
            tiny_encoder.words.append(texts[-1])
            known = tiny_encoder.table[tiny_encoder.words.index(chance.choice(topics[topic]))]
            tiny_encoder.table = np.vstack([tiny_encoder.table, known])
        labels.append(LABELS[topic])
    tiny_encoder.write()
    Path("rows.tsv").write_text("".join(f"{label}\t{text}\n" for label, text in zip(labels, texts, strict=True)))
    return labels, texts


@pytest.fixture
def encoded(monkeypatch):
    """How often each text has gone through a graph."""
    counts, compute = Counter(), Encoder._compute
    monkeypatch.setattr(Encoder, "_compute", lambda encoder, text: counts.update([text]) or compute(encoder, text))
    monkeypatch.setattr("nbsvm_cli.text.encoder.model.REMEMBERED_BYTES", 0)
    return counts


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--features", "encoder"],
        ["--ngrams", 1],
        ["--tune"],
        ["--max-size", "40kB"],
        ["--blend", "features=tfidf,weight=0.5", "--blend", "features=encoder,weight=0.5"],
    ],
)
def test_the_model_file_knows_unseen_words_by_itself(nbsvm, rows, options):
    nbsvm("fit", "rows.tsv", "--encoder", "tiny", *options, "-o", "model")
    shutil.rmtree("tiny")
    assert nbsvm("classify", "model", input="\n".join(UNSEEN)).split() == LABELS


def test_two_classes_several_labels_and_shortlists(rows, monkeypatch):
    labels, texts = rows
    binary = nbsvm_cli.fit(texts, ["yes" if label == "bug" else "no" for label in labels], encoder="tiny")
    assert binary.predict(UNSEEN) == ["no", "yes", "no"]
    multi = nbsvm_cli.fit(texts, [[label, "any"] if label == "bug" else [label] for label in labels], encoder="tiny")
    assert list(map(sorted, multi.predict(UNSEEN))) == [["billing"], ["any", "bug"], ["feature"]]
    monkeypatch.setattr(scope, "MOST_CLASSES_SCORED", 2)
    nbsvm_cli.fit(texts, labels, encoder="tiny").save("model")
    assert nbsvm_cli.load("model").shortlist
    assert nbsvm_cli.load("model").predict(UNSEEN) == LABELS


def test_a_class_is_found_by_its_name(tiny_encoder):
    texts = [f"unknown {number}" for number in range(9)]
    model = nbsvm_cli.fit(texts, LABELS * 3, features="encoder", encoder=tiny_encoder.write())
    assert model.predict(UNSEEN) == LABELS


def test_only_labels_that_are_words_become_examples():
    labels = ["card_arrival", "BookFlight", "rec.sport.hockey", "1", "C14", "gnd:4000-1"]
    assert list(map(as_text, labels)) == ["card arrival", "Book Flight", "rec sport hockey", None, None, None]


def test_the_cascade_asks_only_where_ngrams_are_unsure(rows, encoded):
    labels, texts = rows
    for no_cascade, asked in ((False, {"wish idea"}), (True, {"wish idea", "app crashes login fails"})):
        model = nbsvm_cli.fit(texts, labels, encoder="tiny", no_cascade=no_cascade)
        encoded.clear()
        assert model.predict(["app crashes login fails", "wish idea"]) == ["bug", "feature"]
        assert set(encoded) == asked


@pytest.mark.parametrize("command", [["cv", "--folds", 3, "--repeats", 2], ["fit", "--tune", "-o", "model"]])
def test_a_run_encodes_each_text_once(nbsvm, rows, encoded, command):
    nbsvm(*command, "rows.tsv", "--encoder", "tiny", "--threads", 1)
    assert encoded == Counter(rows[1] + LABELS)


def test_cv_gains_from_the_encoder(nbsvm, rows):
    without, blended = (
        json.loads(nbsvm("cv", "rows.tsv", "--folds", 4, "--json", *more)) for more in ([], ["--encoder", "tiny"])
    )
    assert without["accuracy"] < 0.8 < 0.98 < blended["accuracy"]


def test_answers_depend_on_no_other_row_and_the_model_on_no_thread(nbsvm, rows):
    for threads in (1, 3):
        nbsvm("fit", "rows.tsv", "--encoder", "tiny", "--threads", threads, "-o", f"model{threads}")
    assert Path("model1").read_bytes() == Path("model3").read_bytes()
    texts, model = rows[1] + UNSEEN, nbsvm_cli.load("model1")
    alone = np.concatenate([model.predict_proba([text]) for text in texts])
    assert_array_equal(nbsvm_cli.load("model1").predict_proba(texts), alone)


def test_a_fitted_model_pickles_without_its_training_texts(rows):
    labels, texts = rows
    model = nbsvm_cli.fit(texts, labels, features="encoder", encoder="tiny")
    pickled = pickle.dumps(model)
    assert texts[1].encode() not in pickled
    assert_array_equal(pickle.loads(pickled).predict_proba(UNSEEN), model.predict_proba(UNSEEN))


def test_the_encoder_is_one_contribution_and_all_add_up_to_the_logit(rows):
    labels, texts = rows
    model = nbsvm_cli.fit(texts, [str(label == "bug") for label in labels], encoder="tiny", no_cascade=True)
    explanation = model.explain("app frozen money")
    assert [each.name for each in explanation.contributions].count("(encoder)") == 1
    assert "(encoder)" in dict(explanation.summary(0))
    assert_allclose(1 / (1 + np.exp(-explanation.score)), explanation.probability, atol=1e-6)


def test_info_names_the_encoder_even_where_it_does_not_help(nbsvm, tiny_encoder):
    lines = "".join(f"{number % 2}\t{'ab'[number % 2]} {number}\n" for number in range(60))
    nbsvm("fit", "--encoder", tiny_encoder.write(), "-o", "model", input=lines)
    assert str(Path("tiny").absolute()) in nbsvm("info", "model")
    assert "sha256:" in nbsvm("info", "model", "--json")


def test_a_model_file_whose_graph_reads_another_file_is_refused(nbsvm, rows, tiny_encoder):
    nbsvm("fit", "rows.tsv", "--features", "encoder", "--encoder", "tiny", "-o", "model")
    meta, arrays = container.load("model", {"classifier": lambda *stored: stored})
    graph = tiny_encoder.graph()
    graph.graph.initializer[0].external_data.add(key="location", value="rows.tsv")
    arrays["part0.encoder.graph"] = np.frombuffer(graph.SerializeToString(), np.uint8)
    container.save("model", "classifier", meta, arrays)
    assert "reads weights from another file" in nbsvm.fails("classify", "model", input="app\n")


def test_the_kind_needs_a_name(nbsvm, rows):
    assert "--features encoder needs --encoder" in nbsvm.fails(
        "fit", "rows.tsv", "--features", "encoder", "-o", "model"
    )


def test_without_the_option_nothing_of_it_is_imported():
    script = """if True:
        import sys, nbsvm_cli
        nbsvm_cli.fit(["good", "bad"], ["yes", "no"]).predict(["good"])
        print([name for name in sys.modules if "text.encoder" in name or "onnx" in name or "huggingface" in name])"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_the_real_encoder_knows_words_that_training_never_had(real_encoder):
    texts = ["my dog barks", "a cat sleeps", "the horse runs", "my car stalls", "a bus stops", "the train leaves"]
    model = nbsvm_cli.fit(texts, [0, 0, 0, 1, 1, 1], encoder=real_encoder)
    assert model.predict(["puppy", "tram", "kitten", "taxi"]) == ["0", "1", "0", "1"]
