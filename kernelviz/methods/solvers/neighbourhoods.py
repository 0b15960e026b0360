"""Splits rows into groups of near neighbours."""

import numpy as np

_AXIS_ROWS, _AXIS_STEPS = 2000, 8


def neighbourhoods(places: np.ndarray, most_rows: int) -> list[np.ndarray]:
    """Groups of equal size, from cutting across the main axis of the (n, d) places in turn."""

    def cut(rows: np.ndarray, count: int) -> list[np.ndarray]:
        if count == 1:
            return [rows]
        some = places[rows[:: 1 + len(rows) // _AXIS_ROWS]].astype(float)
        some -= some.mean(axis=0)
        axis = some[np.square(some).sum(axis=1).argmax()]
        for _ in range(_AXIS_STEPS):  # Power iteration.
            axis = some.T @ (some @ (axis / (np.linalg.norm(axis) or 1.0)))
        ordered = rows[np.argsort((places @ axis.astype(places.dtype))[rows], kind="stable")]
        first = count // 2
        middle = len(rows) * first // count
        return cut(ordered[:middle], first) + cut(ordered[middle:], count - first)

    return cut(np.arange(len(places)), -(-len(places) // most_rows))
