"""Kernels that count the substrings of strings, exactly or with mismatches."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import comb
from typing import Any

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels.failures import FieldError
from kernelviz.kernels.items.base import CountingBlock
from kernelviz.kernels.items.collection import Items
from kernelviz.kernels.items.counts import Counts, require_room, tallied
from kernelviz.kernels.parameters import Parameter, parameter
from kernelviz.kernels.registry import register
from kernelviz.progress import checkpoint

UNITS = ("characters", "words")
LENGTH = Parameter(
    "n", "n", "The length of what is compared", 1, 10, log=False, whole=True, most=100
)
_MISMATCHES = Parameter(
    "m", "m", "How many letters may differ", 0, 3, log=False, whole=True, most=10
)

_WORD = re.compile(r"\w+")
_LARGEST_CODE = 2**62


@dataclass(frozen=True, eq=False)
class Spelling:
    """All the strings end to end, as places in an alphabet."""

    letters: np.ndarray
    lengths: np.ndarray
    alphabet: Sequence[str]

    @classmethod
    def of(cls, items: Items, unit: str = "characters") -> "Spelling":
        if unit == "words":
            split = [_WORD.findall(text.lower()) for text in items.objects]
            known: dict[str, int] = {}
            letters = [known.setdefault(word, len(known)) for words in split for word in words]
            return cls(np.array(letters, np.int64), np.array(list(map(len, split))), list(known))
        points = np.frombuffer("".join(items.objects).encode("utf-32-le", "surrogatepass"), "<u4")
        is_used = np.bincount(points, minlength=1) > 0
        alphabet = list(map(chr, np.flatnonzero(is_used)))
        return cls(
            (np.cumsum(is_used) - 1)[points], np.array(list(map(len, items.objects))), alphabet
        )

    @property
    def starts(self) -> np.ndarray:
        return np.cumsum(self.lengths) - self.lengths

    def windows(self, n: int) -> tuple[Any, np.ndarray]:
        """The count of each run of n letters in each string, and where one such run starts."""
        owners = np.repeat(np.arange(len(self.lengths)), self.lengths)
        starts = np.flatnonzero(np.arange(len(owners)) + n <= np.cumsum(self.lengths)[owners])
        codes, size, bound = np.zeros(len(starts), np.int64), len(self.alphabet), 1
        for step in range(n):
            checkpoint("Counting substrings", step / n)
            if bound * size > _LARGEST_CODE:
                codes, bound = np.unique(codes, return_inverse=True)[1], len(codes)
            codes, bound = codes * size + self.letters[starts + step], bound * size
        distinct, features = np.unique(codes, return_inverse=True)
        examples = np.empty(len(distinct), int)
        examples[features] = starts
        return tallied(owners[starts], features, (len(self.lengths), len(distinct))), examples


def spelled(alphabet: Sequence[str], n: int) -> Callable[[int], str]:
    """From a number whose n digits are letters."""
    size = len(alphabet)
    return lambda code: "".join(alphabet[code // size**at % size] for at in reversed(range(n)))


@register
@dataclass(frozen=True)
class NGram(CountingBlock):
    """Counts the runs of n characters, or of n words, that two strings share."""

    name = "ngram"
    title = "N-gram"
    glyph = "abc"
    tex = r"\sum_{|u|=$n}N_u($x)\,N_u($z)"
    takes = ("strings",)
    lacking = "a string shorter than n"

    n: float = parameter(3.0, LENGTH)
    unit: str = field(default="characters", metadata={"choices": UNITS})

    def count(self, items: Items) -> Counts:
        n, spelling = int(self.n), Spelling.of(items, self.unit)
        matrix, examples = spelling.windows(n)

        def name(feature: int) -> str:
            letters = spelling.letters[examples[feature] :][:n]
            joiner = " " if self.unit == "words" else ""
            return joiner.join(spelling.alphabet[at] for at in letters)

        return Counts(matrix, name)

    def counting_source(self, items: Items) -> str:
        split = 'item = tuple(re.findall(r"\\w+", item.lower()))\n' if self.unit == "words" else ""
        return split + "return Counter(item[i : i + n] for i in range(len(item) - n + 1))"


@register
@dataclass(frozen=True)
class Mismatch(CountingBlock):
    """Like ngram, but a run also counts for each that differs from it in m letters or fewer."""

    name = "mismatch"
    title = "Mismatch"
    glyph = "a·c"
    tex = r"\sum_{|u|=$n}N_u^{\le $m}($x)\,N_u^{\le $m}($z)"
    takes = ("strings",)
    lacking = "a string shorter than n"

    n: float = parameter(3.0, LENGTH)
    m: float = parameter(1.0, _MISMATCHES)
    alphabet: str = field(default="", kw_only=True)
    """The letters that the runs are made of; by default, those of the training strings."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.alphabet, str):
            raise FieldError("alphabet", 'takes letters in quotes, such as "acgt".')

    def _letters(self, items: Items) -> list[str]:
        return sorted(set(self.alphabet or "".join(items.objects[: len(items) - items.new])))

    def count(self, items: Items) -> Counts:
        n = int(self.n)
        alphabet = self._letters(items)
        spelling = Spelling.of(items)
        size, (exact, examples) = len(alphabet), spelling.windows(n)
        around = sum(comb(n, d) * max(size - 1, 0) ** d for d in range(int(self.m) + 1))
        require_room(min(exact.nnz * around, len(items) * size**n), "mismatch", "Lower m or n.")
        require_room(len(examples) * around, "mismatch", "Lower m or n.")
        if size**n > _LARGEST_CODE:
            raise KernelvizError(f"n is too large for mismatch on {size:,} letters. Lower it.")
        places = {letter: place for place, letter in enumerate(alphabet)}
        in_alphabet = np.array([places.get(each, -1) for each in spelling.alphabet], int)
        letters = in_alphabet[spelling.letters]
        # Each run grows all its neighbours, a letter at a time.
        runs = np.arange(len(examples))
        codes, spent = np.zeros((2, len(runs)), np.int64)
        for step in range(n):
            checkpoint("Counting mismatches", step / n)
            own, is_free = letters[examples[runs] + step], spent < self.m
            held, free = np.flatnonzero(~is_free & (own >= 0)), np.flatnonzero(is_free)
            parents = np.concatenate([held, np.repeat(free, size)])
            chosen = np.concatenate([own[held], np.tile(np.arange(size), len(free))])
            spent = spent[parents] + (chosen != own[parents])
            runs, codes = runs[parents], codes[parents] * size + chosen
        distinct, features = np.unique(codes, return_inverse=True)
        matrix = exact @ tallied(runs, features, (len(examples), len(distinct)))
        return Counts(matrix, lambda feature: spelled(alphabet, n)(int(distinct[feature])))

    def counting_source(self, items: Items) -> str:
        return f"""\
counts, alphabet = Counter(), {"".join(self._letters(items))!r}
for i in range(len(item) - n + 1):
    near = [("", 0)]
    for own in item[i : i + n]:
        grown = ((u + c, d + (c != own)) for u, d in near for c in alphabet)
        near = [(u, d) for u, d in grown if d <= m]
    counts.update(u for u, _ in near)
return counts"""
