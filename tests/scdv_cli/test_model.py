"""The model file: nothing in it is trusted, and old ones still open."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from nbsvm_cli.errors import InputError
from nbsvm_cli.formats import container
from scdv_cli.loading import load


def changed(array, at, value):
    copy = array.copy()
    copy[at] = value
    return copy


@pytest.mark.parametrize(
    ("key", "damage"),
    [
        ("posterior_starts", lambda starts: changed(starts, 1, 10**9)),
        ("posterior_starts", lambda starts: changed(starts, 0, -1)),
        ("posterior_starts", lambda starts: changed(starts, -1, 10**9)),
        ("posterior_clusters", lambda clusters: changed(clusters, 0, 4)),
        ("posterior_clusters", lambda clusters: changed(clusters, 0, -1)),
        ("posteriors", lambda values: values[:-1]),
        ("posteriors", lambda values: changed(values, 0, np.nan)),
        ("vectors", lambda vectors: vectors[:-1]),
        ("vectors", lambda vectors: vectors[:, :0]),
        ("vectors", lambda vectors: changed(vectors, (0, 0), np.inf)),
        ("idf", lambda idf: idf.astype(np.float32)),
        ("words", lambda text: changed(text, 0, 0xFF)),
        ("words", lambda _: np.frombuffer(b"\n".join([b"same"] * 21), np.uint8)),
        ("clusters", lambda _: 1),
        ("clusters", lambda _: 2**40),
        ("clusters", lambda _: 4.0),
        ("threshold", lambda _: float("nan")),
        ("normalize", lambda _: "other"),
    ],
)
def test_damage_under_a_right_checksum_is_refused(fitted, key, damage):
    meta, arrays = container.load("scdv.model", {"scdv": lambda *parts: parts})
    part = meta if key in meta else arrays
    part[key] = damage(part[key])
    container.save("bad.model", "scdv", meta, arrays)
    with pytest.raises(InputError, match=r"bad\.model: the file is damaged"):
        load("bad.model")


def test_version_1_file_still_opens(root):
    """From "x TAB good", "y TAB bad" with good = (3, 4), bad = (0, -2), and `--clusters 1 --scale unit`."""
    model, classes, *_ = load(str(root / "tests" / "stored" / "version1.scdv"))
    assert classes.names == ["x", "y"]
    assert_allclose(model.transform(["Good bad"]).values, np.array([0.6, -0.2]) / 0.4**0.5, rtol=1e-6)
