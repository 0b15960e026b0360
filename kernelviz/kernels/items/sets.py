"""Kernels on sets, and on labels."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from kernelviz.kernels.code import Coder
from kernelviz.kernels.formula import Notation
from kernelviz.kernels.items.base import CountingBlock, ItemBlock
from kernelviz.kernels.items.collection import Items
from kernelviz.kernels.items.counts import Counts, Shared, shared_fraction, tallied
from kernelviz.kernels.pairs import Pairs
from kernelviz.kernels.points import Points
from kernelviz.kernels.registry import register


@register
@dataclass(frozen=True)
class Intersection(CountingBlock):
    """How many members two sets share."""

    name = "intersection"
    title = "Intersect"
    glyph = "∩"
    tex = r"\left|$x\cap $z\right|"
    takes = ("sets",)
    lacking = "an empty set"
    source = "return Counter(set(json.loads(item)))"

    def count(self, items: Items) -> Counts:
        known: dict[object, int] = {}
        members = [known.setdefault(m, len(known)) for each in items.objects for m in each]
        owners = np.repeat(np.arange(len(items)), list(map(len, items.objects)))
        matrix = tallied(owners, np.array(members, int), (len(items), len(known)))
        names = list(known)
        return Counts(matrix, lambda feature: str(names[feature]))

    def shared(self, items: Items, first: int, second: int, most: int) -> list[Shared]:
        both = items.objects[first] & items.objects[second]
        return [Shared(member, 1.0) for member in sorted(map(str, both))[:most]]


@register
@dataclass(frozen=True)
class Jaccard(ItemBlock):
    """The members that two sets share, over all that either has. Two empty sets have 1."""

    name = "jaccard"
    title = "Jaccard"
    glyph = "∩/∪"
    tex = r"\frac{\left|$x\cap $z\right|}{\left|$x\cup $z\right|}"
    takes = ("sets",)
    why_valid = "It is the chance that two sets have the same first member, in a random order."
    source = """\
total = np.zeros((len(X), len(Z)))
for x, z in zip(X.T, Z.T):
    A, B = ([set(json.loads(ITEMS[int(number)])) for number in side] for side in (x, z))
    total += [[len(a & b) / len(a | b) if a | b else 1 for b in B] for a in A]
return total"""

    def between(self, items: Items, x: np.ndarray, z: np.ndarray, matched: bool) -> np.ndarray:
        both = Intersection().between(items, x, z, matched)
        sizes = items.kept("sizes", lambda: np.array(list(map(len, items.objects)), float))
        return shared_fraction(both, sizes[x], sizes[z], matched)

    def shared(self, items: Items, first: int, second: int, most: int) -> list[Shared]:
        either = len(items.objects[first] | items.objects[second])
        both = Intersection().shared(items, first, second, most)
        return [Shared(each.name, 1 / either) for each in both]


@register
@dataclass(frozen=True)
class Match(ItemBlock):
    """1 where two rows have the same label, and else 0. With more columns, how many match."""

    name = "match"
    title = "Match"
    glyph = "a=b"
    takes = ("categories", "strings", "numbers")
    why_valid = "It is a dot product of indicators."

    def seen(self, points: Points) -> Points:
        """Unless told, it takes the first of its kinds that there is."""
        found = ([f.name for f in points.features if f.kind == kind] for kind in self.takes)
        names = next(filter(None, found), None)
        return points.select(tuple(names)) if names and not self.on else super().seen(points)

    def values(self, pairs: Pairs) -> np.ndarray:
        def same(name: str) -> np.ndarray:
            x, z = (each.select((name,)).values for each in (pairs.x, pairs.z))
            places = np.arange(1, x.shape[1] + 1)
            return np.equal(*pairs.spread(x @ places, z @ places)).astype(float)

        return reduce(np.add, map(same, pairs.x.names))

    def numpy_code(self, coder: Coder) -> str:
        columns = [coder.points.columns_of(name).tolist() for name in self.seen(coder.points).names]
        body = 'return sum(1.0 * (cdist(X[:, c], Z[:, c], "chebyshev") == 0) for c in columns)'
        return f"{coder.define(self.name, 'X, Z, columns', body)}(X, Z, {columns})"

    def latex(self, notation: Notation) -> str:
        j, over = notation.index(self.on)
        return rf"\sum_{{{over}}}[x_{j}=z_{j}]"
