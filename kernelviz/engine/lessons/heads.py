"""Where an attention head's queries and keys come from: the rows, a file, or a transformer."""

from pathlib import Path

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.data.reading import read_table
from kernelviz.data.table import Table
from kernelviz.document.document import Document, Option
from kernelviz.engine.lessons import theory
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.errors import KernelvizError
from kernelviz.kernels.inputs import as_points
from kernelviz.kernels.points import Points
from kernelviz.methods import transformer
from kernelviz.methods.neural.attention import Head
from kernelviz.methods.theory.trick import two_sides

SOURCE = Option("attention.source", "rows", ("rows", "file", "transformer"))
FILE = Option("attention.file", (), tuple)
"""The width, then each position's query and key."""
MODEL = Option("transformer.model", transformer.DEFAULT_MODEL, str)
TEXT = Option("transformer.text", "The boat drifted to the bank because it had no oars.", str)
LAYER, HEAD = Option("transformer.layer", 0, range(96)), Option("transformer.head", 0, range(96))

_ROWS, _MOST_CELLS = 96, 70_000


def readiness(document: Document) -> tuple[str, bool]:
    """Both go into a request, so that a refusal is forgotten once the model has come."""
    return document.option(MODEL), transformer.is_ready(document.option(MODEL))


def attention(plan: Plan) -> Request[transformer.Attention]:
    return Request(_attention, plan.document.option(TEXT), *readiness(plan.document))


def _attention(text: str, model: str, _: bool) -> transformer.Attention:
    return transformer.attention_of(text, model)


def head(plan: Plan, source: str | None = None) -> Request[Head]:
    option, source = plan.document.option, source or plan.document.option(SOURCE)
    if source == "transformer":
        return Request(_of_transformer, attention(plan), option(LAYER), option(HEAD))
    if source == "file":
        return Request(_of_numbers, option(FILE))
    return Request(_of_rows, theory.ordered_rows(plan, _ROWS), plan.all_data)


def _of_rows(points: Points, data: Dataset) -> Head:
    points.require_vectors("Attention between the rows")
    caption = f"Q and K are {len(points)} of the {len(data):,} rows, and V is their "
    if (target := data.target) is None:
        return Head(points, points, points.values, caption + "features.")
    y = target.values if target.classes is None else two_sides(target)[0]
    return Head(
        points,
        points,
        y[np.searchsorted(data.rows, np.asarray(points.source_rows)), None],
        caption + "target.",
    )


def _of_transformer(found: transformer.Attention, layer: int, place: int) -> Head:
    layer, place = min(layer, len(found.queries) - 1), min(place, len(found.queries[0]) - 1)
    queries, keys = (as_points(each[layer][place]) for each in (found.queries, found.keys))
    return Head(
        queries, keys, keys.values, f"Layer {layer + 1}, head {place + 1}; the keys stand in for V."
    )


def _of_numbers(flat: tuple[float, ...]) -> Head:
    width = int(flat[0]) if flat else 0
    if width < 1 or (len(flat) - 1) % (2 * width):
        raise KernelvizError("Open a file of Q and K first, from the Attention section.")
    queries, keys = map(as_points, np.reshape(flat[1:], (-1, 2, width)).swapaxes(0, 1))
    return Head(queries, keys, keys.values, "Q and K are from a file; the keys stand in for V.")


def numbers_in(path: Path) -> tuple[float, ...]:
    """From sheets or arrays named Q and K, or else columns whose names start with q and k."""

    def matrix(table: Table, letter: str) -> np.ndarray:
        sheets = [
            name for name in (table.origin.sheets if table.origin else ()) if name.lower() == letter
        ]
        part = read_table(path, sheet=sheets[0]) if sheets else table
        chosen = [
            c
            for c in part.fields
            if c.kind == "number" and (sheets or c.name.lower().startswith(letter))
        ]
        return np.array([column.values for column in chosen]).T

    table = read_table(path)
    queries, keys = matrix(table, "q"), matrix(table, "k")
    if (
        queries.shape != keys.shape
        or not queries.size
        or not (np.abs([queries, keys]) < 1e50).all()
    ):
        raise KernelvizError(
            f"“{path.name}” needs Q and K of one shape, with no gaps: arrays or sheets of those"
            " names, or columns q1, q2, … and k1, k2, …"
        )
    if 2 * queries.size > _MOST_CELLS or len(queries) > 1024:
        raise KernelvizError(f"Q and K may have 1,024 rows, and {_MOST_CELLS:,} numbers together.")
    return (float(queries.shape[1]), *np.stack([queries, keys], axis=1).ravel().tolist())
