"""Suggests kernels on strings, sets, graphs and matrices, from a small fixed family."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from contextvars import copy_context
from functools import partial

from kernelviz.errors import KernelvizError, counted
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import typical_size
from kernelviz.kernels.histograms import Tanimoto
from kernelviz.kernels.items.collection import Items
from kernelviz.kernels.items.graphs import ShortestPath, WeisfeilerLehman
from kernelviz.kernels.items.matrices import DistanceDot, DistanceRBF, Matrix, are_distances
from kernelviz.kernels.items.molecules import are_smiles
from kernelviz.kernels.items.series import Alignment
from kernelviz.kernels.items.sets import Intersection, Jaccard
from kernelviz.kernels.items.strings import Mismatch, NGram
from kernelviz.kernels.points import Points
from kernelviz.kernels.stationary import RBF
from kernelviz.kernels.wrappers import Normalize
from kernelviz.methods.tuning.scales import scales_of
from kernelviz.methods.tuning.trials import Candidate, SearchProblem, fitted
from kernelviz.progress import checkpoint

_MOST_REPAIRED_OFTEN = 1000
"""Each new σ repairs the whole matrix again."""
_MOST_LETTERS_TO_MISMATCH = 25
_COMBINED = 3

Named = tuple[str, Kernel]


def _members(items: Items, own: Points, on: tuple[str, ...] | None) -> Iterator[Named]:
    if items.matrix is not None and not are_distances(items.matrix):
        yield "the given similarities", Matrix(on=on, repair="clip")
    elif items.matrix is not None:
        yield "the centred distances", DistanceDot(on=on, repair="clip")
        if len(items) <= _MOST_REPAIRED_OFTEN:
            sigma = scales_of(own).median_distance
            yield "an RBF of the distances", DistanceRBF(sigma, on=on, repair="clip")
    elif items.kind == "sets":
        yield "shared members, as a share of all", Jaccard(on=on)
        yield "shared members, by their cosine", Normalize(Intersection(on=on))
        yield "the number of shared members", Intersection(on=on)
    elif items.kind == "series":
        yield "how well the series align", Alignment(on=on).started_on(own, None)
    elif items.kind == "graphs":
        if any(graph.edge_labels for graph in items.objects):
            labelled = WeisfeilerLehman(on=on, edges="labelled")
            yield "shared subtrees, with their edges' labels", Normalize(labelled)
        for rounds in (3, 1, 2, 4, 0):
            yield f"shared subtrees to depth {rounds}", Normalize(WeisfeilerLehman(rounds, on=on))
        yield "the number of shared subtrees", WeisfeilerLehman(on=on)
        yield "shared shortest paths", Normalize(ShortestPath(on=on))
    else:
        if are_smiles(items.objects, own.names[0]):
            yield "shared parts of the molecules", Tanimoto(on=on)
        letters = set("".join(items.objects[:: 1 + len(items) // 500]))
        for n in (1, 2) if " " in letters else ():
            yield f"shared runs of {counted(n, 'word')}", Normalize(NGram(n, "words", on=on))
        for n in (3, 4, 5, 6, 2):
            yield f"shared runs of {n} letters", Normalize(NGram(n, on=on))
        if len(letters) <= _MOST_LETTERS_TO_MISMATCH:
            yield "runs of 5 letters with one mismatch", Normalize(Mismatch(5, 1, on=on))


def _family(points: Points) -> Iterator[Named]:
    columns = [(feature.name, feature.items) for feature in points.features if feature.items]
    for name, items in columns:
        on = (name,) if len(columns) > 1 else None
        for words, kernel in _members(items, points.select((name,)), on):
            yield f"{words} in “{name}”" if on else words, kernel


def ranked_family(
    problem: SearchProblem, report: Callable[[list[Candidate]], object], most: int | None
) -> list[Candidate]:
    """Each member alone; then the best few with an RBF of the numbers, if there are any."""
    points, variance = problem.points, float(problem.y.var())
    found: list[tuple[Candidate, Kernel]] = []
    pulse = partial(copy_context().run, checkpoint)  # A fit runs under a watcher of its own.

    def attempt(words: str, kernel: Kernel, *added: Kernel) -> None:
        if found and (time.time() > problem.deadline or len(found) == most):
            return
        checkpoint(f"{len(found):,} tried")
        with suppress(KernelvizError):
            size = typical_size(kernel, points)
            start = variance / size * kernel
            start = start + variance * added[0] if added else start
            if candidate := fitted(problem, start, variance / 10, lambda *_: words, pulse):
                found.append((candidate, kernel))
                found.sort(key=lambda each: -each[0].score)
                report([each for each, _ in found])

    for member in _family(points):
        attempt(*member)
    if numbers := points.vectors():
        rbf, best = scales_of(numbers).new_block(RBF), found[:_COMBINED]
        attempt("an RBF of the numbers alone", rbf)
        for candidate, kernel in best:
            attempt(f"{candidate.description}, times an RBF of the numbers", kernel * rbf)
            attempt(f"{candidate.description}, plus an RBF of the numbers", kernel, rbf)
    if not found:
        raise KernelvizError("No kernel could be fitted to these rows.")
    return [candidate for candidate, _ in found]
