"""The kinds of kernel that the text form and the palette know."""

from typing import TypeVar

from kernelviz.kernels.base import Kernel

KernelClass = TypeVar("KernelClass", bound=type[Kernel])

REGISTERED: list[type[Kernel]] = []


def register(kind: KernelClass) -> KernelClass:
    REGISTERED.append(kind)
    return kind


def by_name() -> dict[str, type[Kernel]]:
    return {kind.name: kind for kind in REGISTERED if kind.name}
