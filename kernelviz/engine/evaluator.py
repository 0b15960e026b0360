"""Answers requests, from the cache where it can."""

import time
from collections.abc import Callable
from contextlib import nullcontext
from contextvars import ContextVar
from typing import Any, TypeVar, cast

from kernelviz.blas import single_threaded
from kernelviz.engine.cache import ABSENT, Cache
from kernelviz.engine.requests import Request
from kernelviz.errors import KernelvizError, without_frames
from kernelviz.progress import checkpoint

Result = TypeVar("Result")

_current: ContextVar["Evaluator"] = ContextVar("evaluator")


class Evaluator:
    """For one thread. Several may share a cache."""

    def __init__(self, cache: Cache | None = None) -> None:
        self.cache = Cache() if cache is None else cache
        self.under_way: list[Request] = []
        self.seconds: dict[Callable[..., Any], float] = {}
        """How long each function ran when it was last called."""

    def get(self, request: Request[Result]) -> Result:
        result = self.cache.get(request)
        if result is ABSENT:
            with nullcontext() if self.under_way else single_threaded():
                result = self._computed(request)
            self.cache.put(request, result)
        if isinstance(result, KernelvizError):
            raise without_frames(result)  # Or the cache would hold whoever asked.
        return cast(Result, result)

    def _computed(self, request: Request) -> object:
        token = _current.set(self)
        self.under_way.append(request)
        started = None
        try:
            arguments = [self.get(a) if isinstance(a, Request) else a for a in request.arguments]
            checkpoint()
            started = time.perf_counter()
            result = request.function(*arguments)
            self.seconds[request.function] = 0.0
            return result
        except KernelvizError as error:
            # Kept like any result, but without the frames, which hold large arrays.
            return without_frames(error)
        finally:
            if started is not None:
                # Work that was dropped only shows that it takes at least this long.
                before = self.seconds.get(request.function, 0.0)
                self.seconds[request.function] = max(before, time.perf_counter() - started)
            self.under_way.pop()
            _current.reset(token)


def fetch(request: Request[Result]) -> Result:
    """From inside a request: get another, whose need shows only as the work goes on."""
    return _current.get().get(request)
