from dataclasses import dataclass

import numpy as np

from kernelviz.extend import Radial, bounded, register


@register
@dataclass(frozen=True)
class Powered(Radial):
    """The γ-exponential kernel, exp(−r^γ), which is rough for a small γ."""

    name = "powered"
    why_valid = "For γ up to 2 it is a mixture of RBFs (Schoenberg)."
    gamma: float = bounded(1.5, 0.1, 2.0, "Smoothness: 2 is the smoothest")

    def profile(self, r):
        return np.exp(-(r**self.gamma))
