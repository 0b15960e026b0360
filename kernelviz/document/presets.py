"""Ready-made kernels, with their scales taken from the data."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from kernelviz.data.items import feature_kind
from kernelviz.data.preparation import Dataset, prepare
from kernelviz.document import edits
from kernelviz.document.document import Document
from kernelviz.document.guessing import with_guesses
from kernelviz.document.item_columns import with_columns_for
from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.block import VECTORS, Block
from kernelviz.kernels.dot_product import Linear, Polynomial
from kernelviz.kernels.groups import Sum
from kernelviz.kernels.items.base import ItemBlock
from kernelviz.kernels.items.matrices import MatrixBlock
from kernelviz.kernels.parameters import rounded
from kernelviz.kernels.periodogram import strongest_period
from kernelviz.kernels.stationary import RBF, Matern, Periodic, RationalQuadratic
from kernelviz.kernels.text import parse
from kernelviz.kernels.tree import Path, points_at
from kernelviz.kernels.wrappers import Normalize
from kernelviz.methods.tuning.guesses import first_kernel
from kernelviz.methods.tuning.scales import Scales, scales_of

Preset = Callable[[Dataset, Scales], Kernel]

_STARTING_ROWS = 1000


def _rbf(scales: Scales, times: float) -> Kernel:
    return RBF(rounded(times * scales.median_distance))


def _series(data: Dataset) -> tuple[tuple[str, ...] | None, float, float]:
    """The column that time runs along, its span, and its strongest period."""
    if not data.axes:
        raise KernelvizError("Trend + seasons needs a numeric feature or a date to run along.")
    dates = (name for name in data.axes if data.table.column(name).kind == "date")
    name = next(dates, next(iter(data.axes)))
    time = data.points.select((name,)).values[:, 0]
    span = float(np.ptp(time)) or 1.0
    period = span / 4
    if data.target is not None and data.target.classes is None:
        period = strongest_period(time, data.target.values)
    return (name,) if len(data.points.features) > 1 else None, span, rounded(period, 3)


def _trend_and_seasons(data: Dataset, scales: Scales) -> Kernel:
    on, span, period = _series(data)
    return _rbf(scales, 1) + 0.1 * (RBF(rounded(span), on=on) * Periodic(period=period, on=on))


def _four_parts(data: Dataset, _: Scales) -> Kernel:
    on, span, period = _series(data)
    size = (float(np.var(data.target.values)) or 1.0) if data.target else 1.0
    trend, slow = (RBF(rounded(times * span), on=on) for times in (1, 2))
    return Sum(
        (
            rounded(10 * size) * trend,
            rounded(size / 50) * slow * Periodic(period=period, on=on),
            rounded(size / 500) * RationalQuadratic(period, on=on),
            rounded(size / 5000) * RBF(rounded(period / 8), on=on),
        )
    )


PRESETS: dict[str, Preset] = {
    "RBF at the median distance": lambda _, scales: _rbf(scales, 1),
    "Linear": lambda _, scales: scales.new_block(Linear),
    "Cubic polynomial": lambda _, scales: scales.new_block(Polynomial).with_value("degree", 3),
    "RBFs at three scales": lambda _, scales: Sum(
        (_rbf(scales, 1.5), 0.3 * _rbf(scales, 0.4), 0.1 * _rbf(scales, 0.1))
    ),
    "Linear × RBF": lambda _, scales: scales.new_block(Linear) * _rbf(scales, 1),
    "Trend + seasons": _trend_and_seasons,
    "Trend + seasons + medium and short wiggles": _four_parts,
    "Rough: Matérn ½": lambda _, scales: scales.new_block(Matern).with_value("nu", 0.5),
    "Cosine similarity": lambda _, scales: Normalize(Linear()),
    "Invalid: a difference of RBFs": lambda _, scales: _rbf(scales, 1) - 0.5 * _rbf(scales, 0.3),
}


_FOR_ITEMS = {
    "strings": {
        "Shared runs of 3 letters": "normalize(ngram(n=3))",
        "Shared words": 'normalize(ngram(n=1, unit="words"))',
        "Runs of 2, 4 and 6 letters": (
            "normalize(ngram(n=2)) + normalize(ngram(n=4)) + normalize(ngram(n=6))"
        ),
        "Runs with one mismatch": "normalize(mismatch(n=5, m=1))",
    },
    "sets": {"Jaccard": "jaccard()", "Cosine of sets": "normalize(intersection())"},
    "graphs": {
        "Shared subtrees": "normalize(wl())",
        "Subtrees + paths": "normalize(wl()) + normalize(shortest_path())",
    },
}


def _kinds(document: Document) -> set[str]:
    return {feature_kind(document.table.column(name)) for name in document.preparation.features}


def presets_for(document: Document) -> dict[str, Preset]:
    kinds = _kinds(document)
    if kinds <= set(VECTORS):
        return PRESETS
    found: dict[str, Preset] = {"The first guess": lambda data, _: first_kernel(data.points)}
    for name, text in (each for kind in sorted(kinds) for each in _FOR_ITEMS.get(kind, {}).items()):
        found[name] = lambda *_, text=text: parse(text)
    return found if kinds.isdisjoint(VECTORS) else found | PRESETS


def apply_preset(document: Document, name: str) -> Document:
    preset = presets_for(document).get(name)
    if preset is None:
        raise KernelvizError(f"The preset “{name}” does not suit the columns that are now in use.")
    data = prepare(document.table, document.preparation).sample(2000)
    document = edits.set_kernel(document, preset(data, scales_of(data.points)))
    return with_guesses(replace(document, guessed=document.guessed - {"kernel"}))


def needs_own_scales(document: Document, kind: type[Kernel]) -> bool:
    """Whether the present features say nothing of the sizes that a new block will meet."""
    if not issubclass(kind, Block) or kind.takes_any_numbers:
        return False
    is_new = _kinds(document).isdisjoint(kind.takes) and not issubclass(kind, ItemBlock)
    return issubclass(kind, MatrixBlock) or is_new


def fitted_block(document: Document, kind: type[Kernel]) -> Kernel:
    """With sizes from its own columns, which may have yet to come into the features."""
    block = kind()
    assert isinstance(block, Block)
    document = edits.set_kernel(document, block)
    try:
        own = block.seen(prepare(document.table, document.preparation).sample(2000).points)
    except KernelvizError:
        return block  # Its card will say what is wrong.
    return scales_of(own).new_block(kind)


def started_block(document: Document, path: Path, block: Kernel) -> Kernel:
    """With first values from the rows and the target, as the card at `path` receives them."""
    try:
        prepared = with_columns_for(document, block)
        data = prepare(prepared.table, prepared.preparation).sample(_STARTING_ROWS)
        y = data.target.values if data.target and data.target.classes is None else None
        with np.errstate(all="ignore"):
            return block.started_on(points_at(document.kernel, path, data.points), y)
    except KernelvizError:
        return block  # Its card will say what is wrong.
