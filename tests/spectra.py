"""Simulated spectra: two peaks whose ratio is the target, under a random level and gain."""

import numpy as np

_RNG, _AT = np.random.default_rng(0), np.arange(40)
Y = _RNG.uniform(1, 2, 50)
_PEAKS = np.exp(-(((_AT - 10) / 7) ** 2)) + Y[:, None] * np.exp(-(((_AT - 28) / 6) ** 2))
X = (
    _RNG.uniform(0.3, 3, (50, 1)) * _PEAKS
    + _RNG.normal(size=(50, 1))
    + _RNG.normal(size=(50, 40)) / 2000
)
NAMES = tuple(f"nm{900 + 2 * at}" for at in _AT)
SPECTRA = dict(zip(NAMES, X.T, strict=True)) | {"y": Y}
