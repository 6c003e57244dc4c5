"""Prose gets one answer a line, whatever its words; a table on a pipe is still a table."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from nbsvm_cli.errors import InputError
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.formats.files import Buffered

WORDS = [
    *("text", "label", "Text", "id", "title", "body", "message", "description", "category", "answer", "sep=", "1"),
    *("billing", "spam", "my", "refund", "__label__spam", '"', '"text"', "{", "}", "[", "]", "'", "映画", "PAR1", "PK"),
]
WORD = st.sampled_from(WORDS) | st.text(st.characters(categories=["L", "N", "S"]), min_size=1, max_size=5)
GAP = st.sampled_from([" ", ", ", ", ", "; ", ": ", ". "])
LINE = st.lists(st.tuples(GAP, WORD), max_size=4).map(lambda pairs: "".join(sum(pairs, ())[1:]))
TRAINED = st.sampled_from([{}, {"text": ["title", "body"], "label": "category"}, {"text": ["2"], "label": "1"}])


def answered(content, name="-", known=("billing", "spam"), trained=None, **options):
    reading = TextOptions(**options).like(trained or {})
    data = TextInput([Buffered(name, content.encode())], reading, purpose="answer", known=known)
    return [text for batch in data.batches() for text in batch.texts]


@settings(max_examples=600, deadline=None, database=None, derandomize=True)
@given(st.lists(LINE, max_size=12), TRAINED)
@example(["Wrong label, wrong description"], {})
@example(["text, label", "my refund, billing"], {})
@example(['label, "text"'], {})
@example(['", text', 'a " b, c'], {})
@example(["text", "label"], {})
@example(["one", "two", "text,label", "three, four"], {})
@example(['{"text": "a bug report"}', "and prose", "goes on"], {})
@example(['{"error": 500}', "is all it says"], {})
@example(["[", "no array"], {})
@example(['"an open quotation, never', "closed, at all"], {})
def test_lines_of_prose_get_one_answer_each(lines, trained):
    texts = answered("".join(f"{line}\n" for line in lines), trained=trained)
    assert len(texts) == len(lines)
    assert all(text == line for text, line in zip(texts, lines, strict=True) if "__label__" not in line)


@pytest.mark.parametrize(
    "content",
    [
        "id,text\n1,one\n2,two\n",
        'text;when\n"one";May\ntwo;June\n',
        "A title\n\nlabel,text\n,one\n,two\n",
        "id\ttext\n1\tone\n2\ttwo\n",
        "7\tone\n8\ttwo\n",
        '{"text": "one"}\n{"Text": "two"}\n',
        '[{"text": "one"}, {"text": "two"}]',
    ],
)
def test_a_table_on_a_pipe_is_read_as_one(content):
    assert answered(content) == ["one", "two"]


@pytest.mark.parametrize("name", ["-", "a.tsv"])
def test_commas_in_a_tab_separated_text_make_no_header(name):
    assert answered("spam\tCall, text, message now\nham\tok\n", name, known=()) == ["Call, text, message now", "ok"]
    assert answered("spam\tCall,text,label\n", name, format="tsv") == ["Call,text,label"]


def test_a_first_document_that_reads_text_is_no_header():
    assert answered("spam\ttext\nbilling\tmore\n", "a.tsv") == ["text", "more"]


def test_a_row_in_the_middle_with_commas_is_no_header():
    content = "team;body\na;one\nb;Call, text, now\nb;two\n"
    assert answered(content, "a.csv", text=("body",)) == ["one", "Call, text, now", "two"]


@pytest.mark.parametrize("content", ["Subject,Body\nrefund,please\n", '{"body": "refund"}\n'])
def test_a_table_on_a_pipe_without_the_text_column_is_refused(content):
    with pytest.raises(InputError, match="no column 'text'"):
        answered(content)


def test_padded_csv_on_a_pipe_is_prose_with_a_warning(capsys):
    assert len(answered("label, text\nspam, one\n")) == 2
    assert "Give --format csv" in capsys.readouterr().err


def test_padded_csv_on_a_pipe_is_known_by_a_column_of_labels_or_codes():
    assert answered("label, text\n" + "spam, one\n" * 3) == answered("id, text\n" + "T-7, one\n" * 3) == [" one"] * 3


def test_a_models_numbers_give_way_to_the_usual_layout():
    trained = {"text": ["1"], "label": "2"}
    assert answered("one\tspam\ntwo\tbilling\n", trained=trained) == ["one", "two"]
    assert answered("spam\tone\nbilling\ttwo\n", trained=trained) == ["one", "two"]
    assert answered("id,text\n1,one\n", "a.csv", trained=trained) == ["one"]
    assert answered("title,text,label\na,b,spam\n", "a.csv", trained={"text": ["1", "2"]}) == ["a b"]
