"""Refusing an ONNX graph that could reach outside itself, before onnxruntime sees it.

The graph is a protocol buffer. The field numbers are those of onnx.proto, and only the fields that can lead to a node
or a tensor are read.
"""

from collections.abc import Iterator

from nbsvm_cli.errors import quote

# For each kind of message, the kind that each of its fields holds.
_CHILDREN: dict[str, dict[int, str]] = {
    "model": {7: "graph", 20: "training", 25: "function"},
    "training": {1: "graph", 2: "graph"},
    "graph": {1: "node", 5: "tensor", 15: "sparse"},
    "function": {7: "node", 11: "attribute"},
    "node": {5: "attribute"},
    "attribute": {5: "tensor", 6: "graph", 10: "tensor", 11: "graph", 22: "sparse", 23: "sparse"},
    "sparse": {1: "tensor", 2: "tensor"},
    "tensor": {},
}
_NAME_AND_DOMAIN = {"node": (4, 7), "function": (1, 10)}
_EXTERNAL_DATA, _DATA_LOCATION = 13, 14
_STANDARD_DOMAINS = ("", "ai.onnx")
_RUNTIME_DOMAIN = "com.microsoft"
# The arithmetic that onnxruntime's optimisers put in a transformer. Its domain also has operators that open files.
_RUNTIME_OPERATORS = frozenset(
    (
        "Attention",
        "BiasGelu",
        "DequantizeLinear",
        "DynamicQuantizeMatMul",
        "EmbedLayerNormalization",
        "FastGelu",
        "FusedMatMul",
        "GatherBlockQuantized",
        "Gelu",
        "GroupQueryAttention",
        "MatMulIntegerToFloat",
        "MatMulNBits",
        "MultiHeadAttention",
        "QAttention",
        "QEmbedLayerNormalization",
        "QuantizeLinear",
        "QuickGelu",
        "RotaryEmbedding",
        "SkipLayerNormalization",
        "SkipSimplifiedLayerNormalization",
    )
)
_VARINT, _FIXED_64, _BYTES, _FIXED_32 = 0, 1, 2, 5
_MALFORMED = "the graph is cut short or is not ONNX"


def check_graph(model: memoryview) -> None:
    """Raise ValueError unless the graph, with its subgraphs and functions, only computes on what it holds."""
    operators: dict[str, set[tuple[str, str]]] = {"node": set(), "function": set()}
    pending = [("model", model)]
    while pending:
        kind, message = pending.pop()
        strings = {}
        for number, value in _fields(message):
            if kind == "tensor" and (number == _EXTERNAL_DATA or (number == _DATA_LOCATION and value != 0)):
                raise ValueError("the graph reads weights from another file")
            if isinstance(value, memoryview) and number in _CHILDREN[kind]:
                pending.append((_CHILDREN[kind][number], value))
            elif isinstance(value, memoryview) and number in _NAME_AND_DOMAIN.get(kind, ()):
                strings[number] = str(value, errors="replace")  # of a repeated field, the last counts
        if kind in operators:
            name, domain = (strings.get(number, "") for number in _NAME_AND_DOMAIN[kind])
            operators[kind].add((domain, name))
    if not operators["node"]:
        raise ValueError(_MALFORMED)
    for domain, name in sorted(operators["node"]):
        is_known = name in _RUNTIME_OPERATORS if domain == _RUNTIME_DOMAIN else (domain, name) in operators["function"]
        if domain not in _STANDARD_DOMAINS and not is_known:
            raise ValueError(f"the graph uses the custom operator {quote(f'{domain}.{name}')}")


def _fields(message: memoryview) -> Iterator[tuple[int, int | memoryview]]:
    """Yield the number and value of each field, but for those of fixed width."""
    position = 0
    while position < len(message):
        tag, position = _varint(message, position)
        number, wire_type = divmod(tag, 8)
        if tag >= 2**32:  # protobuf would drop the upper bits, and read another field than we do
            raise ValueError(_MALFORMED)
        if wire_type == _VARINT:
            value, position = _varint(message, position)
            yield number, value
        elif wire_type == _BYTES:
            size, start = _varint(message, position)
            position = start + size
            yield number, message[start:position]
        elif wire_type in (_FIXED_32, _FIXED_64):
            position += 4 if wire_type == _FIXED_32 else 8
        else:
            raise ValueError(_MALFORMED)
    if position > len(message):
        raise ValueError(_MALFORMED)


def _varint(message: memoryview, start: int) -> tuple[int, int]:
    """Return the number at `start`, and the position after it."""
    value = 0
    for count, byte in enumerate(message[start : start + 10]):
        value |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return value, start + count + 1
    raise ValueError(_MALFORMED)
