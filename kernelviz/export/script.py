"""The kernel, the preparation and the fit as a script of their own, and the formula as LaTeX."""

import textwrap
from functools import partial
from pathlib import Path

import numpy as np

from kernelviz.atomic import replacing
from kernelviz.data.preparation import Dataset
from kernelviz.data.series import clock_of, is_line
from kernelviz.data.table import Column
from kernelviz.document.document import Document
from kernelviz.document.item_columns import item_blocks
from kernelviz.engine.evaluator import Evaluator
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports.new_rows import fit_note
from kernelviz.engine.reports.report import data_notes
from kernelviz.errors import KernelvizError
from kernelviz.export import script_data, script_spectrum
from kernelviz.export.cells import write_columns
from kernelviz.export.forecast import forecast_code
from kernelviz.export.guards import beside, require_replaceable
from kernelviz.export.script_items import numbering
from kernelviz.export.script_ridge import ridge_sections
from kernelviz.export.tables import NO_THRESHOLD
from kernelviz.kernels.code import source_of
from kernelviz.kernels.formula import formula_of
from kernelviz.kernels.twins import twin_source
from kernelviz.methods.models.code import Script
from kernelviz.methods.models.fit import Fit
from kernelviz.methods.models.ridge import RidgeFit

_IMPORTS = {
    "json.": "import json",
    "re.findall(": "import re",
    "Counter(": "from collections import Counter",
    "Path(": "from pathlib import Path\n",
    "np.": "import numpy as np",
    "pd.": "import pandas as pd",
    "solve_triangular(": "from scipy.linalg import solve_triangular",
    "savgol_filter(": "from scipy.signal import savgol_filter",
    "csgraph.": "from scipy.sparse import csgraph",
    "cdist(": "from scipy.spatial.distance import cdist",
    "DictVectorizer(": "from sklearn.feature_extraction import DictVectorizer",
    "KernelCenterer(": "from sklearn.preprocessing import KernelCenterer",
    "LogisticRegression(": "from sklearn.linear_model import LogisticRegression",
    "SVC(": "from sklearn.svm import SVC",
    "SVR(": "from sklearn.svm import SVR",
    "compute_sample_weight(": "from sklearn.utils.class_weight import compute_sample_weight",
    "PolynomialFeatures(": "from sklearn.preprocessing import PolynomialFeatures",
    "StandardScaler(": "from sklearn.preprocessing import StandardScaler",
}


def write_script(plan: Plan, evaluator: Evaluator, path: Path) -> list[str]:
    """The rows go beside the script as plain CSV, since pandas would misread many a source."""
    judged, plan = evaluator.get(plan.all_data), plan.final
    document, notes = plan.document, list[str]()
    all_data = evaluator.get(plan.all_data)
    data = evaluator.get(plan.data)
    data_path, matrix_path = beside(path, "data", ".csv"), beside(path, "matrix", ".npy")
    require_replaceable(document, data_path, (".csv",))
    columns = script_data.columns_of(all_data)
    flag = script_data.unused_among("in_sample", columns) if len(data) < len(all_data) else None
    if flag:
        columns.append(Column(flag, "number", np.isin(all_data.rows, data.rows)))
    numbered = script_data.unused_among("landmark", columns)
    if (landmarks := script_spectrum.landmarks_of(evaluator.get(plan.factor))) is not None:
        places = np.full(len(data), np.nan)
        places[landmarks] = np.arange(1, len(landmarks) + 1)
        columns.append(Column(numbered, "number", places))
    sections = []
    if all_data.points.has_items or item_blocks(document.kernel):
        sections.append(numbering(all_data, matrix_path))
    sections += [
        script_data.preparing(all_data, flag),
        source_of(document.kernel, data.points),
        *script_spectrum.sections(plan, evaluator, numbered),
    ]
    if document.preparation.target is not None:
        fit = evaluator.get(plan.fit)
        picker = partial(_picker, all_data, columns)
        settings = document.lam, document.intercept, landmarks is not None
        script = Script(document.model.title, fit, *settings, picker)
        sections += document.model.code(script)
        if isinstance(fit, RidgeFit) and "def outputs(" in "".join(sections):
            sections += ridge_sections(script, fit, evaluator.get(plan.factor), columns)
        notes += filter(None, [fit_note(fit, judged), NO_THRESHOLD if document.cutoff else ""])
        sections.append(_scoring(fit))
        if document.horizon and is_line(document.table, document.preparation):
            sections.insert(-1, forecast_code(fit, clock_of(all_data).future(document.horizon)))
    # Written last, since the sections above may add columns.
    sections.insert(0, script_data.loading(all_data, columns, data_path.name))
    _write_text(_assembled(sections, data), path)
    write_columns(columns, data_path)
    return [
        *data_notes(plan, evaluator),
        *notes,
        f"The script reads its rows from “{data_path.name}”, which was written beside it.",
        *(
            f"It reads the matrix from “{matrix_path.name}”."
            for feature in data.points.features
            if feature.kind == "a matrix"
        ),
    ]


def _scoring(fit: Fit) -> str:
    name, values = (
        ("leave-one-out", "loo_predictions") if fit.has_loo else ("training", "predictions")
    )
    measure, score = "RMSE", f"np.sqrt(np.mean(({values} - y) ** 2))"
    if fit.target.classes is not None:
        measure, score = "accuracy", f"np.mean({values} == y)"
    return f'predictions = predict(data)\nprint("{name} {measure}:", {score})'


def _picker(data: Dataset, columns: list[Column], name: str, rows: np.ndarray | None) -> str:
    """Source that picks these rows. Unless they are all, a column is added to mark them."""
    if rows is None or len(rows) == len(data):
        return "slice(None)"
    columns.append(
        Column(script_data.unused_among(name, columns), "number", np.isin(data.rows, rows))
    )
    return f"data[{columns[-1].name!r}].to_numpy()"


def _assembled(sections: list[str], data: Dataset) -> str:
    body = "\n\n\n".join(section.strip() for section in sections)
    imports = "\n".join(line for use, line in _IMPORTS.items() if use in body)
    task = "kernel PCA" if data.target is None else "a fit and kernel PCA"
    summary = textwrap.fill(
        f"The preparation, the kernel, {task}, as set up in kernelviz. It needs numpy, scipy,"
        " pandas and scikit-learn.",
        96,
    )
    return f'"""{summary}"""\n\n{imports}\n\n{body}\n'


def write_twin(library: str, plan: Plan, evaluator: Evaluator, path: Path) -> list[str]:
    _write_text(twin_of(library, plan, evaluator), path)
    return []


def twin_of(library: str, plan: Plan, evaluator: Evaluator) -> str:
    """The kernel alone, in another library, for the columns as they are prepared."""
    return twin_source(plan.document.kernel, library, evaluator.get(plan.all_data).points)


def write_latex(plan: Plan, _: Evaluator, path: Path) -> list[str]:
    _write_text(latex_of(plan.document) + "\n", path)
    return []


def latex_of(document: Document) -> str:
    if document.kernel.is_muted:
        raise KernelvizError("Every block is muted, so there is no formula.")
    return f"\\[\n{formula_of(document.kernel).latex()}\n\\]"


def _write_text(text: str, path: Path) -> None:
    with replacing(path) as stream:
        stream.write(text.encode(errors="replace"))
