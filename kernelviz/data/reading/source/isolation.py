"""Runs a format's reader in a process of its own.

A damaged file can make a native decoder abort, and none of them can be interrupted.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from tempfile import TemporaryFile

from kernelviz.data.reading.context import RawColumn, Reading
from kernelviz.data.reading.limits import MAX_DECODER_BYTES, check_unpacked_size
from kernelviz.data.reading.source.unpacking import refusing_damage
from kernelviz.errors import KernelvizError

Reader = Callable[[bytes, Reading], list[RawColumn]]
FROZEN_FLAG = "--decode-a-file"
"""The stand-alone application has no Python to call, so it starts itself with this."""
_PACKAGES = os.pathsep.join(filter(None, sys.path))


def isolated(reader: Reader, what: str, data: bytes, reading: Reading) -> list[RawColumn]:
    """Only our own request and answer are pickled; the file travels inside as plain bytes."""
    with TemporaryFile() as request, TemporaryFile() as answer:
        pickle.dump((reader, what, data, reading), request)
        request.seek(0)
        with subprocess.Popen(
            [
                sys.executable,
                *([FROZEN_FLAG] if hasattr(sys, "frozen") else ["-P", "-m", __name__]),
            ],
            stdin=request,
            stdout=answer,
            stderr=subprocess.DEVNULL,
            # polars refuses a zone such as +05:30, and only the instants are needed.
            env=os.environ | {"PYTHONPATH": _PACKAGES, "POLARS_IGNORE_TIMEZONE_PARSE_ERROR": "1"},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        ) as process:
            try:
                while process.returncode is None:
                    reading.progress("Decoding the file", 0.2)
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(0.02)
            finally:
                process.kill()
        if process.returncode:
            limit = f"{MAX_DECODER_BYTES / 1e9:g} GB"
            raise KernelvizError(f"it is a damaged {what}, or needs over the limit of {limit}.")
        check_unpacked_size(answer.seek(0, os.SEEK_END))
        answer.seek(0)
        columns, after = pickle.load(answer)
    if isinstance(columns, KernelvizError):
        raise columns
    vars(reading).update(vars(after), _done=reading._done)
    return columns


def answer_request() -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_DECODER_BYTES, MAX_DECODER_BYTES))
    answer, sys.stdout = sys.stdout.buffer, sys.stderr  # A library may print.
    reader, what, data, reading = pickle.load(sys.stdin.buffer)
    try:
        with refusing_damage(what):
            pickle.dump((reader(data, reading), reading), answer)
    except KernelvizError as error:
        pickle.dump((error, reading), answer)
    answer.flush()


if __name__ == "__main__":
    answer_request()
