"""The part of an exported script that deals with strings, sets, graphs or a matrix."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from kernelviz.atomic import replacing
from kernelviz.data.items import objects_in
from kernelviz.data.preparation import Dataset
from kernelviz.data.table import Column
from kernelviz.errors import KernelvizError
from kernelviz.kernels.items.collection import Items
from kernelviz.kernels.items.graph import Graph
from kernelviz.kernels.items.objects import set_text
from kernelviz.kernels.points import Feature

_AS_TEXT: dict[str, Callable[[Any], str]] = {
    "sets": set_text,
    "graphs": Graph.text,
    "series": json.dumps,
}
_NUMBERING = """\
ITEMS = {start}  # Strings, or sets and graphs as JSON. X holds their places in this list.
PLACES = {{item: place for place, item in enumerate(ITEMS)}}


def numbered(cells):
    for cell in cells:
        if PLACES.setdefault(cell, len(ITEMS)) == len(ITEMS):
            ITEMS.append(cell)
    return np.array([PLACES[cell] for cell in cells])"""
_AS_JSON = '''


def as_json(cell, separator):
    """A set, given as a collection, as JSON or as text with separators."""
    if isinstance(cell, str):
        parts = (part.strip() for part in cell.split(separator))
        cell = json.loads(cell) if cell.startswith("[") else filter(None, parts)
    return json.dumps(sorted(set(map(str, cell))))'''


def as_written(column: Column, items: Items | None) -> Column:
    """Sets, series and graphs become plain JSON, however the file had them."""
    if items is None or items.kind not in _AS_TEXT:
        return column
    objects = objects_in(column, items.kind, items.separator)
    return replace(column, levels=tuple(map(_AS_TEXT[items.kind], objects)))


def numbering_steps(features: Iterable[Feature]) -> Iterator[str]:
    """Lines that put numbers in the place of the items in `rows`."""
    for feature in features:
        cells = f"rows[{feature.name!r}]"
        if feature.items and feature.kind == "sets":
            yield f"{cells} = [as_json(cell, {feature.items.separator!r}) for cell in {cells}]"
        if feature.items:
            yield f"{cells} = numbered({cells})"


def numbering(data: Dataset, path: Path) -> str:
    """Defines `numbered(cells)`. A matrix is written to `path`."""
    matrices = [f.items for f in data.points.features if f.items and f.items.matrix is not None]
    sets = _AS_JSON if any(feature.kind == "sets" for feature in data.points.features) else ""
    if not matrices:
        return _NUMBERING.format(start="[]") + sets
    if len(matrices) > 1:
        raise KernelvizError("A script can hold one matrix.")
    with replacing(path) as stream:
        np.save(stream, np.asarray(matrices[0].matrix))
    loading = f"MATRIX = np.load(Path(__file__).with_name({path.name!r}))\n"
    return loading + _NUMBERING.format(start=repr(list(matrices[0].objects))) + sets
