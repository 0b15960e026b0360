"""The kinds of kernel that the text form and the palette know."""

from functools import partial
from keyword import iskeyword
from typing import TypeVar

from kernelviz import plugins
from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.block import Block
from kernelviz.kernels.expression import CONSTANTS, FUNCTIONS

KernelClass = TypeVar("KernelClass", bound=type[Kernel])

REGISTERED: list[type[Kernel]] = []

_YIELDING = {
    *("laplacian", "additive", "stretch", "directions", "white", "cosine", "spectral_mixture"),
    *("changepoint", "gibbs", "wendland", "gamma_exp", "chi2", "tanimoto", "interactions"),
    *("coregion", "great_circle", "alignment", "function"),
}
"""Plug-ins could take these names before we did, so one that has keeps it."""


def register(kind: KernelClass) -> KernelClass:
    """Add a class to the palette and the text form. Its name and its title must both be new."""
    if not kind.__module__.startswith("kernelviz."):
        _check_newcomer(kind)
    REGISTERED.append(kind)
    plugins.record(kind, partial(_forget, kind))
    return kind


def by_name() -> dict[str, type[Kernel]]:
    return {kind.name: kind for kind in REGISTERED if kind.name}


def _forget(kind: type[Kernel]) -> None:
    REGISTERED[:] = [other for other in REGISTERED if other is not kind]


def _check_newcomer(kind: type[Kernel]) -> None:
    name, label = kind.name, kind.__qualname__
    if plugins.plugin_of(kind) is None:
        plugins.load_plugins()  # A script's block must not take the name of an installed one.
    if not name.isidentifier() or iskeyword(name) or name in ("fixed", *CONSTANTS, *FUNCTIONS):
        raise KernelvizError(f'{label} needs a name of its own, such as name = "my_block".')
    if issubclass(kind, Block):
        kind.check_definition()
    for other in [other for other in REGISTERED if name == other.name or kind.title == other.title]:
        if other.name in _YIELDING and other.__module__.startswith("kernelviz."):
            if name == other.name:
                _forget(other)
                plugins.record(kind, partial(REGISTERED.append, other))
            continue
        if (other.__module__, other.__qualname__) != (kind.__module__, label):
            taken = f"name “{name}”" if name == other.name else f"title “{kind.title}”"
            raise KernelvizError(f"{label} cannot have the {taken}, which is taken.")
        _forget(other)  # The same class, defined again, as when a notebook's cell is rerun.
