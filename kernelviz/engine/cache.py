"""Results by request, bounded in bytes; the least recently used go first."""

import threading
from collections import Counter, OrderedDict
from collections.abc import Iterable
from dataclasses import is_dataclass
from typing import Any
from weakref import WeakSet

import numpy as np

from kernelviz.data.table import Table
from kernelviz.engine.requests import Request, with_dependencies
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.items.base import ItemBlock
from kernelviz.kernels.items.collection import Items
from kernelviz.kernels.tree import walk
from kernelviz.methods.solvers.solver import Solver

DEFAULT_BYTES = 384 * 2**20
ABSENT = object()

_ENTRY_BYTES = 20_000
"""A flat charge for an entry's own objects, which also bounds the number of entries."""


class Cache:
    def __init__(self, capacity: int = DEFAULT_BYTES) -> None:
        self.capacity = capacity
        self.size = 0
        self._pinned: list[Request] = []
        self._entries: OrderedDict[Request, tuple[object, dict[int, int]]] = OrderedDict()
        self._holders: Counter[int] = Counter()
        self._items: WeakSet[Items] = WeakSet()
        """Those of the tables seen. What blocks count on them grows after a result is stored."""
        self._lock = threading.Lock()

    def __contains__(self, request: Request) -> bool:
        return request in self._entries

    def pin(self, requests: Iterable[Request]) -> None:
        """What the screen needs now is kept, with what it depends on, even beyond the capacity."""
        self._pinned = list(requests)

    def get(self, request: Request) -> object:
        with self._lock:
            if request not in self._entries:
                return ABSENT
            self._entries.move_to_end(request)
            return self._entries[request][0]

    def put(self, request: Request, result: object) -> None:
        blocks: dict[int, int] = {}
        _find_blocks(result, blocks)
        tables = _arguments([request], Table)
        blocks |= {id(table): table.nbytes for table in tables}  # The key keeps them alive too.
        with self._lock:
            if request in self._entries:
                return
            self._entries[request] = result, blocks
            self._hold(blocks, 1)
            self._items |= {
                items for table in tables for items in list(table.parsed_items.values())
            }
            if self.size + self._counted_bytes() > self.capacity:
                self._forget_counts([*self._pinned, request])
                self._shrink(self.capacity - self._counted_bytes())

    def discard(self, requests: Iterable[Request]) -> None:
        with self._lock:
            for request in requests:
                if entry := self._entries.pop(request, None):
                    self._hold(entry[1], -1)

    def _counted_bytes(self) -> int:
        return sum(items.kept_bytes for items in self._items)

    def _forget_counts(self, needed: list[Request]) -> None:
        """All but those of the needed kernels on the needed tables."""
        nodes = (node for kernel in _arguments(needed, Kernel) for _, node in walk(kernel))
        used = {node.settings for node in nodes if isinstance(node, ItemBlock)}
        current = [
            i for table in _arguments(needed, Table) for i in list(table.parsed_items.values())
        ]
        for items in self._items:
            items.forget(used if items in current else ())

    def _shrink(self, room: int) -> None:
        pinned = with_dependencies(self._pinned)
        for request in list(self._entries)[:-1]:
            if self.size <= 0.9 * room:
                return
            if request not in pinned:
                self._hold(self._entries.pop(request)[1], -1)

    def _hold(self, blocks: dict[int, int], change: int) -> None:
        """Results share arrays, so a block counts once, for as long as any entry holds it."""
        self.size += change * _ENTRY_BYTES
        for block, size in blocks.items():
            before = self._holders[block]
            self._holders[block] += change
            if 0 in (before, before + change):
                self.size += change * size
            if before + change == 0:
                del self._holders[block]


def _arguments(requests: Iterable[Request], kind: type) -> list[Any]:
    found = (argument for each in with_dependencies(requests) for argument in each.arguments)
    return [argument for argument in found if isinstance(argument, kind)]


def _find_blocks(value: object, blocks: dict[int, int]) -> None:
    while isinstance(value, np.ndarray) and isinstance(value.base, np.ndarray):
        value = value.base
    if isinstance(value, np.ndarray | Solver):
        blocks[id(value)] = value.nbytes
    elif isinstance(value, tuple):
        for item in value[:16]:
            _find_blocks(item, blocks)
    elif is_dataclass(value) and not isinstance(value, Table | Kernel):
        for item in list(vars(value).values()):
            _find_blocks(item, blocks)
