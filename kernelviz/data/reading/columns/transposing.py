"""Swaps rows and columns: for samples that are in columns, and for half a symmetric matrix."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from kernelviz.data.names import numbered_names
from kernelviz.data.reading.context import RawColumn, Reading
from kernelviz.data.reading.limits import check_shape
from kernelviz.data.table import Column
from kernelviz.errors import quoted_listing

_VARIABLES = re.compile(
    r"(?i)(genes?|probe(set)?s?|transcript|protein|metabolite|feature|variable|otu|asv|taxon)"
    r"([ _.]?(id|name|symbol))?|(wave ?(length|number)|raman shift|m/z|ppm|nm|cm-1)\b.*"
    r"|id_ref|hugo_symbol|ENS[A-Z]*[GT]\d{6,}.*|\w+_at"
)
_DESCRIBING = re.compile(r"(?i)start|end|strand|length|entrez.*")
_SAMPLE = re.compile(r"(?i)(sample|spectrum|scan|patient|subject|gsm|srr|tcga|rep|s)[ _.-]?\d.*")


def offer_transposing(columns: list[Column], reading: Reading) -> None:
    first, *rest = columns
    is_tall = 2 < len(rest) < len(first.values) and all(each.kind == "number" for each in rest[2:])
    are_samples = first.kind != "date" and all(_SAMPLE.fullmatch(each.name) for each in rest[2:])
    is_hinted = are_samples or any(map(_VARIABLES.fullmatch, (first.name, *first.levels[:1])))
    is_named = is_tall and is_hinted and len(np.unique(first.values)) > 0.8 * len(first.values)
    if reading.options.transpose is None and (reading.has_class_row or is_named):
        text = "The samples seem to be in the columns. If so, transpose (--transpose)."
        reading.note(text, "Transpose", transpose=True)
        reading.notes.insert(0, reading.notes.pop())  # Every other note may follow from this.


def transposed(raws: list[RawColumn], reading: Reading) -> list[RawColumn]:
    """The headings become the rows' names. The first column, if it names things, the headings."""
    own = [raw.heading for raw in raws]
    has_headings = any(own) and not all(re.fullmatch(r"x\d+", heading) for heading in own)
    texts = (raw.text().str.replace(",", ".") for raw in raws[:20])
    numbers = [each.cast(pl.Float64, strict=False).to_numpy() for each in texts]
    leading = next((at for at, each in enumerate(numbers) if np.isfinite(each).mean() > 0.5), 1)
    steps = np.sign(np.diff(numbers[0][np.isfinite(numbers[0])]))
    is_axis = len(set(steps)) == 1 and (has_headings or len(steps) > 20)
    leading = max(leading, int(is_axis or raws[0].role == "id" or (has_headings and not own[0])))
    describing = (at for at, name in enumerate(own[:8], 1) if _DESCRIBING.fullmatch(name))
    if (leading := max([leading, *describing])) > 1:
        reading.note(f"Left out {quoted_listing(own[1:leading])}: no samples, but descriptions.")
    samples, count = raws[leading:] or raws, len(raws[0].cells)
    check_shape(len(samples), count)
    headings = raws[0].text().fill_null("").to_list() if leading else numbered_names(count)
    if all(isinstance(raw.cells, np.ndarray) and raw.cells.dtype == float for raw in samples):
        rows = list(np.column_stack([raw.cells for raw in samples]))
    else:
        order = np.arange(len(samples) * count).reshape(len(samples), count).T.ravel()
        cells = pl.concat([raw.text().alias("") for raw in samples]).gather(order)
        rows = [cells.slice(at * len(samples), len(samples)) for at in range(count)]
    names = RawColumn("sample", pl.Series([raw.heading for raw in samples]), "text", "id")
    return [names] * has_headings + list(map(RawColumn, headings, rows))


def mirrored(columns: list[Column], reading: Reading) -> list[Column]:
    """A symmetric matrix of which only one triangle is written, made whole."""
    size, first = len(columns[0].values), columns[0]
    if reading.options.mirror is False or not 2 < size <= len(columns):
        return columns
    numeric = {each.name: each for each in columns if each.kind == "number" and each.role is None}
    names = [first.cell_text(row) for row in range(size)]
    names = names if set(names) <= numeric.keys() and len(set(names)) == size else list(numeric)
    if len(names) != size:
        return columns
    matrix = np.column_stack([numeric[name].values for name in names])
    lower = np.tri(size, k=-1, dtype=bool)
    for side, written in (("lower", lower), ("upper", lower.T)):
        entries, rest = matrix[written], matrix.T[written]
        is_counts = np.ptp(matrix.diagonal()) > 0 and not (entries % 1).any()
        is_zeroed = size > 3 and not rest.any() and np.mean(entries != 0) > 0.8 and not is_counts
        if (np.isnan(rest).all() or is_zeroed) and np.isfinite(entries).all():
            matrix.T[written] = entries
            text = f"Only the {side} triangle of the matrix is written, so it was mirrored."
            if np.isnan(matrix.diagonal()).all():
                are_correlations = -1 <= entries.min() < 0 and entries.max() <= 1
                np.fill_diagonal(matrix, are_correlations)
                text += f" Its diagonal was taken to be {are_correlations:d}."
            reading.note(text, "Read it as it is", mirror=False)
            whole = dict(zip(names, matrix.T.copy(), strict=True))
            return [replace(c, values=whole[c.name]) if c.name in whole else c for c in columns]
    return columns
