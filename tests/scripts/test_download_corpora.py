"""The downloader, against a local server of tiny model-written archives in each home's layout."""

import bz2
import gzip
import io
import json
import posixpath
import tarfile
import threading
import zipfile
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib import import_module

import pytest
from click.testing import CliRunner


def tar(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def story(split, topics, text, has_topics="YES"):
    listed = "".join(f"<D>{topic}</D>" for topic in topics)
    return (
        f'<REUTERS TOPICS="{has_topics}" LEWISSPLIT="{split}" NEWID="1">\n<TOPICS>{listed}</TOPICS>\n'
        f"<PLACES><D>usa</D></PLACES>\n{text}\n</REUTERS>\n"
    ).encode()


def marked_up(title, body):
    return f"<TEXT>&#2;\n<TITLE>{title}</TITLE>\n<DATELINE>OSLO - </DATELINE><BODY>{body}\n&#3;</BODY></TEXT>"


def record(subjects, **fields):
    graph = [{"@id": "gnd:1-1", "sameAs": "Optik"}, {"@id": "TIBKAT", "dcterms:subject": subjects, **fields}]
    return json.dumps({"@graph": graph}).encode()


CLINC = {
    "train": [["set a timer", "timer"]],
    "val": [["timer please", "timer"]],
    "test": [["flip a coin", "flip_coin"]],
    "oos_train": [["unused", "oos"]],
    "oos_val": [["who won", "oos"]],
    "oos_test": [["how deep is the sea", "oos"], ["sing", "oos"]],
}
TIB = "tib-sid-main/library-records-dataset/data"

FILES = {
    "rt-polaritydata.tar.gz": tar(
        {
            "rt-polaritydata.README.1.0.txt": b"read me",
            "rt-polaritydata/rt-polarity.pos": b"a fine caf\xe9 \x85 really . \n",
            "rt-polaritydata/rt-polarity.neg": b"dull . \nslow . \n",
        }
    ),
    "datasmall_NB_ACL12.zip": zipped(
        {
            "data/customerr/custrev.pos": b"works well .\n\n",
            "data/customerr/custrev.neg": b"it broke .\n",
            "__MACOSX/data/customerr/._custrev.pos": b"junk",
            "data/mpqa/mpqa.pos": b"support\r\n",
            "data/mpqa/mpqa.neg": b"oppose\r\n",
        }
    ),
    "rotten_imdb.tar.gz": tar({"quote.tok.gt9.5000": b"i loved it . \n", "plot.tok.gt9.5000": b"a man sails . \n"}),
    "review_polarity.tar.gz": tar(
        {"txt_sentoken/pos/cv000_1.txt": b"good . \nvery . \n", "txt_sentoken/neg/cv000_2.txt": b"bad . \n"}
    ),
    "aclImdb_v1.tar.gz": tar(
        {
            "aclImdb/train/pos/0_9.txt": "Fun\tand\u2028short<br />".encode(),
            "aclImdb/train/unsup/0_0.txt": b"Unlabelled",
            "aclImdb/train/urls_pos.txt": b"addresses",
            "aclImdb/test/neg/1_2.txt": b"Awful",
        }
    ),
    "20news-bydate.tar.gz": tar(
        {
            "20news-bydate-train/sci.space/101": b"From: Ren\xe9\n\nOrbits\x0c!\n",
            "20news-bydate-test/rec.autos/102": b"Brakes\n",
        }
    ),
    "ldcc-20140209.tar.gz": tar(
        {
            "text/README.txt": b"read me",
            "text/it-life-hack/LICENSE.txt": b"terms\n",
            "text/it-life-hack/it-life-hack-123.txt": "address\n2012-01-01\n題名\n本文。\n続き。\n".encode(),
        }
    ),
    "mapping.txt": "0\t☀\t_sun_\t\n1\t🎄\t_Christmas_tree_\t\n".encode(),
    "train_labels.txt": b"0\n1\n",
    "train_text.txt": b"so warm \ngifts \n",
    "val_labels.txt": b"1\n",
    "val_text.txt": b"snow \n",
    "test_labels.txt": b"0\n",
    "test_text.txt": b"beach \n",
    "reuters21578.tar.gz": tar(
        {
            "reut2-000.sgm": story("TRAIN", ["wheat", "grain", "rye"], marked_up("CROP &lt;UP>", "It\ngrew."))
            + story("TRAIN", ["rye"], marked_up("RYE", "Only in training."))
            + story("TRAIN", ["grain"], '<TEXT TYPE="UNPROC">&#2;\nRaw text\n&#3;</TEXT>')
            + story("TRAIN", ["grain"], marked_up("OUT", "Not in ModApte."), has_topics="NO"),
            "reut2-001.sgm": story("TEST", ["grain", "wheat"], '<TEXT TYPE="BRIEF">**<TITLE>SHORT\n</TITLE>Blah</TEXT>')
            + story("TEST", ["grain"], marked_up("U.S. CORN", "Up 5 pct."))
            + story("TEST", ["grain", "oat"], marked_up("OATS", "Two topics."))
            + story("NOT-USED", ["grain"], marked_up("OUT", "Not used.")),
        }
    ),
    "tweet-emotion/mapping.txt": b"0\tanger\n1\tjoy",
    "tweet-emotion/train_labels.txt": b"1\n",
    "tweet-emotion/train_text.txt": b"yay \n",
    "tweet-emotion/val_labels.txt": b"0\n",
    "tweet-emotion/val_text.txt": b"grr \n",
    "tweet-emotion/test_labels.txt": b"1\n",
    "tweet-emotion/test_text.txt": b"at last \n",
    "agnews/test.csv": b'"4","Probe lands","It said ""hello"", twice."\n',
    "banking77/train.csv": b'text,category\r\n"\nWhere is it, my card?",card_arrival\r\n',
    "banking77/test.csv": b"text,category\r\nNo card yet,card_arrival\r\n",
    "banking77/label": b"card_arrival\n",
    "banking77/seq.in": b"Still waiting\n",
    "clinc150/data_full.json": json.dumps(CLINC).encode(),
    "clinc150/label": b"timer\n",
    "clinc150/seq.in": b"set a timer\n",
    "stsa.binary.train": b"1 it 's fun .\n",
    "stsa.binary.dev": b"0 dull .\n",
    "stsa.binary.test": b"0 0 stars .\n",
    "goemotions/emotions.txt": b"anger\njoy\nneutral",
    "goemotions/train.tsv": b"Great, at last! \t0,1\te1\n",
    "goemotions/dev.tsv": b"It is red.\t2\te2\n",
    "goemotions/test.tsv": b"Hooray\t1\te3\n",
    "ohsumed/5fa0c35dbe09453a8f724c3f3eb8b6f172deb18c.tar.gz": tar(
        {
            "text_gcn/data/ohsumed.txt": b"an index",
            "text_gcn/data/ohsumed_single_23/training/C01/0000011": b"Fever.\n It rose.\n",
            "text_gcn/data/ohsumed_single_23/test/C22/0000012": b"Mice.\n",
        }
    ),
    "lid-lingua/3b2c08e4ee7109dc270015ecba9376a9407b8857.tar.gz": tar(
        {
            "lingua-py/language-testdata/sentences/de.txt": b"Null.\nEins.\nZwei.\nDrei.\nVier.\nFuenf.\n",
            "lingua-py/language-testdata/word-pairs/de.txt": b"zwei worte\n",
            "lingua-py/language-testdata/single-words/de.txt": b"wort\n",
        }
    ),
    "tib-en/HEAD.tar.gz": tar(
        {
            f"{TIB}/train/Book/en/1.jsonld": record([{"@id": "gnd:1-1"}, {"@id": "gnd:2-X"}], title="A", abstract="B"),
            f"{TIB}/train/Book/de/2.jsonld": record({"@id": "gnd:1-1"}, title="Licht", abstract="Hell"),
            f"{TIB}/dev/Thesis/en/3.jsonld": record({"@id": "gnd:1-1"}, title=["C", "D"], abstract=["E", "F"]),
            f"{TIB}/test/gold-standard-testset/Report/en/4.jsonld": record({"@id": "gnd:2-X"}, title="G", abstract="H"),
        }
    ),
    "news20.binary.bz2": bz2.compress(b"+1 1:0.5\n-1 2:0.5\n"),
}

EXPECTED = {
    "rt-s": {"all": ["neg\tdull .", "neg\tslow .", "pos\ta fine café … really ."]},
    "cr": {"all": ["neg\tit broke .", "pos\t", "pos\tworks well ."]},
    "mpqa": {"all": ["neg\toppose", "pos\tsupport"]},
    "subj": {"all": ["objective\ta man sails .", "subjective\ti loved it ."]},
    "rt-2k": {"all": ["neg\tbad .", "pos\tgood .  very ."]},
    "imdb": {"train": ["pos\tFun and short<br />"], "test": ["neg\tAwful"]},
    "20news": {"train": ["sci.space\tFrom: René  Orbits !"], "test": ["rec.autos\tBrakes"]},
    "livedoor": {"all": ["it-life-hack\t題名 本文。 続き。"]},
    "tweet-emoji": {
        "train": ["christmas_tree\tgifts", "sun\tso warm"],
        "dev": ["christmas_tree\tsnow"],
        "test": ["sun\tbeach"],
    },
    "reuters": {
        "train": ["grain\tRaw text", "grain,wheat\tCROP <UP> It grew."],
        "test": ["grain\tOATS Two topics.", "grain\tU.S. CORN Up 5 pct.", "grain,wheat\tSHORT"],
    },
    "r52": {"train": ["grain\traw text"], "test": ["grain\tu s corn up pct"]},
    "tweet-emotion": {"train": ["joy\tyay"], "dev": ["anger\tgrr"], "test": ["joy\tat last"]},
    "agnews": {"test": ['scitech\tProbe lands It said "hello", twice.']},
    "banking77": {
        "train": ["card_arrival\tWhere is it, my card?"],
        "test": ["card_arrival\tNo card yet"],
        "train-10shot": ["card_arrival\tStill waiting"],
    },
    "clinc150": {
        "train": ["timer\tset a timer"],
        "dev": ["timer\ttimer please"],
        "test": ["flip_coin\tflip a coin"],
        "train-10shot": ["timer\tset a timer"],
    },
    "sst2": {"train": ["pos\tit 's fun ."], "dev": ["neg\tdull ."], "test": ["neg\t0 stars ."]},
    "goemotions": {"train": ["anger,joy\tGreat, at last!"], "dev": ["neutral\tIt is red."], "test": ["joy\tHooray"]},
    "ohsumed": {"train": ["C01\tFever.  It rose."], "test": ["C22\tMice."]},
    "lid-lingua": {
        "train": ["de\tDrei.", "de\tEins.", "de\tVier.", "de\tZwei."],
        "test": ["de\tFuenf.", "de\tNull."],
        "test-word-pairs": ["de\tzwei worte"],
    },
    "tib-en": {"train": ["1-1,2-X\tA B"], "dev": ["1-1\tC D E F"], "test": ["2-X\tG H"]},
    "news20.binary": {},
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path[1:]
        self.server.asked.append(name)
        if name not in self.server.files:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", str(len(self.server.files[name])))
        self.end_headers()
        self.wfile.write(self.server.files[name][: 20 if name in self.server.cut else None])

    def log_message(self, *args):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.asked, server.cut = dict(FILES), [], set()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def download(server, root, work, monkeypatch):
    """Runs the script with every home moved to the local server, and its sums and sizes those of the tiny files."""
    monkeypatch.syspath_prepend(root / "scripts")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    script = import_module("download_corpora")

    def moved(name, home):
        sums = {posixpath.join(home.folder, posixpath.basename(url)): checksum for url, checksum in home.files.items()}
        files = {
            f"http://127.0.0.1:{server.server_port}/{file}": checksum and sha256(FILES[file]).hexdigest()
            for file, checksum in sums.items()
        }
        return home._replace(files=files, rows={part: len(EXPECTED[name][part]) for part in home.rows})

    monkeypatch.setattr(script, "HOMES", {name: moved(name, home) for name, home in script.HOMES.items()})
    return lambda *names: CliRunner().invoke(script.main, names, catch_exceptions=False)


def test_every_corpus_is_converted_and_each_file_is_fetched_once(download, server, work):
    result = download()
    assert result.exit_code == 0, result.stderr
    for name, parts in EXPECTED.items():
        found = {
            path.name.removesuffix(".tsv.gz"): sorted(gzip.decompress(path.read_bytes()).decode().split("\n")[:-1])
            for path in (work / "data" / name).glob("*.tsv.gz")
        }
        assert found == parts
    assert gzip.decompress((work / "data/news20.binary/all.svm.gz").read_bytes()) == b"+1 1:0.5\n-1 2:0.5\n"
    assert (work / "data/livedoor/LICENSE.txt").read_text() == "== it-life-hack ==\nterms\n"
    assert gzip.decompress((work / "data/clinc150/oos.txt.gz").read_bytes()) == b"how deep is the sea\nsing\n"
    assert gzip.decompress((work / "data/clinc150/oos-dev.txt.gz").read_bytes()) == b"who won\n"
    assert download().exit_code == 0
    assert sorted(server.asked) == sorted(FILES)


def test_a_file_without_a_checksum_is_reported_with_its_own(download):
    stderr = download("cr").stderr
    assert "no checksum is known" in stderr
    assert sha256(FILES["datasmall_NB_ACL12.zip"]).hexdigest() in stderr


def test_a_wrong_checksum_is_refused(download, server, work):
    server.files["rotten_imdb.tar.gz"] = tar({"quote.tok.gt9.5000": b"other\n", "plot.tok.gt9.5000": b"text\n"})
    result = download("subj")
    assert result.exit_code == 1
    assert "rotten_imdb.tar.gz has the SHA-256" in result.stderr
    assert not (work / "data/subj").exists()


def test_a_missing_file_stops_no_other_and_can_be_supplied_by_hand(download, server, work):
    del server.files["rotten_imdb.tar.gz"]
    result = download("subj", "rt-s")
    assert result.exit_code == 1
    assert "save it as data/downloads/rotten_imdb.tar.gz" in result.stderr
    assert "still missing: subj." in result.stderr
    assert (work / "data/rt-s/all.tsv.gz").exists()
    (work / "data/downloads/rotten_imdb.tar.gz").write_bytes(FILES["rotten_imdb.tar.gz"])
    assert download("subj").exit_code == 0


def test_a_download_that_ends_early_is_not_kept(download, server):
    server.cut.add("datasmall_NB_ACL12.zip")
    assert "cannot download" in download("cr").stderr
    server.cut.clear()
    assert download("cr").exit_code == 0


@pytest.mark.parametrize(
    ("name", "file", "content", "message"),
    [
        ("cr", "datasmall_NB_ACL12.zip", b"<html>moved</html>", "cannot be read"),
        ("cr", "datasmall_NB_ACL12.zip", zipped({"custrev.pos": b"one\n"}), "has the rows {'all': 1}"),
        ("news20.binary", "news20.binary.bz2", b"<html>moved</html>", "cannot be read"),
        ("tweet-emoji", "mapping.txt", b"<html>moved</html>", "cannot be read"),
        ("sst2", "stsa.binary.dev", b"<html>moved</html>", "cannot be read"),
        ("banking77", "banking77/seq.in", b"one\ntwo\n", "cannot be read"),
    ],
    ids=["not a zip", "too few rows", "not bzip2", "not a table", "no label", "more texts than labels"],
)
def test_other_content_in_an_unpinned_file_is_refused(download, server, work, name, file, content, message):
    server.files[file] = content
    result = download(name)
    assert result.exit_code == 1
    assert message in result.stderr
    assert not (work / "data" / name).exists()
