"""Targets: nbsvm's own files, and an encoder's graph."""

import json
import struct
import sys
import zlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from random import Random

from fuzzing.samples import INPUT, JSON_VALUES, ROOT, TEXTS, Valid, cases, mutated, run, with_one_byte_changed


@cache
def stored(*commands: str) -> list[bytes]:
    """Return the files that these commands save from a sample text."""
    Path("text.tsv").write_text(TEXTS[0] * 5)
    Path("words.vec").write_bytes(cases("clean.vec")[0])
    files = []
    for command in commands:
        if not run(*command.split(), "saved", "text.tsv"):
            sys.exit(f"cannot make a sample with `{command}`")
        files.append(Path("saved").read_bytes())
    return files


def forged(chance: Random, samples: Sequence[bytes]) -> bytes:
    """Change one of our own files, and mostly mend its checksum, so that the checks behind that are reached."""
    if chance.random() < 0.1:
        return mutated(chance, samples)
    data = chance.choice(samples)
    end = 24 + struct.unpack_from("<Q", data, 8)[0]
    header, body = json.loads(data[24:end]), bytearray(data[end:-4])
    if isinstance(chance, Valid):
        pass
    elif chance.random() < 0.5:
        node = header[chance.choice(("meta", "arrays"))]
        while True:
            key = chance.choice(list(node) if isinstance(node, dict) else range(len(node)))
            if not (node[key] and isinstance(node[key], dict | list)) or chance.random() < 0.2:
                break
            node = node[key]
        if chance.random() < 0.15:
            del node[key]
        else:
            node[key] = chance.choice(
                [*JSON_VALUES, *([node[key] - 1, node[key] + 1] * 9 if type(node[key]) is int else [])]
            )
    else:
        for _ in range(chance.choice((1, 4, 40))):
            word = chance.choice((chance.randbytes(4), b"\xff" * 4, b"\xff\xff\xff\x7f", b"\0" * 4, b"\x09\0\0\0"))
            body[(at := chance.randrange(len(body) // 4) * 4) : at + 4] = word
    packed = json.dumps(header).encode()
    packed += b" " * (-(24 + len(packed)) % 64)
    whole = data[:8] + struct.pack("<QQ", len(packed), 28 + len(packed) + len(body)) + packed + body
    return whole + struct.pack("<I", zlib.crc32(whole))


def vocabulary(chance: Random) -> bool:
    samples = stored("vectorize --save-vocab", "vectorize --ngrams 2 --chars 2:3 --features tfidf --save-vocab")
    INPUT.write_bytes(forged(chance, samples))
    return run("vectorize", "--vocab", INPUT, "text.tsv")


@cache
def other_classifiers() -> list[bytes]:
    """Return version 1 files, and models with sparse tables: by feature, and by class with a shortlist."""
    files = [path.read_bytes() for path in sorted((ROOT / "tests/stored").glob("version[13]*.model"))]
    for classes, options in ((12, "--max-size 7kB"), (12, "--norm after"), (310, "--ngrams 1"), (310, "--label-sep ,")):
        Path("many.tsv").write_text(
            "".join(f"c{row % classes}\tgood w{row % classes} {row}\n" for row in range(2 * classes))
        )
        if not run("fit", "many.tsv", *options.split(), "-o", "saved"):
            sys.exit(f"cannot make a sample with `{options}`")
        files.append(Path("saved").read_bytes())
    return files


def classifier(chance: Random) -> bool:
    options = ("", "--norm after --max-features 9", "--features tfidf --label-sep ,", "--chars 2:3")
    samples = stored(*(f"fit {more} -o" for more in (*options, "--features scdv --vectors words.vec --clusters 2")))
    INPUT.write_bytes(forged(chance, [*samples, *other_classifiers()]))
    command, *more = chance.choice(
        ("classify --scores text.tsv", "evaluate text.tsv", "explain text.tsv", "explain")
    ).split()
    return run(command, INPUT, *more)


def graph(chance: Random) -> bool:
    """Whatever ONNX graph passes our check must, as protobuf reads it, hold no external data and no custom operator."""
    import onnx
    from google.protobuf.message import DecodeError

    from nbsvm_cli.text.encoder.graph import check_graph

    tensor = onnx.helper.make_tensor("t", onnx.TensorProto.FLOAT, [1], [1.0])
    if chance.random() < 0.4:
        tensor.external_data.add(key="location", value="elsewhere")
    node = onnx.helper.make_node("Constant", [], ["c"], value=tensor, domain=chance.choice(("", "", "custom")))
    branch = onnx.helper.make_node("If", ["x"], ["y"], then_branch=onnx.helper.make_graph([node], "inner", [], []))
    model = onnx.helper.make_model(onnx.helper.make_graph([branch], "outer", [], []))
    data = with_one_byte_changed(chance, model.SerializeToString())
    INPUT.write_bytes(data := chance.choice((data, mutated(chance, [data]))))
    try:
        check_graph(memoryview(data))
        model.ParseFromString(data)
    except (DecodeError, ValueError):
        return False
    assert "external_data {" not in str(model) and 'domain: "custom"' not in str(model.graph)
    return True


def scdv(chance: Random) -> bool:
    INPUT.write_bytes(forged(chance, stored("scdv-fit --vectors words.vec --clusters 2 -o")))
    return run("scdv-transform", INPUT, "text.tsv") & run("scdv-clusters", INPUT)


def info(chance: Random) -> bool:
    samples = stored("fit -o", "vectorize --save-vocab", "scdv-fit --vectors words.vec --clusters 2 -o")
    INPUT.write_bytes(forged(chance, samples) if chance.random() < 0.7 else mutated(chance, cases("clean.*")))
    return run("info", INPUT) & run("info", INPUT, "--json")
