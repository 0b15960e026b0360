"""The part of an exported script that deals with strings, sets, graphs or a matrix."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from kernelviz.atomic import replacing
from kernelviz.data.items import objects_in
from kernelviz.data.preparation import Dataset
from kernelviz.data.table import Column
from kernelviz.errors import KernelvizError
from kernelviz.kernels.items.collection import Items
from kernelviz.kernels.items.objects import set_text

_NUMBERING = """\
ITEMS = {start}  # Strings, or sets and graphs as JSON. X holds their places in this list.
PLACES = {{item: place for place, item in enumerate(ITEMS)}}


def numbered(cells):
    for cell in cells:
        if PLACES.setdefault(cell, len(ITEMS)) == len(ITEMS):
            ITEMS.append(cell)
    return np.array([PLACES[cell] for cell in cells])"""


def as_written(column: Column, items: Items | None) -> Column:
    """Sets and graphs become plain JSON, however the file had them."""
    if items is None or items.kind not in ("sets", "graphs"):
        return column
    objects = objects_in(column, items.kind, items.separator)
    return replace(
        column, levels=tuple(set_text(o) if items.kind == "sets" else o.text() for o in objects)
    )


def numbering(data: Dataset, script: Path) -> str:
    """Defines `numbered(cells)`. A matrix is written beside the script."""
    matrices = [f.items for f in data.points.features if f.items and f.items.matrix is not None]
    if not matrices:
        return _NUMBERING.format(start="[]")
    if len(matrices) > 1:
        raise KernelvizError("A script can hold one matrix.")
    path = script.with_name(f"{script.stem}.matrix.npy")
    with replacing(path) as stream:
        np.save(stream, np.asarray(matrices[0].matrix))
    loading = f"MATRIX = np.load(Path(__file__).with_name({path.name!r}))\n"
    return loading + _NUMBERING.format(start=repr(list(matrices[0].objects)))
