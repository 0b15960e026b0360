"""The user's Python functions that are at hand, and the running of the files that hold them.

A kernel's text only names a file. Only `run_file` runs one, and the user must ask for that.
"""

import inspect
import os
import runpy
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary


@dataclass(frozen=True)
class Definition:
    """One reading of a function. A file that is run again gives new ones, and so new kernels."""

    function: Callable[..., Any] | None
    problem: str = ""


@dataclass(frozen=True)
class FunctionFile:
    """What came of running a file."""

    definitions: dict[str, Definition]
    problem: str = ""
    of_other_names: Definition = Definition(None)


RUN_FILES: dict[str, FunctionFile] = {}
"""By their paths: the files that the user has had run."""
GIVEN: WeakValueDictionary[tuple[str, str], Definition] = WeakValueDictionary()
"""What `from_function` was given, so that its text can be read back while it is in use."""


def cause_of(error: BaseException, file: str) -> str:
    lines = [
        each.lineno for each in traceback.extract_tb(error.__traceback__) if each.filename == file
    ]
    if isinstance(error, SyntaxError) and error.filename == file:
        return f"SyntaxError on line {error.lineno}: {error.msg}"
    where = f" on line {lines[-1]}" if lines else ""
    return f"{type(error).__name__}{where}: {str(error)[:300]}"


def numeric_defaults(function: Callable[..., Any]) -> dict[str, Any]:
    """The numbers among its defaults, after X and Z. Those that are absent stand as None."""
    found: dict[str, Any] = {}
    with suppress(TypeError, ValueError):  # A compiled function may have no signature.
        for each in list(inspect.signature(function).parameters.values())[2:]:
            is_named = each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
            if is_named and each.default is each.empty:
                found[each.name] = None
            elif is_named and isinstance(each.default, Real) and not isinstance(each.default, bool):
                found[each.name] = each.default
    return found


def _takes_two_arrays(function: Callable[..., Any]) -> bool:
    try:
        inspect.signature(function).bind_partial(None, None)
    except (TypeError, ValueError):
        return False
    return True


def run_file(path: str | Path) -> FunctionFile:
    """Run it, and keep its public functions of two arrays. A failure is kept too, for the cards."""
    file = Path(path).expanduser().absolute()
    try:
        names = runpy.run_path(str(file))
    except (Exception, SystemExit) as error:
        problem = f"“{file.name}” failed. {cause_of(error, str(file))}"
        found = FunctionFile({}, problem, Definition(None, problem))
    else:
        definitions = {
            name: Definition(each)
            for name, each in names.items()
            if inspect.isfunction(each) and each.__module__ == names["__name__"]
            if name[0] != "_" and _takes_two_arrays(each)
        }
        problem = f"“{file.name}” defines no function of two arrays, such as def k(X, Z, a=1)."
        found = FunctionFile(definitions, "" if definitions else problem)
    RUN_FILES[str(file)] = found
    return found


def place_of(file: str) -> str:
    """A workspace may name a file that has since moved, and was run from its new place."""
    if file in RUN_FILES or not (file and RUN_FILES) or os.path.isfile(file):
        return file
    name = file.replace("\\", "/").rpartition("/")[2]
    return next((path for path in RUN_FILES if Path(path).name == name), file)


def definition_of(file: str, entry: str) -> Definition | None:
    if (given := GIVEN.get((file, entry))) and file not in RUN_FILES:
        return given
    found = RUN_FILES.get(file)
    return found.definitions.get(entry, given or found.of_other_names) if found else None
