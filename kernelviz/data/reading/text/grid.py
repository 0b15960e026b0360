"""Reads the cells below the header, piece by piece, and accounts for rows of the wrong length."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import polars as pl

from kernelviz.data.reading.columns.numbers import EXACT_DIGITS
from kernelviz.data.reading.columns.spellings import is_number
from kernelviz.data.reading.context import Reading
from kernelviz.data.reading.limits import check_shape
from kernelviz.data.reading.text.layout import Layout
from kernelviz.data.reading.text.records import BLANKS, is_comment, lines_from, split_records
from kernelviz.errors import KernelvizError, counted, listing
from kernelviz.parallel import parallel_map, spans
from kernelviz.progress import checkpoint

_BLANK_LINE = re.compile(rb"\n(?=\r?\n)")
_PIECE_BYTES = 1 << 23
_CACHE_BYTES = 1 << 18


def count_byte(data: bytes, character: str, start: int, end: int) -> int:
    """As `bytes.count`, but several times quicker, and without holding the GIL."""
    codes = np.frombuffer(data, np.uint8)[start:end]
    code = ord(character)
    parts = spans(len(codes), 4 * _CACHE_BYTES)
    return sum(parallel_map(lambda at: int(np.count_nonzero(codes[at] == code)), parts))


@dataclass
class Grid:
    """The text from `start` to `end`, which holds whole rows."""

    data: bytes
    start: int
    end: int
    separator: str
    layout: Layout
    reading: Reading
    _short_lines: list[int] = field(default_factory=list)
    _long_lines: list[int] = field(default_factory=list)
    comments: int = 0

    def read(self, as_text: bool) -> pl.DataFrame:
        """Stripped strings, null where a cell is empty; or floats, where they lose nothing."""
        # A line break inside quotes counts as a row here, which errs on the safe side.
        if (self.end - self.start) * self.layout.width > 1 << 20:
            check_shape(count_byte(self.data, "\n", self.start, self.end), self.layout.width)
        if not as_text and (grid := self._with_floats()) is not None:
            return grid
        pieces, start = [], self.start
        while start < self.end:
            piece = self._read_regular(start, stop := self._piece_end(start), [])
            piece, start = self._read_irregular(start, stop) if piece is None else (piece, stop)
            pieces.append(piece)
        if lines := self._short_lines:
            where = f"{'line' if len(lines) == 1 else 'lines'} {listing(lines)}"
            self.reading.note(f"Too few cells on {where}: the last columns count as missing there.")
        if lines := self._long_lines:
            count = counted(len(lines), "line")
            self.reading.note(f"Left out {count} with too many cells: {listing(lines)}.")
        check_shape(sum(piece.height for piece in pieces), max(piece.width for piece in pieces))
        return pl.concat(pieces, how="diagonal", rechunk=False)

    def _with_floats(self) -> pl.DataFrame | None:
        """Several pieces at once, so that polars is never left waiting for the next."""
        (plain, whole), edges = self._plain_columns(), [self.start]
        while (plain or whole) and edges[-1] < self.end:
            edges.append(self._piece_end(edges[-1]))
        read = parallel_map(lambda at: self._read_regular(*at, plain + whole), [*pairwise(edges)])
        if len(pieces := [each for each in read if each is not None]) < max(len(read), 1):
            return None
        grid = pl.concat(pieces, rechunk=False)
        too_long = (pl.col(whole).abs() >= 10.0**EXACT_DIGITS).any()
        return None if whole and any(grid.select(too_long).row(0)) else grid

    def _plain_columns(self) -> tuple[list[str], list[str]]:
        """Those of fractions, and those of whole numbers, whose text could add nothing."""
        data, start, separator = self.data, self.start, self.separator
        layout, reading = self.layout, self.reading
        decimal, headings = reading.decimal, layout.headings or ()
        as_written = {name for name, kind in reading.options.kinds if kind != "number"}
        # With decimal commas, polars would take a point between thousands for a decimal mark too.
        has_points = decimal == "," and (separator == "," or data.find(b".", start) >= 0)
        if has_points or not as_written <= set(headings):
            return [], []
        number = re.compile(rf"(?:-?[0-9]+(?:[{decimal}][0-9]+)?(?:[eE][+-]?[0-9]+)?)?")
        rows = [record.cells for record in layout.body if len(record.cells) >= layout.width]
        plain, whole = [], []
        for at, cells in zip(range(layout.width), zip(*rows, strict=False), strict=False):
            if all(map(number.fullmatch, cells)) and not (headings and headings[at] in as_written):
                if not (fractions := [cell for cell in cells if decimal in cell]):
                    whole.append(str(at))
                elif decimal == "." or not all(is_number(cell, ".") for cell in fractions):
                    plain.append(str(at))
        return plain, whole if whole and not _has_padded_cells(data, start, ord(separator)) else []

    def _piece_end(self, start: int) -> int:
        """The end of a line some way on, outside quotes if they pair up."""
        data = self.data
        stop = data.find(b"\n", start + _PIECE_BYTES, self.end) + 1 or self.end
        if data.find(b'"', start, stop) >= 0 and count_byte(data, '"', start, stop) % 2:
            for line in lines_from(data, stop).readlines(_CACHE_BYTES):
                stop += len(line)
                if line.count(b'"') % 2:
                    break
        return min(stop, self.end)

    def _read_regular(self, start: int, stop: int, floats: list[str]) -> pl.DataFrame | None:
        """Let polars read, or give None where the text is not strict CSV of one width."""
        self.reading.progress("Reading rows", 0.2 + 0.4 * start / self.end)
        separator, schema = self.separator, {str(at): pl.String for at in range(self.layout.width)}
        schema |= dict.fromkeys(floats, pl.Float64)  # type: ignore[arg-type]
        # Under our own header, a first cell such as "x^2" is not taken for a compressed stream.
        header = separator.join(f'"{name}"' for name in schema).encode() + b"\n"
        text = b"".join([header, memoryview(self.data)[start:stop]])
        has_quotes = text.find(b'"', len(header)) >= 0
        if has_quotes and _has_loose_quotes(text, separator):
            return None
        has_comma = self.reading.decimal == "," != separator
        try:
            grid = pl.read_csv(text, separator=separator, schema=schema, decimal_comma=has_comma)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
            return None
        strings = pl.col(pl.String)
        # polars pads short rows without a word, so check that the separators add up.
        if has_quotes or grid[:, -1].null_count():
            separators = count_byte(text, separator, len(header), len(text))
            if has_quotes and len(floats) < grid.width:
                in_cells = strings.str.count_matches(separator, literal=True).sum()
                separators -= sum(grid.select(in_cells).row(0))
            lacking = grid.height * (grid.width - 1) - separators
            if lacking and lacking != len(_BLANK_LINE.findall(text)) * (grid.width - 1):
                return None
        return grid.with_columns(strings.str.strip_chars(BLANKS).replace("", None))

    def _read_irregular(self, start: int, stop: int) -> tuple[pl.DataFrame, int]:
        """Read on to the end of the row that reaches `stop`, and say where that is."""
        stream, options = lines_from(self.data, start), self.reading.options
        width = self.layout.width
        first_line = self.layout.first_line + count_byte(self.data, "\n", self.start, start)

        def lines() -> Iterator[str]:
            while stream.tell() < self.end:
                checkpoint()
                yield stream.readline().decode()

        rows = []
        # Whoever turns a guess off gets every cell, in as many columns as that takes.
        guesses = options.header, options.skip_footer, options.skip_comments, options.skip_rows
        whole = not self.reading.is_partial
        for line, cells in split_records(lines(), self.separator, first_line, whole=whole):
            if len(cells) == width or not any(cells):
                rows.append(cells)
            elif is_comment(cells[0]) and options.skip_comments is not False:
                self.comments += 1
            elif len(cells) < width:
                self._short_lines.append(line)
                rows.append(cells)
            elif options.skip_long_rows and any(cells[width:]):
                self._long_lines.append(line)
            elif 0 in guesses or not any(cells[width:]):
                rows.append(cells if any(cells[width:]) else cells[:width])
            else:
                raise KernelvizError(
                    f"line {line:,} has {len(cells):,} cells, but the table has "
                    f"{counted(width, 'column')}. A cell that holds the separator needs quotes."
                    " To go on, skip long rows (--skip-long-rows), or if each line is a set,"
                    " choose the format “baskets”."
                )
            if stream.tell() >= stop:
                break
        return frame_of(rows, width), stream.tell()


def frame_of(rows: list[list[str]], width: int) -> pl.DataFrame:
    """Rows of strings as a frame, with null for empty and absent cells."""
    width = max(width, max(map(len, rows), default=0))
    check_shape(len(rows), width)
    columns = zip(*(row + [""] * (width - len(row)) for row in rows), strict=True)
    cells = {str(at): [cell or None for cell in column] for at, column in enumerate(columns)}
    return pl.DataFrame(cells or None, schema={str(at): pl.String for at in range(width)})


def _has_loose_quotes(text: bytes, separator: str) -> bool:
    """Whether a quote stands anywhere but at the edge of a cell, where polars would misread it."""
    codes = np.frombuffer(text, np.uint8)
    quotes = np.flatnonzero(codes == ord('"'))
    if len(quotes) % 2:
        return True
    edges = np.zeros(256, bool)
    edges[list(f'{separator}"\r\n'.encode())] = True
    # The text starts with a quote of our own, and may end with one.
    before = quotes[2::2] - 1
    after = np.minimum(quotes[1::2] + 1, len(codes) - 1)
    return not (edges[codes[before]].all() and edges[codes[after]].all())


def _has_padded_cells(data: bytes, start: int, separator: int) -> bool:
    """Whether any cell starts like 007, which as a float would lose its zeros."""
    codes = np.frombuffer(data, np.uint8)[start:]

    def is_padded(span: slice) -> bool:
        found = codes[1:][span] == ord("0")
        found &= codes[span] <= max(separator, ord('"'))
        found &= codes[2:][span] >= ord("0")
        at = np.flatnonzero(found) + span.start
        return (
            ((codes[at] == separator) | (codes[at] <= ord('"'))) & (codes[at + 2] <= ord("9"))
        ).any()

    is_first = re.match(rb"0[0-9]", data[start : start + 2])
    return bool(is_first) or any(parallel_map(is_padded, spans(len(codes) - 2, 1 << 20)))
