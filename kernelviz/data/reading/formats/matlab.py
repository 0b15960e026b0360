"""Reads one matrix of a MATLAB file, with the vectors of its length beside it."""

import io
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from kernelviz.data.reading.context import RawColumn, Reading
from kernelviz.data.reading.formats.annotated import open_hdf5
from kernelviz.data.reading.formats.cells import array_columns
from kernelviz.data.reading.limits import check_depth, check_shape
from kernelviz.errors import KernelvizError, quoted_listing

_ROLE = re.compile(r"(?i)^([xy]|data|labels?)_?(?=t[re]|val|\d|$)|_?([xy]|data|labels?)$")


def read_matlab(data: bytes, reading: Reading) -> list[RawColumn]:
    variables = dict(_variables(_load(data)))
    arrays = {name: value for name, value in variables.items() if value is not None}
    if not arrays:
        raise KernelvizError("it holds no matrix of real numbers. For a table, use writetable.")
    reading.check_sheet(sorted(arrays, key=lambda name: -math.prod(arrays[name].shape)))
    name = reading.options.sheet or reading.sheets[0]
    matrix, part = arrays[name], _ROLE.sub("", name)
    vectors = {key: each for key, each in arrays.items() if each.ndim == 1 and key != name}
    # Xtr takes ytr, and not yte.
    parts = {key: _ROLE.sub("", key) for key in vectors if _ROLE.search(key)}
    vectors = {key: each for key, each in vectors.items() if parts.get(key, part) in (part, "")}
    lengths = {len(each) for each in vectors.values() if each.dtype != object}
    is_turned, fit = reading.options.transpose, [matrix.shape[at] in lengths for at in (0, -1)]
    if is_turned is None and (is_turned := fit == [False, True]):
        text = f"“{name}” was transposed, to match the vector beside it."
        reading.note(text, "Keep it as it is", transpose=False)
    matrix, reading.found["transpose"] = matrix.T if is_turned else matrix, bool(is_turned)
    columns = list(array_columns(name, matrix))
    beside = [key for key, each in vectors.items() if len(each) == matrix.shape[0]]
    words = [key for key in vectors if key not in beside and vectors[key].dtype == object]
    naming = [key for key in words if len(vectors[key]) == len(columns)][:1]
    for key in naming:
        columns = [replace(c, heading=h) for c, h in zip(columns, vectors[key], strict=True)]
    columns += [column for key in beside for column in array_columns(key, vectors[key])]
    reading.chose_sheet(name, beside + naming)
    if unread := [key for key in variables if key not in arrays]:
        reading.note(f"Left out {quoted_listing(unread)}: no matrix of real numbers or of text.")
    return columns


def _load(data: bytes) -> Mapping[str, Any]:
    if data.startswith(b"MATLAB 7.3"):
        return open_hdf5(data)
    from scipy.io import loadmat, whosmat

    for _, shape, _ in whosmat(io.BytesIO(data)):
        check_shape(math.prod(shape), 1)
    return loadmat(io.BytesIO(data), simplify_cells=True)


def _variables(group: Mapping[str, Any], path: str = "") -> Iterator[tuple[str, Any]]:
    """Each with its name, such as s.X inside a struct. None stands for one that is not read."""
    check_depth(path.count("."))
    for name in (name for name in group if not name.startswith(("__", "#"))):
        if isinstance(value := group[name], Mapping):
            yield from _variables(value, f"{path}{name}.")
            continue
        if hasattr(value, "attrs"):  # HDF5 holds it transposed, and text as numbers.
            check_shape(value.size, 1)
            is_text = value.attrs.get("MATLAB_class") in (b"char", b"string", b"cell")
            value = None if is_text else np.squeeze(value[()].T)
        if name in ("y", "Y") and getattr(value, "ndim", 0) == 2:  # It may be sparse, or one-hot.
            dense = np.squeeze(value.toarray() if hasattr(value, "toarray") else value)
            is_one_hot = dense.ndim == 2 and (np.sort(dense) == np.eye(dense.shape[1])[-1]).all()
            value = (dense.argmax(axis=1) + 1).astype(str) if is_one_hot else dense
        is_array = getattr(value, "ndim", 0) > 0 and 0 not in value.shape
        kind = value.dtype.kind if is_array else ""
        if kind in ("U", "O") and all(isinstance(cell, str) for cell in value.flat):
            yield path + name, value.astype(object)
        else:
            yield path + name, value if kind and kind in "biuf" else None
