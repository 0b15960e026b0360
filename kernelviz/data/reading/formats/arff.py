"""Reads Weka's ARFF, dense or sparse."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import polars as pl

from kernelviz.data.reading.context import RawColumn, Reading, quoted
from kernelviz.data.reading.limits import check_shape
from kernelviz.data.reading.text.grid import frame_of
from kernelviz.data.table import Kind
from kernelviz.errors import KernelvizError, counted

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)")
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%]|(?<=[0-9])%(?=[,}}]|$))*")
_TOKEN = re.compile(rf"{_QUOTED}|[^\s,]+")
_CELL = re.compile(rf"\s*({_QUOTED}|[^,]*)\s*,")
_WEIGHT = re.compile(r"(?<=.)[\s,]+\{\s*[0-9.eE+-]+\s*\}$")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_KINDS: dict[str, Kind] = {"string": "text", "date": "date"}
_KINDS |= dict.fromkeys(("numeric", "real", "integer"), "number")
# Java's SimpleDateFormat, by a run of letters or else by its letter.
_DATE_FIELDS = {"yy": "%y", "y": "%Y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d", "D": "%j"}
_DATE_FIELDS |= {"H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%3f", "a": "%p", "EEEE": "%A"}
_DATE_FIELDS |= {"E": "%a", "Z": "%#z", "X": "%#z"}
# Fields that polars needs, and their values where a pattern has none of these letters.
_UNSAID = {"Yy": 1970, "mbBj": 1, "dj": 1, "HI": 0, "M": 0}
_BATCH_CELLS = 200_000


class _Attribute(NamedTuple):
    name: str
    kind: Kind
    zero: str = ""  # what a sparse row leaves out
    pattern: str = ""


def is_arff(sample: str) -> bool:
    return bool(re.match(r"(?i)(?:\s*%.*\n)*+\s*@(relation|attribute)\s", sample))


def read_arff(data: bytes, reading: Reading) -> list[RawColumn]:
    stream = io.BytesIO(data)
    bare = (line.decode().strip() for line in stream)
    bare = (_BEFORE_COMMENT.findall(line)[0].strip() if "%" in line else line for line in bare)
    lines = ((number, line) for number, line in enumerate(bare, 1) if line)
    attributes = _read_header(lines)
    check_shape(data.count(b"\n", stream.tell()), width := len(attributes))
    reading.found["decimal"] = "."
    pieces, rows, is_weighted = [], [], False
    for number, line in lines:
        if line.endswith("}") and (weight := _WEIGHT.search(line)):
            line, is_weighted = line[: weight.start()], True
        cells = _sparse(line, attributes, number) if line.startswith("{") else _dense(line, width)
        if len(cells) < width or any(cells[width:]):
            found = counted(len(cells), "value")
            raise KernelvizError(f"line {number:,} has {found}, but the header declares {width:,}.")
        rows.append(cells[:width])
        if len(rows) * width > _BATCH_CELLS:
            reading.progress("Reading rows", 0.2 + 0.4 * stream.tell() / len(data))
            pieces.append(frame_of(rows, width))
            rows = []
    if is_weighted:
        reading.note("The rows' weights were left out.")
    grid = pl.concat([*pieces, frame_of(rows, width)])
    return [_column(*each, reading) for each in zip(attributes, grid.get_columns(), strict=True)]


def _read_header(lines: Iterator[tuple[int, str]]) -> list[_Attribute]:
    attributes: list[_Attribute] = []
    for number, line in lines:
        if line.lower().startswith("@data") and attributes:
            return attributes
        if declared := _ATTRIBUTE.match(line):
            attributes.append(_attribute(_unquoted(declared[1]), declared[2]))
            check_shape(1, len(attributes))
        elif not re.match(r"(?i)@(relation|inputs?|outputs?)\b", line):
            raise KernelvizError(f"line {number:,}, {quoted(line)}, is no part of an ARFF header.")
    raise KernelvizError("its ARFF header has no @data line.")


def _attribute(name: str, declaration: str) -> _Attribute:
    if declaration.startswith("{"):
        return _Attribute(name, "category", _dense(declaration[1:].rsplit("}", 1)[0], 0)[0])
    word, pattern, *_ = *re.split(r"[\s\[]", declaration, maxsplit=1), ""
    if (kind := _KINDS.get(word.lower())) is None:
        raise KernelvizError(f"“{name}” has the type {quoted(word)}, which is not read.")
    return _Attribute(name, kind, "0" * (kind == "number"), _unquoted(pattern.strip()))


def _dense(line: str, width: int) -> list[str]:
    """Spaces and commas both separate. Other programs leave gaps, or spaces unquoted."""
    cells = _TOKEN.findall(line)
    if len(cells) != width and ("," in line or not cells):
        cells = _CELL.findall(line + ",")
    elif len(cells) != width and line.count("\t") == width - 1:
        cells = line.split("\t")
    return [_unquoted(cell.strip()) for cell in cells]


def _sparse(line: str, attributes: list[_Attribute], number: int) -> list[str]:
    cells = [attribute.zero for attribute in attributes]
    tokens = iter(_TOKEN.findall(line[1:].removesuffix("}")))
    for index in tokens:
        if not (index.isdecimal() and int(index[:9]) < len(cells) and (value := next(tokens, ""))):
            raise KernelvizError(f"line {number:,} has {quoted(index)}, which names no attribute.")
        cells[int(index[:9])] = _unquoted(value)
    return cells


def _unquoted(cell: str) -> str:
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"":
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), cell[1:-1])
    return "" if cell == "?" else cell


def _column(attribute: _Attribute, cells: pl.Series, reading: Reading) -> RawColumn:
    name, kind, _, pattern = attribute
    if kind == "date" and pattern:
        pattern = pattern if re.search(r"h.*a", pattern) else pattern.replace("hh", "HH")
        form, rest = re.sub(r"'([^']*)'|([A-Za-z])\2*|%", _date_field, pattern), ""
        for field, start in _UNSAID.items():
            if not re.search(f"%[{field}]", form):
                form, rest = f"{form} %{field[0]}", f"{rest} {start}"
        with suppress(pl.exceptions.PolarsError):
            times = (cells + rest).str.to_datetime(form, time_unit="ms")
            return RawColumn(name, times.dt.epoch("ms").cast(pl.Datetime("ms")).to_numpy())
        reading.note(f"“{name}”: the pattern {quoted(pattern)} could not be followed.")
    return RawColumn(name, cells, kind)


def _date_field(found: re.Match[str]) -> str:
    plain = found[0].strip("'").replace("%", "%%")
    return _DATE_FIELDS.get(found[0]) or _DATE_FIELDS.get(found[2], plain)
