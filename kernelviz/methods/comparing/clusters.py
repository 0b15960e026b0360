"""Groups of alike rows: kernel k-means, or spectral clusters where K falls into blocks."""

import warnings
from dataclasses import dataclass, field
from numbers import Integral

import numpy as np

from kernelviz.blas import single_openmp_thread
from kernelviz.data.sampling import sample_rows
from kernelviz.errors import KernelvizError, counted
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import diagonal, gram
from kernelviz.kernels.points import Points
from kernelviz.methods.comparing.validity import centred, valid_gram
from kernelviz.parallel import parallel_map, spans
from kernelviz.progress import checkpoint

CLUSTERED_ROWS, MOST_SUGGESTED, MOST_CLUSTERS = 1500, 10, 100
WEAK = 0.25
"""Below this mean silhouette, the groups are only slices of one cloud."""

_COMPONENTS, _RESTARTS = 100, 6
_COST_OF_A_GROUP = 0.01
_GAP, _LEAK, _LEAST_LEAK, _CLEAR = 6.0, 0.1, 1e-4, 0.45


@dataclass(frozen=True, eq=False)
class Clusters:
    labels: np.ndarray
    """From 0, for the largest group."""
    method: str
    silhouettes: dict[int, float]
    """For each count that was tried: from −1 to 1, in the kernel's feature space."""
    suggested: int | None
    notes: tuple[str, ...]
    kernel: Kernel = field(repr=False)
    members: Points = field(repr=False)
    member_labels: np.ndarray = field(repr=False)

    @property
    def count(self) -> int:
        return int(self.member_labels.max()) + 1

    def assign(self, points: Points) -> np.ndarray:
        """Each takes the group of the clustered row that is nearest to it in feature space."""
        return self.member_labels[_nearest(self.kernel, points, self.members)]


@dataclass(frozen=True, eq=False)
class Partitions:
    """The best split of a sample into each number of groups. Choosing among them is quick."""

    kernel: Kernel
    members: Points
    nearest: np.ndarray
    """For each of all the rows, the place of its nearest member."""
    labels: dict[int, np.ndarray]
    silhouettes: dict[int, float]
    blocks: tuple[int, ...]
    """The counts at which the matrix falls into blocks."""

    @property
    def suggested(self) -> int:
        """Silhouettes miss a ring around a ball, and the blocks miss groups that touch."""
        scores = self.silhouettes
        best = max(scores, key=lambda count: scores[count] - _COST_OF_A_GROUP * count)
        if scores[best] >= _CLEAR:
            return best
        # Ever smaller slices of one shape score ever better, which says nothing of its groups.
        is_slicing = best > 2 and all(
            scores[n] > scores[n - 1] - _COST_OF_A_GROUP for n in scores if n > 2
        )
        return self.blocks[-1] if self.blocks else 2 if is_slicing else best

    def clusters(self, count: int | None) -> Clusters:
        chosen = count or self.suggested
        if chosen not in self.labels:
            raise KernelvizError(f"The kernel cannot tell {chosen} kinds of row apart here.")
        own, rows = self.labels[chosen], len(self.nearest)
        own = np.argsort(np.argsort(-np.bincount(own[self.nearest]), kind="stable"))[own]
        notes = []
        if len(own) < rows:
            notes.append(
                f"{len(own):,} of the {rows:,} rows were grouped; the rest join the nearest."
            )
        if chosen > 1 and chosen not in self.blocks and self.silhouettes[chosen] < WEAK:
            notes.append("These groups are weak: the rows are more like one cloud.")
        method = "spectral clustering" if chosen in self.blocks else "kernel k-means"
        suggested = self.suggested if len(self.labels) > 1 or count is None else None
        facts = method, self.silhouettes, suggested, tuple(notes)
        return Clusters(own[self.nearest], *facts, self.kernel, self.members, own)


def partitions_of(
    kernel: Kernel, points: Points, count: int | None = None, most: int = CLUSTERED_ROWS
) -> Partitions:
    """For one count, or for all that may be suggested."""
    from sklearn.metrics import silhouette_score

    _check_count(count, len(points))
    places = sample_rows(points.values, most)
    places = places[np.lexsort(points.values[places].T)]  # So the file's order does not count.
    members = points.take(places)
    matrix = valid_gram(kernel, members, "Grouping")
    matrix /= np.abs(matrix).max() or 1.0
    own = matrix.diagonal()
    distances = np.sqrt(np.maximum(own[:, None] + own - 2 * matrix, 0))
    kinds = int((~np.tril(distances < 1e-7, -1).any(axis=1)).sum())
    if kinds < 2 and count != 1:
        raise KernelvizError("The kernel finds all these rows alike, so they are one group.")
    values, vectors = np.linalg.eigh(centred(matrix))
    features = vectors[:, -_COMPONENTS:] * np.sqrt(np.maximum(values[-_COMPONENTS:], 0))
    tried = [count] if count else range(2, min(MOST_SUGGESTED, max(len(places) // 2, 2)) + 1)
    blocks = _blocks(matrix, [each for each in tried if 1 < each <= kinds])
    labels, silhouettes = {}, {}
    for each in (each for each in tried if each <= kinds):
        checkpoint("Finding groups", each / tried[-1])
        labels[each] = found = blocks[each] if each in blocks else _k_means(features, each)
        is_scored = 1 < len(np.unique(found)) < len(found)
        score = silhouette_score(distances, found, metric="precomputed") if is_scored else 0.0
        silhouettes[each] = float(score)
    is_all = len(places) == len(points)
    nearest = np.empty(len(points), int) if is_all else _nearest(kernel, points, members)
    nearest[places] = np.arange(len(places))
    return Partitions(kernel, members, nearest, labels, silhouettes, tuple(blocks))


def _check_count(count: object, rows: int) -> None:
    if rows < 3:
        raise KernelvizError(f"Grouping needs three rows; this has {counted(rows, 'row')}.")
    most = min(rows, MOST_CLUSTERS)
    is_whole = isinstance(count, Integral) and not isinstance(count, bool)
    if count is not None and not (is_whole and count in range(1, most + 1)):
        raise KernelvizError(f"count must be a whole number from 1 to {most}, or None.")


def _blocks(matrix: np.ndarray, counts: list[int]) -> dict[int, np.ndarray]:
    """The spectral clusters of Ng, Jordan and Weiss, at each count c that has an eigengap: where
    μ_c is small, and μ_{c+1} several times larger, for the eigenvalues μ of I − D^(−½) K D^(−½)."""
    if matrix.min() < 0 or not counts:
        return {}
    links = matrix - np.diag(matrix.diagonal())
    scales = 1 / np.sqrt(np.maximum(links.sum(axis=1), 1e-250))
    values, vectors = np.linalg.eigh(links * scales[:, None] * scales)
    leaks, found = np.append(np.maximum(1 - values[::-1], _LEAST_LEAK), 0.0), {}
    for count in counts:
        if leaks[count - 1] < _LEAK and leaks[count] > _GAP * leaks[count - 1]:
            places = vectors[:, -count:]
            lengths = np.linalg.norm(places, axis=1, keepdims=True)
            labels = _k_means(places / np.maximum(lengths, 1e-300), count)
            if np.bincount(labels).min() >= max(3, len(labels) // 100):  # Or they are outliers.
                found[count] = labels
    return found


def _k_means(features: np.ndarray, count: int) -> np.ndarray:
    from sklearn.cluster import KMeans

    with single_openmp_thread(), warnings.catch_warnings(action="ignore"):
        labels = KMeans(count, n_init=_RESTARTS, random_state=0).fit_predict(features)
    return np.unique(labels, return_inverse=True)[1]


def _nearest(kernel: Kernel, points: Points, members: Points) -> np.ndarray:
    own = diagonal(kernel, members)
    own -= own.min()  # Or a tiny k(x, z) would be lost beside it.

    def nearest(rows: slice) -> np.ndarray:
        return (2 * gram(kernel, points.take(rows), members) - own).argmax(axis=1)

    return np.concatenate(parallel_map(nearest, spans(len(points), 512), "Grouping the rows"))
