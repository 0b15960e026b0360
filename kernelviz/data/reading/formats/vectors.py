"""Reads embeddings as word2vec, GloVe and the Embedding Projector have them, with no quoting."""

import io
import re
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from kernelviz.data.reading.context import RawColumn, Reading
from kernelviz.data.reading.formats.cells import array_columns, as_descriptions, text_cells
from kernelviz.data.reading.limits import check_shape
from kernelviz.data.reading.source.companions import METADATA
from kernelviz.data.reading.source.decoding import to_utf8
from kernelviz.data.reading.source.unpacking import member_bytes, open_archive
from kernelviz.data.reading.text.delimited import read_delimited
from kernelviz.errors import KernelvizError

_SIZES = re.compile(r"([0-9]{1,9}) ([0-9]{1,9})\s*\n")
_VECTOR = re.compile(r"(\S+)((?: -?[0-9][0-9.eE+-]*)+)\s*")


def is_vectors(sample: str) -> bool:
    sizes = _SIZES.match(sample)
    found = [_VECTOR.fullmatch(line) for line in sample.strip().split("\n")[bool(sizes) :][:50]]
    rows = {match[1]: match[2].split() for match in found if match}
    widths = set(map(len, rows.values()))
    if len(rows) < max(len(found), 2) or len(widths) != 1:
        return False
    if sizes:
        return widths == {int(sizes[2])}
    are_words = 2 * sum(not re.search("[0-9]", word) for word in rows) > len(rows)
    are_signed = any(cell.startswith("-0.") for cells in rows.values() for cell in cells)
    return are_words and are_signed and min(widths) > 2 and all("." in c[-1] for c in rows.values())


def read_vectors(data: bytes, reading: Reading) -> list[RawColumn]:
    sizes = _SIZES.match(data[:40].decode(errors="replace"))
    words, vectors, width = list[str](), [], int(sizes[2]) if sizes else 0
    for number, line in enumerate(io.BytesIO(data), 1):
        if line.strip() and not (sizes and number == 1):
            reading.progress("Reading rows", 0.2)
            if not words:
                check_shape(data.count(b"\n"), width := width or len(line.split()) - 1)
            word, *cells = line.rstrip().rsplit(b" ", width)  # A word may hold a space.
            try:
                vectors.append(np.array(cells, float).reshape(width))
            except ValueError:
                raise KernelvizError(f"line {number:,} is no word with {width} numbers.") from None
            words.append(word.decode())
    if sizes and int(sizes[1]) != len(words) and not reading.is_partial:
        reading.note(f"Its first line counts {sizes[1]} words, but it has {len(words):,}.")
    if not sizes and not reading.options.format:
        reading.note("Each line was read as a word and its vector.", "Read a table", format="text")
    names = RawColumn("word", text_cells(words), "text", "id")
    return [names, *array_columns("", np.array(vectors).reshape(len(words), width))]


def read_projector(data: bytes, reading: Reading) -> list[RawColumn]:
    """The vectors, and their metadata, which has headings only if it has several columns."""
    archive = open_archive(data)
    first, second = sorted(archive.namelist(), key=lambda name: bool(METADATA.search(name)))
    vectors, metadata = (to_utf8(member_bytes(archive, name), reading) for name in (first, second))
    reading.check_sheet([first])
    options = replace(reading.options, header=False, separator="\t", row_names=False)
    columns = read_delimited(vectors, replace(reading, options=options))
    columns = [replace(each, heading=f"x{at}") for at, each in enumerate(columns, 1)]
    if reading.options.sheet:
        return columns
    rows = [line.split("\t") for line in re.split(r"\r?\n", metadata.decode().removesuffix("\n"))]
    count = len(columns[0].cells)
    headings = rows.pop(0) if len(rows[0]) > 1 or len(rows) == count + 1 else ["label"]
    if len(rows) < count or any(map(any, rows[count:])):
        reading.note(f"“{second}” was not used: it has {len(rows):,} rows for {count:,} vectors.")
        return columns
    reading.note(f"“{second}” was opened with it.", "Read the vectors alone", sheet=first)
    facts = zip(headings, zip_longest(*rows[:count]), strict=False)
    return columns + as_descriptions([RawColumn(name, text_cells(cells)) for name, cells in facts])
