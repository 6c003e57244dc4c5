import bz2
import gzip
import io
import lzma

import pytest
from xopen import xopen

from nbsvm_cli.formats.compression import decompressed, stream_of
from nbsvm_cli.formats.files import read_whole

TEXT = b"1 1:2 3:4\n" * 3


def zstd(content):
    packed = io.BytesIO()
    with xopen(packed, "wb", threads=0, format="zst") as stream:
        stream.write(content)
    return packed.getvalue()


PACKED = {
    "gz": gzip.compress(TEXT),
    "bz2": bz2.compress(TEXT),
    "xz": lzma.compress(TEXT),
    "zst": zstd(TEXT),
    "first skippable frame": b"\x50\x2a\x4d\x18\x04\0\0\0size" + zstd(TEXT),
    "last skippable frame": b"\x5f\x2a\x4d\x18\0\0\0\0" + zstd(TEXT),
    "plain": TEXT,
}


def trickled(content):
    return stream_of(bytes([byte]) for byte in content)


@pytest.mark.parametrize("kind", PACKED)
@pytest.mark.parametrize("name", ["data", "data.gz", "data.zst"])
def test_the_content_decides_and_not_the_name(work, kind, name):
    (work / name).write_bytes(PACKED[kind])
    assert read_whole(name).content == TEXT


@pytest.mark.parametrize("kind", PACKED)
def test_a_pipe_may_deliver_a_byte_at_a_time(kind):
    with decompressed(trickled(PACKED[kind])) as stream:
        assert stream.read() == TEXT


@pytest.mark.parametrize("text", [b"", b"B", b"BZh9", b"BZh91AY\tword\n", b"(a)\n", b"P*M\n"])
def test_text_that_starts_like_an_archive_stays_whole(text):
    with decompressed(trickled(text)) as stream:
        assert stream.read() == text


def test_a_short_line_is_passed_on_without_waiting_for_more():
    def partner():
        yield from (b"B", b"\n")
        pytest.fail("the partner is waiting for its answer")

    with decompressed(stream_of(partner())) as stream:
        assert stream.read1(100) == b"B\n"
