"""The built-in samples: seeded shapes, and small public data sets."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from numbers import Integral, Real

import numpy as np

from kernelviz.data.from_python import as_column
from kernelviz.data.item_samples import MAKERS
from kernelviz.data.reading import read_table
from kernelviz.data.steps import Scale
from kernelviz.data.table import Column, Table
from kernelviz.data.target import Task
from kernelviz.errors import KernelvizError, suggestion
from kernelviz.resources import resource

MIN_SIZE, MAX_SIZE = 10, 1_000_000
MAX_NOISE = 1.0

_MADE_UP = "Made up, from a seed"


@dataclass(frozen=True)
class Sample:
    """A sample and a good first look at it.

    `kernel` is in prepared units; "" asks for an RBF at the median distance.
    `scale` is None where the usual rule applies.
    """

    title: str
    target: str
    task: Task
    features: tuple[str, ...]
    kernel: str = ""
    scale: Scale | None = None
    credit: str = ""
    generated: bool = False
    default_size: int = 300
    default_noise: float = 0.15


def _plane(title: str, kernel: str, size: int = 300) -> Sample:
    return Sample(
        title, "class", "classification", ("x1", "x2"), kernel, generated=True, default_size=size
    )


def _real(
    title: str,
    target: str,
    features: str,
    rows: int,
    credit: str,
    kernel: str = "",
    task: Task = "classification",
    scale: Scale | None = None,
) -> Sample:
    return Sample(
        title, target, task, tuple(features.split()), kernel, scale, credit, False, rows, 0.0
    )


SAMPLES: dict[str, Sample] = {
    "moons": _plane("Moons", "rbf(sigma=0.5)"),
    "rings": _plane("Rings", "rbf(sigma=0.7)"),
    "xor": _plane("XOR", "poly(degree=2)"),
    "spirals": _plane("Spirals", "rbf(sigma=0.3)", size=400),
    "blobs": _plane("Blobs", "rbf(sigma=1)"),
    "wave": Sample(
        "Noisy wave", "y", "regression", ("x",), "rbf(sigma=1)", generated=True, default_size=200
    ),
    "penguins": _real(
        "Penguins",
        target="species",
        features="bill_length_mm bill_depth_mm flipper_length_mm body_mass_g",
        rows=344,
        credit="Gorman, Williams and Fraser (2014); Palmer Station LTER",
        kernel="rbf(sigma=2)",
    ),
    "iris": _real(
        "Iris",
        target="species",
        features="sepal_length sepal_width petal_length petal_width",
        rows=150,
        credit="R. A. Fisher (1936)",
        kernel="rbf(sigma=2)",
    ),
    "wine": _real(
        "Wine",
        target="cultivar",
        features="alcohol malic_acid ash alcalinity_of_ash magnesium total_phenols flavanoids "
        "nonflavanoid_phenols proanthocyanins color_intensity hue od280_od315 proline",
        rows=178,
        credit="Forina et al.; UCI Machine Learning Repository",
        kernel="rbf(sigma=3)",
    ),
    "digits": _real(
        "Digits",
        target="digit",
        features=" ".join(f"pixel_{row}_{column}" for row in range(8) for column in range(8)),
        rows=1797,
        credit="Alpaydin and Kaynak (1998); UCI Machine Learning Repository",
        kernel="rbf(sigma=25)",
        scale="none",
    ),
    "co2": _real(
        "CO₂ at Mauna Loa",
        target="co2",
        features="year",
        rows=521,
        credit="Keeling and Whorf (2004)",
        kernel="100 * rbf(sigma=10) + 4 * rbf(sigma=90) * periodic(sigma=1.3, period=1)",
        task="regression",
    ),
    "sentences": _real(
        "Sentences",
        target="topic",
        features="length",
        rows=48,
        credit="Written and labelled by a language model; a topic's sentences share few words",
    ),
    "sequences": _real("Strings: DNA", "class", "sequence", 200, _MADE_UP),
    "baskets": _real("Sets: baskets", "class", "basket", 240, _MADE_UP),
    "molecules": _real("Graphs: molecules", "class", "graph", 150, _MADE_UP),
    "distances": _real("A matrix: walking distances", "class", "house", 60, _MADE_UP),
}


def sample_table(key: str, size: int | None = None, noise: float | None = None) -> Table:
    """The sample's table. `size` and `noise`, a standard deviation, apply to generated ones."""
    if key not in SAMPLES:
        raise KernelvizError(f"There is no sample “{key}”. {suggestion(key, SAMPLES, most=20)}")
    sample = SAMPLES[key]
    if not sample.generated:
        return _stored_table(key)
    size = sample.default_size if size is None else size
    noise = sample.default_noise if noise is None else noise
    if not isinstance(size, Integral) or not MIN_SIZE <= size <= MAX_SIZE:
        raise KernelvizError(f"The size must be a whole number from {MIN_SIZE} to {MAX_SIZE:,}.")
    if not isinstance(noise, Real) or not 0 <= noise <= MAX_NOISE:
        raise KernelvizError(f"The noise must be from 0 to {MAX_NOISE:g}.")
    # Separate streams, drawn row by row, keep every point in place when the size changes.
    places = np.random.default_rng(1).random((size, 2))
    jitter = noise * np.random.default_rng(2).standard_normal((size, 2))
    if key == "wave":
        return Table(sample.title, _wave(places[:, 0], jitter[:, 0]))
    return Table(sample.title, _classes(key, places, jitter))


@cache
def _stored_table(key: str) -> Table:
    sample = SAMPLES[key]
    if key in MAKERS:
        return Table(sample.title, MAKERS[key](np.random.default_rng(0), sample.default_size))
    table = read_table(resource("samples", f"{key}.csv"))
    fields = list(table.fields)
    target = table.column(sample.target)
    if sample.task == "classification" and target.kind == "number":
        labels = [target.cell_text(row) for row in range(len(table))]
        fields[fields.index(target)] = as_column(target.name, labels)
    return Table(sample.title, tuple(fields))


def _wave(along: np.ndarray, jitter: np.ndarray) -> tuple[Column, ...]:
    x = 10 * along
    return Column("x", "number", x), Column("y", "number", np.sin(1.5 * x) + 0.15 * x + jitter)


def _classes(key: str, places: np.ndarray, jitter: np.ndarray) -> tuple[Column, ...]:
    shape, levels = _SHAPES[key]
    rows = np.arange(len(places))
    points = shape(rows, places[:, 0], places[:, 1])
    return (
        Column("x1", "number", points.real + jitter[:, 0]),
        Column("x2", "number", points.imag + jitter[:, 1]),
        Column("class", "category", (rows % len(levels)).astype(np.int32), tuple(levels)),
    )


# A shape turns row numbers and two uniform numbers per row into points of the complex plane.
# Classes take turns by row and lie about 1 apart, so that noise means the same in every shape.
_Shape = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def _moons(rows: np.ndarray, along: np.ndarray, _across: np.ndarray) -> np.ndarray:
    arc = np.exp(1j * np.pi * along)
    return np.where(rows % 2, 1 + 0.5j - arc, arc)


def _rings(rows: np.ndarray, along: np.ndarray, _across: np.ndarray) -> np.ndarray:
    return np.where(rows % 2, 1.4, 0.5) * np.exp(2j * np.pi * along)


def _xor(rows: np.ndarray, along: np.ndarray, across: np.ndarray) -> np.ndarray:
    return (0.15 + 1.2 * along + 1j * (0.15 + 1.2 * across)) * 1j ** (rows % 4)


def _spirals(rows: np.ndarray, along: np.ndarray, _across: np.ndarray) -> np.ndarray:
    # The square root spreads points evenly along the arm.
    half_turns = 0.4 + 2.8 * np.sqrt(along)
    return 0.9 * half_turns * np.exp(1j * np.pi * (half_turns + rows % 2))


def _blobs(rows: np.ndarray, along: np.ndarray, across: np.ndarray) -> np.ndarray:
    centres = np.array([-1.0 + 0.7j, 0.6 + 1.0j, 1.1 - 0.5j, -0.4 - 0.8j])
    gaussian = np.sqrt(-2 * np.log1p(-along)) * np.exp(2j * np.pi * across)
    return centres[rows % 4] + 0.25 * gaussian


_SHAPES: dict[str, tuple[_Shape, str]] = {
    "moons": (_moons, "AB"),
    "rings": (_rings, "AB"),
    "xor": (_xor, "AB"),
    "spirals": (_spirals, "AB"),
    "blobs": (_blobs, "ABCD"),
}
