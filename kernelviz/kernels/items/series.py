"""Series of unequal length, and the kernel that aligns them."""

from dataclasses import dataclass, replace

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.items.base import ItemBlock, items_in
from kernelviz.kernels.items.collection import Items
from kernelviz.kernels.parameters import Parameter, parameter, rounded
from kernelviz.kernels.points import Points
from kernelviz.kernels.registry import register
from kernelviz.parallel import spans
from kernelviz.progress import checkpoint

MOST_STEPS = 100_000
"""Of all the series together. The work goes with the square of this."""
_CELLS_AT_ONCE, _MOST_KEPT = 2**15, 3000
_LOG_OF_ZERO = -1e300
_SIGMA = Parameter(
    "σ", r"\sigma", "How far apart two values may be and still match", 1e-2, 1e3, positive=True
)


class _Padded:
    """The series as one array, of shape (steps, channels, series)."""

    def __init__(self, items: Items) -> None:
        self.lengths = np.array([len(each) for each in items.objects])
        if self.lengths.sum() > MOST_STEPS:
            raise KernelvizError(
                f"alignment takes {MOST_STEPS:,} steps in all, and these series have"
                f" {self.lengths.sum():,}. Use fewer, or thin them."
            )
        arrays = [np.reshape(each, (len(each), -1)) for each in items.objects]
        if len({each.shape[1] for each in arrays}) > 1:
            raise KernelvizError("alignment needs the same number of values at each step.")
        self.values = np.zeros((self.lengths.max(), arrays[0].shape[1], len(arrays)))
        for place, each in enumerate(arrays):
            self.values[: len(each), :, place] = each


def _log_sums(x: np.ndarray, z: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """ln M[rows, columns] for each pair, where M[i, j] = κᵢⱼ (M[i−1, j] + M[i, j−1] + M[i−1, j−1]).

    κ = g/(2 − g), with g = exp(−‖xᵢ − zⱼ‖²). A diagonal i + j needs only the two before it.
    """
    height, width, found = len(x), len(z), np.empty(len(rows))
    older, old, new = np.full((3, height + 1, len(rows)), _LOG_OF_ZERO)
    older[0], backwards, ends = 0.0, z[::-1], rows + columns
    for total in range(2, height + width + 1):
        low, high = max(1, total - width), min(height, total - 1)
        gaps = x[low - 1 : high] - backwards[width - total + low : width - total + high + 1]
        log_g = -np.einsum("icp,icp->ip", gaps, gaps)
        ways = old[low - 1 : high], old[low : high + 1], older[low - 1 : high]
        most = np.maximum(np.maximum(ways[0], ways[1]), ways[2])
        # Far below the largest a term is lost anyway, and exp is slow where it underflows.
        shares = sum(np.exp(np.maximum(way - most, -50.0)) for way in ways)
        new[low : high + 1] = most + log_g + np.log(shares / (2 - np.exp(np.maximum(log_g, -50.0))))
        new[0] = _LOG_OF_ZERO
        done = np.flatnonzero(ends == total)
        found[done] = new[rows[done], done]
        older, old, new = old, new, older
    return found


@register
@dataclass(frozen=True)
class Alignment(ItemBlock):
    """For series of any lengths: adds up all the ways to match their steps in order, normalised."""

    name = "alignment"
    title = "Align"
    glyph = "∿≈∿"
    takes = ("series",)
    tex = r"\frac{G_{$sigma}($x,$z)}{\sqrt{G_{$sigma}($x,$x)\,G_{$sigma}($z,$z)}}"
    why_valid = "Its local kernel κ is such that κ/(1 + κ) is valid (Cuturi, 2011)."
    source = """\
def log_sum(a, b):
    a, b = (np.array(json.loads(ITEMS[int(number)])) for number in (a, b))
    halves = cdist(a.reshape(len(a), -1), b.reshape(len(b), -1), "sqeuclidean") / (2 * sigma**2)
    M = np.full((len(a) + 1, len(b) + 1), -np.inf)
    M[0, 0] = 0
    for (i, j), cost in np.ndenumerate(halves + np.log(2 - np.exp(-halves))):
        M[i + 1, j + 1] = np.logaddexp(np.logaddexp(M[i, j + 1], M[i + 1, j]), M[i, j]) - cost
    return M[-1, -1]

total = np.zeros((len(X), len(Z)))
for x, z in zip(X.T, Z.T):
    own = {a: log_sum(a, a) / 2 for a in {*x, *z}}
    total += np.exp([[log_sum(a, b) - own[a] - own[b] for b in z] for a in x])
return total"""

    sigma: float = parameter(1.0, _SIGMA)

    def _logarithms(self, items: Items, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Before normalising. Pairs of like lengths go together, so that little is padding."""
        padded = items.kept("padded", lambda: _Padded(items))
        lengths, values, found = (
            padded.lengths,
            padded.values / (2**0.5 * self.sigma),
            np.empty(len(a)),
        )
        a, b = np.where(lengths[a] <= lengths[b], [a, b], [b, a])
        order = np.lexsort([lengths[b], lengths[a] // 8])
        for some in spans(len(a), max(_CELLS_AT_ONCE // len(values), 1)):
            checkpoint("Aligning series", some.start / len(a))
            x, z = a[order[some]], b[order[some]]
            sides = (values[: lengths[each].max()].take(each, axis=2) for each in (x, z))
            found[order[some]] = _log_sums(next(sides), next(sides), lengths[x], lengths[z])
        return found

    def _kept_logarithms(self, items: Items, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Several views ask for the same pairs, so each is computed once."""
        count = len(items)
        keys, places = np.unique(np.minimum(a, b) * count + np.maximum(a, b), return_inverse=True)
        if count > _MOST_KEPT:
            return self._logarithms(items, *np.divmod(keys, count))[places]
        known = items.kept(self.settings, lambda: np.full(count * count, np.nan))
        lacking = keys[np.isnan(known[keys])]
        known[lacking] = self._logarithms(items, *np.divmod(lacking, count))
        return known[keys][places]

    def between(self, items: Items, x: np.ndarray, z: np.ndarray, matched: bool) -> np.ndarray:
        of_x, of_z = (self._kept_logarithms(items, each, each) / 2 for each in (x, z))
        a, b = (x, z) if matched else np.broadcast_arrays(x[:, None], z)
        logs = self._kept_logarithms(items, a.ravel(), b.ravel()).reshape(a.shape)
        return np.exp(logs - ((of_x if matched else of_x[:, None]) + of_z))

    def started_on(self, points: Points, y: np.ndarray | None) -> Kernel:
        """Cuturi's rule: the median gap between values, times the root of the median length."""
        own = self.seen(points)
        series = items_in(own.select((own.names[0],)))[0].objects
        steps = np.concatenate([np.reshape(each, (len(each), -1))[:, 0] for each in series[:500]])
        gaps = np.abs(steps - np.random.default_rng(0).permutation(steps))
        typical = np.median(gaps[gaps > 0]) if gaps.any() else 1.0
        return replace(self, sigma=rounded(typical * np.median(list(map(len, series))) ** 0.5))
