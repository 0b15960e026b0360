"""Points out labels that differ only in case or spaces, and merges them on request."""

from collections import defaultdict

import numpy as np
import polars as pl

from kernelviz.data.reading.columns.labels import label_column
from kernelviz.data.reading.context import Remark, quoted
from kernelviz.data.table import Column
from kernelviz.errors import listing

_MOST_LEVELS_TO_CHECK = 50_000


def offer_merge(column: Column) -> list[Remark]:
    if not 1 < len(column.levels) <= _MOST_LEVELS_TO_CHECK or not (groups := _groups(column)):
        return []
    text = f"some labels differ only in case or spaces: {_examples(column, groups)}"
    return [Remark(text, "Merge them", "merge_labels", True)]


def merge_labels(
    column: Column, spellings: list[str], keep_kind: bool
) -> tuple[Column, list[Remark]]:
    """Each group takes the spelling given for it, or else its commonest."""
    keys = _keys(list(column.levels))
    counts = np.bincount(column.values[~column.missing], minlength=len(keys))
    chosen = dict(zip(_keys(spellings), spellings, strict=True))
    for position in np.argsort(-counts, kind="stable"):
        chosen.setdefault(keys[position], column.levels[position])
    levels = {key: position for position, key in enumerate(dict.fromkeys(keys))}
    codes = np.array([*(levels[key] for key in keys), -1], np.int32)[column.values]
    names = [chosen[key] for key in levels]
    merged = label_column(column.name, names, codes, column.kind if keep_kind else None)
    if not (groups := _groups(column)):
        return merged, []
    text = f"merged labels that differ only in case or spaces: {_examples(column, groups)}"
    return merged, [Remark(text, "Keep them apart", "merge_labels", False)]


def _keys(labels: list[str]) -> list[str]:
    return (
        pl.Series(labels, dtype=pl.String).str.to_lowercase().str.replace_all(r"\s", "").to_list()
    )


def _groups(column: Column) -> list[list[int]]:
    groups = defaultdict(list)
    for position, key in enumerate(_keys(list(column.levels))):
        groups[key].append(position)
    return [group for group in groups.values() if len(group) > 1]


def _examples(column: Column, groups: list[list[int]]) -> str:
    def shown(label: str) -> str:
        return f"“{label}”" if len(label) <= 30 and label.isprintable() else quoted(label)

    return listing(
        (" / ".join(shown(column.levels[at]) for at in group[:4]) for group in groups), 3
    )
