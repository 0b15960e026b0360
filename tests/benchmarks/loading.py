"""Times the reading of a million rows of 11 numbers: python -m tests.benchmarks.loading"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from kernelviz.data.reading import read_table

_RUNS = 5


def measure() -> tuple[float, float]:
    """Our seconds and those of polars alone, each the best of a few runs taken in turn."""
    random = np.random.default_rng(0)
    frame = pl.DataFrame(random.normal(size=(1_000_000, 10)).round(6))
    frame = frame.with_columns(label=random.integers(0, 100, frame.height))
    seconds = {read_table: [], pl.read_csv: []}
    with TemporaryDirectory() as folder:
        path = Path(folder) / "numbers.csv"
        frame.write_csv(path)
        for _ in range(_RUNS):
            for read, times in seconds.items():
                start = time.perf_counter()
                rows = len(read(path))
                times.append(time.perf_counter() - start)
                assert rows == frame.height
    return min(seconds[read_table]), min(seconds[pl.read_csv])


if __name__ == "__main__":
    ours, theirs = measure()
    print(f"kernelviz {ours:.2f} s, polars {theirs:.2f} s, ratio {ours / theirs:.2f}")
