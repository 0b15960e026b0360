"""How a view declares a request once, and reads its result as an attribute of the right type."""

from __future__ import annotations

from collections.abc import Callable
from inspect import signature
from typing import Any, ClassVar, Generic, Protocol, cast, overload

from kernelviz.engine.lanes import Results
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request, Result


class _Reader(Protocol):
    declared: ClassVar[tuple[Need, ...]]
    results: Results


class Need(Generic[Result]):
    """Made by `need` or `optional`. On a view it reads as the result that is on screen."""

    def __init__(self, ask: Callable[..., Request | None], is_optional: bool) -> None:
        self._ask, self._is_optional = ask, is_optional
        self._is_method = "self" in signature(ask).parameters

    def request(self, view: object, plan: Plan) -> Request | None:
        return self._ask(view, plan) if self._is_method else self._ask(plan)

    def __get__(self, view: _Reader, kind: type) -> Result:
        if view is None:
            return self
        results = view.results
        request = results.needs[view.declared.index(self)] if results.needs else None
        if self._is_optional:
            return cast(Result, results.get(request))
        if request is None:
            raise AttributeError("This view has no results yet; check `has_result` first.")
        return results[request]


@overload
def need(ask: Callable[[Plan], Request[Result]]) -> Need[Result]: ...
@overload
def need(ask: Callable[[Any, Plan], Request[Result]]) -> Need[Result]: ...
def need(ask: Callable[..., Request[Result]]) -> Need[Result]:
    """`ask` is a function or a method from a plan to a request. If the request fails, reading the
    attribute raises its error, and the view then shows the message."""
    return Need(ask, is_optional=False)


@overload
def optional(ask: Callable[[Plan], Request[Result] | None]) -> Need[Result | None]: ...
@overload
def optional(ask: Callable[[Any, Plan], Request[Result] | None]) -> Need[Result | None]: ...
def optional(ask: Callable[..., Request[Result] | None]) -> Need[Result | None]:
    """As `need`, but the attribute is None if the request fails, or if `ask` returns None."""
    return Need(ask, is_optional=True)
