"""Splits lines whose columns are set apart by spaces."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import groupby

import numpy as np

from kernelviz.data.reading.context import Reading
from kernelviz.data.reading.text.records import is_comment, lines_from

Splitter = Callable[[str], list[str]]

# Stands between aligned columns once they are split, and nowhere in a file of one column.
UNIT_SEPARATOR = "\x1f"
_TOKEN = re.compile(r'"[^"]*(?:""[^"]*)*"(?![^ \t])|[^ \t]+')
_WIDE_GAP = re.compile(r"[ \t]{2,}|\t")
_TWO_NUMBERS = re.compile(r"[-+0-9.,eE]+(?: +[-+0-9.,eE]+)+")
_STEP_BYTES = 1 << 18
_LONGEST_ALIGNED_LINE = 5000


def choose_splitter(lines: list[str]) -> Splitter:
    """At every space; else at wide gaps; else by position, which allows for empty cells."""
    blocks = groupby((line for line in lines if not is_comment(line)), lambda x: bool(x.strip()))
    table = max((list(block) for filled, block in blocks if filled), key=len, default=[])
    splitters: list[Splitter] = [_at_spaces, _at_wide_gaps]
    scores = {each: float(_agreement(each, table)) for each in splitters}
    # R leaves the heading above row names out.
    if len(table) > 1 and len(_at_spaces(table[0])) == len(_at_spaces(table[1])) - 1:
        scores[_at_spaces] += 0.9
    if cuts := _cuts(table):
        by_position = partial(_by_position, cuts=cuts)
        scores[by_position] = _agreement(by_position, table) - 0.5
    return max(scores, key=scores.__getitem__)


def separate(data: bytes, start: int, splitter: Splitter, reading: Reading) -> bytes:
    """The same lines, with the unit separator between their cells."""
    pieces, stream = [data[:start]], lines_from(data, start)
    while lines := stream.readlines(_STEP_BYTES):
        reading.progress("Finding the columns", 0.1 + 0.1 * stream.tell() / len(data))
        rows = (splitter(line.decode().rstrip("\r\n")) for line in lines)
        pieces.append("".join(UNIT_SEPARATOR.join(row) + "\n" for row in rows).encode())
    return b"".join(pieces)


def _at_spaces(line: str) -> list[str]:
    return line.split() if line.isascii() and '"' not in line else _TOKEN.findall(line)


def _at_wide_gaps(line: str) -> list[str]:
    return _WIDE_GAP.split(line.strip())


def _by_position(line: str, cuts: list[float]) -> list[str]:
    if is_comment(line) or not line.strip():
        return _at_spaces(line)
    cells: list[list[str]] = [[] for _ in range(len(cuts) + 1)]
    for token in _TOKEN.finditer(line.expandtabs()):
        cells[bisect(cuts, sum(token.span()) / 2)].append(token[0])
    return [" ".join(words) for words in cells]


def _cuts(lines: list[str]) -> list[float]:
    """The middles of the gaps that run down through every line."""
    lines = [line.expandtabs() for line in lines]
    length = max(map(len, lines), default=0)
    if len(lines) < 3 or length > _LONGEST_ALIGNED_LINE:
        return []
    is_used = np.zeros(length, bool)
    for line in lines:
        is_used[: len(line)] |= np.frombuffer(line.encode("ascii", "replace"), np.uint8) != ord(" ")
    used = np.flatnonzero(is_used)
    before = np.flatnonzero(np.diff(used) > 1)
    return ((used[before] + 1 + used[before + 1]) / 2).tolist()


def _agreement(splitter: Splitter, lines: list[str]) -> int:
    """How many lines get the commonest width, with no two numbers left in one cell."""
    rows = (row for row in map(splitter, lines) if not any(map(_TWO_NUMBERS.fullmatch, row)))
    widths = Counter(len(row) for row in rows if len(row) - row.count("") > 1)
    return max((count for width, count in widths.items() if width > 1), default=0)
