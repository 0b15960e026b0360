"""Blocks whose parameters the user names. Each set of names gets a class of its own."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, make_dataclass
from functools import cache
from keyword import iskeyword
from typing import Any, Self

from kernelviz.kernels.block import Block
from kernelviz.kernels.failures import FieldError
from kernelviz.kernels.pairs import Adjoint
from kernelviz.kernels.parameters import Parameter, parameter

MOST_NUMBERS = 20
_NUMBER = Parameter("", "", "One of your own parameters", 0.1, 10)


@cache
def _with_fields(base: type, names: tuple[str, ...]) -> Any:
    for place, name in enumerate(names):
        if not name.isidentifier() or iskeyword(name) or name[0] == "_" or hasattr(base, name):
            raise FieldError(name, "cannot be the name of a parameter. Choose another.")
        if place == MOST_NUMBERS:
            raise FieldError(name, f"is one too many: a block may have {MOST_NUMBERS} parameters.")
    added = [(name, float, parameter(1.0, _NUMBER, kw_only=True)) for name in names]
    members = {"__module__": base.__module__, "__doc__": base.__doc__, "flaw": vars(base)["flaw"]}
    made = make_dataclass(base.__name__, added, bases=(base,), namespace=members, frozen=True)
    made.__module__, made.plain = base.__module__, base  # type: ignore[attr-defined]
    return made


def _made(kind: type, given: dict[str, Any]) -> Any:
    return kind(**given)


@dataclass(frozen=True)
class NamedNumbers(Block, required="pairwise"):
    """Any keyword that is not one of its fields becomes a parameter, with all that they get."""

    takes_any_numbers = True

    def __new__(cls, *_: Any, **given: Any) -> Self:
        base = cls.plain_class()
        names = tuple(sorted(given.keys() - {each.name for each in fields(base)}))
        return object.__new__(_with_fields(base, names) if names else cls)

    def __reduce__(self) -> tuple[Any, ...]:
        given = {each.name: getattr(self, each.name) for each in fields(self)}
        return _made, (self.plain_class(), given)

    @classmethod
    def plain_class(cls) -> Any:
        return vars(cls).get("plain", cls)

    def remade(self, names: Iterable[str], **changes: Any) -> Self:
        """With just these parameters. Those that it has keep their values, and new ones are 1."""
        base = self.plain_class()
        own = {each.name: getattr(self, each.name) for each in fields(base)}
        numbers = {name: self.numbers.get(name, 1.0) for name in names}
        return base(**own | numbers | changes)

    def gradients(self, at: Adjoint) -> dict[str, Any]:
        """A locked number is never nudged, since it may have to stay whole."""
        free = [name for name in self.parameters() if not self.is_locked(name)]
        return self.differences(at.pairs, at.weights, free)

    @property
    def numbers(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in self.parameters()}

    def keywords_text(self) -> str:
        names = [*self.parameters(), *["on"] * bool(self.on)]
        return "".join(f", {name}={self.argument_text(name)}" for name in names)
