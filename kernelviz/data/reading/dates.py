"""Reads a column of strings as dates."""

import polars as pl

from kernelviz.data.reading.spellings import ISO_DATE

_ZONE = r"(:[0-9.]+) ?([+-][0-9:]+)$"
# Each step fills in what a shorter form leaves out.
_COMPLETIONS = (
    (r" ?(Z|UTC)$", ""),
    (r"^([0-9]{4}-[0-9]{2})$", "${1}-01"),
    (r"^([0-9-]+)$", "${1} 00:00"),
    (r"^([0-9-]+)[T ]([0-9]+:[0-9]+)($|[ +-])", "${1} ${2}:00${3}"),
    (r"T", " "),
    (_ZONE, "${1}${2}"),
    (r"(:[0-9.]+)([+-][0-9]{2})$", "${1}${2}00"),
    (r"( [0-9:.]+)$", "${1}+0000"),
)


def parse_dates(cells: pl.Series) -> tuple[pl.Series, list[str]]:
    """Times in UTC, null where a cell is no date that starts with its year, and remarks."""
    text = cells.set(~cells.str.contains(ISO_DATE).fill_null(False), None)
    text = text.str.to_uppercase().str.replace_all("/", "-", literal=True)
    remarks = ["times were converted to UTC"] if text.str.contains(_ZONE).any() else []
    for pattern, replacement in _COMPLETIONS:
        text = text.str.replace(pattern, replacement)
    times = text.str.to_datetime("%Y-%m-%d %H:%M:%S%.f%z", time_unit="ms", strict=False)
    return times.dt.replace_time_zone(None), remarks
