"""Reads AnnData's .h5ad: one of its matrices, with what is known about each observation."""

import io
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

from kernelviz.data.reading.context import RawColumn, Reading
from kernelviz.data.reading.formats.cells import array_columns, as_descriptions, text_cells
from kernelviz.data.reading.limits import check_shape
from kernelviz.errors import KernelvizError, quoted_listing
from kernelviz.extras import install_advice


def open_hdf5(data: bytes) -> Any:
    if not find_spec("anndata"):
        raise KernelvizError(
            f"AnnData and MATLAB 7.3 need the “bio” extra. {install_advice('bio')}"
        )
    import h5py

    return h5py.File(io.BytesIO(data))


def read_anndata(data: bytes, reading: Reading) -> list[RawColumn]:
    file = open_hdf5(data)
    from anndata.io import read_elem

    inner = [f"{group}/{name}" for group in ("obsm", "layers") for name in file.get(group, ())]
    shapes = {name: _shape(file[name]) for name in ("X", *inner, "raw/X") if name in file}
    reading.check_sheet([name for name, shape in shapes.items() if len(shape) == 2])
    if not reading.sheets or "_index" not in getattr(file.get("obs"), "attrs", ()):
        raise KernelvizError("it is HDF5, but holds no matrix as AnnData 0.7 or later writes one.")
    reading.chose_sheet(name := reading.options.sheet or reading.sheets[0])
    try:
        check_shape(*shapes[name])
    except KernelvizError as error:
        raise KernelvizError(f"{error} Its sheets are {quoted_listing(reading.sheets)}.") from None
    columns = list(array_columns(name.removeprefix("obsm/"), read_elem(file[name])))
    if not name.startswith("obsm/"):
        headings = read_elem(file["raw/var" if name == "raw/X" else "var"]).index
        columns = [replace(c, heading=str(h)) for c, h in zip(columns, headings, strict=True)]
    observations = read_elem(file["obs"])
    names = RawColumn("name", text_cells(map(str, observations.index)), "text", "id")
    return [names, *columns, *as_descriptions([_fact(*each) for each in observations.items()])]


def _fact(name: str, cells: Any) -> RawColumn:
    if cells.dtype.kind in "iuf":
        return RawColumn(name, cells.to_numpy(float, na_value=float("nan")))
    labels = text_cells(cells.astype(str).astype(object).where(cells.notna(), None))
    return RawColumn(name, labels, "category" if cells.dtype == "category" else None)


def _shape(element: Any) -> tuple[int, ...]:
    return tuple(map(int, getattr(element, "shape", None) or element.attrs.get("shape", ())))
