"""The table of benchmarks. Run as a module, it measures one side of one of them."""

import json
import os
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from tests.benchmarks import blocks, items, large, launch, peers, tuning, understanding, window


@dataclass(frozen=True)
class Case:
    """Each side returns its seconds, and perhaps a remark."""

    title: str
    ours: Callable
    peer: Callable | None = None
    at_least: float = 0
    at_most: float = 0
    skipped: str = ""
    """Why it cannot run here, if so."""


def refresh(title, data, rows, kernel, at_least):
    sides = (partial(side.refresh, data, rows, kernel) for side in (window, peers))
    return Case(title, *sides, at_least=at_least)


def optimising(title, name):
    sides = (partial(side, name) for side in (tuning.ours, tuning.peer))
    return Case(title, *sides, at_least=3, skipped=tuning.absent())


def loading(side):
    from tests.benchmarks.loading import measure

    return measure()[side]


CASES = {
    "moons": refresh("Refresh: moons, 2,000 rows", "moons", 2000, "rbf", 15),
    "moons-5000": refresh("Refresh: moons, 5,000 rows", "moons", 5000, "rbf", 40),
    "full-rank": refresh("Refresh: 20 random columns, 2,000 rows", "random", 2000, "rbf", 8),
    "matern": refresh("Refresh: Matérn ½, moons, 2,000 rows", "moons", 2000, "matern", 8),
    "matern-20": refresh("Refresh: Matérn ½, 20 columns, 2,000 rows", "random", 2000, "matern", 8),
    "lambda": Case(
        "Moving λ: moons, 2,000 rows",
        window.move_lambda,
        partial(peers.refresh, "moons", 2000, "rbf"),
        30,
    ),
    "best-lambda": Case(
        "Best of 30 λ: moons, 2,000 rows", large.best_lambda, peers.grid_search, 15
    ),
    "best-lambda-20": Case(
        "Best of 30 λ: 20 columns, 2,000 rows",
        partial(large.best_lambda, "random"),
        partial(peers.grid_search, "random"),
        15,
    ),
    "optimise-co2": optimising("Optimise: Mauna Loa, four parts", "mauna_loa"),
    "optimise-concrete": optimising("Optimise: concrete, one σ per column", "concrete"),
    "million": Case("Ridge and KPCA: 1,000,000 × 10, rank 500", large.nystrom, peers.nystrom, 2),
    "growth": Case("The same on 250,000 rows", partial(large.nystrom, 250_000)),
    "pause": Case("Longest pause: exact, 4,000 rows", partial(window.longest_pause, 4000, 20)),
    "pause-million": Case(
        "Longest pause: 1,000,000 rows", partial(window.longest_pause, 10**6, 10)
    ),
    **{
        f"ngram-{kind}": Case(
            f"ngram: 5,000 strings of {title}",
            partial(items.ngram, kind),
            partial(items.count_vectorizer, kind),
            1,
        )
        for kind, title in (("dna", "DNA"), ("text", "text"))
    },
    "wl": Case("wl: 2,000 graphs", items.wl, items.other_wl, 2),
    "launch": Case("Launch to the first full picture", launch.ours, launch.bare, at_most=2),
    "loading": Case("Reading 1,000,000 × 11", partial(loading, 0), partial(loading, 1), at_most=2),
    **{
        f"drag-{rows}": Case(f"A frame while dragging σ: {rows:,} rows", partial(window.drag, rows))
        for rows in (500, 2000, 5000)
    },
    "drag-real": Case(
        "The same on 20,000 rows of California housing",
        partial(window.drag, 20_000, "california", 10),
        skipped=tuning.absent(),
    ),
    "exact-100000": Case("Exact ridge: 100,000 × 10", large.exact),
    **{
        f"gram-{name}": Case(
            f"Gram matrix, 2,000 rows: {name}, against {twin}",
            partial(blocks.ours, name),
            partial(blocks.peer, name),
            1,
            skipped=blocks.absent(name),
        )
        for name, (_, _, twin, _) in blocks.TWINS.items()
    },
    "effects": Case(
        "Effect curves: adult, every column", understanding.curves, skipped=understanding.absent()
    ),
    "understand": Case(
        "The slowest section of Understand: adult",
        understanding.page,
        skipped=understanding.absent(),
    ),
}


def peak_megabytes(of_children):
    if os.name == "nt":
        import psutil

        return psutil.Process().memory_info().peak_wset / 1e6
    import resource

    peak = resource.getrusage(resource.RUSAGE_CHILDREN if of_children else resource.RUSAGE_SELF)
    return peak.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


if __name__ == "__main__":
    name, side = sys.argv[1:]
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=home, XDG_DATA_HOME=home)
        found = getattr(CASES[name], side)()
    seconds, remark = found if isinstance(found, tuple) else (found, "")
    megabytes = peak_megabytes(of_children=name == "launch")
    print(json.dumps({"seconds": seconds, "remark": remark, "megabytes": megabytes}))
