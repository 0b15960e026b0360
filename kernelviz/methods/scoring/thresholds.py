"""Where to cut: a row gets the positive class when its probability is at least the threshold."""

from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import Literal, get_args

import numpy as np

from kernelviz.data.target import Target
from kernelviz.errors import KernelvizError, suggestion
from kernelviz.methods.models.fit import Fit
from kernelviz.methods.scoring.validation import Validated, class_probabilities, class_scores

Rule = Literal["threshold", "recall", "cost"]
RULES: tuple[Rule, ...] = get_args(Rule)

_Z_95 = 1.959964


@dataclass(frozen=True)
class Cutoff:
    """How the threshold is chosen. A recall or a cost is kept, so the threshold follows the fit."""

    rule: Rule = "threshold"
    value: float = 0.5
    """The threshold, the least recall, or how many false alarms cost as much as one miss."""
    positive: str | None = None
    """None is the rarest class."""

    def __post_init__(self) -> None:
        if not isinstance(self.value, Real):
            raise KernelvizError(f"A {self.rule} must be a number, not {self.value!r}.")
        if self.rule == "cost" and not 1e-6 <= self.value <= 1e6:
            raise KernelvizError("The cost of a miss must be from 1e-6 to 1e6 false alarms.")
        if self.rule != "cost" and not 0 < self.value <= 1:
            raise KernelvizError(f"A {self.rule} must be above 0 and at most 1, such as 0.8.")

    def __str__(self) -> str:
        if self.rule == "cost":
            return f"for the least cost, with a miss worth {self.value:g} false alarms"
        return f"for {100 * self.value:.4g}% recall" if self.rule == "recall" else "as set"


@dataclass(frozen=True)
class Outcome:
    found: int
    missed: int
    false_alarms: int
    cleared: int

    @property
    def recall(self) -> float:
        return self.found / (self.found + self.missed) if self.found + self.missed else np.nan

    @property
    def precision(self) -> float:
        flagged = self.found + self.false_alarms
        return self.found / flagged if flagged else np.nan

    @property
    def recall_interval(self) -> tuple[float, float]:
        low, high = wilson(np.array(self.found), np.array(self.found + self.missed))
        return float(low), float(high)


def wilson(hits: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's 95% interval for a share."""
    middle = (hits + _Z_95**2 / 2) / (counts + _Z_95**2)
    spread = hits * (counts - hits) / np.maximum(counts, 1) + _Z_95**2 / 4
    reach = _Z_95 * np.sqrt(spread) / (counts + _Z_95**2)
    return middle - reach, middle + reach


@dataclass(frozen=True, eq=False)
class Ranking:
    """Rows' scores for one class, from 0 to 1, beside whether they have it."""

    positive: str
    scores: np.ndarray = field(repr=False)
    is_positive: np.ndarray = field(repr=False)
    title: str = ""
    is_probability: bool = True

    @cached_property
    def curve(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each distinct score, descending, with the positives and negatives that reach it."""
        negated, places = np.unique(-self.scores, return_inverse=True)
        found, alarms = (
            np.cumsum(np.bincount(places, s)) for s in (self.is_positive, ~self.is_positive)
        )
        return -negated, found, alarms

    @property
    def thresholds(self) -> np.ndarray:
        return self.curve[0]

    @property
    def recalls(self) -> np.ndarray:
        return self.curve[1] / max(self.curve[1][-1], 1)

    @property
    def precisions(self) -> np.ndarray:
        return self.curve[1] / (self.curve[1] + self.curve[2])

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recalls, prepend=0) @ self.precisions)

    def outcome(self, threshold: float) -> Outcome:
        counts = np.bincount(2 * ~self.is_positive + (self.scores < threshold), minlength=4)
        return Outcome(*counts.tolist())

    def threshold_for(self, cutoff: Cutoff) -> float:
        if cutoff.rule == "threshold":
            return cutoff.value
        scores, found, alarms = self.curve
        if not found[-1]:
            raise KernelvizError(
                f"No validated row is “{self.positive}”, so no threshold can be chosen."
            )
        if cutoff.rule == "recall":
            place = int(np.argmax(self.recalls >= cutoff.value - 1e-12))
        elif (costs := alarms - cutoff.value * found).min() < 0:
            place = int(costs.argmin())
        else:
            return 1.0
        return _shortest(scores[place + 1] if place + 1 < len(scores) else 0.0, scores[place])

    def reliability(self, bins: int = 10) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each tenth of the probabilities that has rows: their mean, positives and count."""
        places = np.minimum((self.scores * bins).astype(int), bins - 1)
        sums, hits, counts = (np.bincount(places, w) for w in (self.scores, self.is_positive, None))
        return sums[counts > 0] / counts[counts > 0], hits[counts > 0], counts[counts > 0]


def _shortest(below: float, most: float) -> float:
    """The number of fewest digits, three at least, that is above one score and at most the next."""
    middle = (below + most) / 2
    short = (float(f"{middle:.{digits}g}") for digits in range(3, 17))
    return next((each for each in short if below < each <= most), float(most))


def require_classes(target: Target) -> None:
    if target.classes is None:
        raise KernelvizError(
            f"A threshold is for classes, and “{target.name}” is fitted as a number."
        )


def positive_code(target: Target, cutoff: Cutoff) -> int:
    require_classes(target)
    if cutoff.positive is None:
        present = target.present()[::-1]
        return int(present[np.bincount(target.values)[present].argmin()])
    if cutoff.positive not in target.class_names:
        hint = suggestion(cutoff.positive, target.class_names)
        raise KernelvizError(f"“{target.name}” has no class “{cutoff.positive}”. {hint}")
    return target.class_names.index(cutoff.positive)


def _scores(probabilities: np.ndarray | None, leads: np.ndarray, code: int) -> np.ndarray:
    """Without probabilities, the class's lead is squashed, so that ½ is still the plain cut."""
    return (
        (1 + np.tanh(leads[:, code] / 2)) / 2 if probabilities is None else probabilities[:, code]
    )


def ranking_of(found: Validated, code: int) -> Ranking:
    scores = _scores(found.probabilities, found.class_scores, code)
    name, is_positive = found.target.class_names[code], found.target.values == code
    return Ranking(name, scores, is_positive, found.title, found.probabilities is not None)


@dataclass(frozen=True, eq=False)
class Decision:
    """A threshold, with the validated rows on which it was chosen."""

    cutoff: Cutoff
    code: int = field(repr=False)
    threshold: float
    ranking: Ranking = field(repr=False)

    @property
    def outcome(self) -> Outcome:
        return self.ranking.outcome(self.threshold)

    def scores(self, fit: Fit, outputs: np.ndarray) -> np.ndarray:
        return _scores(class_probabilities(fit, outputs), class_scores(fit, outputs), self.code)

    def decoded(self, fit: Fit, outputs: np.ndarray) -> np.ndarray:
        """As the target's values. Below the threshold, a row gets the best of the other classes."""
        leads = class_scores(fit, outputs)
        leads[:, self.code] = -np.inf
        is_positive = self.scores(fit, outputs) >= self.threshold
        return np.where(is_positive, self.code, leads.argmax(axis=1))

    def __str__(self) -> str:
        kind = "probability" if self.ranking.is_probability else "score"
        how = "" if self.cutoff.rule == "threshold" else f", chosen {self.cutoff}"
        return f"A row is “{self.ranking.positive}” from a {kind} of {self.threshold:.4g}{how}."


def decision_of(found: Validated, cutoff: Cutoff) -> Decision:
    ranking = ranking_of(found, code := positive_code(found.target, cutoff))
    return Decision(cutoff, code, ranking.threshold_for(cutoff), ranking)
