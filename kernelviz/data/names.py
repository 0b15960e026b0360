"""Gives every column a name of its own."""

from collections import Counter
from collections.abc import Callable, Sequence

from kernelviz.errors import listing


def numbered_names(count: int) -> list[str]:
    return [f"x{position}" for position in range(1, count + 1)]


def distinct_names(headings: Sequence[str], note: Callable[[str], None]) -> list[str]:
    """Name an empty heading by its position, and number the repeats: a, a_2, a_3."""
    reserved = set(headings)
    taken: set[str] = set()
    suffixes: Counter[str] = Counter()
    names, unnamed, repeated = [], [], []
    for heading, fallback in zip(headings, numbered_names(len(headings)), strict=True):
        name = stem = heading or fallback
        while name in taken or (name != heading and name in reserved):
            suffixes[stem] += 1
            name = f"{stem}_{suffixes[stem] + 1}"
        taken.add(name)
        names.append(name)
        if not heading:
            unnamed.append(f"“{name}”")
        elif name != heading:
            repeated.append(f"“{name}”")
    if unnamed:
        note(f"Columns without a heading were given names: {listing(unnamed)}.")
    if repeated:
        note(f"Repeated headings were numbered: {listing(repeated)}.")
    return names
