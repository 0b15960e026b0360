"""Reads the plainly numeric columns of a wide table together, since each costs time alone."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from kernelviz.data.reading.columns.kinds import Typed, missing_remark
from kernelviz.data.reading.columns.numbers import EXACT_DIGITS
from kernelviz.data.reading.columns.spellings import MISSING_VALUES
from kernelviz.data.reading.context import RawColumn, Reading
from kernelviz.data.table import Column
from kernelviz.parallel import spans

_FEWEST_COLUMNS = 50
_BATCH_CELLS = 500_000
_CODE = rf"^(?:0[0-9]+|[+-]?[0-9]{{{EXACT_DIGITS + 1},}})$"


def plain_numbers(raws: list[RawColumn], reading: Reading) -> Iterator[Typed]:
    """What `type_column` gives, for those columns that hold only numbers and missing words."""
    texts = [(raw.heading, raw.cells) for raw in raws if isinstance(raw.cells, pl.Series)]
    if len(texts) < _FEWEST_COLUMNS or reading.decimal != ".":
        return
    for span in spans(len(texts), _BATCH_CELLS // len(texts[0][1]) + 1):
        reading.progress("Reading columns", 0.6)
        names, columns = zip(*texts[span], strict=True)
        cells = pl.concat([column.alias("") for column in columns], rechunk=True)
        numbers = cells.cast(pl.Float64, strict=False).fill_nan(None)
        words = cells.set(numbers.is_not_null(), None)
        is_odd = ~words.str.to_lowercase().is_in(list(MISSING_VALUES)) & words.is_not_null()
        is_odd |= cells.str.contains(_CODE)
        spellings = words.set(is_odd.fill_null(False), None)
        levels = spellings.drop_nulls().unique().sort().to_list()
        codes = spellings.cast(pl.Enum(levels)).to_physical().cast(pl.Int32).fill_null(-1)
        parts = numbers, is_odd.fill_null(False), codes
        arrays = (each.to_numpy().reshape(len(names), -1) for each in parts)
        for name, values, odd, used in zip(names, *arrays, strict=True):
            if not odd.any() and not np.isnan(values).all():
                found = tuple(levels[code] for code in np.unique(used[used >= 0]))
                yield Typed(Column(name, "number", values), [missing_remark(found)] * bool(found))
