"""Learn beside CatBoost and xRFM, on the twelve tables. Each fit has a process of its own."""

import json
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = Path(__file__).parents[3] / "shared" / "data" / "tables"
TABLES = (
    *("energy", "credit", "airfoil", "hypothyroid", "abalone", "phoneme"),
    *("pumadyn", "mammography", "pol", "california", "adult", "kin40k"),
)


def split(name, part):
    frame = pd.read_csv(FOLDER / f"{name}.{part}.csv")
    return frame.drop(columns="target"), frame["target"].to_numpy()


def labels_of(X):
    return [name for name in X if not pd.api.types.is_numeric_dtype(X[name])]


def ours(X, y, Z, is_classes):
    """The time runs to the last prediction, and so takes in the exact fit to all rows."""
    import kernelviz as kv
    from kernelviz.document import learning

    reports, plain, started = [], learning.learn, time.perf_counter()
    learning.learn = lambda *given, **named: plain(
        *given, **named, report=lambda _: reports.append(time.perf_counter() - started)
    )
    learned = kv.learn(X, y)
    found = learned.probabilities(Z) if is_classes else learned.predict(Z)
    facts = {"seconds": time.perf_counter() - started, "first": reports[0]}
    facts["description"] = learned.describe()
    return found, facts | ({} if is_classes else {"interval": learned.interval(Z)})


def catboost(X, y, Z, is_classes):
    from catboost import CatBoostClassifier, CatBoostRegressor

    labels, started = labels_of(X), time.perf_counter()
    X, Z = (each.fillna(dict.fromkeys(labels, "missing")) for each in (X, Z))
    kind = CatBoostClassifier if is_classes else CatBoostRegressor
    model = kind(cat_features=labels, verbose=0, allow_writing_files=False).fit(X, y)
    found = model.predict_proba(Z) if is_classes else model.predict(Z)
    return found, {"seconds": time.perf_counter() - started}


def xrfm(X, y, Z, is_classes):
    """It needs numbers and a validation set: indicators, standardised columns and a fifth."""
    from sklearn.model_selection import train_test_split
    from xrfm import xRFM

    numbers, started = X.columns.difference(labels_of(X)), time.perf_counter()
    both = pd.get_dummies(pd.concat([X, Z]), columns=labels_of(X), dtype=float)
    both[numbers] = (both[numbers] - X[numbers].mean()) / X[numbers].std().replace(0, 1)
    x, z = np.split(both.fillna(0).to_numpy(np.float32), [len(X)])
    level, unit = (0, 1) if is_classes else (y.mean(), y.std())
    y = np.unique(y, return_inverse=True)[1] if is_classes else np.float32((y - level) / unit)
    x, x_val, y, y_val = train_test_split(x, y, test_size=0.2, random_state=0)
    model = xRFM(device="cpu", random_state=0, verbose=False)
    model.fit(x, y, x_val, y_val)
    found = model.predict_proba(z) if is_classes else level + unit * np.ravel(model.predict(z))
    return np.asarray(found), {"seconds": time.perf_counter() - started}


def measure(name, side):
    from tests.benchmarks.cases import peak_megabytes

    (X, y), (Z, truth) = split(name, "train"), split(name, "test")
    is_classes = y.dtype.kind not in "fi"
    found, facts = {"ours": ours, "catboost": catboost, "xrfm": xrfm}[side](X, y, Z, is_classes)
    if is_classes:
        own = (found * (truth[:, None] == np.unique(y))).sum(axis=1)
        losses = np.square(found).sum(axis=1) - 2 * own + 1
    else:
        losses = np.square(found - truth)
    if interval := facts.pop("interval", None):
        facts["coverage"] = np.mean((interval[0] <= truth) & (truth <= interval[1]))
    return facts | {"error": float(losses.mean()) ** 0.5, "megabytes": peak_megabytes(False)}


def measured(name, side):
    if side != "ours" and not find_spec(side):
        return None
    command = [sys.executable, "-m", "tests.benchmarks.tables", name, side]
    run = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(run.stdout.splitlines()[-1])


def lines(names):
    if not FOLDER.is_dir():
        yield "Learn is skipped: ../shared/data is absent."
        return
    recorded, ratios, against_xrfm = json.loads((FOLDER / "peers.json").read_text()), {}, []
    if not find_spec("catboost"):
        yield "catboost is not installed, so its errors are the recorded ones.\n"
    yield (
        "| Table | Rows | Our error | ÷ CatBoost's | ÷ xRFM's | Seconds: ours, CatBoost, xRFM"
        " | First result | Peak MB | In the 90% interval |"
    )
    yield "|---" * 9 + "|"
    for name in names:
        we, trees, rival = (measured(name, side) for side in ("ours", "catboost", "xrfm"))
        ratios[name] = we["error"] / (trees["error"] if trees else recorded[name]["catboost"])
        if rival:
            against_xrfm.append((we["error"] / rival["error"], we["seconds"], rival["seconds"]))
        cells = [name, f"{recorded[name]['rows']:,}", f"{we['error']:.5g}", f"{ratios[name]:.3f}"]
        cells += [f"{against_xrfm[-1][0]:.3f}" if rival else ""]
        cells += [", ".join(f"{e['seconds']:.0f}" if e else "–" for e in (we, trees, rival))]
        cells += [f"{we['first']:.1f} s", f"{we['megabytes']:,.0f}"]
        cells += [f"{we['coverage']:.1%}" if "coverage" in we else ""]
        yield f"| {' | '.join(cells)} |"
        print(we["description"], file=sys.stderr)
    values = np.array(list(ratios.values()))
    worst = max((ratio for name, ratio in ratios.items() if name != "energy"), default=0)
    checks = [
        ("Geometric mean of our error ÷ CatBoost's", np.exp(np.log(values).mean()), 0, 0.8),
        ("Median", np.median(values), 0, 0.95),
        ("Tables where ours is lower", (values < 1).sum(), 9, np.inf),
        ("Highest, but for energy", worst, 0, 1.1),
    ]
    if against_xrfm:
        errors, our_time, their_time = np.array(against_xrfm).T
        checks.append(("Geometric mean of our error ÷ xRFM's", np.exp(np.log(errors).mean()), 0, 1))
        checks.append(("Our time ÷ xRFM's, in all", our_time.sum() / their_time.sum(), 0, 1 / 3))
    yield "\n| Over these tables | Measured | Target |\n|---|---|---|"
    for title, value, low, high in checks:
        target = f"≥ {low}" if low else f"≤ {high:.2f}"
        is_missed = len(names) == len(TABLES) and not low <= value <= high
        yield f"| {title} | {value:.3g} | {target}{' MISSED' if is_missed else ''} |"


if __name__ == "__main__":
    print(json.dumps(measure(*sys.argv[1:])))
