"""Rows as a picture: markers where they are few, and a density image where they are many."""

from dataclasses import dataclass

import numpy as np

from kernelviz.methods.pictures.colouring import Colouring
from kernelviz.methods.pictures.plane import Range
from kernelviz.parallel import spans
from kernelviz.progress import checkpoint

MOST_MARKERS = 8000
_FAINTEST = 110
_SCRAMBLER = 2_654_435_761


@dataclass(frozen=True, eq=False)
class DensityImage:
    window: tuple[Range, ...]
    steps: np.ndarray
    """The colour step of one of the rows in each cell, so that mixed classes look mixed."""
    opacity: np.ndarray


@dataclass(frozen=True, eq=False)
class Cloud:
    """Of the rows in sight: either their places, for markers, or their density."""

    places: np.ndarray
    density: DensityImage | None = None


def cloud_of(
    xy: np.ndarray, colouring: Colouring, window: tuple[Range, ...], among: np.ndarray | None = None
) -> Cloud:
    (left, right), (low, high) = window
    count = len(xy) if among is None else len(among)
    height = int(np.clip(0.7 * len(xy) ** 0.5, 90, 300))
    width = 3 * height // 2
    counts = np.zeros(height * width, int)
    steps = np.zeros(height * width, np.uint8)
    seen = [np.empty(0, int)]
    for block in spans(count, 2**16):
        checkpoint()
        # In a scrambled order, or the file's last class would cover the others.
        places = np.arange(block.start, block.stop) * _SCRAMBLER % count
        places = places if among is None else among[places]
        x, y = ((xy[places] - (left, low)) * (width / (right - left), height / (high - low))).T
        inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
        cells = y[inside].astype(int) * width + x[inside].astype(int)
        counts += np.bincount(cells, minlength=len(counts))
        steps[cells] = colouring.steps[places[inside]]
        if counts.sum() <= MOST_MARKERS:
            seen.append(places[inside])
    if counts.sum() <= MOST_MARKERS:
        return Cloud(np.sort(np.concatenate(seen)))
    depth = np.log(np.maximum(counts, 1)) / np.log(max(np.quantile(counts[counts > 0], 0.9), 2))
    opacity = (_FAINTEST + (255 - _FAINTEST) * np.minimum(depth, 1)).astype(np.uint8)
    opacity[counts == 0] = 0
    shape = height, width
    return Cloud(seen[0], DensityImage(window, steps.reshape(shape), opacity.reshape(shape)))
