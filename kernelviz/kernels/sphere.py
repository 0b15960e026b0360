"""A block for places on the globe."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kernelviz.errors import KernelvizError, counted
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.block import Block
from kernelviz.kernels.pairs import Adjoint, Pairs
from kernelviz.kernels.parameters import Parameter, parameter, rounded
from kernelviz.kernels.points import Points
from kernelviz.kernels.registry import register
from kernelviz.kernels.stationary import exp_of_negative

_EARTH_KM = 6371.0
_LATITUDE = re.compile(r"(?i)(?<![a-z])lat(itude)?(?![a-z])")
_LONGITUDE = re.compile(r"(?i)(?<![a-z])(lng|lon(g|gitude)?)(?![a-z])")
_SIGMA = Parameter("σ", r"\sigma", "The length scale, in radians", 1e-4, 10, positive=True)


def coordinate_names(names: list[str]) -> tuple[str, str] | None:
    """The columns that are named as a latitude and a longitude."""
    north, east = (next(filter(each.search, names), None) for each in (_LATITUDE, _LONGITUDE))
    return (north, east) if north and east and north != east else None


def _unit_vectors(points: Points) -> Points:
    degrees = points.in_own_units()
    north, east = np.radians(np.where(np.abs(degrees[:, :1]) > 90 + 1e-9, np.nan, degrees)).T
    ring = np.cos(north)
    return Points(np.column_stack([ring * np.cos(east), ring * np.sin(east), np.sin(north)]), ())


def _angles(pairs: Pairs) -> np.ndarray:
    """2 arcsin(chord/2), which unlike the arccos of a dot product is precise for near places."""
    vectors = pairs.mapped(_unit_vectors)
    squares = vectors.squared_distances(times=0.25)
    is_far = squares > 0.999
    angles = np.arcsin(np.sqrt(np.minimum(squares, 1, out=squares), out=squares), out=squares)
    if is_far.any():  # There the chord to the antipode is the precise one.
        opposite = replace(vectors, z=Points(-vectors.z.values, ())).squared_distances(times=0.25)
        angles[is_far] = np.arccos(np.sqrt(opposite[is_far]))
    return np.multiply(angles, 2, out=angles)


@register
@dataclass(frozen=True)
class GreatCircle(Block):
    """For latitude and longitude in degrees: exp(−θ/σ), with θ the angle between two places."""

    name = "great_circle"
    title = "Globe"
    family = "Distances"
    made_for = "places"
    glyph = "⊕"
    tex, tex_frame = r"\exp\left(-\theta($x,$z)/$sigma\right)", "{}"
    why_valid = "The angle on a sphere is a distance of negative type. Its square is not."
    is_in_own_units = True
    source = (
        "(a, b), (c, d) = np.radians(X).T[:, :, None], np.radians(Z).T\n"
        "haversine = np.sin((a - c) / 2) ** 2 + np.cos(a) * np.cos(c) * np.sin((b - d) / 2) ** 2\n"
        "return np.exp(-2 * np.arcsin(np.sqrt(np.minimum(haversine, 1))) / sigma)"
    )

    sigma: float = parameter(1.0, _SIGMA)

    def seen(self, points: Points) -> Points:
        """The latitude, then the longitude: by their names, or else in their order."""
        own = super().seen(points)
        if (named := coordinate_names(own.names)) and (self.on is None or len(self.on) == 2):
            own = own.select(named)
        if [feature.kind for feature in own.features] != ["numbers"] * 2:
            raise KernelvizError(
                f"great_circle needs two columns of degrees, and sees"
                f" {counted(len(own.features), 'column')}. Choose the latitude and the longitude."
            )
        return own

    def values(self, pairs: Pairs) -> np.ndarray:
        angles = _angles(pairs)
        return exp_of_negative(np.multiply(angles, -1 / self.sigma, out=angles))

    def gradients(self, at: Adjoint) -> dict[str, Any]:
        angles = _angles(self.own(at.pairs))
        return {"sigma": np.vdot(at.weights * at.values, angles) / self.sigma**2}

    def failure(self, pair: Pairs) -> str:
        name = self.seen(pair.x).names[0]
        return f"takes “{name}” as the latitude, and it is beyond 90°; the latitude comes first"

    def started_on(self, points: Points, y: np.ndarray | None) -> Kernel:
        own = self.seen(points)
        angles = _angles(Pairs(own, own))
        apart = angles[angles > 0]
        on = tuple(own.names) if len(points.features) > 2 else None
        return replace(self, sigma=rounded(float(np.median(apart))) if len(apart) else 1.0, on=on)

    def remark(self) -> str:
        return f"on Earth {rounded(self.sigma * _EARTH_KM, 3):,g} km"
