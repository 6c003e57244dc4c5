"""The file that holds each of our own formats: a JSON header, raw arrays and a checksum."""

import struct
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

import numpy as np

from nbsvm_cli.core.limits import memory_limit
from nbsvm_cli.core.rows import Array, pointers
from nbsvm_cli.errors import InputError
from nbsvm_cli.formats.files import Input, name_of, open_input, reading, write_output
from nbsvm_cli.formats.migrations import migrated

Result = TypeVar("Result")
Builder = Callable[[dict[str, Any], dict[str, Array]], Result]

MAGIC = b"\x89nbsvm\r\n"
ALIGNMENT = 64
# Each kind's newest version, what it is, and the command that writes it.
KINDS = {
    "vocabulary": (3, "a vocabulary", "vectorize --save-vocab"),
    "classifier": (3, "a text classifier", "fit"),
    "scdv": (3, "an SCDV model", "scdv-fit"),
}
_DTYPES = ("|u1", "|i1", "<u2", "<i2", "<u4", "<i4", "<u8", "<i8", "<f2", "<f4", "<f8")
_PREFIX = struct.Struct("<8sQQ")  # the magic, the header's size, the file's size


def save(path: str, kind: str, meta: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    write_output(path, _pieces(kind, meta, arrays))


def size(kind: str, meta: Mapping[str, Any], arrays: Mapping[str, Array]) -> int:
    """Return the bytes that `save` would write."""
    return _PREFIX.size + sum(map(len, _body(kind, meta, arrays))) + 4


def _body(kind: str, meta: Mapping[str, Any], arrays: Mapping[str, Array]) -> list[Any]:
    import json

    shapes = {name: [array.dtype.str, array.shape] for name, array in arrays.items()}
    header = json.dumps({"kind": kind, "version": KINDS[kind][0], "meta": meta, "arrays": shapes}).encode()
    body: list[Any] = [header + b" " * (-(_PREFIX.size + len(header)) % ALIGNMENT)]
    for array in arrays.values():
        body += [np.ascontiguousarray(array).reshape(-1).view(np.uint8).data, bytes(-array.nbytes % ALIGNMENT)]
    return body


def _pieces(kind: str, meta: Mapping[str, Any], arrays: Mapping[str, Array]) -> Iterator[bytes | memoryview]:
    from zlib_ng.zlib_ng import crc32

    body = _body(kind, meta, arrays)
    checksum = 0
    for piece in [_PREFIX.pack(MAGIC, len(body[0]), _PREFIX.size + sum(map(len, body)) + 4), *body]:
        checksum = crc32(piece, checksum)
        yield piece
    yield checksum.to_bytes(4, "little")


def is_container(source: Input) -> bool:
    with open_input(source) as stream, reading(source):
        return stream.read(len(MAGIC)) == MAGIC


def load(source: Input, builders: Mapping[str, Builder[Result]]) -> Result:
    """Return builders[kind](meta, arrays) for a file of one of these kinds, in the form of the newest version.

    A builder checks what compiled code will rely on, and raises ValueError. The file is then reported as damaged.
    """
    import json

    name = name_of(source)
    wanted = " or ".join(f"{KINDS[kind][1]} (from `nbsvm {KINDS[kind][2]}`)" for kind in builders)
    header_size, body = _read_checked(source, wanted)
    try:
        header = json.loads(body[:header_size].tobytes())
        kind, version = header["kind"], header["version"]
        if kind not in KINDS or version > KINDS[kind][0]:
            raise InputError(name, None, f"a newer nbsvm wrote this file ({kind}, version {version}). Upgrade nbsvm.")
        if kind not in builders:
            raise InputError(name, None, f"this is {KINDS[kind][1]}, not {wanted}.")
        arrays, offset = {}, header_size
        for key, (dtype, shape) in header["arrays"].items():
            if dtype not in _DTYPES or min(shape, default=0) < 0 or offset % 8:
                raise ValueError(f"array {key} has an unknown layout")
            arrays[key] = np.ndarray(shape, dtype, body, offset)  # refuses to reach past the body
            offset += arrays[key].nbytes + -arrays[key].nbytes % ALIGNMENT
        return builders[kind](*migrated(kind, version, header["meta"], arrays))
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise _damaged(name, f"{type(error).__name__}: {error}") from None


def _read_checked(source: Input, wanted: str) -> tuple[int, Array]:
    """Return the header's size and all that follows the prefix. Unlike a map, a copy survives `cp` over the file."""
    from zlib_ng.zlib_ng import crc32

    name = name_of(source)
    with open_input(source) as stream:
        with reading(source):
            prefix = stream.read(_PREFIX.size)
        if not prefix.startswith(MAGIC):
            instead = "a liblinear model, " if prefix.startswith(b"solver_type") else "" if prefix else "empty, "
            raise InputError(name, None, f"this file is {instead}not {wanted}.")
        _, header_size, size = _PREFIX.unpack(prefix.ljust(_PREFIX.size, b"\0"))
        if size > memory_limit():
            with reading(source):
                real_size = len(prefix) + sum(map(len, iter(lambda: stream.read(1 << 16), b"")))
            if real_size != size:
                raise _damaged(name, f"it has {real_size:,} bytes, and claims {size:,}")
            raise InputError(name, None, "there is not enough memory to load it. Raise the limit, such as `ulimit -v`.")
        if size < _PREFIX.size + header_size + 4:
            raise _damaged(name, "it is cut short")
        whole = np.empty(size, np.uint8)
        body, checksum, filled = whole[_PREFIX.size :], crc32(prefix), 0
        with reading(source):
            while count := stream.readinto(body[filled : filled + (1 << 20)].data):  # summed while still in the cache
                checksum = crc32(body[filled : min(filled + count, len(body) - 4)], checksum)
                filled += count
            surplus = stream.read(1)
    if filled < len(body):
        raise _damaged(name, f"it is truncated, with {_PREFIX.size + filled:,} of {size:,} bytes")
    if surplus or checksum != int.from_bytes(body[-4:].tobytes(), "little"):
        raise _damaged(name, "its checksum does not match")
    return header_size, body[:-4]


def _damaged(name: str, cause: str) -> InputError:
    return InputError(name, None, f"the file is damaged: {cause}. Copy or create it again.")


def nested(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    """Name a component's arrays for storing beside others."""
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def within(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    """Undo `nested`."""
    return {name.removeprefix(f"{prefix}."): array for name, array in arrays.items() if name.startswith(f"{prefix}.")}


def checked(array: Array, dtype: type, *shape: int | None) -> Array:
    """Return a stored array if it has this type and shape, with None for any length."""
    fits = array.ndim == len(shape) and all(want in (None, have) for want, have in zip(shape, array.shape, strict=True))
    if array.dtype != dtype or not fits:
        raise ValueError(f"an array is {array.dtype} {array.shape}, not {np.dtype(dtype)} {shape}")
    return array


def narrowest(counts: Array) -> Array:
    """Return whole numbers from 0 up in the fewest bytes that hold them."""
    return counts.astype(np.min_scalar_type(int(counts.max(initial=0))))


def stored_pointers(sizes: Array, total: int) -> Array:
    """Return the row pointers of stored row sizes, which must add up to `total`."""
    if sizes.dtype.kind != "u" or sizes.itemsize > 4 or sizes.ndim != 1:
        raise ValueError("the sizes of some rows are not counts")
    if (indptr := pointers(sizes))[-1] != total:
        raise ValueError("the sizes of some rows do not add up")
    return indptr
