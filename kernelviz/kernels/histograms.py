"""Blocks for counts and fingerprints. They read their columns before any standardising."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from kernelviz.errors import KernelvizError, listing
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.block import VECTORS, Block
from kernelviz.kernels.code import Coder
from kernelviz.kernels.failures import EvaluationError
from kernelviz.kernels.formula import Notation
from kernelviz.kernels.items import molecules
from kernelviz.kernels.items.base import item_columns, items_in
from kernelviz.kernels.items.collection import Items
from kernelviz.kernels.items.counts import shared_fraction
from kernelviz.kernels.pairs import Adjoint, Pairs
from kernelviz.kernels.parameters import Parameter, parameter, rounded
from kernelviz.kernels.points import Feature, Points
from kernelviz.kernels.registry import register
from kernelviz.kernels.stationary import exp_of_negative
from kernelviz.kernels.twins import Translation, Twin

_GAMMA = Parameter("γ", r"\gamma", "Multiplies the χ² distance", 1e-4, 100, positive=True)
_TINY = 1e-300
"""Added to every count, it makes 0/0 into 0 and changes nothing else."""


def _distances(pairs: Pairs) -> np.ndarray:
    """Σⱼ (xⱼ − zⱼ)²/(xⱼ + zⱼ); NaN for a row with a negative value."""

    def counts(points: Points) -> Points:
        values = points.in_own_units()
        return Points(np.where(values < 0, np.nan, values + _TINY), ())

    total, (gaps, sums) = np.zeros(pairs.shape), np.empty((2, *pairs.shape))
    for x, z in pairs.mapped(counts).coordinates():
        np.square(np.subtract(x, z, out=gaps), out=gaps)
        total += np.divide(gaps, np.add(x, z, out=sums), out=gaps)
    return total


@register
@dataclass(frozen=True)
class ChiSquared(Block):
    """For counts and histograms: exp(−γ Σⱼ (xⱼ − zⱼ)²/(xⱼ + zⱼ)). No value may be negative."""

    name = "chi2"
    title = "χ²"
    family = "Distances"
    made_for = "counts"
    glyph = "▁▅▃"
    why_valid = "Where no value is negative, the χ² distance is of negative type."
    is_in_own_units = True
    source = (
        "terms = ((x - z) ** 2 / np.maximum(x + z, 1e-300) for x, z in zip(X.T[:, :, None], Z.T))\n"
        "return np.exp(-gamma * sum(terms))"
    )

    gamma: float = parameter(1.0, _GAMMA)

    def values(self, pairs: Pairs) -> np.ndarray:
        distances = _distances(pairs)
        return exp_of_negative(np.multiply(distances, -self.gamma, out=distances))

    def gradients(self, at: Adjoint) -> dict[str, Any]:
        return {"gamma": -np.vdot(at.weights * at.values, _distances(self.own(at.pairs)))}

    def failure(self, pair: Pairs) -> str:
        own = self.own(pair)
        least = np.minimum(own.x.in_own_units(), own.z.in_own_units())[0]
        if not least.min() < 0:
            return super().failure(pair)
        name = own.x.column_names[least.argmin()]
        return f"needs values that are not negative, and “{name}” is {least.min():.4g}"

    def started_on(self, points: Points, y: np.ndarray | None) -> Kernel:
        own = self.seen(points)
        distances = _distances(Pairs(own, own))
        apart = distances[distances > 0]
        return replace(self, gamma=rounded(1 / float(np.median(apart)))) if len(apart) else self

    def latex(self, notation: Notation) -> str:
        (j, among), gamma = notation.index(self.on), notation.symbol(self, "gamma")
        term = rf"\frac{{(x_{j}-z_{j})^2}}{{x_{j}+z_{j}}}"
        return rf"\exp\left(-{gamma}{{\sum}}_{{{among}}}{term}\right)"

    def sklearn_twin(self, to: Translation) -> Twin:
        if to.points is not None and any(each.is_rescaled for each in to.points.features):
            raise to.refusal(self, " while the columns are standardised")
        return to.call(self, "PairwiseKernel", metric="chi2", gamma=to.tunable(self, "gamma"))


def _holds_molecules(feature: Feature) -> bool:
    texts = feature.items.objects if feature.items and feature.kind == "strings" else feature.levels
    return molecules.are_smiles(texts, feature.name)


def _of_molecules(items: Items, x: np.ndarray, z: np.ndarray, matched: bool) -> np.ndarray:
    bits, sizes = molecules.fingerprints(items)
    return shared_fraction(bits.dot(x, z, matched), sizes[x], sizes[z], matched)


@register
@dataclass(frozen=True)
class Tanimoto(Block):
    """What two rows share, over all that either has: xᵀz/(xᵀx + zᵀz − xᵀz).

    On a column of SMILES, x and z are the molecules' Morgan fingerprints.
    """

    name = "tanimoto"
    family = "Distances"
    made_for = "molecules"
    glyph = "⌬"
    takes = (*VECTORS, "strings")
    tex, tex_frame = r"\frac{$x^\top $z}{\Vert $x\Vert^2+\Vert $z\Vert^2-$x^\top $z}", "{}"
    why_valid = "It is the sum of all the powers of xᵀz/(xᵀx + zᵀz), each of them valid."
    is_in_own_units = True
    source = (
        "either = np.square(X).sum(axis=1)[:, None] + np.square(Z).sum(axis=1) - X @ Z.T\n"
        "return np.divide(X @ Z.T, either, out=np.ones(either.shape), where=either != 0)"
    )

    def seen(self, points: Points) -> Points:
        """Molecules if there are any, or else numbers. Failing both, text is taken as SMILES."""
        own = super().seen(points)
        if found := tuple(f.name for f in own.features if _holds_molecules(f)):
            if self.on and len(found) < len(self.on):
                raise KernelvizError("tanimoto takes SMILES or numbers, and not both at once.")
            return own.select(found)
        return own if self.on else own.vectors() or own

    def kinds_wanted(self) -> list[tuple[str | None, str]]:
        return [(name, "molecules") for name in self.on or (None,)]

    def _is_on_molecules(self, own: Points) -> bool:
        return own.has_items or _holds_molecules(own.features[0])

    def values(self, pairs: Pairs) -> np.ndarray:
        if self._is_on_molecules(pairs.x):
            return reduce(
                np.add, (_of_molecules(*each, pairs.matched) for each in item_columns(pairs))
            )
        own = pairs.mapped(lambda points: Points(points.in_own_units(), ()))
        of_x, of_z = (np.square(side.values).sum(axis=1) for side in (own.x, own.z))
        return shared_fraction(own.dot(), of_x, of_z, pairs.matched)

    def explained(self, where: str, pair: Pairs, points: Points) -> EvaluationError:
        sides = [own for own in map(self.seen, (points, pair.x)) if self._is_on_molecules(own)]
        for own, name in ((side, name) for side in sides for name in side.names):
            items, numbers = items_in(own.select((name,)))
            if len(bad := np.flatnonzero(np.isnan(molecules.fingerprints(items)[1][numbers]))):
                rows, smiles = (
                    list(map(own.row_number, bad.tolist())),
                    items.objects[numbers[bad[0]]],
                )
                message = f"At row {rows[0]}, tanimoto cannot read the SMILES “{smiles[:60]}”:"
                message += f" {molecules.problem_with(smiles)}."
                message += f" Nor can it read these rows: {listing(rows[1:])}." * (len(rows) > 1)
                return EvaluationError(message, root=self, rows=tuple(row - 1 for row in rows))
        return super().explained(where, pair, points)

    def notes(self, points: Points) -> Iterator[str]:
        if self._is_on_molecules(self.seen(points)):
            yield f"tanimoto compares {molecules.FINGERPRINTS}."

    def numpy_code(self, coder: Coder) -> str:
        own = self.seen(coder.points)
        if not self._is_on_molecules(own):
            return super().numpy_code(coder)
        function = coder.define(self.name, "X, Z", self.source)
        bits, terms = coder.define("fingerprints", "smiles", molecules.SOURCE), []
        for feature in own.features:
            at = coder.points.columns_of(feature.name).tolist()
            x, z = (
                f"[ITEMS[int(number)] for number in {side}[:, {at[0]}]]"
                if feature.items
                else f"np.array({list(feature.levels)!r})[{side}[:, {at}].argmax(axis=1)]"
                for side in "XZ"
            )
            terms.append(f"{function}({bits}({x}), {bits}({z}))")
        return f"({' + '.join(terms)})"
