"""Reads NumPy's .npy and .npz files. Nothing is ever unpickled."""

import io
import math
import warnings
from collections import Counter
from typing import Any

import numpy as np

from kernelviz.data.reading.context import RawColumn, Reading
from kernelviz.data.reading.formats.cells import array_columns
from kernelviz.data.reading.limits import check_shape, check_unpacked_size
from kernelviz.data.reading.source.unpacking import member_bytes, open_archive, refusing_damage
from kernelviz.errors import KernelvizError, quoted_listing

_HEADER_BYTES = 1 << 20


def read_arrays(data: bytes, reading: Reading) -> list[RawColumn]:
    columns: list[RawColumn] = []
    with refusing_damage("NumPy file"), warnings.catch_warnings(action="ignore"):
        arrays = _load_archive(data, reading) if data.startswith(b"PK") else {"": _load(data)}
        for name, array in arrays.items():
            if array is None:
                raise KernelvizError("it holds pickled objects, which could run code when opened.")
            if not array.ndim:
                raise KernelvizError("it holds a single value, not a table.")
            if array.ndim > 2:
                shape = " × ".join(map(str, array.shape[1:]))
                reading.note(f"Each row's {shape} values were laid out side by side.")
            for column in array_columns(name, array):
                reading.progress("Reading columns", 0.4)
                columns.append(column)
                check_shape(len(array), len(columns))
    return columns


def _load(data: bytes) -> Any:
    """None for pickled objects. The header is read first, to refuse what is too large."""
    stream, npy = io.BytesIO(data), np.lib.format
    is_first = npy.read_magic(stream) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream, max_header_size=_HEADER_BYTES)
    check_shape(math.prod(shape[:1]), math.prod(shape[1:]))
    check_unpacked_size(math.prod(shape) * dtype.itemsize)
    return None if dtype.hasobject else np.load(io.BytesIO(data), max_header_size=_HEADER_BYTES)


def _load_archive(data: bytes, reading: Reading) -> dict[str, Any]:
    """The array that `sheet` names, or else all that have as many rows as the largest."""
    archive = open_archive(data)
    names = [name.removesuffix(".npy") for name in archive.namelist()]
    if {"format", "shape", "data"}.issubset(names):
        raise KernelvizError("it holds a sparse matrix. Save it dense, or in LIBSVM's format.")
    reading.check_sheet(names)
    names = [reading.options.sheet] if reading.options.sheet else names
    arrays = {name: _load(member_bytes(archive, f"{name}.npy")) for name in names}
    lengths = {name: len(each) for name, each in arrays.items() if each is not None and each.ndim}
    sizes: Counter[int] = Counter()
    for name, length in lengths.items():
        sizes[length] += arrays[name].size
    chosen = [name for name in lengths if lengths[name] == sizes.most_common(1)[0][0]] or names
    if others := [name for name in names if name not in chosen]:
        text = f"Left out {quoted_listing(others)}: another length, or pickled."
        other = next((name for name in others if name in lengths), None)
        reading.note(text, f"Read “{other}”" if other else "", sheet=other)
    return {name: arrays[name] for name in chosen}
