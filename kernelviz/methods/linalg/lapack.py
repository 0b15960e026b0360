"""The LAPACK routines that numpy lacks, called so that they release the GIL.

SciPy's Python wrappers hold the GIL, which would freeze the window. Its Cython entry points,
called through ctypes, do not.
"""

import ctypes
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from types import ModuleType

import numpy as np

from kernelviz import blas

_loading = threading.Lock()
_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def _cython_module(name: str) -> ModuleType:
    """Without running the rest of scipy.linalg, which would be a tenth of the launch time."""
    import scipy

    full_name = f"scipy.linalg.{name}"
    with _loading, suppress(Exception):
        if "scipy.linalg" not in sys.modules:
            spec = PathFinder.find_spec(full_name, [os.path.join(scipy.__path__[0], "linalg")])
            assert spec and spec.loader
            module = module_from_spec(spec)
            spec.loader.exec_module(module)
            if "scipy.linalg" not in sys.modules:
                sys.modules.pop(full_name, None)  # So that a later, ordinary import is whole.
            return module
    return import_module(full_name)


@cache
def _capsules() -> dict[str, object]:
    modules = [_cython_module(name) for name in ("cython_blas", "cython_lapack")]
    blas.find_libraries()
    return {name: capsule for module in modules for name, capsule in module.__pyx_capi__.items()}


@cache
def _routine(name: str, argument_count: int) -> Callable[..., None]:
    capsule = _capsules()[name]
    signature = _capsule_name(capsule)
    assert signature.count(b",") + 1 == argument_count, f"{name} takes {signature}"
    prototype = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * argument_count)
    return prototype(_capsule_pointer(capsule, signature))


def _reference(argument: str | int | float | np.ndarray) -> object:
    if isinstance(argument, np.ndarray):
        return argument.ctypes.data
    if isinstance(argument, str):
        return argument.encode()
    if isinstance(argument, float):
        return ctypes.byref(ctypes.c_double(argument))
    return ctypes.byref(ctypes.c_int(argument))


def call(name: str, *arguments: str | int | float | np.ndarray) -> None:
    """Call a routine with Fortran's arguments. An array stands for the address of its start."""
    _routine(name, len(arguments))(*map(_reference, arguments))


def call_with_status(name: str, *arguments: str | int | float | np.ndarray) -> int:
    """Call a routine whose last argument is INFO, and return that."""
    status = np.zeros(1, np.intc)
    call(name, *arguments, status)
    assert status[0] >= 0, f"argument {-status[0]} of {name} is wrong"
    return int(status[0])


def solve_lower(lower: np.ndarray, block: np.ndarray) -> np.ndarray:
    """`block` becomes L⁻¹ `block`."""
    return _triangular("dtrsm", lower, block)


def multiply_lower(lower: np.ndarray, block: np.ndarray) -> np.ndarray:
    """`block` becomes L `block`."""
    return _triangular("dtrmm", lower, block)


def _triangular(routine: str, lower: np.ndarray, block: np.ndarray) -> np.ndarray:
    size, width = block.shape
    lower = np.ascontiguousarray(lower)
    assert block.flags.c_contiguous and lower.shape == (size, size)
    # Fortran sees both transposed, so the triangle is upper and stands on the right.
    call(routine, "R", "U", "N", "N", width, size, 1.0, lower, size, block, width)
    return block
