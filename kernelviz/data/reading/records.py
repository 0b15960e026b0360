"""Splits text into rows of cells, line by line: slower than polars, but forgiving and exact."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from kernelviz.errors import KernelvizError

# Stripped from both ends of a cell. Files joined end to end leave byte-order marks inside.
BLANKS = " \t\r\n\v\f\u00a0\u2009\u200b\u202f\u3000\ufeff"
_SAMPLE_BYTES = 1 << 18
_SAMPLE_LINES = 1000

# The default refuses cells of more than 128 KiB, such as a long sequence.
csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))


class Record(NamedTuple):
    line: int  # where it starts, counting from 1
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def sample_text(data: bytes) -> str:
    """The first lines, whole. A very wide table still gives a few of them."""
    lines: list[bytes] = []
    size = 0
    for line in islice(io.BytesIO(data), _SAMPLE_LINES):
        if size > _SAMPLE_BYTES and len(lines) >= 5:
            break
        lines.append(line)
        size += len(line)
    return b"".join(lines).decode()


def split_records(
    text: str, separator: str, first_line: int = 1, *, whole: bool = False
) -> Iterator[Record]:
    """Rows with their cells stripped. In `whole` text, as against a sample, quotes must close."""
    ran_out = False

    def lines() -> Iterator[str]:
        nonlocal ran_out
        yield from io.StringIO(text, newline="")
        ran_out = True

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True)
    line = first_line
    for cells in reader:
        if whole and ran_out:
            raise KernelvizError(f'a quote (") opens on line {line:,} and never closes.')
        yield Record(line, [cell.strip(BLANKS) for cell in cells])
        line = first_line + reader.line_num
