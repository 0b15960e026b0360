"""The leaves of a kernel's tree, which see the data and choose their columns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.pairs import Pairs
from kernelviz.kernels.parameters import checked_texts
from kernelviz.kernels.points import Points

if TYPE_CHECKING:
    from kernelviz.kernels.code import Coder

VECTORS = ("numbers", "categories")


@dataclass(frozen=True)
class Block(Kernel):
    """A leaf of the tree. `on` chooses its columns; None means all that suit it."""

    on: tuple[str, ...] | None = field(default=None, kw_only=True)
    source: ClassVar[str] = ""
    """For exported scripts: the body of a numpy function of X, Z and the parameters."""
    takes: ClassVar[tuple[str, ...]] = VECTORS
    """The kinds of column that it works on."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.on is not None:
            object.__setattr__(self, "on", checked_texts("on", self.on))
            if len(set(self.on)) < len(self.on):
                raise KernelvizError("on names a column twice.")

    def values(self, pairs: Pairs) -> np.ndarray:
        """Like `evaluate`, on pairs that hold this block's columns alone."""
        raise NotImplementedError

    def evaluate(self, pairs: Pairs) -> np.ndarray:
        return self.values(self.own(pairs))

    def code(self, coder: Coder) -> str:
        if not self.source:
            raise KernelvizError(f"The block {self.name} cannot be written as a script.")
        return coder.call(self, self.source)

    def own(self, pairs: Pairs) -> Pairs:
        return pairs.mapped(self.seen)

    def seen(self, points: Points) -> Points:
        own = points.select(self.on)
        if self.takes == VECTORS and not own.has_items:
            return own
        # A category's labels are strings too, if it is named.
        allowed = (*self.takes, "categories") if self.on and "strings" in self.takes else self.takes
        fitting = tuple(feature.name for feature in own.features if feature.kind in allowed)
        if not fitting or (self.on and len(fitting) < len(self.on)):
            wrong = next(feature for feature in own.features if feature.kind not in allowed)
            raise KernelvizError(
                f"{self.name} works on {self.takes[0]}, but “{wrong.name}” holds {wrong.kind}."
            )
        return own.select(fitting)

    def kinds_wanted(self) -> list[tuple[str | None, str]]:
        names = () if self.takes == VECTORS else self.on or (None,)
        return [(name, self.takes[0]) for name in names]

    def with_columns_renamed(self, names: Mapping[str, str]) -> Kernel:
        return replace(self, on=self.on and tuple(names.get(name, name) for name in self.on))

    def columns_used(self) -> set[str] | None:
        return None if self.on is None else set(self.on)

    def remark(self) -> str:
        """A short aside for its card."""
        return ""

    def text(self) -> str:
        arguments = [
            f"{f.name}={self.argument_text(f.name)}"
            for f in self.arguments()
            if getattr(self, f.name) != f.default or self.is_locked(f.name)
        ]
        return f"{self.name}({', '.join(arguments)})"
