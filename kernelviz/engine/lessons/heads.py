"""Where an attention head's queries and keys come from: the rows, a file, or a transformer."""

from dataclasses import replace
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
from kernelviz.methods.transformer import untrained

SOURCE = Option("attention.source", "rows", ("rows", "file", "transformer"))
FILE = Option("attention.file", (), tuple)
"""The width, then each position's query and key."""
MODEL = Option("transformer.model", transformer.DEFAULT_MODEL, str)
TEXT = Option("transformer.text", "The boat drifted to the bank because it had no oars.", str)
LAYER, HEAD = Option("transformer.layer", 0, range(96)), Option("transformer.head", 0, range(96))
VALUES = Option("attention.values", (), tuple)
"""From the same file, if it has them: each position's value."""
TEMPERATURE, CAUSAL = Option("attention.temperature", 1.0, float), Option("attention.causal", False)

_ROWS, _MOST_CELLS = 16, 70_000


def readiness(document: Document) -> tuple[str, bool]:
    """Both go into a request, so that a refusal is forgotten once the model has come."""
    return document.option(MODEL), transformer.is_ready(document.option(MODEL))


def model_in_use(document: Document) -> str | None:
    """None until the usual model is downloaded: an untrained one then stands in."""
    model, is_ready = readiness(document)
    return model if is_ready or model != transformer.DEFAULT_MODEL else None


def attention(plan: Plan) -> Request[transformer.Attention]:
    if model_in_use(plan.document) is None:
        return Request(untrained.attention_of, plan.document.option(TEXT))
    return Request(_attention, plan.document.option(TEXT), *readiness(plan.document))


def _attention(text: str, model: str, _: bool) -> transformer.Attention:
    return transformer.attention_of(text, model)


def plain_head(plan: Plan, source: str | None = None, rows: int = _ROWS) -> Request[Head]:
    """At temperature 1, and without a mask."""
    option, source = plan.document.option, source or plan.document.option(SOURCE)
    if source == "transformer":
        return Request(_of_transformer, attention(plan), option(LAYER), option(HEAD))
    if source == "file":
        return Request(_of_numbers, option(FILE), option(VALUES))
    return Request(_of_rows, theory.ordered_rows(plan, rows), plan.all_data)


def head(plan: Plan, source: str | None = None) -> Request[Head]:
    temperature = float(np.clip(plan.document.option(TEMPERATURE), 1e-3, 1e3))
    return Request(_adjusted, plain_head(plan, source), temperature, plan.document.option(CAUSAL))


def _adjusted(head: Head, temperature: float, is_causal: bool) -> Head:
    changes = [f"Temperature {temperature:g}."] * (temperature != 1) + ["Causal mask."] * is_causal
    caption = " ".join([head.caption, *changes])
    return replace(head, caption=caption, temperature=temperature, is_causal=is_causal)


def _of_rows(points: Points, data: Dataset) -> Head:
    points.require_vectors("Attention between the rows")
    caption = f"Q and K are {len(points)} of the {len(data):,} rows, and V is their "
    rows = np.asarray(points.source_rows)
    tokens = tuple(f"row {row + 1}" for row in rows)
    if (target := data.target) is None:
        return Head(points, points, points.values, caption + "features.", tokens)
    y = target.values if target.classes is None else two_sides(target)[0]
    return Head(
        points, points, y[np.searchsorted(data.rows, rows), None], caption + "target.", tokens
    )


def chosen_head(found: transformer.Attention, layer: int, place: int) -> tuple[int, int]:
    """Within what this model has."""
    return min(layer, len(found.queries) - 1), min(place, len(found.queries[0]) - 1)


def _of_transformer(found: transformer.Attention, layer: int, place: int) -> Head:
    at = chosen_head(found, layer, place)
    queries, keys = (as_points(each[at]) for each in (found.queries, found.keys))
    values = keys.values if found.values is None else found.values[at]
    caption = f"Layer {at[0] + 1}, head {at[1] + 1}."
    caption += " This model hides its V, so the keys stand in." * (found.values is None)
    return Head(queries, keys, values, caption, tuple(found.tokens))


def _of_numbers(flat: tuple[float, ...], given: tuple[float, ...]) -> Head:
    width = int(flat[0]) if len(flat) > 1 else 0
    if width < 1 or (len(flat) - 1) % (2 * width):
        raise KernelvizError("Open a file of Q and K first, from the Attention section.")
    queries, keys = map(as_points, np.reshape(flat[1:], (-1, 2, width)).swapaxes(0, 1))
    tokens = tuple(str(place + 1) for place in range(len(keys)))
    if given and not len(given) % len(keys):
        values = np.reshape(given, (len(keys), -1))
        return Head(queries, keys, values, "Q, K and V are from a file.", tokens)
    return Head(queries, keys, keys.values, "The file has no V, so the keys stand in.", tokens)


def numbers_in(path: Path) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """`FILE` and `VALUES`: from sheets or arrays named Q, K and V, or columns that start so."""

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
    queries, keys, values = (matrix(table, letter) for letter in "qkv")
    if (
        queries.shape != keys.shape
        or not queries.size
        or not (np.abs([queries, keys]) < 1e50).all()
    ):
        raise KernelvizError(
            f"“{path.name}” needs Q and K of one shape, with no gaps: arrays or sheets of those"
            " names, or columns q1, q2, … and k1, k2, …"
        )
    if values.size and (len(values) != len(keys) or not (np.abs(values) < 1e50).all()):
        raise KernelvizError(f"V in “{path.name}” needs a row for each key, with no gaps.")
    if max(2 * queries.size, values.size) > _MOST_CELLS or len(queries) > 1024:
        raise KernelvizError(f"Q and K may have 1,024 rows, and {_MOST_CELLS:,} numbers together.")
    flat = (float(queries.shape[1]), *np.stack([queries, keys], axis=1).ravel().tolist())
    return flat, tuple(values.ravel().tolist())
