"""A slider's way from one end to the other, for an animation or for a lecturer's hand."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from kernelviz.document import edits
from kernelviz.document.document import Document, Option
from kernelviz.errors import KernelvizError
from kernelviz.kernels import tree
from kernelviz.kernels.parameters import Parameter, rounded

_REACH = 10
"""A positive number sweeps from so many times less to so many times more."""


@dataclass(frozen=True)
class Sweep:
    name: str
    """As on the command line."""
    spec: Parameter
    """Its title, its ends and its scale."""
    value: float
    change: Callable[[Document, float], Document]

    def between(self, low: float, high: float) -> "Sweep":
        if not (np.abs([low, high]) < 1e100).all():
            raise KernelvizError("A sweep's ends must be finite numbers.")
        return replace(self, spec=replace(self.spec, low=low, high=high))

    def moved(self, document: Document) -> Document:
        """To the end that is not where it stands."""
        spec = self.spec
        ends = spec.choices or (spec.low, spec.high)
        try:
            return self.change(document, ends[0] if self.value == ends[-1] else ends[-1])
        except KernelvizError:
            return document

    def values(self, count: int) -> list[float]:
        spec = self.spec
        is_log = spec.log and min(spec.low, spec.high) > 0
        spaced = (np.geomspace if is_log else np.linspace)(spec.low, spec.high, count)
        values = (float(round(each)) if spec.whole else rounded(each, 3) for each in spaced)
        return list(spec.choices or dict.fromkeys(values))


def with_option(option: Option, spec: Parameter, document: Document, value: float) -> Document:
    value = min(max(value, spec.low), spec.high)
    return document.with_option(option, int(value) if spec.whole else float(value))


def of_option(option: Option, spec: Parameter, document: Document) -> Sweep:
    change = partial(with_option, option, spec)
    return Sweep(option.key.split(".")[-1], spec, document.option(option), change)


def _with_parameter(path: tree.Path, name: str, document: Document, value: float) -> Document:
    return edits.set_kernel(document, tree.set_value(document.kernel, path, name, value))


def _around(spec: Parameter, value: float) -> Parameter:
    if spec.whole or spec.bounded or spec.choices or not spec.log or value <= 0:
        low, high = min(spec.low, value), max(spec.high, value)
        return replace(spec, low=low, high=high, log=spec.log and low > 0)
    return replace(spec, low=rounded(value / _REACH, 2), high=rounded(value * _REACH, 2))


def of_model(document: Document) -> list[Sweep]:
    """Each single number of the kernel, and then the penalty. A repeated name gets a number."""
    sweeps, seen = [], list[str]()
    for path, node in tree.walk(document.kernel, muted=False):
        for name, spec in node.parameters().items():
            if spec.has_slider and isinstance(value := getattr(node, name), float):
                seen.append(name)
                tail = str(seen.count(name)) * (seen.count(name) > 1)
                spec = replace(_around(spec, value), symbol=spec.symbol + tail)
                sweeps.append(Sweep(name + tail, spec, value, partial(_with_parameter, path, name)))
    if document.preparation.target is not None and (penalty := document.recipe.penalty) > 0:
        spec = replace(document.model.penalty, low=rounded(penalty / 100, 2))
        spec = replace(spec, high=rounded(penalty * 100, 2))
        sweeps.append(Sweep("penalty", spec, penalty, edits.set_penalty))
    return sweeps
