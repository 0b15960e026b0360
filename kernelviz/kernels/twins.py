"""A kernel's twin in scikit-learn or GPyTorch: the same values, in that library's own terms."""

from __future__ import annotations

import textwrap
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import add, mul
from typing import Any, NamedTuple

import numpy as np

from kernelviz.errors import KernelvizError, counted, listing
from kernelviz.kernels.points import Points, numbered_features

LIBRARIES = {"sklearn": "scikit-learn", "gpytorch": "GPyTorch"}

_BINDINGS = {"+": 0, "*": 1, "**": 2}
_SKLEARN_BOUNDS = 1e-5, 1e5
_MOST_POSITIONS = 10_000
_GPYTORCH_HELPER = '''\
def configured(kernel, frozen=(), **values):
    """In double precision, with these values. Training leaves the frozen ones alone."""
    kernel = kernel.double()
    for name, value in values.items():
        setattr(kernel, name, torch.tensor(value, dtype=torch.float64))
    for name in frozen:
        getattr(kernel, "raw_" + name).requires_grad_(False)
    return kernel'''


class Tunable(NamedTuple):
    """A hyperparameter of the twin."""

    value: Any
    is_locked: bool


@dataclass(frozen=True)
class Twin:
    """A call of the library's class `name`, or else the operator `name` between its `parts`."""

    name: str
    parts: tuple[Twin | float, ...] = ()
    keywords: Mapping[str, Any] = field(default_factory=dict)

    def classes(self) -> Iterator[str]:
        yield from [self.name] * (self.name not in _BINDINGS)
        for part in self.parts:
            yield from part.classes() if isinstance(part, Twin) else ()


class Translation:
    """Goes down a tree, whose nodes give their twins. `points` says which columns there are."""

    def __init__(self, library: str, points: Points | None = None) -> None:
        if not isinstance(library, str) or library not in LIBRARIES:
            raise KernelvizError(f'The library must be "sklearn" or "gpytorch", not {library!r}.')
        self.library, self.points = library, points
        self.notes: list[str] = []

    def of(self, kernel: Any) -> Twin:
        if kernel.is_muted:
            raise KernelvizError("Every block is muted. Unmute one to export the kernel.")
        hook = kernel.sklearn_twin if self.library == "sklearn" else kernel.gpytorch_twin
        if (twin := hook(self)) is None:
            raise self.refusal(kernel)
        return twin

    def refusal(self, kernel: Any, why: str = "") -> KernelvizError:
        name, library = kernel.name or kernel.title, LIBRARIES[self.library]
        advice = "Mute or replace it, or export the Python script, which can hold any block."
        return KernelvizError(f"{name} has no twin in {library}{why}. {advice}")

    def joined(self, operator: str, parts: Sequence[Twin]) -> Twin:
        return parts[0] if len(parts) == 1 else Twin(operator, tuple(parts))

    def columns(self, block: Any) -> list[int] | None:
        """Where a block's columns stand; None if it takes all, and their count is not known."""
        if self.points is not None:
            return self.points.columns_of(*block.seen(self.points).names).tolist()
        if block.on is None:
            lists = (getattr(block, n) for n, spec in block.parameters().items() if spec.per_column)
            return next((list(range(len(v))) for v in lists if isinstance(v, tuple)), None)
        anywhere = Points(np.empty((0, _MOST_POSITIONS)), numbered_features(_MOST_POSITIONS))
        if unknown := [f"“{name}”" for name in block.on if name not in anywhere.names]:
            raise KernelvizError(
                f"{LIBRARIES[self.library]} takes columns by position. Pass the data as X, to"
                f" show where {listing(unknown)} stands."
            )
        return anywhere.columns_of(*block.on).tolist()

    def require_one_column(self, block: Any, twin: str) -> None:
        if (columns := self.columns(block)) is None:
            self.notes.append(f"{twin} equals {block.name} on one column, and not on more.")
        elif len(columns) > 1:
            width = counted(len(columns), "column")
            raise self.refusal(block, f" on {width}: {twin} equals it on one column alone")

    def tunable(
        self, block: Any, name: str, change: Callable[[np.ndarray], np.ndarray] = np.asarray
    ) -> Tunable:
        """A parameter, converted by `change`. A category's value is spread over its labels."""
        value = getattr(block, name)
        is_locked = all(block.is_locked(name, place) for place in range(np.size(value)))
        if self.points is not None and block.parameters()[name].per_column:
            value = block.seen(self.points).per_column(value, name)
        converted = change(np.array(value))
        return Tunable(converted.item() if converted.size == 1 else converted.tolist(), is_locked)

    def call(self, block: Any, name: str, **keywords: Any) -> Twin:
        """The class `name`, on the block's own columns."""
        columns = self.columns(block)
        is_partial = block.on is not None
        if self.points is not None:
            is_partial = columns != list(range(self.points.values.shape[1]))
        if is_partial and self.library == "sklearn":
            raise self.refusal(block, " on chosen columns, since its kernels all see every column")
        lists = [each.value for each in keywords.values() if isinstance(each, Tunable)]
        if self.library == "gpytorch" and any(isinstance(each, list) for each in lists):
            keywords.setdefault("ard_num_dims", len(columns or [0]))
        return Twin(name, (), keywords | ({"active_dims": columns} if is_partial else {}))

    def scaled(self, node: Any, twin: Twin, weight: Tunable) -> Twin:
        if self.library == "sklearn":
            return Twin("*", (Twin("ConstantKernel", (), {"constant_value": weight}), twin))
        if weight.value <= 0:
            raise self.refusal(node, " with a weight that is not positive")
        return Twin("ScaleKernel", (twin,), {"outputscale": weight})


def _sklearn_keywords(twin: Twin) -> dict[str, Any]:
    """A value beyond the default bounds gets wider ones, or a fit would move it at once."""
    found: dict[str, Any] = {}
    for name, given in twin.keywords.items():
        found[name] = given.value if isinstance(given, Tunable) else given
        if isinstance(given, Tunable):
            (low, high), least, most = _SKLEARN_BOUNDS, np.min(given.value), np.max(given.value)
            if given.is_locked or least <= 0:
                found[f"{name}_bounds"] = "fixed"
            elif least <= low or most >= high:
                found[f"{name}_bounds"] = min(float(least) / 100, low), max(float(most) * 100, high)
    return found


def _call_source(twin: Twin, library: str) -> str:
    inner = [_source(part, library) for part in twin.parts]
    if library == "sklearn":
        given = (f"{name}={value!r}" for name, value in _sklearn_keywords(twin).items())
        return f"{twin.name}({', '.join(given)})"
    tuned = {name: each for name, each in twin.keywords.items() if isinstance(each, Tunable)}
    plain = (f"{name}={each!r}" for name, each in twin.keywords.items() if name not in tuned)
    parts = [f"{twin.name}({', '.join([*inner, *plain])})"]
    parts += [f"{name}={each.value!r}" for name, each in tuned.items()]
    if frozen := [name for name, each in tuned.items() if each.is_locked]:
        parts.append(f"frozen={frozen!r}")
    return f"configured({', '.join(parts)})"


def _source(twin: Twin | float, library: str, within: int = -1, gap: str = " ") -> str:
    if not isinstance(twin, Twin):
        return repr(twin)
    if twin.name not in _BINDINGS:
        return _call_source(twin, library)
    binding = _BINDINGS[twin.name]
    inside = binding if twin.name == "**" else binding - 1
    text = f"{gap}{twin.name} ".join(_source(part, library, inside) for part in twin.parts)
    return f"({text})" if binding <= within else text


def twin_source(kernel: Any, library: str, points: Points | None = None) -> str:
    """Python that defines `kernel`. What its reader must know stands in comments."""
    translation = Translation(library, points)
    twin = translation.of(kernel)
    notes = list(dict.fromkeys(translation.notes))
    if points is not None:
        notes.append(f"The columns are {points.column_names!r}.")
        if moved := {f.name: (f.offset, f.spread) for f in points.features if f.is_rescaled}:
            notes.append(f"First standardise them, by (mean, standard deviation): {moved!r}.")
    comments = "".join(f"# {line}\n" for note in notes for line in textwrap.wrap(note, 96))
    names = ", ".join(sorted(set(twin.classes())))
    head = f"from sklearn.gaussian_process.kernels import {names}\n"
    if library == "gpytorch":
        head = f"import torch\nfrom gpytorch.kernels import {names}\n\n\n{_GPYTORCH_HELPER}\n\n"
    body = _source(twin, library, gap="\n    ")
    body = f"(\n    {body}\n)" if "\n" in body else body
    return f"{head}\n{comments}kernel = {body}\n"


def sklearn_kernel(kernel: Any, points: Points | None = None) -> Any:
    from sklearn.gaussian_process import kernels

    def built(twin: Any) -> Any:
        if twin.name == "**":
            return built(twin.parts[0]) ** twin.parts[1]
        if twin.name in _BINDINGS:
            return reduce(add if twin.name == "+" else mul, map(built, twin.parts))
        return getattr(kernels, twin.name)(**_sklearn_keywords(twin))

    translation = Translation("sklearn", points)
    found = built(translation.of(kernel))
    for note in dict.fromkeys(translation.notes):
        warnings.warn(f"{note} Pass the data as X to have that checked.", stacklevel=3)
    return found
