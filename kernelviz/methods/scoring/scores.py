"""How good some predictions are."""

import numpy as np

from kernelviz.data.target import Target


def scores_of(target: Target, predicted: np.ndarray) -> dict[str, float]:
    """`accuracy` and `balanced_accuracy`, or `rmse` and `r2` in the target's own units."""
    if target.classes is not None:
        is_right, present = predicted == target.values, target.present()
        recalls = (
            np.bincount(target.values, is_right)[present] / np.bincount(target.values)[present]
        )
        return {"accuracy": float(is_right.mean()), "balanced_accuracy": float(recalls.mean())}
    actual, predicted = target.own(target.values), target.own(predicted)
    unit = unit_of(actual)
    with np.errstate(over="ignore"):
        error = np.square((predicted - actual) / unit).mean()
        variance = (actual / unit).var()
        share = {"r2": float(1 - error / variance)} if np.ptp(actual) > 0 < variance else {}
    return {"rmse": unit * float(error) ** 0.5, **share}


def error_scores(target: Target, predicted: np.ndarray) -> dict[str, float]:
    """`mae`; `bias`, the mean of predicted less actual; `sep`, the deviation of the errors about
    it; and `rpd`, the target's deviation over SEP."""
    actual, unit = target.own(target.values), unit_of(target.own(target.values))
    errors = np.clip((target.own(predicted) - actual) / unit, -1e100, 1e100)
    found = {"mae": unit * float(np.abs(errors).mean()), "bias": unit * float(errors.mean())}
    if len(errors) > 1 and (sep := float(errors.std(ddof=1))):
        found |= {"sep": unit * sep, "rpd": float((actual / unit).std(ddof=1)) / sep}
    return found


def unit_of(values: np.ndarray) -> float:
    """A divisor after which the squares neither overflow nor vanish."""
    return float(np.abs(values).max()) or 1.0


def confusion(target: Target, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The classes met, and the counts: actual down, predicted across."""
    classes, codes = np.unique([target.values, predicted], return_inverse=True)
    actual, guessed = codes.reshape(2, -1)
    counts = np.bincount(actual * len(classes) + guessed, minlength=len(classes) ** 2)
    return classes, counts.reshape(len(classes), -1)


def roc_curve(is_member: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The curve's corners, the corner that each row brings, and the area beneath."""
    _, places = np.unique(-scores, return_inverse=True)
    counts = (np.bincount(places, side) for side in (~is_member, is_member))
    rates = [np.append(0, np.cumsum(each) / max(each.sum(), 1)) for each in counts]
    return np.column_stack(rates), places + 1, float(np.trapezoid(rates[1], rates[0]))


def alignment(matrix: np.ndarray, y: np.ndarray) -> float:
    """The cosine between the centred K and yyᵀ."""
    centred = matrix - matrix.mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    centred, y = centred / unit_of(matrix), (y - y.mean(axis=0)) / unit_of(y)
    sizes = np.linalg.norm(centred) * np.linalg.norm(y.T @ y)
    return float(np.vdot(y, centred @ y) / sizes) if sizes > 1e-12 else 0.0


def relative_error(found: np.ndarray, exact: np.ndarray) -> float:
    """In the Frobenius norm."""
    return float(np.linalg.norm(found - exact) / (np.linalg.norm(exact) or 1.0))
