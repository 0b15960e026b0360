"""The part of an exported script that fits the model."""

from kernelviz.document.document import Document
from kernelviz.methods.models.fit import Fit
from kernelviz.methods.models.gp import GaussianProcessFit
from kernelviz.methods.models.logistic import LogisticFit
from kernelviz.methods.models.ridge import RidgeFit
from kernelviz.methods.models.svm import SupportVectorFit

_NUMBERS = """\
y = data[target].to_numpy(float)
Y = {forward}[:, None]


def decoded(outputs):
    return {back}

"""
_CLASSES = """\
y = data[target].to_numpy()
classes = np.unique(y)
Y = np.where(y[:, None] == classes, 1.0, -1.0)  # each class against the rest


def decoded(outputs):
    return classes[outputs.argmax(axis=1)]

"""

_RIDGE = """
# {title}{remark}.
lam, n = {lam!r}, len(X){lam_remark}
{coding}
{solving}
loo_predictions = decoded(Y - alpha / np.diag(inverse)[:n, None])  # exact leave-one-out


def predict(rows):
    return decoded(kernel(prepare(rows), X) @ alpha + intercept)
"""
_WITH_INTERCEPT = """\
inverse = np.linalg.inv(np.block([[K + lam * np.eye(n), np.ones((n, 1))], [np.ones(n), 0]]))
alpha, intercept = inverse[:n, :n] @ Y, inverse[n, :n] @ Y"""
_WITH_LEVEL = """\
inverse, intercept = np.linalg.inv(K + lam * np.eye(n)), {level}
alpha = inverse @ (Y - intercept)"""
_UNCERTAINTY = """
def std(rows):
    \"\"\"Of the function{units}; add `lam` to its square for a new measurement.\"\"\"
    Z = prepare(rows)
    cross = kernel(Z, X)
    explained = np.sum(cross * np.linalg.solve(K + lam * np.eye(n), cross.T).T, axis=1)
    return np.sqrt(np.maximum(np.diag(kernel(Z, Z)) - explained, 0))


log_determinant = np.linalg.slogdet(K + lam * np.eye(n))[1]
log_likelihood = -(np.sum((Y - intercept) * alpha) + log_determinant + n * np.log(2 * np.pi)) / 2
print("log likelihood:", log_likelihood)
"""

_OWN_FEATURES = """
# The model is linear in features φ with φ(x)·φ(z) = k(x, z).
fitted, centres = {fitted}, X[{centres}]
sizes, directions = np.linalg.eigh(kernel(centres, centres))
is_kept = sizes > 1e-14 * sizes[-1]


def features_of(X):
    return kernel(X, centres) @ directions[:, is_kept] / np.sqrt(sizes[is_kept])


Phi = features_of(X)
"""
_FEATURE_RIDGE = """
# {title}, on those features{remark}.
lam = {lam!r}{lam_remark}
{coding}
{weights}
centre, level = {centre}, {level}
A = Phi - centre
inverse = np.linalg.inv(A.T * w @ A + lam * np.eye(A.shape[1]))
coefficients = inverse @ (A.T * w) @ (Y - level)
leverage = (w * (np.sum(A @ inverse * A, axis=1){share}))[:, None]
loo_predictions = decoded(Y - (Y - level - A @ coefficients) / (1 - leverage))


def predict(rows):
    return decoded((features_of(prepare(rows)) - centre) @ coefficients + level)
"""
_BALANCED = """\
w = np.zeros(len(y))
w[fitted] = compute_sample_weight("balanced", y[fitted])"""
_FEATURE_UNCERTAINTY = """
def std(rows):
    \"\"\"Of the function{units}; add `lam` to its square for a new measurement.\"\"\"
    Z = prepare(rows)
    F = features_of(Z)
    missed = np.diag(kernel(Z, Z)) - np.sum(F * F, axis=1)
    return np.sqrt(np.maximum(missed + lam * np.sum(F @ inverse * F, axis=1), 0))
"""
_LOGISTIC = """
y = data[target].to_numpy()
model = LogisticRegression(C={c!r}, class_weight={weights!r}, solver="newton-cg", tol=1e-10)
model.fit(Phi[fitted], y[fitted])


def predict(rows):
    return model.predict(features_of(prepare(rows)))


def probabilities(rows):
    return model.predict_proba(features_of(prepare(rows)))
"""
_SVM = """
y, fitted = data[target].to_numpy(), {fitted}
model = {model}
model.fit(kernel(X[fitted], X[fitted]), {forward}[fitted])


def predict(rows):
    return {back}
"""
_FORECAST = """
future = pd.DataFrame({{features[0]: {times}}})
forecast = future.assign(prediction=predict(future){std})
print(forecast.tail())
"""


def model_sections(
    fit: Fit, document: Document, has_features: bool, fitted: str, centres: str
) -> list[str]:
    """`fitted` and `centres` are source that picks those rows. With `has_features`, the script
    has defined `Phi` already."""
    is_classes, is_log = fit.target.classes is not None, fit.target.is_log
    forward = "np.log(y)" if is_log else "y"
    back = "np.exp({})" if is_log else "{}"
    coding = (
        _CLASSES
        if is_classes
        else _NUMBERS.format(forward=forward, back=back.format("outputs[:, 0]"))
    )
    weights = "balanced" if document.model.balanced and is_classes else None
    if isinstance(fit, SupportVectorFit):
        kind = f"SVC(class_weight={weights!r}" if is_classes else f"SVR(epsilon={fit.epsilon!r}"
        model = f'{kind}, C={fit.c!r}, kernel="precomputed", max_iter={fit.steps})'
        predicted = back.format("model.predict(kernel(prepare(rows), X[fitted]))")
        sections = [_SVM.format(fitted=fitted, model=model, forward=forward, back=predicted)]
    elif isinstance(fit, RidgeFit):
        sections = _least_squares(fit, document, coding, has_features)
    else:
        sections = [_OWN_FEATURES.format(fitted=fitted, centres=centres)]
        is_logistic = isinstance(fit, LogisticFit)
        logistic = _LOGISTIC.format(c=0.5 / document.lam, weights=weights)
        sections += [logistic] if is_logistic else _least_squares(fit, document, coding, True)
    name, predicted = (
        ("leave-one-out", "loo_predictions") if fit.has_loo else ("training", "predictions")
    )
    score = (
        f"np.mean({predicted} == y)" if is_classes else f"np.sqrt(np.mean(({predicted} - y) ** 2))"
    )
    ending = f'print("{name} {"accuracy" if is_classes else "RMSE"}:", {score})'
    return [*sections, f"predictions = predict(data)\n{ending}"]


def _least_squares(fit: Fit, document: Document, coding: str, has_features: bool) -> list[str]:
    is_gp = isinstance(fit, GaussianProcessFit)
    intercept = document.intercept and not is_gp
    level = "Y.mean()" if is_gp else "0"
    text = (_FEATURE_RIDGE if has_features else _RIDGE).format(
        title=fit.title,
        remark=", with an intercept that is not penalised" * intercept,
        lam=document.lam,
        lam_remark="  # lam is the variance of the noise" * is_gp,
        coding=coding,
        solving=_WITH_INTERCEPT if intercept else _WITH_LEVEL.format(level=level),
        weights="w = np.ones(len(y))" if isinstance(fit, RidgeFit) else _BALANCED,
        centre="w @ Phi / w.sum()" if intercept else "0",
        level="w @ Y / w.sum()" if intercept else level,
        share=" + 1 / w.sum()" * intercept,
    )
    if not is_gp:
        return [text]
    uncertainty = _FEATURE_UNCERTAINTY if has_features else _UNCERTAINTY
    return [text, uncertainty.format(units="'s logarithm" if fit.target.is_log else "")]


def forecast_section(fit: Fit, times: str) -> str:
    return _FORECAST.format(
        times=times, std=", std=std(future)" * isinstance(fit, GaussianProcessFit)
    )
