"""Reads Weka's ARFF, dense or sparse."""

import io
import re
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from kernelviz.data.reading.context import RawColumn, Reading, quoted
from kernelviz.data.reading.limits import check_shape
from kernelviz.data.reading.text.grid import frame_of
from kernelviz.data.table import Kind
from kernelviz.errors import KernelvizError, counted

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)")
_CELL = re.compile(rf"\s*((?:[0-9]+\s+)?(?:{_QUOTED})|[^,]*)\s*,")
_WEIGHT = re.compile(r",\s*\{[0-9.eE+-]+\}$")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("numeric", "real", "integer"), "number"),
    "string": "text",
    "date": "date",
}
_BATCH_CELLS = 200_000


class _Attribute(NamedTuple):
    name: str
    kind: Kind
    zero: str = "0"  # what a sparse row leaves out
    date_order: str | None = None


def is_arff(sample: str) -> bool:
    lines = (line.strip() for line in io.StringIO(sample))
    first = next((line for line in lines if line and not line.startswith("%")), "")
    return bool(re.match(r"(?i)@(relation|attribute)\s", first))


def read_arff(data: bytes, reading: Reading) -> list[RawColumn]:
    stream = io.BytesIO(data)
    stripped = ((number, line.decode().strip()) for number, line in enumerate(stream, 1))
    lines = ((number, line) for number, line in stripped if line and not line.startswith("%"))
    attributes = _read_header(lines)
    width = len(attributes)
    check_shape(data.count(b"\n", stream.tell()), width)
    reading.found["decimal"] = "."
    pieces, rows, is_weighted = [], [], False
    for number, line in lines:
        if line.endswith("}") and (weight := _WEIGHT.search(line)):
            line, is_weighted = line[: weight.start()], True
        cells = _sparse(line, attributes, number) if line.startswith("{") else _dense(line)
        if len(cells) < width or any(cells[width:]):
            raise KernelvizError(
                f"line {number:,} has {counted(len(cells), 'value')}, "
                f"but the header declares {counted(width, 'attribute')}."
            )
        rows.append(cells[:width])
        if len(rows) * width > _BATCH_CELLS:
            reading.progress("Reading rows", 0.2 + 0.4 * stream.tell() / len(data))
            pieces.append(frame_of(rows, width))
            rows = []
    if is_weighted:
        reading.note("The rows' weights were left out.")
    grid = pl.concat([*pieces, frame_of(rows, width)])
    return [
        RawColumn(each.name, cells, each.kind, date_order=each.date_order)
        for each, cells in zip(attributes, grid.get_columns(), strict=True)
    ]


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
        return _Attribute(name, "category", _dense(declaration[1:].rsplit("}", 1)[0])[0])
    word, *rest = re.split(r"[\s\[]", declaration, maxsplit=1)
    if (kind := _KINDS.get(word.lower())) is None:
        raise KernelvizError(
            f"the attribute “{name}” has the type {quoted(word)}, which is not read."
        )
    order = "".join(dict.fromkeys(re.findall("[yMd]", "".join(rest)))).lower()
    return _Attribute(name, kind, "0" if kind == "number" else "", order or None)


def _split(line: str) -> list[str]:
    if "'" in line or '"' in line:
        return [cell.strip() for cell in _CELL.findall(line + ",")]
    return [cell.strip() for cell in line.split("," if "," in line else "\t")]


def _dense(line: str) -> list[str]:
    return [_unquoted(cell) for cell in _split(line)]


def _sparse(line: str, attributes: list[_Attribute], number: int) -> list[str]:
    cells = [attribute.zero for attribute in attributes]
    for entry in filter(None, _split(line[1:].removesuffix("}"))):
        pair = re.fullmatch(r"([0-9]{1,9})\s+(.+)", entry)
        if not pair or int(pair[1]) >= len(cells):
            raise KernelvizError(f"line {number:,} has {quoted(entry)}, which names no attribute.")
        cells[int(pair[1])] = _unquoted(pair[2])
    return cells


def _unquoted(cell: str) -> str:
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"":
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), cell[1:-1])
    return "" if cell == "?" else cell
