"""The LAPACK routines that numpy lacks, called so that they release the GIL.

SciPy's Python wrappers hold the GIL, which would freeze the window. Its Cython entry points,
called through ctypes, do not.
"""

import ctypes
from collections.abc import Callable
from functools import cache

import numpy as np

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


@cache
def _routine(name: str, argument_count: int) -> Callable[..., None]:
    from scipy.linalg import cython_blas, cython_lapack

    capsule = cython_lapack.__pyx_capi__.get(name) or cython_blas.__pyx_capi__[name]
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
    assert block.flags.c_contiguous and lower.shape == (size, size)
    # Fortran sees both transposed, so the triangle is upper and stands on the right.
    call(
        routine,
        "R",
        "U",
        "N",
        "N",
        width,
        size,
        1.0,
        np.ascontiguousarray(lower),
        size,
        block,
        width,
    )
    return block
