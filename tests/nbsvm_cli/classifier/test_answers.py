import csv
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import nbsvm_cli
from nbsvm_cli.errors import NbsvmError

TEXTS = ["I was charged twice", "reset my password", "where is my parcel"]
LABELS = ["billing", "account", "shipping"]


def test_every_row_gets_a_row_empty_ones_too(nbsvm, tickets):
    answers = nbsvm("classify", tickets, input=f"{TEXTS[0]}\n\n  \n{TEXTS[2]}").splitlines()
    assert (len(answers), answers[0], answers[3]) == (4, LABELS[0], LABELS[2])
    Path("new.csv").write_text(f"id,text\n7,{TEXTS[0]}\n,\n9,{TEXTS[1]}\n")
    assert nbsvm("classify", tickets, "new.csv", "--id", "id") == "7\tbilling\n\t\n9\taccount\n"


def test_a_label_in_the_input_is_not_read_as_text(nbsvm, tickets):
    bare = nbsvm("classify", tickets, "--scores", input="hello\n")
    assert nbsvm("classify", tickets, "--scores", input="billing\thello\n") == bare
    assert nbsvm("classify", tickets, "--scores", input="billing hello\n") != bare


def test_top_scores_descend_and_add_up_to_one(nbsvm, tickets):
    cells = nbsvm("classify", tickets, "--top", 9, "--scores", input="my card\n").split()
    scores = list(map(float, cells[1::2]))
    assert sorted(cells[::2]) == sorted(LABELS)
    assert scores == sorted(scores, reverse=True)
    assert sum(scores) == pytest.approx(1, abs=1e-3)


def test_min_score_leaves_doubtful_rows_unlabelled(nbsvm, tickets):
    assert nbsvm("classify", tickets, "--min-score", 0.8, input=f"zzz\n{TEXTS[0]}\n") == "\nbilling\n"


def test_csv_output_keeps_formulas_as_text(nbsvm, tsv):
    nbsvm("fit", tsv([("=1+1", "good"), ("@x", "bad")]), "-o", "model")
    Path("new.csv").write_text('id,text\n"+a,b",good\n-c,bad\n')
    nbsvm("classify", "model", "new.csv", "--id", "id", "-o", "out.csv")
    assert list(csv.reader(Path("out.csv").read_text().splitlines())) == [
        ["id", "label"],
        ["'+a,b", "'=1+1"],
        ["'-c", "'@x"],
    ]


def test_the_columns_of_training_need_not_be_named_again(nbsvm):
    Path("a.csv").write_text("title,body,team\nrefund,please,billing\nparcel,lost,shipping\n")
    nbsvm("fit", "a.csv", "--text", "title,body", "--label", "team", "-o", "model")
    assert nbsvm("classify", "model", "a.csv").split() == ["billing", "shipping"]
    assert json.loads(nbsvm("evaluate", "model", "a.csv", "--json"))["accuracy"] == 1


def test_a_label_unseen_in_training_is_a_miss(nbsvm, tickets, tsv):
    report = json.loads(nbsvm("evaluate", tickets, tsv([("Billing", TEXTS[0]), ("legal", TEXTS[1])]), "--json"))
    assert report["accuracy"] == 0.5
    assert [each["label"] for each in report["classes"]] == ["account", "billing", "legal"]
    assert report["confusion"] == [[0, 0, 0], [0, 1, 0], [1, 0, 0]]


def test_a_co_process_gets_each_answer_before_it_sends_the_next(tickets):
    command = [sys.executable, "-m", "nbsvm_cli", "classify", tickets]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
        try:
            for text, label in zip(TEXTS, LABELS, strict=True):
                print(text, file=child.stdin, flush=True)
                assert ThreadPoolExecutor().submit(child.stdout.readline).result(timeout=60) == f"{label}\n"
        finally:
            child.kill()


def test_the_api_answers_as_the_command_does_from_many_threads(nbsvm, tickets):
    model = nbsvm_cli.load(Path(tickets))
    texts = [f"{text} é{number}" for number in range(100) for text in TEXTS]
    expected = [line.split() for line in nbsvm("classify", tickets, "--scores", input="\n".join(texts)).splitlines()]
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda text: model.predict([text], scores=True)[0], texts))
    assert answers == [(label, pytest.approx(float(score), abs=6e-5)) for label, score in expected]
    assert model.predict(iter(TEXTS)) == LABELS
    assert model.predict([]) == []
    assert [model.labels[best] for best in model.predict_proba(TEXTS).argmax(axis=1)] == LABELS


def test_the_api_refuses_a_bare_string_and_a_wrong_file(tickets, cases):
    with pytest.raises(TypeError, match="list of strings"):
        nbsvm_cli.load(tickets).predict("one text")
    with pytest.raises(NbsvmError, match="liblinear model"):
        nbsvm_cli.load(cases / "clean.model")


def test_a_folders_paths_are_added_only_on_request_and_under_a_header(nbsvm, tickets):
    Path("mail").mkdir()
    Path("mail/1.txt").write_text(TEXTS[0])
    assert nbsvm("classify", tickets, "mail") == "billing\n"
    assert nbsvm("classify", tickets, "mail", "--id", "file", "--output-format", "csv") == "file,label\n1.txt,billing\n"


@pytest.mark.parametrize("line", ["my parcel is lost\tthanks", '{"error": 500} when I log in'])
def test_a_first_line_with_a_tab_or_some_json_is_still_a_text(line, nbsvm, tickets):
    expected = nbsvm("classify", tickets, "--scores", "--format", "lines", input=line)
    assert nbsvm("classify", tickets, "--scores", input=line) == expected


def test_a_json_number_of_thousands_of_digits_is_copied_to_csv(nbsvm, tickets):
    row = f'{{"text": "refund", "n": {"7" * 5000}}}\n'
    assert f",{'7' * 5000}," in nbsvm("classify", tickets, "--append", "--output-format", "csv", input=row)
