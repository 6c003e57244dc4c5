import math
from html.parser import HTMLParser
from pathlib import Path

import pytest

import nbsvm_cli
from nbsvm_cli.classifier.highlighting import highlights


def table(text):
    header, *rows = (line.split("\t") for line in text.splitlines())
    return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "options",
    [
        "",
        "--features tfidf",
        "--norm after --chars 3:4",
        "--blend ngrams=1 --blend features=tfidf",
        "--features scdv --architecture svd --dim 8 --clusters 2",
    ],
)
def test_contributions_add_up_to_the_score(options, classes, nbsvm, rows, tsv):
    nbsvm("fit", tsv(rows(120, classes)), "-o", "model", *options.split())
    test = tsv([*rows(4, classes, seed=1), ("c0", "")], "test.tsv")
    listed = table(nbsvm("explain", "model", test, "--top", 3, "--html", "page.html"))
    for number, answer in enumerate(nbsvm("classify", "model", test, "--scores").splitlines(), 1):
        own = [row for row in listed if row["row"] == str(number)]
        label, chance = answer.split()
        assert own[0]["label"] == label
        assert sum(float(row["contribution"]) for row in own) == pytest.approx(float(own[0]["score"]), abs=1e-4)
        if classes == 2:
            assert 1 / (1 + math.exp(-float(own[0]["score"]))) == pytest.approx(float(chance), abs=1e-4)
    assert {row["class"] for row in table(nbsvm("explain", "model"))} == {f"c{label}" for label in range(classes)}


@pytest.mark.parametrize("classes", [2, 3])
def test_each_class_is_shown_by_the_words_that_it_favours(classes, nbsvm, rows, tsv):
    nbsvm("fit", tsv(rows(1500, classes, signal=0.5)), "--ngrams", 1, "--min-df", 40, "-o", "model")
    listed = table(nbsvm("explain", "model", "--top", 4))
    assert len(listed) == 4 * classes
    assert all(row["ngram"].startswith(f"topic{row['class'][1]}") for row in listed)


def test_highlights_keep_the_text_as_written_and_share_out_the_contributions(tickets):
    model, text = nbsvm_cli.load(tickets), "Ｒｅｆｕｎｄ… my CARD,  cafe\u0301 ﬁne 映画!"
    (why,) = model.explain_answers(text)
    pieces = list(highlights(model, text, why))
    assert "".join(piece for piece, _ in pieces) == text
    assert dict(pieces)["Ｒｅｆｕｎｄ"] > 0
    assert dict(pieces)["映"] == 0
    assert sum(
        value for _, value in highlights(model, "refund my card", *model.explain_answers("refund my card"))
    ) == pytest.approx(sum(each.value for each in next(model.explain_answers("refund my card")).contributions))


def test_the_page_holds_the_users_text_as_text_and_loads_nothing(nbsvm, tsv):
    hostile = '<script>alert("x")</script> <img src=a>&amp;'
    nbsvm("fit", tsv([("<b>", hostile), ("plain", "hello")]), "--tokens", "space", "-o", "model")
    for arguments in ([], ["rows.tsv"]):
        nbsvm("explain", "model", *arguments, "--html", "page.html")
        tags, texts, parser = set(), [], HTMLParser()
        parser.handle_starttag, parser.handle_data = lambda tag, _, tags=tags: tags.add(tag), texts.append
        parser.feed(Path("page.html").read_text())
        assert not tags & {"script", "img", "b", "link", "a", "iframe"}
        assert (hostile if arguments else '<script>alert("x")</script>') in "".join(texts)
