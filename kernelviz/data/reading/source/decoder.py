"""Decodes a workbook or a Parquet file into Arrow. This file runs as a process of its own.

A damaged file can make the native decoders abort, and they cannot be interrupted.
It imports nothing from the package, so that it starts quickly.
"""

import contextlib
import json
import sys
from pathlib import Path
from typing import Any

import polars as pl

_COVER_CELLS = 100
_SMALL_BYTES = 1 << 21  # of a workbook whose every sheet is worth looking into


def _parquet(path: Path, request: dict[str, Any], answer: dict[str, Any]) -> pl.DataFrame | None:
    scan = pl.scan_parquet(path, glob=False)
    width = len(scan.collect_schema())
    height = scan.select(pl.len()).collect().item()
    answer["shape"] = height, width
    if width > request["columns"] or width * height > request["cells"]:
        return None
    return (scan if request["rows"] is None else scan.head(request["rows"])).collect()


def _choose_sheet(book: Any, is_small: bool, answer: dict[str, Any]) -> Any:
    """The first sheet, unless it is hidden or a cover: small, before one that is far larger."""
    import fastexcel

    best, best_size, failure = None, 0, None
    for name in book.sheet_names:
        is_settled = best_size >= _COVER_CELLS
        if is_settled and not is_small:
            break
        try:
            sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        except fastexcel.FastExcelError as error:  # a chart, if other sheets can be read
            failure = error
            continue
        if not sheet.width:
            answer["empty"].append(name)
        size = sheet.height * sheet.width * (sheet.visible == "visible")
        if best is None or (not is_settled and size > 10 * best_size):
            best, best_size = sheet, size
    if best is None:
        raise failure or ValueError("no sheets")
    return best


def _workbook(path: Path, request: dict[str, Any], answer: dict[str, Any]) -> pl.DataFrame | None:
    import fastexcel

    book = fastexcel.read_excel(path.read_bytes())
    answer["sheets"], answer["empty"] = book.sheet_names, []
    if not request["sheet"]:
        sheet = _choose_sheet(book, path.stat().st_size < _SMALL_BYTES, answer)
    elif request["sheet"] in book.sheet_names:
        sheet = book.load_sheet(request["sheet"], header_row=None, skip_rows=0, dtypes="string")
    else:
        return None
    answer["sheet"], answer["shape"] = sheet.name, (sheet.height, sheet.width)
    if sheet.height * sheet.width > request["cells"]:
        return None
    floats = book.load_sheet(sheet.name, header_row=None, skip_rows=0, dtypes="float").to_polars()
    # Read as booleans, a sheet's own numbers give a value, and numbers typed as text give none.
    own = book.load_sheet(sheet.name, header_row=None, skip_rows=0, dtypes="boolean").to_polars()
    answer["own_fractions"] = [
        str(at)
        for at in range(own.width)
        if (own[:, at].is_not_null() & (floats[:, at] % 1 > 0)).any()
    ]
    pairs = zip(sheet.to_polars().get_columns(), floats.get_columns(), strict=True)
    return pl.DataFrame({str(at): _exact(*pair) for at, pair in enumerate(pairs)})


def _exact(text: pl.Series, numbers: pl.Series) -> pl.Series:
    """As text, a sheet's numbers come rounded to nine places, and its times with a dummy day."""
    is_rounded = (text.cast(pl.Float64, strict=False) != numbers).fill_null(False)
    text = numbers.cast(pl.String).zip_with(is_rounded, text)
    return text.str.replace(r"^1899-12-3[01] ", "")


def _main(folder: Path) -> None:
    request = json.loads((folder / "request").read_bytes())
    if sys.platform != "win32":
        import resource

        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_DATA, (request["memory"], request["memory"]))
    answer: dict[str, Any] = {}
    decode = _parquet if request["format"] == "parquet" else _workbook
    try:
        frame = decode(folder / "input", request, answer)
        if frame is not None:
            answer["size"] = frame.estimated_size()
            if answer["size"] <= request["bytes"]:
                frame.write_ipc(folder / "output")
    except (Exception, pl.exceptions.PanicException) as error:
        answer["error"] = str(error) or type(error).__name__
    (folder / "answer").write_text(json.dumps(answer))


if __name__ == "__main__":
    _main(Path(sys.argv[1]))
