"""Turns a table whose samples are in its columns, and points out one that looks so."""

import re

import numpy as np
import polars as pl

from kernelviz.data.names import numbered_names
from kernelviz.data.reading.context import RawColumn, Reading
from kernelviz.data.reading.limits import check_shape
from kernelviz.data.table import Column
from kernelviz.errors import quoted_listing

_VARIABLES = re.compile(
    r"(?i)(genes?|probe(set)?s?|transcript|protein|metabolite|feature|variable|otu|asv|taxon)"
    r"([ _.]?(id|name|symbol))?|id_ref|(wave ?(length|number)|raman shift|m/z|ppm|nm|cm-1)\b.*"
)
_SAMPLE = re.compile(r"(?i)(sample|spectrum|scan|patient|subject|gsm|srr|tcga|rep|s)[ _.-]?\d.*")


def offer_transposing(columns: list[Column], reading: Reading) -> None:
    (first, *rest), offers = columns, [note.action for note in reading.notes]
    is_tall = 2 < len(rest) < len(first.values) and all(each.kind == "number" for each in rest[2:])
    if reading.options.transpose is None and is_tall and "Transpose" not in offers:
        are_samples = first.kind != "date" and all(_SAMPLE.fullmatch(c.name) for c in rest[2:])
        is_hinted = are_samples or _VARIABLES.fullmatch(first.name)
        if is_hinted and len(np.unique(first.values)) > 0.8 * len(first.values):
            text = f"The samples may be in the columns, since each row is one “{first.name}”."
            reading.note(f"{text} If so, transpose (--transpose).", "Transpose", transpose=True)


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
    if leading > 1:
        reading.note(f"Left out {quoted_listing(own[1:leading])}: it describes the variables.")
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
