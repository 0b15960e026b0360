"""The things that a column holds. Points refer to them by number."""

from __future__ import annotations

import threading
from collections.abc import Callable, Container, Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar

import numpy as np

from kernelviz.errors import KernelvizError

ItemKind = Literal["strings", "sets", "graphs", "series", "a matrix"]
Result = TypeVar("Result")

_KEPT = 6


@dataclass(frozen=True, eq=False, repr=False)
class Items:
    kind: ItemKind
    objects: Sequence[Any]
    """Strings, frozensets, graphs or tuples of numbers; for a matrix, the names of its rows."""
    matrix: np.ndarray | None = None
    new: int = 0
    """How many of the last objects came after training, and so may not shape the kernel."""
    separator: str = ""
    """Between the members of a set that is written as text."""
    _kept: dict[Hashable, Any] = field(default_factory=dict, init=False)
    _lock: Any = field(default_factory=threading.RLock, init=False)

    def __len__(self) -> int:
        return len(self.objects)

    def __reduce__(self) -> tuple[Any, ...]:
        return Items, (self.kind, self.objects, self.matrix, self.new, self.separator)

    def kept(self, key: Hashable, make: Callable[[], Result]) -> Result:
        """Work that every tile of a Gram matrix shares is done once. The latest few are kept."""
        with self._lock:
            found = self._kept.pop(key, None)
            found = self._kept[key] = make() if found is None else found
            for old in list(self._kept)[:-_KEPT]:
                self._kept.pop(old, None)
            return found

    @property
    def kept_bytes(self) -> int:
        return sum(getattr(found, "nbytes", 0) for found in self._kept.copy().values())

    def forget(self, spared: Container[Hashable]) -> None:
        """Without the lock, which is held for as long as a count takes."""
        for key, found in self._kept.copy().items():
            if key not in spared and hasattr(found, "nbytes"):
                self._kept.pop(key, None)

    def with_more(self, objects: Sequence[Any]) -> tuple[Items, np.ndarray]:
        """These and further objects, and the further ones' numbers. The old numbers still hold."""
        places = {each: place for place, each in enumerate(self.objects)}
        added = [each for each in dict.fromkeys(objects) if each not in places]
        if added and self.matrix is not None:
            raise KernelvizError(
                f"The matrix has no row “{str(added[0])[:40]}”. A new row names one of its rows."
            )
        places |= {each: place for place, each in enumerate(added, len(self))}
        more = replace(self, objects=(*self.objects, *added), new=self.new + len(added))
        return more if added else self, np.array([places[each] for each in objects], int)
