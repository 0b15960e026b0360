"""Tells strings, molecules, sets, series and graphs from plain labels, by how the text looks."""

from typing import Literal

from kernelviz.kernels.inputs import MAX_LEVELS
from kernelviz.kernels.items.collection import ItemKind
from kernelviz.kernels.items.graph import GRAPH_TEXT_START
from kernelviz.kernels.items.molecules import are_smiles
from kernelviz.kernels.items.objects import (
    is_bracketed,
    look_like_lists,
    look_like_series,
    separator_of,
)

_LEAST_LISTS = 5


def role_by_look(name: str, levels: tuple[str, ...]) -> Literal["string", "series"] | None:
    """Settled as a table is read, and kept with it. SMILES are strings, even where they repeat."""
    if are_smiles(levels, name):
        return "string"
    return "series" if look_like_series(levels) else None


def kind_by_look(levels: tuple[str, ...], is_category: bool) -> ItemKind | None:
    if levels[0].startswith(GRAPH_TEXT_START):
        return "graphs"
    if is_category and len(levels) <= MAX_LEVELS:
        # Round brackets and commas are common in plain labels, such as (0, 10].
        are_lists = all(is_bracketed(each) and each[0] != "(" for each in levels) or (
            len(levels) >= _LEAST_LISTS and separator_of(levels) in ";|"
        )
        return "sets" if are_lists and look_like_lists(levels) else None
    return "sets" if look_like_lists(levels) else "strings"
