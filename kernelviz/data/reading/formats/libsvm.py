"""Reads LIBSVM's sparse text: a label, then index:value pairs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from kernelviz.data.reading.context import RawColumn, Reading, quoted
from kernelviz.data.reading.limits import check_shape
from kernelviz.data.reading.text.records import lines_from
from kernelviz.errors import KernelvizError

_LABEL = "label"
_LINE = re.compile(r"[-+0-9.,eE]+(?:\s+qid:[0-9]+)?((?:\s+[0-9]+:[^\s:]+)*)")
_PIECE_BYTES = 1 << 22
_MOST_CLASSES = 30


class _Piece(NamedTuple):
    labels: pl.Series
    queries: pl.Series
    rows: np.ndarray
    indices: np.ndarray
    values: np.ndarray


def is_libsvm(sample: str) -> bool:
    lines = [text for line in sample.split("\n") if (text := line.partition("#")[0].strip())][:20]
    matches = [match for line in lines if (match := _LINE.fullmatch(line))]
    pairs = [pair for match in matches for pair in match[1].split()]
    # "3 10:30" is a number and a time of day.
    are_times = all(re.fullmatch(r"[0-9]{1,2}:[0-5][0-9]", pair) for pair in pairs)
    return len(matches) > 0.8 * len(lines) and not are_times


def read_libsvm(data: bytes, reading: Reading) -> list[RawColumn]:
    reading.found["decimal"] = "."
    pieces = list(_pieces(data, reading))
    if not any(len(piece.indices) for piece in pieces):
        raise KernelvizError("it has no index:value pairs.")
    labels = pl.concat([piece.labels for piece in pieces])
    # A second file may happen to leave out the last columns of the first.
    named = [re.fullmatch(r"x([0-9]{1,9})", name) for name, _ in reading.options.kinds]
    expected = [int(name[1]) for name in named if name and reading.options.ignore_absent]
    first = min(1, *(int(piece.indices.min(initial=1)) for piece in pieces), *expected)
    last = max(0, *(int(piece.indices.max(initial=0)) for piece in pieces), *expected)
    check_shape(len(labels), last + 1 - first)
    matrix = np.zeros((last + 1 - first, len(labels)))
    for piece in pieces:
        reading.progress("Reading rows", 0.6)
        matrix[piece.indices - first, piece.rows] = piece.values
    columns = [RawColumn(f"x{index}", values) for index, values in enumerate(matrix, first)]
    if (queries := pl.concat([piece.queries for piece in pieces])).count():
        columns.append(RawColumn("qid", queries, role="id"))
    return [*columns, _label_column(labels, reading)]


def _pieces(data: bytes, reading: Reading) -> Iterator[_Piece]:
    stream, first_line, first_row = lines_from(data), 1, 0
    while lines := stream.readlines(_PIECE_BYTES):
        reading.progress("Reading rows", 0.2 + 0.4 * stream.tell() / len(data))
        text = pl.Series("text", lines).cast(pl.String).str.replace(r"#.*", "").str.strip_chars()
        frame = text.to_frame().with_row_index("line", first_line).filter(pl.col("text") != "")
        frame = frame.with_row_index("row", first_row)
        pairs = (
            frame.select(
                "row",
                "line",
                pair=pl.col("text")
                .str.replace(r"^[^\s:]+(\s+|$)(qid:\S+)?", "")
                .str.extract_all(r"\S+"),
            )
            .explode("pair")
            .drop_nulls()
        )
        halves = pairs["pair"].str.splitn(":", 2).struct.unnest()
        indices = halves[:, 0].cast(pl.Int64, strict=False)
        values = halves[:, 1].cast(pl.Float64, strict=False)
        if (is_bad := indices.is_null() | values.is_null() | (indices < 0)).any():
            _, line, pair = pairs.filter(is_bad).row(0)
            raise KernelvizError(f"line {line:,} has {quoted(pair)} where index:value should be.")
        first_line, first_row = first_line + len(lines), first_row + frame.height
        check_shape(first_row, int(indices.to_numpy().max(initial=0)))
        yield _Piece(
            frame["text"].str.extract(r"^([^\s:]+)(?:\s|$)"),
            frame["text"].str.extract(r"\sqid:(\S+)"),
            pairs["row"].to_numpy(),
            indices.to_numpy(),
            values.to_numpy(),
        )


def _label_column(labels: pl.Series, reading: Reading) -> RawColumn:
    numbers = labels.cast(pl.Float64, strict=False)
    if numbers.count() < labels.count():  # several labels to a row, as in 1,4
        return RawColumn(_LABEL, labels, "category", "target")
    distinct = numbers.n_unique()
    most = min(_MOST_CLASSES, max(2, len(labels) / 2))
    are_classes = (numbers % 1 == 0).all() and distinct <= most
    if are_classes and distinct > 2 and _LABEL not in dict(reading.options.kinds):
        reading.note(
            f"The labels are {distinct} whole numbers, so they were read as classes.",
            "Read as numbers",
            kinds=(*reading.options.kinds, (_LABEL, "number")),
        )
    return RawColumn(_LABEL, numbers.to_numpy(), "category" if are_classes else "number", "target")
