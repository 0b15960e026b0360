"""The largest files that are read. Each check comes before the memory is spent."""

from kernelviz.errors import KernelvizError

MAX_FILE_BYTES = 2_000_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_JSON_BYTES = 500_000_000
MAX_DECODER_BYTES = 8_000_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 250_000_000
MAX_SHEET_CELLS = 50_000_000
MAX_DEPTH = 64
SHARED_FROM_ROWS = 50_000
"""Columns this long are worth sharing among the cores."""


def check_file_size(size: int, most: int | None = None) -> None:
    if size > (most := most or MAX_FILE_BYTES):
        raise KernelvizError(f"it is larger than the limit of {most / 1e9:g} GB.")


def check_unpacked_size(size: int) -> None:
    if size > (most := MAX_UNPACKED_BYTES):
        raise KernelvizError(f"it unpacks to more than the limit of {most / 1e9:g} GB.")


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise KernelvizError(f"it is nested deeper than the limit of {MAX_DEPTH} levels.")


def check_shape(rows: int, columns: int, most_cells: int | None = None) -> None:
    if columns > MAX_COLUMNS:
        raise KernelvizError(f"it has {columns:,} columns; the limit is {MAX_COLUMNS:,}.")
    if rows * columns > (most := most_cells or MAX_CELLS):
        raise KernelvizError(
            f"{rows:,} rows of {columns:,} columns are more than the limit of {most:,} cells."
        )
