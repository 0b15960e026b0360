"""Runs `decoder.py`, so that a crash in it is only an error here, and Cancel is immediate."""

import json
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from kernelviz.data.reading import limits
from kernelviz.data.reading.context import Reading
from kernelviz.data.reading.source.unpacking import refusing_damage
from kernelviz.errors import KernelvizError

_MEMORY_BYTES = 8_000_000_000
_PREVIEW_ROWS = 1000


def decode(
    data: bytes, file_format: str, description: str, most_cells: int, reading: Reading
) -> tuple[pl.DataFrame, dict[str, Any]]:
    """The frame, which is empty if there is no such sheet, and the decoder's findings."""
    rows = reading.preview_rows
    request = {
        "format": file_format,
        "sheet": None if reading.sheets else reading.options.sheet,
        "rows": None if rows is None else max(rows, _PREVIEW_ROWS),
        "columns": limits.MAX_COLUMNS,
        "cells": most_cells,
        "bytes": limits.MAX_UNPACKED_BYTES,
        "memory": _MEMORY_BYTES,
    }
    with TemporaryDirectory(prefix="kernelviz-") as name:
        folder = Path(name)
        (folder / "input").write_bytes(data)
        (folder / "request").write_text(json.dumps(request))
        if not _run(folder, reading):
            raise KernelvizError(f"it is a damaged {description}, or too large to unpack.")
        answer = json.loads((folder / "answer").read_bytes())
        if reason := " ".join(answer.get("error", "").split())[:120]:
            if "password" in reason.lower():
                raise KernelvizError("it is protected by a password.")
            raise KernelvizError(f"it is a damaged or incomplete {description} ({reason}).")
        height, width = answer.get("shape", (0, 0))
        limits.check_shape(height, width, most_cells)
        limits.check_unpacked_size(answer.get("size", 0))
        if "size" not in answer:
            return pl.DataFrame(), answer
        output = (folder / "output").read_bytes()
    with refusing_damage(description):
        return pl.read_ipc(output), answer


def _run(folder: Path, reading: Reading) -> bool:
    # -P keeps this folder, whose numbers.py would hide Python's, off the import path.
    command = [sys.executable, "-P", str(Path(__file__).with_name("decoder.py")), str(folder)]
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ) as process:
        try:
            while process.returncode is None:
                reading.progress("Decoding the file", 0.2)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.05)
        finally:
            process.kill()
    return process.returncode == 0
