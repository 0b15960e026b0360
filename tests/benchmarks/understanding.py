"""The questions on adult, with a learned kernel. They need ../shared/data/tables."""

import tempfile
import time
from pathlib import Path

TABLE = Path(__file__).parents[3] / "shared" / "data" / "tables" / "adult.train.csv"
_ROWS, _SECTIONS = 256, ("effects", "why", "axes", "groups", "differences", "related", "threshold")


def absent():
    return "" if TABLE.is_file() else "It needs ../shared/data/tables."


def _learned():
    import pandas as pd

    import kernelviz as kv

    frame = pd.read_csv(TABLE)
    return kv.learn(frame, frame.target), frame.drop(columns="target")


def curves():
    """Both sides, in one process: the same fit, columns, values and number of rows."""
    from sklearn.inspection import partial_dependence

    from kernelviz.estimators import LearnedKernelClassifier

    learned, frame = _learned()
    learned.probabilities(frame[:1])
    started = time.perf_counter()
    effects = [learned.effect(name, rows=_ROWS) for name in frame]
    ours = time.perf_counter() - started
    model = LearnedKernelClassifier()
    model.learned_, model.classes_ = learned, learned.classes
    model.feature_names_in_, model.n_features_in_ = frame.columns.to_numpy(), frame.shape[1]
    numbers = frame.select_dtypes("number").columns
    some = frame.sample(_ROWS, random_state=0).astype(dict.fromkeys(numbers, float))
    labels, started = list(frame.columns.difference(numbers)), time.perf_counter()
    for each in effects:
        grid = {each.column: each.values}
        partial_dependence(
            model,
            some,
            [each.column],
            custom_values=grid,
            categorical_features=labels,
            method="brute",
        )
    peer = time.perf_counter() - started
    return (
        ours,
        f"scikit-learn's brute force takes {peer:.1f} s: {peer / ours:.1f}× as long (target 10×)",
    )


def page():
    """Each section of the window, from the click to its first picture and to its last."""
    import kernelviz as kv
    from kernelviz.document.document import COMPARED
    from kernelviz.ui.pages.catalogue import find_section
    from tests.ui.gestures import settle, wait_until

    with tempfile.TemporaryDirectory() as folder:
        _learned()[0].save(path := Path(folder) / "adult.kviz")
        explorer = kv.explore(path, block=False)
    explorer.wait()
    window, times = explorer.window, {}
    settle(window)
    window.session.set_option(COMPARED, "halves")
    for key in _SECTIONS:
        started = time.perf_counter()
        window.pages.show_section(find_section(key))
        main = next(iter(window.pages.current.views.values()))
        wait_until(window.session.activity_changed, lambda main=main: main.has_result)
        first = time.perf_counter() - started
        settle(window)
        times[key] = first, time.perf_counter() - started
    explorer.close()
    said = ", ".join(f"{key} {first:.1f} and {last:.1f} s" for key, (first, last) in times.items())
    return max(last for _, last in times.values()), f"First and last picture: {said}"
