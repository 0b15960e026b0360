"""Seeded N-way, K-shot episodes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.methods.neural.attention import softmax
from kernelviz.methods.theory.suiting import UnsuitedData
from kernelviz.progress import checkpoint

EPISODES = 150
LEARNERS = ("kernel ridge", "prototypes", "attention")

_SHOTS, _QUERIES = (1, 2, 3, 5, 8, 12, 20), 3
_RIDGE, _SHARPNESS = 0.05, 10.0


@dataclass(frozen=True, eq=False)
class FewShot:
    ways: int
    classes: int
    """How many have enough rows to take part."""
    shots: tuple[int, ...]
    accuracy: np.ndarray
    """Learner × shots."""
    interval: np.ndarray
    """Half the width of a 95% interval over the episodes, for these rows."""


def few_shot(matrix: np.ndarray, features: np.ndarray, classes: np.ndarray, ways: int) -> FewShot:
    """Ridge uses `matrix`; prototypes use distances, and attention cosines, of `features`."""
    members = [np.flatnonzero(classes == each) for each in np.unique(classes)]
    members = [rows for rows in members if len(rows) > _QUERIES + 1]
    if len(members) < 2:
        raise UnsuitedData(
            f"Episodes need two classes with {_QUERIES + 2} rows or more each.", "sentences"
        )
    ways, centred = min(ways, len(members)), features - features.mean(axis=0)
    shots = tuple(count for count in _SHOTS if count + _QUERIES <= min(map(len, members)))
    dots, rng = centred @ centred.T, np.random.default_rng(0)
    lengths = np.sqrt(dots.diagonal()) + 1e-300
    lam = _RIDGE * (np.abs(matrix.diagonal()).mean() or 1.0)
    right = np.empty((EPISODES, len(LEARNERS), len(shots)))
    for episode in range(EPISODES):
        checkpoint("Episodes", episode / EPISODES)
        chosen = [members[each] for each in rng.permutation(len(members))[:ways]]
        drawn = np.array([rng.permutation(rows)[: _QUERIES + shots[-1]] for rows in chosen])
        asked = drawn[:, :_QUERIES].ravel()
        answers = np.repeat(range(ways), _QUERIES)
        for place, count in enumerate(shots):
            known = drawn[:, _QUERIES:][:, :count].ravel()
            labels = np.repeat(np.eye(ways), count, axis=0)
            own, cross = np.ix_(known, known), np.ix_(asked, known)
            alpha = np.linalg.solve(matrix[own] + lam * np.eye(len(known)), labels - 1 / ways)
            prototype_squares = np.diag(labels.T @ dots[own] @ labels) / count**2
            by_prototypes = 2 * dots[cross] @ labels / count - prototype_squares
            cosines = dots[cross] / lengths[asked, None] / lengths[known]
            scores = matrix[cross] @ alpha, by_prototypes, softmax(_SHARPNESS * cosines) @ labels
            right[episode, :, place] = [np.mean(each.argmax(axis=1) == answers) for each in scores]
    return FewShot(
        ways,
        len(members),
        shots,
        right.mean(axis=0),
        1.96 * right.std(axis=0, ddof=1) / EPISODES**0.5,
    )


def tf_idf(texts: Sequence[str]) -> np.ndarray:
    """TF–IDF of the words, with rows of length one."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    if not any(re.search(r"\w", text) for text in texts):
        raise KernelvizError("These texts have no words.")
    return TfidfVectorizer(token_pattern=r"\w+", max_features=3000).fit_transform(texts).toarray()
