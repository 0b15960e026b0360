"""Errors as the user reads them."""

import logging

from kernelviz.errors import KernelvizError

_log = logging.getLogger("kernelviz")


def message_of(error: BaseException) -> str:
    if isinstance(error, KernelvizError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this."
    return f"An unexpected error stopped this: {type(error).__name__}: {error}"


def log_if_unexpected(error: Exception) -> None:
    if not isinstance(error, KernelvizError | MemoryError):
        _log.error("Unexpected error", exc_info=error)
