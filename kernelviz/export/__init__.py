"""The work as files: tables, a script and the formula. Figures need Qt, so are in `ui`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from kernelviz.document.document import Document
from kernelviz.document.workspace import SUFFIX, write_workspace
from kernelviz.engine.evaluator import Evaluator
from kernelviz.engine.plan import Plan
from kernelviz.errors import KernelvizError, suggestion
from kernelviz.export import forecast, script, tables
from kernelviz.export.cells import TABLE_SUFFIXES
from kernelviz.export.guards import require_replaceable
from kernelviz.kernels.twins import LIBRARIES

Writer = Callable[[Plan, Evaluator, Path], list[str]]
"""Writes a file, and returns what its reader should know."""


@dataclass(frozen=True)
class Export:
    title: str
    suffixes: tuple[str, ...]
    write: Writer


def _workspace(plan: Plan, _: Evaluator, path: Path) -> list[str]:
    write_workspace(plan.document, path)
    return []


def _answer(what: str, plan: Plan, evaluator: Evaluator, path: Path) -> list[str]:
    from kernelviz.export import answers  # Not at the top, as it would slow the window's launch.

    return answers.WRITERS[what](plan, evaluator, path)


def _counterexample(writer: str, plan: Plan, evaluator: Evaluator, path: Path) -> list[str]:
    from kernelviz.export import counterexample

    return getattr(counterexample, writer)(plan, evaluator, path)


COUNTEREXAMPLES = {
    f"counterexample{tail}": Export(title, suffixes, partial(_counterexample, writer))
    for tail, title, suffixes, writer in (
        ("", "Counterexample", TABLE_SUFFIXES, "write_table"),
        ("-latex", "Counterexample as LaTeX", (".tex",), "write_latex"),
        ("-code", "Script that checks the counterexample", (".py",), "write_script"),
    )
}

ANSWERS = {
    "importance": "Importance",
    "effects": "Effect curves",
    "pairs": "Maps of pairs",
    "contributions": "Contributions",
    "influence": "Rows that weigh most",
    "drivers": "Drivers",
    "projection": "The projection as shown",
    "groups": "Rows with their groups",
    "group-traits": "Traits of the groups",
    "differences": "Differences",
    "witness": "Witness",
    "relations": "Relations",
    "thresholds": "Thresholds",
    "calibration": "Calibration",
    "experiments": "Experiments",
}

EXPORTS = {
    "scores": Export("Kernel PCA scores", TABLE_SUFFIXES, tables.write_scores),
    "predictions": Export("Predictions", TABLE_SUFFIXES, tables.write_predictions),
    "forecast": Export("Forecast", TABLE_SUFFIXES, forecast.write_forecast),
    "eigenvalues": Export("Eigenvalues", TABLE_SUFFIXES, tables.write_eigenvalues),
    "gram": Export("Gram matrix", (*TABLE_SUFFIXES, ".npy"), tables.write_gram),
    "selection": Export("Selected rows", TABLE_SUFFIXES, tables.write_selection),
    "new-rows": Export("New rows with predictions", TABLE_SUFFIXES, tables.write_new_rows),
    **{
        what: Export(title, TABLE_SUFFIXES, partial(_answer, what))
        for what, title in ANSWERS.items()
    },
    **COUNTEREXAMPLES,
    "code": Export("Python script", (".py",), script.write_script),
    **{
        library: Export(f"Kernel for {title}", (".py",), partial(script.write_twin, library))
        for library, title in LIBRARIES.items()
    },
    "latex": Export("Formula as LaTeX", (".tex",), script.write_latex),
    "workspace": Export("Workspace", (SUFFIX,), _workspace),
}


def export(
    what: str, document: Document, path: str | Path, evaluator: Evaluator | None = None
) -> list[str]:
    if what not in EXPORTS:
        raise KernelvizError(f"There is no export “{what}”. {suggestion(what, EXPORTS, 12)}")
    file = Path(path).expanduser()
    require_replaceable(document, file, EXPORTS[what].suffixes)
    return EXPORTS[what].write(Plan(document), evaluator or Evaluator(), file)
