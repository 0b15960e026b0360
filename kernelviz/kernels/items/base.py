"""What the blocks on items have in common."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from typing import ClassVar

import numpy as np

from kernelviz.errors import KernelvizError, counted, listing
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.block import Block
from kernelviz.kernels.code import Coder
from kernelviz.kernels.items.collection import Items
from kernelviz.kernels.items.counts import Counts, Shared
from kernelviz.kernels.pairs import Pairs
from kernelviz.kernels.parameters import number_text
from kernelviz.kernels.points import Points

_COUNTED_DOT = """\
counts = [count(ITEMS[int(number)]) for number in [*x, *z]]
vectors = DictVectorizer().fit_transform({"": 0, **{repr(k): c[k] for k in c}} for c in counts)
return (vectors[: len(x)] @ vectors[len(x) :].T).toarray()"""


def items_in(column: Points) -> tuple[Items, np.ndarray]:
    """One feature's items, and each point's number among them. A category's are its labels."""
    feature, values = column.features[0], column.values
    if feature.items is None:
        if (unseen := values.max(axis=1) != 1).any():
            raise KernelvizError(
                f"“{feature.name}” is read as a category, and row"
                f" {column.row_number(int(unseen.argmax()))} has none of its labels. Read it as"
                " text, in the import settings."
            )
        return _labels_as_items(feature.levels), values.argmax(axis=1)
    numbers = values[:, 0].astype(int)
    is_item = (numbers == values[:, 0]) & (numbers >= 0) & (numbers < len(feature.items))
    if not is_item.all():
        raise KernelvizError(f"“{feature.name}” holds {feature.kind}, with nothing between them.")
    return feature.items, numbers


def item_columns(pairs: Pairs) -> Iterator[tuple[Items, np.ndarray, np.ndarray]]:
    """For each feature, its items and the numbers among them of both sides' points."""
    for name in pairs.x.names:
        (left, x), (right, z) = (items_in(each.select((name,))) for each in (pairs.x, pairs.z))
        # New rows bring the training rows' items with them.
        yield max(left, right, key=len), x, z


@lru_cache(maxsize=8)
def _labels_as_items(levels: tuple[str, ...]) -> Items:
    return Items("strings", levels)


@dataclass(frozen=True)
class ItemBlock(Block, required="between"):
    """On several columns, it is the sum of its values on each."""

    family = "Other data"
    glyph = "a~b"
    tex_frame = "{}"

    def between(self, items: Items, x: np.ndarray, z: np.ndarray, matched: bool) -> np.ndarray:
        """The values for items with these numbers: every x with every z, unless `matched`."""
        raise NotImplementedError

    def shared(self, items: Items, first: int, second: int, most: int) -> list[Shared]:
        """What makes two items alike, with what each thing adds to their value."""
        return []

    def values(self, pairs: Pairs) -> np.ndarray:
        return reduce(np.add, (self.between(*each, pairs.matched) for each in item_columns(pairs)))

    @property
    def settings(self) -> Kernel:
        """All that decides its values on given items."""
        return replace(self, on=None, locks=frozenset())


@dataclass(frozen=True)
class CountingBlock(ItemBlock):
    """The dot product of counted features. Its `source` counts those of one `item`."""

    why_valid = "It is a dot product of counted features."
    lacking: ClassVar[str] = "nothing to count"

    def count(self, items: Items) -> Counts:
        raise NotImplementedError

    def counts(self, items: Items) -> Counts:
        return items.kept(self.settings, lambda: self.count(items))

    def between(self, items: Items, x: np.ndarray, z: np.ndarray, matched: bool) -> np.ndarray:
        return self.counts(items).dot(x, z, matched)

    def shared(self, items: Items, first: int, second: int, most: int) -> list[Shared]:
        return self.counts(items).shared(first, second, most)

    def notes(self, points: Points) -> Iterator[str]:
        if empty := np.flatnonzero(self.evaluate(Pairs.diagonal(points)) == 0).tolist():
            rows = f"{counted(len(empty), 'row')} ({listing(map(points.row_number, empty))})"
            yield f"{self.name} finds {self.lacking} in {rows}, and gives 0 there."

    def counting_source(self, items: Items) -> str:
        return self.source

    def numpy_code(self, coder: Coder) -> str:
        coder.define("counted_dot", "count, x, z", _COUNTED_DOT)
        own, terms = self.seen(coder.points), []
        for name in own.names:
            items = items_in(own.select((name,)))[0]
            columns = coder.points.columns_of(name).tolist()
            values = "".join(
                f"{each} = {number_text(getattr(self, each))}\n" for each in self.parameters()
            )
            count = coder.define_another(self.name, "item", values + self.counting_source(items))
            if own.select((name,)).features[0].levels:
                labels = f"numbered({list(items.objects)!r})"
                x, z = (f"{labels}[{side}[:, {columns}].argmax(axis=1)]" for side in "XZ")
            else:
                x, z = (f"{side}[:, {columns[0]}]" for side in "XZ")
            terms.append(f"counted_dot({count}, {x}, {z})")
        return terms[0] if len(terms) == 1 else f"({' + '.join(terms)})"
