"""Reading each public corpus, as its makers pack it, into (label, text) rows. Nothing is extracted to disk."""

import bz2
import csv
import html
import json
import re
import tarfile
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from reproduction.rows import Row

Parts = dict[str, list[Row]]  # rows by part, such as train, dev, test or all
Stories = dict[str, list[tuple[set[str], str]]]  # (topics, text) by part
SPLITS = ("train", "dev", "test")
AG_CLASSES = {"1": "world", "2": "sports", "3": "business", "4": "scitech"}


def members(archive: Path, pattern: str) -> Iterator[tuple[tuple[str, ...], bytes]]:
    """Yield the pattern's groups and the content of each file whose path ends with it."""
    ending = re.compile(f"(?:^|/){pattern}$")
    if archive.suffix == ".zip":
        with zipfile.ZipFile(archive) as folder:
            for name in folder.namelist():
                if match := ending.search(name):
                    yield match.groups(), folder.read(name)
    else:
        with tarfile.open(archive) as tar:
            for member in tar:
                if member.isfile() and (match := ending.search(member.name)) and (file := tar.extractfile(member)):
                    yield match.groups(), file.read()


def unpacked(archive: Path) -> bytes:
    return bz2.decompress(archive.read_bytes())


def lines(content: bytes, encoding: str) -> list[str]:
    """Cut at CR and LF only: the texts hold characters that str.splitlines would also cut at."""
    return [line.decode(encoding, errors="replace") for line in content.splitlines()]


def file_lines(path: Path) -> list[str]:
    return lines(path.read_bytes(), "utf-8")


def sentences(archive: Path, *, labels: Mapping[str, str]) -> Parts:
    """Read a file per class, with a text per line. `labels` maps the files' names to classes."""
    files = members(archive, f"({'|'.join(map(re.escape, labels))})")
    return {"all": [(labels[name], line) for (name,), content in files for line in lines(content, "cp1252")]}


def documents(archive: Path, *, pattern: str, encoding: str) -> Parts:
    """Read a file per text. The pattern's groups are the part, if there are several, and the class."""
    parts: Parts = defaultdict(list)
    for (*part, label), content in members(archive, pattern):
        parts[part[0] if part else "all"].append((label, content.decode(encoding, errors="replace")))
    return parts


def livedoor(archive: Path) -> Parts:
    """An article's lines are its address, its date, its title and its body."""
    articles = members(archive, r"text/([^/]+)/\1-\d+\.txt")
    return {"all": [(label, " ".join(lines(content, "utf-8")[2:])) for (label,), content in articles]}


def livedoor_notices(archive: Path) -> bytes:
    notices = sorted(members(archive, r"text/([^/]+)/LICENSE\.txt"))
    return b"\n".join(f"== {label} ==\n".encode() + content for (label,), content in notices)


def modapte(archive: Path) -> Stories:
    stories: Stories = {"train": [], "test": []}
    for _, content in members(archive, r"reut2-\d+\.sgm"):
        for attributes, story in re.findall(r"<REUTERS (.*?)>(.*?)</REUTERS>", content.decode("latin-1"), re.DOTALL):
            if 'TOPICS="YES"' in attributes and (part := re.search('LEWISSPLIT="(TRAIN|TEST)"', attributes)):
                topics = set(re.findall("<D>(.*?)</D>", element("TOPICS", story)))
                # A few stories were never marked up, and have neither a title nor a body.
                text = f"{element('TITLE', story)} {element('BODY', story)}".strip() or element("TEXT", story)
                stories[part[1].lower()].append((topics, html.unescape(re.sub(r"&#([12]?\d|3[01]);", "", text))))
    return stories


def with_shared_topics(stories: Stories) -> Parts:
    """Cut to the topics found in both parts, and the stories that have one."""
    train, test = ({topic for topics, _ in part for topic in topics} for part in stories.values())
    shared = train & test
    return {
        name: [(",".join(sorted(topics & shared)), text) for topics, text in part if topics & shared]
        for name, part in stories.items()
    }


def reuters(archive: Path) -> Parts:
    return with_shared_topics(modapte(archive))


def r52(archive: Path) -> Parts:
    """The stories of exactly one topic, in lower-case letters only."""
    stories = {
        name: [(topics, " ".join(re.findall("[a-z]+", text.lower()))) for topics, text in part if len(topics) == 1]
        for name, part in modapte(archive).items()
    }
    return with_shared_topics(stories)


def element(tag: str, story: str) -> str:
    match = re.search(f"<{tag}(?: [^>]*)?>(.*?)</{tag}>", story, re.DOTALL)
    return match[1] if match else ""


def tweets(mapping: Path, *files: Path) -> Parts:
    """`files` are the labels and the texts of each of SPLITS in turn. A class's name ends its line of `mapping`."""
    table = (line.split() for line in file_lines(mapping))
    names = {number: name.strip("_").lower() for number, *_, name in table}
    return {
        part: [(names[number], text) for number, text in side_by_side(labels, texts)]
        for part, labels, texts in zip(SPLITS, files[::2], files[1::2], strict=True)
    }


def side_by_side(labels: Path, texts: Path) -> list[Row]:
    return list(zip(file_lines(labels), file_lines(texts), strict=True))


def csv_rows(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def banking77(train: Path, test: Path, *sample: Path) -> Parts:
    files = {"train": train, "test": test}
    parts = {part: [(label, text) for text, label in csv_rows(path)[1:]] for part, path in files.items()}
    return parts | {"train-10shot": side_by_side(*sample)}


def clinc150(data: Path, *sample: Path) -> Parts:
    queries = json.loads(data.read_bytes())
    keys = zip(SPLITS, ("train", "val", "test"), strict=True)
    parts = {part: [(label, text) for text, label in queries[key]] for part, key in keys}
    return parts | {"train-10shot": side_by_side(*sample)}


def out_of_scope(data: Path, *, key: str) -> bytes:
    return "".join(f"{text}\n" for text, _ in json.loads(data.read_bytes())[key]).encode()


def agnews(test: Path) -> Parts:
    return {"test": [(AG_CLASSES[number], f"{title} {description}") for number, title, description in csv_rows(test)]}


def sst2(*files: Path) -> Parts:
    """A line is 0 or 1, a space, and the sentence."""
    return {
        part: [({"0 ": "neg", "1 ": "pos"}[line[:2]], line[2:]) for line in file_lines(path)]
        for part, path in zip(SPLITS, files, strict=True)
    }


def goemotions(emotions: Path, *files: Path) -> Parts:
    """A line is the text, the emotions' numbers and an id. A text keeps the quotes that the file puts around it."""
    names = {str(number): name for number, name in enumerate(file_lines(emotions))}
    tables = ((line.split("\t") for line in file_lines(path)) for path in files)
    return {
        part: [(",".join(names[number] for number in numbers.split(",")), text) for text, numbers, _ in table]
        for part, table in zip(SPLITS, tables, strict=True)
    }


def lingua(archive: Path) -> Parts:
    """Every fifth sentence of a language is for testing, and so are all of its word pairs."""
    parts: Parts = defaultdict(list)
    for (kind, language), content in members(archive, r"language-testdata/(sentences|word-pairs)/(\w+)\.txt"):
        for number, text in enumerate(lines(content, "utf-8")):
            part = "test-word-pairs" if kind == "word-pairs" else "train" if number % 5 else "test"
            parts[part].append((language, text))
    return parts


def tib(archive: Path) -> Parts:
    """A record is a JSON-LD graph, one of whose nodes has the title, the abstract and the subjects."""
    parts: Parts = defaultdict(list)
    pattern = r"library-records-dataset/data/(train|dev|test/gold-standard-testset)/\w+/en/[^/]+\.jsonld"
    for (folder,), content in members(archive, pattern):
        for node in json.loads(content)["@graph"]:
            if subjects := values(node, ["dcterms:subject"]):
                labels = ",".join(subject["@id"].removeprefix("gnd:") for subject in subjects)
                parts[folder.partition("/")[0]].append((labels, " ".join(values(node, ["title", "abstract"]))))
    return parts


def values(node: Mapping[str, Any], keys: Iterable[str]) -> Sequence[Any]:
    """JSON-LD gives a key one value, or a list of them."""
    found = (node.get(key, []) for key in keys)
    return [value for own in found for value in (own if isinstance(own, list) else [own])]
