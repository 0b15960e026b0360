"""Keeps an error in a method that Qt calls from ending the program."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

Method = TypeVar("Method", bound=Callable[..., Any])


def reporting(override: Method) -> Method:
    """For `paint` and `eventFilter`, which Qt calls while our own call into it is under way.

    There, on Python 3.11, PySide crashes on any error that was raised in C, such as a bad index.
    """

    @wraps(override)
    def guarded(*arguments: Any) -> Any:
        try:
            return override(*arguments)
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)
            return False

    return cast(Method, guarded)
