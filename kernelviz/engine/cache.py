"""Results by request, bounded in bytes; the least recently used go first."""

import threading
from collections import Counter, OrderedDict
from collections.abc import Iterable
from dataclasses import is_dataclass

import numpy as np

from kernelviz.data.table import Table
from kernelviz.engine.requests import Request, with_dependencies
from kernelviz.kernels.base import Kernel
from kernelviz.methods.solvers.factor import Factor

DEFAULT_BYTES = 512 * 2**20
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
        for needed in with_dependencies([request]):  # The key keeps its table alive too.
            blocks |= {id(a): a.nbytes for a in needed.arguments if isinstance(a, Table)}
        with self._lock:
            if request in self._entries:
                return
            self._entries[request] = result, blocks
            self._hold(blocks, 1)
            if self.size > self.capacity:
                self._shrink()

    def _shrink(self) -> None:
        pinned = with_dependencies(self._pinned)
        for request in list(self._entries)[:-1]:
            if self.size <= 0.9 * self.capacity:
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


def _find_blocks(value: object, blocks: dict[int, int]) -> None:
    while isinstance(value, np.ndarray) and isinstance(value.base, np.ndarray):
        value = value.base
    if isinstance(value, np.ndarray | Factor):
        blocks[id(value)] = value.nbytes
    elif isinstance(value, tuple):
        for item in value[:16]:
            _find_blocks(item, blocks)
    elif is_dataclass(value) and not isinstance(value, Table | Kernel):
        for item in list(vars(value).values()):
            _find_blocks(item, blocks)
