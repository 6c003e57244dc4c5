"""The compiled cutter reads cells as the csv module does."""

import csv
import io

from hypothesis import given, settings
from hypothesis import strategies as st

from nbsvm_cli.formats.documents.blocks import TextBlock, cut_blocks

ROWS = st.lists(st.lists(st.text('a é",;\t\n\r', max_size=5), min_size=2, max_size=3), max_size=5)


@settings(max_examples=300, deadline=None, database=None, derandomize=True)
@given(ROWS, st.sampled_from(",;\t"), st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]), st.integers(1, 40))
def test_any_cells_come_back_however_the_bytes_arrive(rows, delimiter, quoting, size):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows(rows)
    data = text.getvalue().encode()
    chunks = [data[start : start + size] for start in range(0, len(data), size)]
    blocks = list(cut_blocks("a.csv", chunks, 1, delimiter, True))
    assert [row for block in blocks for row in block.rows()] == rows
    assert b"".join(raw for block in blocks for raw in block.raw(range(len(block)))) == data


def test_a_stray_quotation_mark_costs_only_its_own_line():
    block = TextBlock(b'a,"open\nb,fine\nc,"x"\nd,"never closed\ne,last\n', 1, ",", True, last=True)
    assert block.unpaired.tolist() == [1, 0, 0, 1, 0]
    assert block.column(1)[0] == ['"open', "fine", "x", '"never closed', "last"]
