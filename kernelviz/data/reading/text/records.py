"""Splits text into rows of cells, line by line: slower than polars, but forgiving and exact."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from kernelviz.data.reading.columns.spellings import is_missing
from kernelviz.errors import KernelvizError

# Stripped from both ends of a cell. Files joined end to end leave byte-order marks inside.
BLANKS = " \t\r\n\v\f\u00a0\u2009\u200b\u202f\u3000\ufeff"
_COMMENT_MARKS = ("#", "%", "//", "!", "```")
_SAMPLE_BYTES, _SAMPLE_LINES, _FEWEST_LINES = 1 << 17, 1000, 8
_MOST_COMMENTS = 20_000

# The default refuses cells of more than 128 KiB, such as a long sequence.
csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))


class Record(NamedTuple):
    line: int  # where it starts, counting from 1
    cells: list[str]

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def opening(self) -> str:
        return next(filter(None, self.cells), "")


def is_comment(text: str) -> bool:
    return text.startswith(_COMMENT_MARKS) and not is_missing(text)


def usual_width(records: Iterable[Record]) -> int:
    return Counter(len(record.cells) for record in records).most_common(1)[0][0]


def cells_at(record: Record, positions: list[int]) -> list[str]:
    return [record.cells[at] for at in positions if at < len(record.cells)]


def sample_text(data: bytes, start: int = 0) -> str:
    """The first lines, whole. A very wide table still gives a few, and so does a long preface."""
    lines: list[bytes] = []
    size = count = 0
    for line in lines_from(data, start):
        if count >= _SAMPLE_LINES or (size > _SAMPLE_BYTES and count >= _FEWEST_LINES):
            break
        lines.append(line)
        if line[:1] not in b"#%\r\n" or len(lines) > _MOST_COMMENTS:
            size, count = size + len(line), count + 1
    return b"".join(lines).decode()


def lines_from(data: bytes, start: int = 0) -> io.BytesIO:
    stream = io.BytesIO(data)
    stream.seek(start)
    return stream


def skip_lines(data: bytes, count: int, start: int = 0) -> int:
    """The position that is `count` lines after `start`."""
    return start + sum(map(len, islice(lines_from(data, start), count)))


def split_records(
    text: str | Iterable[str], separator: str, first_line: int = 1, *, whole: bool = False
) -> Iterator[Record]:
    """Rows with their cells stripped. In `whole` text, as against a sample, quotes must close."""
    ran_out = False
    line = first_line

    def lines() -> Iterator[str]:
        nonlocal ran_out
        source = io.StringIO(text, newline="") if isinstance(text, str) else text
        for number, each in enumerate(source, first_line):
            # A quote in a comment opens nothing.
            is_open = number == line and each.startswith("#") and each.count('"') % 2
            yield each.replace('"', "") if is_open else each
        ran_out = True

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=separator != " ")
    for cells in reader:
        if whole and ran_out:
            raise KernelvizError(f'a quote (") opens on line {line:,} and never closes.')
        yield Record(line, [cell.strip(BLANKS) for cell in cells])
        line = first_line + reader.line_num
