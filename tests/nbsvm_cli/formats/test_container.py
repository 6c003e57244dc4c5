"""Our own files, when truncated, damaged, of another kind or from a newer version."""

import struct
from pathlib import Path

import numpy as np
import pytest

from nbsvm_cli.errors import InputError
from nbsvm_cli.formats import container

WRITERS = {
    "vocabulary": "vectorize --save-vocab",
    "classifier": "fit -o",
    "scdv": "scdv-fit --clusters 2 --vectors vec -o",
}
READERS = [
    ("vocabulary", "vectorize --vocab saved tickets.tsv"),
    ("classifier", "classify saved tickets.tsv"),
    ("classifier", "evaluate saved tickets.tsv"),
    ("classifier", "explain saved tickets.tsv"),
    ("scdv", "scdv-transform saved tickets.tsv"),
    ("scdv", "scdv-clusters saved"),
]


def load(kind="vocabulary"):
    return container.load("saved", {kind: lambda meta, arrays: (meta, arrays)})


@pytest.fixture
def save(nbsvm, work, tickets):
    """save(kind) writes a real file of that kind to `saved`, and returns its bytes."""

    def write(kind):
        (work / "vec").write_text("hello 1 0\nplease 0 1\nadd 1 1\nis -1 2\n")
        nbsvm(*WRITERS[kind].split(), "saved", tickets)
        return (work / "saved").read_bytes()

    return write


def test_what_is_saved_loads_back(work):
    arrays = {
        "a": np.arange(6, dtype=np.float32).reshape(2, 3).T,
        "none": np.empty((0, 2), np.int32),
        "b": np.ones(3, "u1"),
    }
    container.save("saved", "vocabulary", {"name": "é\ud800"}, arrays)
    meta, loaded = load()
    assert meta == {"name": "é\ud800"}
    for name, array in arrays.items():
        np.testing.assert_array_equal(loaded[name], array, strict=True)


def test_every_truncation_and_every_changed_byte_is_refused(work):
    container.save("saved", "vocabulary", {}, {"a": np.arange(3)})
    whole = Path("saved").read_bytes()
    flipped = [whole[:at] + bytes([whole[at] ^ 16]) + whole[at + 1 :] for at in range(len(whole))]
    for damaged in [*(whole[:size] for size in range(len(whole))), *flipped, whole + b"\n"]:
        Path("saved").write_bytes(damaged)
        with pytest.raises(InputError, match=r"damaged|not a vocabulary"):
            load()


@pytest.mark.parametrize(("kind", "command"), READERS)
def test_each_command_refuses_a_bad_file_with_the_cause(nbsvm, save, monkeypatch, kind, command):
    other = save("vocabulary" if kind != "vocabulary" else "classifier")
    whole = save(kind)
    with monkeypatch.context() as patch:
        version, *words = container.KINDS[kind]
        patch.setitem(container.KINDS, kind, (version + 1, *words))
        newer = save(kind)
    for content, cause in [
        (whole[:-100], "truncated"),
        (whole[:-100] + b"\xaa" * 100, "checksum"),
        (whole[:16] + struct.pack("<Q", 2**60) + whole[24:], "damaged"),
        (other, "this is a"),
        (newer, "Upgrade nbsvm"),
        (b"", "empty"),
    ]:
        Path("saved").write_bytes(content)
        message = nbsvm.fails(*command.split())
        assert "saved: " in message and cause in message


def test_a_liblinear_model_is_named_as_such(nbsvm, cases):
    assert "is a liblinear model, not a text classifier" in nbsvm.fails("classify", cases / "clean.model", input="x\n")


@pytest.mark.parametrize(
    ("kind", "array", "change"),
    [
        ("vocabulary", "slots", np.ones_like),
        ("vocabulary", "slots", lambda slots: slots[:0]),
        ("vocabulary", "slots", lambda slots: slots[:, :2]),
        ("classifier", "bias", lambda bias: bias[:1]),
        ("classifier", "part0.names", lambda names: names[:20]),
        ("classifier", "part0.buckets", lambda sizes: sizes + 1),
        ("classifier", "part0.buckets", lambda sizes: sizes.astype(np.int8)),
        ("classifier", "part0.fingerprints", lambda fingerprints: fingerprints[:-1]),
        ("classifier", "part0.table0.weights.by_feature.values", lambda values: values[:1]),
    ],
)
def test_stored_offsets_are_not_trusted_even_under_a_right_checksum(nbsvm, save, tickets, kind, array, change):
    save(kind)
    meta, arrays = load(kind)
    container.save("saved", kind, meta, arrays | {array: change(arrays[array])})
    command = ["vectorize", tickets, "--vocab"] if kind == "vocabulary" else ["explain"]
    assert "damaged" in nbsvm.fails(*command, "saved")


def test_a_compressed_or_piped_model_loads(nbsvm, tickets, work):
    nbsvm("fit", tickets, "-o", "model.gz")
    assert nbsvm("classify", "model.gz", input="refund my card\n") == "billing\n"
    assert nbsvm("classify", "-", tickets, input=(work / "model.gz").read_bytes()).startswith("billing\n")


def test_a_sound_file_that_does_not_fit_in_memory_is_not_called_damaged(nbsvm, root, monkeypatch):
    monkeypatch.setattr(container, "memory_limit", lambda: 100)
    assert "not enough memory" in nbsvm.fails("classify", root / "tests/stored/version2.model", input="good")
