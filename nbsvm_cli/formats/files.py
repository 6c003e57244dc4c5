"""Opening inputs, and writing outputs so that a file is either the old one or the whole new one."""

import fcntl
import io
import os
import re
import signal
import stat
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any, BinaryIO, NamedTuple, cast

from nbsvm_cli.core import progress
from nbsvm_cli.core.limits import MAX_LINE_BYTES
from nbsvm_cli.errors import InputError, NbsvmError, StdoutClosed
from nbsvm_cli.formats.compression import decompressed

BLOCK_BYTES = 1 << 20
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_unfinished: set[str] = set()


class Buffered(NamedTuple):
    """An input that was read into memory, so that it can be read twice even if it was a pipe."""

    path: str
    content: bytes


Input = str | Buffered


def path_of(source: Input) -> str:
    return source.path if isinstance(source, Buffered) else source


def name_of(source: Input) -> str:
    return "<stdin>" if path_of(source) == "-" else path_of(source)


@contextmanager
def open_input(source: Input) -> Iterator[io.BufferedReader]:
    """Open a file, or stdin for "-", decompressing it. Read from it inside `reading`."""
    with ExitStack() as stack:
        with reading(source):
            stream: Any
            if isinstance(source, Buffered):
                stream = io.BytesIO(source.content)
            else:
                stream = _stdin() if source == "-" else stack.enter_context(open(source, "rb"))
                stream = stack.enter_context(decompressed(stream))
        yield stream


def _stdin() -> io.BufferedReader:
    stream: Any = sys.stdin.buffer
    return stream if hasattr(stream, "peek") else io.BufferedReader(stream)  # an embedding program may replace stdin


@contextmanager
def reading(source: Input) -> Iterator[None]:
    """Report a failure to open, read or decompress under the file's name."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # each decompressor has its own kind of error
        if isinstance(error, OSError) and error.strerror:
            raise InputError(name_of(source), None, f"cannot read it: {error.strerror}.") from None
        cause = "truncated archive" if isinstance(error, EOFError) else "damaged archive"
        raise InputError(name_of(source), None, f"{cause} ({error}). Copy or create the file again.") from None


def read_chunks(source: Input, *, size: int = BLOCK_BYTES, eager: bool = False) -> Iterator[bytes]:
    """Yield the input's bytes, under a progress bar. If `eager`, yield what has come rather than wait for more."""

    def chunks(read: Callable[[int], bytes]) -> Iterator[bytes]:
        while True:
            with reading(source):
                chunk = read(size)
            if not chunk:
                return
            yield chunk

    with open_input(source) as stream:
        plain = isinstance(getattr(stream, "raw", None), io.FileIO)
        total = (os.fstat(stream.fileno()).st_size or None) if plain else None
        read = stream.read1 if eager else partial(_read_pipe, stream) if plain and not total else stream.read
        if eager and not isinstance(source, Buffered) and not os.path.isfile(source):
            _widen_pipe(stream)
            yield from chunks(read)  # a co-process waits on its partner, which is no work to show
        else:
            yield from progress.track(chunks(read), name_of(source), total=total, unit="B", size=len)


def _widen_pipe(stream: io.BufferedReader) -> None:
    """Let a pipe hold a whole block. In batches of its usual 64 KiB, `classify` would take twice as long."""
    with suppress(AttributeError, OSError):  # not Linux, not a pipe, or more than this user may have
        fcntl.fcntl(stream, fcntl.F_SETPIPE_SZ, BLOCK_BYTES)


def _read_pipe(stream: io.BufferedReader, size: int) -> bytes:
    """Do as stream.read(size), whose loop in C would leave a signal unhandled for as long as the pipe is silent."""
    buffer, filled = memoryview(bytearray(size)), 0
    while filled < size and (count := stream.readinto1(buffer[filled:])):
        filled += count
    return buffer[:filled].tobytes()


def read_whole(source: Input) -> Buffered:
    return Buffered(path_of(source), b"".join(read_chunks(source)))


def rereadable(path: str) -> Input:
    """Return an input that can be read twice, as a pipe cannot."""
    on_disk = path != "-" and (os.path.isfile(path) or os.path.isdir(path)) and not path.startswith("/dev/")
    return path if on_disk else read_whole(path)


def whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes | None]:
    """Cut bytes into blocks that end with LF, CRLF or CR. A last None stands for a line that is over the limit."""
    pending: list[bytes | memoryview] = []
    size = 0
    for chunk in chunks:
        # A final CR may be half of a CRLF, so it cannot end a block.
        end = chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1
        if end:
            yield b"".join([*pending, memoryview(chunk)[:end]])
            pending, size = [], 0
        pending.append(memoryview(chunk)[end:])
        size += len(chunk) - end
        if size > MAX_LINE_BYTES:
            yield None
            return
    if size:
        yield b"".join([*pending, b"\n"])


def read_blocks(source: Input, *, size: int = BLOCK_BYTES) -> Iterator[bytes | None]:
    """Yield `whole_lines` of a numeric text file, less any byte order mark."""
    return without_mark(whole_lines(read_chunks(source, size=size)))


def without_mark(blocks: Iterable[bytes | None]) -> Iterator[bytes | None]:
    for number, block in enumerate(blocks):
        yield block.removeprefix(b"\xef\xbb\xbf") if block and number == 0 else block


def line_too_long(name: str, line: int) -> InputError:
    return InputError(
        name, line, f"the line is over the limit of {MAX_LINE_BYTES >> 20} MiB. Check the file's line ends."
    )


def _descriptor(path: str) -> int | None:
    match = re.fullmatch(r"/dev/std(out|err)|/(?:dev|proc/self)/fd/(\d+)", path)
    return None if not match else int(match[2]) if match[2] else 1 if match[1] == "out" else 2


def is_stdout(path: str) -> bool:
    return path == "-" or _descriptor(path) == 1


def is_replaced(path: str) -> bool:
    """Say whether an output is written beside its target and renamed. Devices and pipes are written directly."""
    return path != "-" and _descriptor(path) is None and (os.path.isfile(path) or not os.path.exists(path))


def check_output(path: str) -> None:
    """Fail now, before any long work, if `path` cannot be written."""
    with _writing(path):
        if os.path.isdir(path) or path.endswith("/") or not path:
            raise OSError(0, "it is a folder, not a file")
        if is_replaced(path):
            if os.path.exists(path) and not os.access(path, os.W_OK, effective_ids=True):
                raise OSError(0, "the file is read-only")
            with _temporary_beside(os.path.realpath(path)):
                pass


@contextmanager
def open_output(path: str) -> Iterator[BinaryIO]:
    """Open an output, or stdout for "-". A file whose name ends in .gz, .bz2, .xz or .zst is compressed."""
    with _writing(path):
        if is_stdout(path):
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif not is_replaced(path):
            descriptor = _descriptor(path)
            with open(path if descriptor is None else os.dup(descriptor), "wb") as stream:
                yield stream
        else:
            target = os.path.realpath(path)  # a symbolic link stays one
            with _temporary_beside(target) as (temporary, file):
                if path.endswith(COMPRESSED_SUFFIXES):
                    from xopen import xopen

                    with xopen(file, "wb", threads=0, format=path.rpartition(".")[2]) as packed:
                        yield cast(BinaryIO, packed)
                else:
                    yield file
                file.close()
                with suppress(FileNotFoundError):
                    os.chmod(temporary, stat.S_IMODE(os.stat(target).st_mode))
                os.replace(temporary, target)


def write_output(path: str, pieces: Iterable[bytes | memoryview]) -> None:
    with open_output(path) as stream:
        for piece in pieces:
            stream.write(piece)


def write_together(outputs: Mapping[str, Iterable[bytes]]) -> None:
    """Replace no file unless all could be written. Pipes follow, and last stdout, whose reader may stop early."""
    files = list(filter(is_replaced, outputs))
    with ExitStack() as stack:
        for path in files:
            stream = stack.enter_context(open_output(path))
            stream.writelines(outputs[path])
            stream.flush()
    for path in sorted((path for path in outputs if path not in files), key=is_stdout):
        write_output(path, outputs[path])


def write_lines(path: str, lines: Iterable[str]) -> None:
    write_output(path, (f"{line}\n".encode(errors="replace") for line in lines))


@contextmanager
def _writing(path: str) -> Iterator[None]:
    try:
        yield
    except StdoutClosed:
        raise
    except BrokenPipeError:
        raise NbsvmError(f"{path}: cannot write it: its reader closed the pipe early.") from None
    except OSError as error:
        cause = "its folder does not exist" if isinstance(error, FileNotFoundError) else error.strerror or error
        raise NbsvmError(f"{'<stdout>' if path == '-' else path}: cannot write it: {cause}.") from None


@contextmanager
def _temporary_beside(target: str) -> Iterator[tuple[str, BinaryIO]]:
    """Create a hidden file, which is removed unless renamed, also when a signal ends the process.

    The handlers stand only meanwhile: without them a signal ends the process at once, even inside a solver.
    """
    folder, name = os.path.split(target)
    path = os.path.join(folder, f".{name[:50]}.{os.urandom(6).hex()}.tmp")
    in_main = threading.current_thread() is threading.main_thread()
    handled = [number for number in _STOP_SIGNALS if in_main and signal.getsignal(number) == signal.SIG_DFL]
    for number in handled:
        signal.signal(number, _clean_up_and_stop)
    _unfinished.add(path)
    try:
        with open(path, "xb") as file:
            yield path, file
    finally:
        with suppress(OSError):
            os.unlink(path)
        _unfinished.discard(path)
        for number in handled:
            signal.signal(number, signal.SIG_DFL)


def _clean_up_and_stop(number: int, _frame: object) -> None:
    for path in list(_unfinished):
        with suppress(OSError):
            os.unlink(path)
    signal.signal(number, signal.SIG_DFL)
    os.kill(os.getpid(), number)
