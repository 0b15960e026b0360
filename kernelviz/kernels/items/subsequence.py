"""The gap-weighted subsequence kernel of Lodhi et al. (2002)."""

from dataclasses import dataclass

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels.items.base import CountingBlock
from kernelviz.kernels.items.collection import Items
from kernelviz.kernels.items.counts import MOST_ENTRIES, Counts, Shared
from kernelviz.kernels.items.strings import LENGTH, Spelling, spelled
from kernelviz.kernels.parameters import Parameter, parameter
from kernelviz.kernels.registry import register
from kernelviz.parallel import spans
from kernelviz.progress import checkpoint

MOST_PAIRED, LONGEST_PAIRED = 5000, 2000

_DECAY = Parameter("λ", r"\lambda", "The weight of each letter spanned", 0.05, 1, positive=True)
_MOST_FEATURES, _BATCH_CELLS = 70_000, 2**17


@register
@dataclass(frozen=True)
class Subsequence(CountingBlock):
    """Counts the shared subsequences of n letters, which may have gaps, each by λ to its span."""

    name = "subsequence"
    title = "Subseq."
    glyph = "a_c"
    tex = r"\sum_{|u|=$n}\ \sum_{$x[I]=$z[J]=u}$decay^{\ell(I)+\ell(J)}"
    takes = ("strings",)
    lacking = "a string shorter than n"
    why_valid = CountingBlock.why_valid
    numpy_code = CountingBlock.numpy_code
    source = """\
ending = [Counter({"": 1.0}), *(Counter() for _ in range(n))]  # by their length
for letter in item:
    for k in range(n, 0, -1):
        if k < n:
            ending[k] = Counter({u: decay * w for u, w in ending[k].items()})
        ending[k].update({u + letter: decay * w for u, w in ending[k - 1].items()})
return ending[n]"""

    n: float = parameter(2.0, LENGTH)
    decay: float = parameter(0.5, _DECAY)

    def _spelling(self, items: Items) -> Spelling:
        return items.kept("spelling", lambda: Spelling.of(items))

    def _is_countable(self, items: Items) -> bool:
        """With few letters every possible subsequence has a column. Otherwise it goes by pairs."""
        features = len(self._spelling(items).alphabet) ** int(self.n)
        return features <= min(_MOST_FEATURES, MOST_ENTRIES // len(items))

    def count(self, items: Items) -> Counts:
        n, spelling = int(self.n), self._spelling(items)
        size, starts = len(spelling.alphabet), spelling.starts
        # For each length: the subsequences so far, each by λ to the letters since it began.
        begun = [
            np.ones((len(items), 1)),
            *(np.zeros((len(items), size**k)) for k in range(1, n + 1)),
        ]
        for step in range(longest := spelling.lengths.max()):
            checkpoint("Counting subsequences", step / longest)
            rows = np.flatnonzero(spelling.lengths > step)
            letters = spelling.letters[starts[rows] + step]
            for k in range(n, 0, -1):
                if k < n:
                    begun[k] *= self.decay
                begun[k].reshape(len(items), size, -1)[rows, letters] += (
                    self.decay * begun[k - 1][rows]
                )
        backwards = spelled(spelling.alphabet, n)
        return Counts(begun[n], lambda feature: backwards(feature)[::-1])

    def between(self, items: Items, x: np.ndarray, z: np.ndarray, matched: bool) -> np.ndarray:
        if self._is_countable(items):
            return super().between(items, x, z, matched)
        spelling = self._spelling(items)
        if len(items) > MOST_PAIRED or spelling.lengths.max() > LONGEST_PAIRED:
            raise KernelvizError(
                f"With this n and {len(spelling.alphabet):,} letters, subsequence compares pair by"
                f" pair, for up to {MOST_PAIRED:,} strings of {LONGEST_PAIRED:,} letters. Lower n,"
                " or use ngram."
            )
        shape = len(items), len(items)
        values, is_known = items.kept(
            self.settings, lambda: (np.zeros(shape), np.zeros(shape, bool))
        )
        x, z = (x, z) if matched else (x[:, None], z)
        first, second = np.minimum(x, z), np.maximum(x, z)
        unknown = np.unique((first * len(items) + second)[~is_known[first, second]])
        a, b = np.divmod(unknown, len(items))
        order = np.lexsort((spelling.lengths[b], spelling.lengths[a] // 8))  # Less padding.
        for some in spans(len(a), 1 + _BATCH_CELLS // (1 + int(np.mean(spelling.lengths**2)))):
            checkpoint("Comparing subsequences", some.start / len(a))
            pairs = a[order[some]], b[order[some]]
            values[pairs] = self._paired(spelling, *pairs)
            is_known[pairs] = True
        return values[first, second]

    def _paired(self, spelling: Spelling, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The dynamic programme, for a batch of pairs at once."""
        from scipy.signal import lfilter

        def padded(rows: np.ndarray, filler: int) -> np.ndarray:
            lengths = spelling.lengths[rows, None]
            along = np.arange(spelling.lengths[rows].max() + 1)
            at = np.minimum(spelling.starts[rows, None] + along, len(spelling.letters) - 1)
            return np.where(along < lengths, spelling.letters[at], filler)

        matches = padded(a, -1)[:, :, None] == padded(b, -2)[:, None]
        ending = matches * self.decay**2
        for _ in range(int(self.n) - 1):
            for axis in (1, 2):
                ending = lfilter([0, self.decay], [1, -self.decay], ending, axis)
            ending *= matches
        return ending.sum(axis=(1, 2))

    def shared(self, items: Items, first: int, second: int, most: int) -> list[Shared]:
        pair = Items("strings", (items.objects[first], items.objects[second]))
        if not self._is_countable(pair):
            raise KernelvizError("These strings have too many subsequences of this length to list.")
        return super().shared(pair, 0, 1, most)
