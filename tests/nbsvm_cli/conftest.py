"""Seeded sample data, and slow obvious readers of what the commands write."""

import json
import random
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture(scope="session")
def make_svmlight():
    """make_svmlight(path, labels) writes rows in which each class favours some features, and returns the path."""

    def make(path, labels, *, rows=120, features=40, seed=0):
        chance = random.Random(seed)
        lines = []
        for row in range(rows):
            position = row if row < len(labels) else chance.randrange(len(labels))
            odds = [0.3 if index % len(labels) == position else 0.12 for index in range(features)]
            pairs = [f"{index}:{chance.randint(1, 12) / 4}" for index, p in enumerate(odds, 1) if chance.random() < p]
            lines.append(" ".join([str(labels[position]), *pairs]) + "\n")
        Path(path).write_text("".join(lines))
        return path

    return make


@pytest.fixture(scope="session")
def dense():
    """dense(svmlight text, width) returns the labels and the matrix."""

    def parse(text, width):
        lines = [line.split() for line in text.splitlines()]
        matrix = np.zeros((len(lines), width))
        for row, (_, *pairs) in enumerate(lines):
            for index, value in (pair.split(":") for pair in pairs):
                matrix[row, int(index) - 1] = float(value)
        return np.array([float(line[0]) for line in lines]), matrix

    return parse


@pytest.fixture(scope="session")
def weights():
    """weights(model text) returns the rows after `w`."""
    return lambda text: np.loadtxt(text.partition("\nw\n")[2].splitlines(), ndmin=2)


@pytest.fixture
def tickets(work):
    """The name of a small model-written file of labelled text."""
    topics = {
        "billing": ("charged twice", "refund my card", "invoice is wrong", "cancel the plan"),
        "bug": ("app crashes", "login fails", "error on save", "screen is blank"),
        "feature": ("add dark mode", "export to pdf", "add a calendar", "support for tags"),
    }
    rows = [f"{label}\t{start} {text}\n" for start in ("hello", "please") for label in topics for text in topics[label]]
    (work / "tickets.tsv").write_text("".join(rows))
    return "tickets.tsv"


class TinyEncoder:
    """A sentence encoder whose graph looks each word up in `table`. Words of one topic have like vectors.

    As an int8 graph does, it scales by the largest value in the whole batch.
    """

    TOPICS = (
        "charged twice refund card invoice wrong cancel plan billing payment money",
        "app crashes login fails error save screen blank bug broken frozen",
        "add dark mode export pdf calendar support tags feature wish idea",
    )

    def __init__(self):
        self.words = ["[UNK]", "[CLS]", "[SEP]", "query", *" ".join(self.TOPICS).split()]
        self.table = np.random.default_rng(0).normal(0, 0.2, (len(self.words), 8)).astype(np.float32)
        for topic, words in enumerate(self.TOPICS):
            self.table[list(map(self.words.index, words.split())), topic] += 2

    def graph(self):
        from onnx import TensorProto, helper, numpy_helper

        nodes = [
            helper.make_node("Gather", ["table", "input_ids"], ["looked_up"]),
            helper.make_node("ReduceMax", ["looked_up"], ["largest"], keepdims=0),
            helper.make_node("Div", ["looked_up", "largest"], ["last_hidden_state"]),
        ]
        inputs = [
            helper.make_tensor_value_info(name, TensorProto.INT64, ["batch", "tokens"])
            for name in ("input_ids", "attention_mask")
        ]
        output = helper.make_tensor_value_info("last_hidden_state", TensorProto.FLOAT, ["batch", "tokens", 8])
        graph = helper.make_graph(nodes, "tiny", inputs, [output], [numpy_helper.from_array(self.table, "table")])
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)

    def tokenizer(self):
        padding = {"strategy": {"Fixed": 3}, "direction": "Right", "pad_to_multiple_of": None}
        return {
            "version": "1.0",
            "truncation": {"direction": "Right", "max_length": 3, "strategy": "LongestFirst", "stride": 0},
            "padding": padding | {"pad_id": 0, "pad_type_id": 0, "pad_token": "[UNK]"},
            "added_tokens": [],
            "normalizer": None,
            "pre_tokenizer": {"type": "Whitespace"},
            "post_processor": {"type": "BertProcessing", "sep": ["[SEP]", 2], "cls": ["[CLS]", 1]},
            "decoder": None,
            "model": {"type": "WordLevel", "unk_token": "[UNK]", "vocab": {w: n for n, w in enumerate(self.words)}},
        }

    def write(self, folder="tiny", files=None, graph=None):
        """Write the model with these other JSON files, and return the folder's name."""
        for name, content in {"tokenizer.json": self.tokenizer(), "config.json": {}, **(files or {})}.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(json.dumps(content))
        Path(folder, "model.onnx").write_bytes((graph or self.graph()).SerializeToString())
        return str(folder)

    def tokens(self, words):
        """Return the graph's output for a sequence of tokens."""
        looked_up = self.table[[self.words.index(word) for word in words.split()]]
        return looked_up / looked_up.max()


@pytest.fixture
def tiny_encoder(work):
    for module in ("onnx", "tokenizers", "huggingface_hub"):
        pytest.importorskip(module)
    return TinyEncoder()


@pytest.fixture
def real_encoder(monkeypatch):
    """The name of a real encoder, which must be in Hugging Face's cache already."""
    hub, name = pytest.importorskip("huggingface_hub"), "Xenova/all-MiniLM-L6-v2"
    if not isinstance(hub.try_to_load_from_cache(name, "onnx/model_quantized.onnx"), str):
        pytest.skip(f"needs {name} in the cache")
    monkeypatch.setattr(hub.constants, "HF_HUB_OFFLINE", True)
    return name
