"""White noise, the one block that asks which row a point is, and not where it lies."""

from dataclasses import dataclass

import numpy as np

from kernelviz.kernels.block import Block
from kernelviz.kernels.code import Coder
from kernelviz.kernels.pairs import Pairs
from kernelviz.kernels.points import Points
from kernelviz.kernels.registry import register
from kernelviz.kernels.twins import Translation, Tunable, Twin


@register
@dataclass(frozen=True)
class White(Block):
    """Noise of each row's own: 1 between a row and itself, and 0 between any two, even if equal."""

    name = "white"
    family = "Series"
    glyph = "δ"
    tex, tex_frame = r"\delta_{xz}", "{}"
    why_valid = "Its Gram matrix is the identity."
    needs_no_tiles = True

    def seen(self, points: Points) -> Points:
        return points.select(self.on)

    def columns_used(self) -> set[str] | None:
        return set(self.on or ())

    def values(self, pairs: Pairs) -> np.ndarray:
        x, z = pairs.x.identities, pairs.z.identities
        if x is z and not pairs.matched and (np.diff(x) > 0).all():
            return np.eye(len(x))
        return np.equal(*pairs.spread(x, z)).astype(float)

    def numpy_code(self, coder: Coder) -> str:
        body = "return np.eye(len(X), len(Z)) * np.array_equal(X, Z)  # The same rows, in order."
        return f"{coder.define(self.name, 'X, Z', body)}(X, Z)"

    def sklearn_twin(self, to: Translation) -> Twin:
        return Twin("WhiteKernel", (), {"noise_level": Tunable(1.0, True)})

    def gpytorch_twin(self, to: Translation) -> Twin:
        raise to.refusal(self, ", which keeps the noise in the likelihood")
