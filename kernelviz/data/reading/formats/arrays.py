"""Reads NumPy's .npy and .npz files. Nothing is ever unpickled."""

import io
import math
import warnings
from collections import Counter
from collections.abc import Iterator

import numpy as np
import polars as pl

from kernelviz.data.reading.context import RawColumn, Reading
from kernelviz.data.reading.limits import check_shape, check_unpacked_size
from kernelviz.data.reading.source.unpacking import member_pieces, open_archive, refusing_damage
from kernelviz.data.reading.text.records import BLANKS
from kernelviz.errors import KernelvizError, quoted_listing

_SPARSE_PARTS = {"format", "shape", "data"}


class _Pickled(KernelvizError):
    pass


def read_arrays(data: bytes, reading: Reading) -> list[RawColumn]:
    with refusing_damage("NumPy file"):
        arrays = _load_archive(data, reading) if data.startswith(b"PK") else {"": _load(data)}
        columns: list[RawColumn] = []
        for name, array in arrays.items():
            if not array.ndim:
                raise KernelvizError("it holds a single value, not a table.")
            if array.ndim > 2:
                shape = " × ".join(map(str, array.shape[1:]))
                reading.note(f"Each row's {shape} values were laid out side by side.")
            for column in _columns(name, array):
                reading.progress("Reading columns", 0.4)
                columns.append(column)
                check_shape(len(array), len(columns))
    return columns


def _load(data: bytes) -> np.ndarray:
    stream, npy = io.BytesIO(data), np.lib.format
    read_header = (
        npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
    )
    with warnings.catch_warnings(action="ignore"):  # about headers that Python 2 wrote
        shape, is_fortran, dtype = read_header(stream, max_header_size=1 << 20)
    if dtype.hasobject:
        raise _Pickled("it holds pickled Python objects, which could run code when opened.")
    if min(shape, default=0) < 0:
        raise ValueError("a negative size")
    check_shape(math.prod(shape[:1]), math.prod(shape[1:]))
    check_unpacked_size(math.prod(shape) * dtype.itemsize)
    array = np.frombuffer(data, dtype, math.prod(shape), stream.tell())
    return array.reshape(shape, order="F" if is_fortran else "C")


def _load_archive(data: bytes, reading: Reading) -> dict[str, np.ndarray]:
    """The array that `sheet` names, or else all that have as many rows as the largest."""
    archive = open_archive(data)
    names = [name.removesuffix(".npy") for name in archive.namelist()]
    if _SPARSE_PARTS.issubset(names):
        raise KernelvizError("it holds a sparse matrix. Save it dense, or in LIBSVM's format.")
    reading.check_sheet(names)
    arrays = {}
    for name in [reading.options.sheet] if reading.options.sheet else names:
        try:
            arrays[name] = _load(b"".join(member_pieces(archive, f"{name}.npy", reading)))
        except _Pickled:
            if reading.options.sheet or (not arrays and name == names[-1]):
                raise
    sizes: Counter[tuple[int, ...]] = Counter()
    for array in arrays.values():
        sizes[array.shape[:1]] += array.size if array.ndim else 0
    rows = sizes.most_common(1)[0][0]
    chosen = {name: array for name, array in arrays.items() if array.shape[:1] == rows}
    if not reading.options.sheet and (others := [name for name in names if name not in chosen]):
        text = f"Left out {quoted_listing(others)}: another length, or pickled."
        if readable := [name for name in others if name in arrays and arrays[name].ndim]:
            reading.note(text, f"Read “{readable[0]}”", sheet=readable[0])
        else:
            reading.note(text)
    return chosen


def _columns(name: str, array: np.ndarray) -> Iterator[RawColumn]:
    if array.dtype.names:
        for field in array.dtype.names:
            yield from _columns(field, array[field])
    elif array.ndim > 1:
        width = math.prod(array.shape[1:])
        check_shape(len(array), width)
        for at, values in enumerate(array.reshape(len(array), width).T, 1):
            numbered = f"{name}_{at}" if name else f"x{at}"
            yield from _columns(name if name and width == 1 else numbered, values)
    else:
        yield RawColumn(name or "x1", _cells(array), "category" if array.dtype == bool else None)


def _cells(values: np.ndarray) -> pl.Series | np.ndarray:
    kind = values.dtype.kind
    if kind in "iuf":
        with np.errstate(all="ignore"):
            return values.astype(np.float64) + 0.0  # the sum quiets signalling NaNs
    if kind == "M":
        return values.astype("datetime64[ms]")
    if kind == "m":
        return values / np.timedelta64(1, "s")
    if kind not in "bSU":
        raise KernelvizError(f"it holds {values.dtype.name} values, not real numbers or text.")
    if kind == "U" and values.size:
        points = np.ascontiguousarray(values, values.dtype.newbyteorder("=")).view(np.uint32)
        if points.max() > 0x10FFFF:
            raise ValueError("text that is not Unicode")
    cells = [c.decode(errors="replace") if kind == "S" else str(c) for c in values.tolist()]
    return pl.Series(cells, dtype=pl.String).str.strip_chars(BLANKS).replace("", None)
