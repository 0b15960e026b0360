"""A request is a call written down as a value, so it is also its own cache key."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import Any, Generic, TypeVar

Result = TypeVar("Result", covariant=True)
Value = TypeVar("Value", bound=Hashable)


class Request(Generic[Result]):
    """`function(*arguments)`, where an argument that is a request stands for its result.

    The function must be pure and defined at module level, so that equal requests compare equal.
    """

    def __init__(self, function: Callable[..., Result], *arguments: Hashable) -> None:
        self.function, self.arguments = function, arguments
        self._types = _types_of(arguments)
        self._hash = hash((function, arguments))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Request) or self._hash != other._hash:
            return False
        is_alike = self.function == other.function and self._types == other._types
        return is_alike and self.arguments == other.arguments

    def __repr__(self) -> str:
        return f"{self.function.__name__}{self.arguments!r}"

    def part(self, name: str) -> Request[Any]:
        """An attribute of the result."""
        return Request(getattr, self, name)


def given(value: Value) -> Request[Value]:
    """Stands for the value itself, so that whatever asks for it is renewed when it changes."""
    return Request(_same, value)


def _same(value: Value) -> Value:
    return value


def gathered(requests: Iterable[Request[Result]]) -> Request[tuple[Result, ...]]:
    """All their results, in order. It fails if any of them does."""
    return Request(_together, *requests)


def _together(*results: Any) -> tuple[Any, ...]:
    return results


def _types_of(values: tuple) -> list:
    """To Python 1 equals 1.0 and True, but a result made from one cannot stand for another's."""
    return [_types_of(value) if type(value) is tuple else type(value) for value in values]


def with_dependencies(requests: Iterable[Request]) -> set[Request]:
    found: set[Request] = set()
    waiting = list(requests)
    while waiting:
        if (request := waiting.pop()) not in found:
            found.add(request)
            waiting += [item for item in request.arguments if isinstance(item, Request)]
    return found
