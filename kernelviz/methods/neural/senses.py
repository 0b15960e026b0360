"""One word's vectors in sentences of two meanings, from layer to layer."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.methods import transformer
from kernelviz.methods.transformer import untrained

MOST_SENTENCES = 60


@dataclass(frozen=True, eq=False)
class Tokens:
    word: str
    vectors: np.ndarray
    """Layer × token × width. Layer 0 is the input."""
    tokens: np.ndarray
    sentences: np.ndarray
    senses: np.ndarray
    """1 or 2 for a use of the word, and 0 for any other token."""

    def units(self, layer: int) -> np.ndarray:
        uses = self.vectors[layer, self.senses > 0]
        return uses / np.maximum(np.linalg.norm(uses, axis=1, keepdims=True), 1e-300)

    def places(self, layer: int) -> np.ndarray:
        """The uses by PCA, with the first meaning to the left."""
        units = self.units(layer)
        left, sizes, _ = np.linalg.svd(units - units.mean(axis=0), full_matrices=False)
        is_first = self.senses[self.senses > 0] == 1
        return left[:, :2] * sizes[:2] * np.where(left[is_first, :2].sum(axis=0) > 0, -1, 1)

    def cosines(self, layer: int) -> tuple[float, float]:
        """The mean over pairs of uses with one meaning, and over pairs with two."""
        units, senses = self.units(layer), self.senses[self.senses > 0]
        first, second = np.triu_indices(len(units), 1)
        cosines = (units @ units.T)[first, second]
        is_same = senses[first] == senses[second]
        return float(cosines[is_same].mean()), float(cosines[~is_same].mean())


def tokens_of(meanings: tuple[str, str], word: str, model: str | None) -> Tokens:
    """Each meaning is some sentences with | between them. Without a model, it is untrained."""
    groups = [list(filter(None, map(str.strip, each.split("|")))) for each in meanings]
    texts, word = [*groups[0], *groups[1]], word.strip().lower()
    if len(texts) > MOST_SENTENCES:
        raise KernelvizError(f"This takes {MOST_SENTENCES} sentences, and has {len(texts):,}.")
    read = partial(transformer.token_vectors, model=model) if model else untrained.token_vectors
    first, tokens, owners = read(texts, 0)
    is_word = np.array([token.lower() == word for token in tokens])
    senses = is_word * np.where(owners < len(groups[0]), 1, 2)
    if np.bincount(senses, minlength=3)[1:].min() < 2:
        raise KernelvizError(f"“{word}” must stand twice or more in each line, as one token.")
    layers = range(1, (transformer.layer_count(model) if model else untrained.LAYERS) + 1)
    vectors = np.array([first, *(read(texts, n)[0] for n in layers)])
    return Tokens(word, vectors, np.array(tokens, object), np.array(texts, object)[owners], senses)
