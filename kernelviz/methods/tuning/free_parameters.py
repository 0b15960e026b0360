"""A kernel's free numbers, as one vector with bounds."""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import methodcaller

import numpy as np

from kernelviz.kernels import tree
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.parameters import Parameter
from kernelviz.kernels.points import Points
from kernelviz.methods.tuning.scales import scales_of

_BEYOND_THE_SLIDER = 1e4
_OF_A_WEIGHT = 1e10


@dataclass(frozen=True)
class FreeParameter:
    """One number of a kernel. `place` is None where the parameter has a single value."""

    path: tree.Path
    name: str
    place: int | None

    def value(self, kernel: Kernel) -> float:
        value = getattr(tree.node_at(kernel, self.path), self.name)
        return value if self.place is None else value[self.place]

    def with_value(self, kernel: Kernel, number: float) -> Kernel:
        node = tree.node_at(kernel, self.path)
        value, spec = getattr(node, self.name), node.parameters()[self.name]
        if spec.bounded:  # Rounding may have carried it just past a bound.
            number = min(max(number, spec.low), spec.high)
        number = spec.greatest if abs(number - spec.greatest) < 1e-12 else number
        if self.place is not None:
            value = (*value[: self.place], number, *value[self.place + 1 :])
        return tree.set_value(kernel, self.path, self.name, number if self.place is None else value)

    def spec(self, kernel: Kernel, points: Points) -> Parameter:
        """With a slider's range for these points."""
        node = tree.node_at(kernel, self.path)
        spec = node.parameters()[self.name]
        if spec.unit == "none":
            return spec
        seen = node.seen(tree.points_at(kernel, self.path, points))
        if self.place is not None and not spec.per_part:
            seen.per_column(getattr(node, self.name), self.name)  # Refuses a wrong count.
            seen = seen.select((seen.names[self.place],))
        return scales_of(seen).suited(spec)

    def title(self, kernel: Kernel) -> str:
        """Such as "σ of RBF 2"."""
        node = tree.node_at(kernel, self.path)
        alike = [path for path, other in tree.walk(kernel) if type(other) is type(node)]
        symbol = node.parameters()[self.name].symbol
        symbol = self.name if symbol.isascii() else symbol
        symbol += "" if self.place is None else f"[{self.place + 1}]"
        number = f" {alike.index(self.path) + 1}" if len(alike) > 1 else ""
        return f"{symbol} of {node.title}{number}"


def spelled_out(kernel: Kernel, points: Points) -> Kernel:
    """With every number that can be tuned, where the data decides how many a block has."""
    for path, node in tree.walk(kernel, muted=False):
        if type(node).spelled_out is not Kernel.spelled_out:
            seen = tree.points_at(kernel, path, points)
            kernel = tree.change(kernel, path, methodcaller("spelled_out", seen))
    return kernel


def free_parameters(kernel: Kernel, locked_too: bool = False) -> Iterator[FreeParameter]:
    for path, node in tree.walk(kernel, muted=False):
        for name in (name for name, spec in node.parameters().items() if spec.is_tunable):
            value = getattr(node, name)
            for place in range(len(value)) if isinstance(value, tuple) else [None]:
                if locked_too or not node.is_locked(name, place or 0):
                    yield FreeParameter(path, name, place)


@dataclass(frozen=True)
class Coordinate:
    """How an optimiser moves one number: by its logarithm, or in steps of `unit`."""

    low: float
    high: float
    unit: float | None = None

    @classmethod
    def of(cls, spec: Parameter, start: float) -> "Coordinate":
        """Wide, and always holding the start."""
        if spec.bounded:
            return cls(spec.low, spec.high, (spec.high - spec.low) / 6)
        if spec.unit == "place":
            return cls(min(spec.low, start), max(spec.high, start), (spec.high - spec.low) / 3)
        if not spec.log or start <= 0:
            unit = (spec.high - spec.low) / 6
            least = spec.least if not spec.log else 0.0 if start == 0 else -np.inf
            high = min(start + 300 * unit, max(spec.greatest, start))
            return cls(max(start - 300 * unit, min(least, start)), high, unit)
        reach = _BEYOND_THE_SLIDER if spec.positive else _OF_A_WEIGHT
        return cls(min(start, spec.low) / reach, max(start, spec.high) * reach)

    def from_value(self, value: float) -> float:
        return float(np.log(value)) if self.unit is None else value / self.unit

    def to_value(self, position: float) -> float:
        return float(np.exp(position) if self.unit is None else position * self.unit)

    def derivative(self, value: float) -> float:
        """d value / d position."""
        return value if self.unit is None else self.unit
