"""Standard output and error, as each system provides them or fails to."""

import errno
import io
import os
import sys


def prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # As under pythonw.
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            # Windows would write a file or a pipe in a code page that lacks σ and most names.
            is_ours = not (stream.isatty() or os.environ.get("PYTHONIOENCODING"))
            stream.reconfigure(encoding="utf-8" if is_ours else None, errors="replace")


def has_terminal() -> bool:
    """Whether anyone may read what is printed."""
    if sys.__stderr__ is None:
        return False
    return not getattr(sys, "frozen", False) or sys.__stderr__.isatty()


def is_closed_pipe(error: OSError) -> bool:
    """Windows calls it an invalid argument, so there the output is tried once more."""
    if error.errno != errno.EINVAL:
        return isinstance(error, BrokenPipeError)
    try:
        print(flush=True)
    except OSError:
        return True
    return False
