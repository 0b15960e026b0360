"""The numbers behind the answers of the Understand page, as tables."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from kernelviz.data.table import Column
from kernelviz.data.variables import Variable
from kernelviz.document.questions import group_names
from kernelviz.engine.answers import (
    differences,
    effects,
    experiments,
    groups,
    prediction,
    projection,
    relations,
    splits,
    thresholds,
)
from kernelviz.engine.evaluator import Evaluator
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports import evidence
from kernelviz.errors import KernelvizError
from kernelviz.export.cells import write_columns
from kernelviz.export.tables import flags, write_beside
from kernelviz.methods.comparing.traits import Trait
from kernelviz.methods.explaining.effects import NOT_CAUSES
from kernelviz.methods.explaining.response import Response


def _column(name: str, cells: Sequence[Any]) -> Column:
    if not any(isinstance(cell, str) for cell in cells):
        return Column(name, "number", np.array(cells, float))
    levels, codes = np.unique(np.array(cells, object), return_inverse=True)
    return Column(name, "category", codes, tuple(levels))


def _write(records: Iterable[Mapping[str, Any]], path: Path) -> None:
    if not (rows := list(records)):
        raise KernelvizError("This answer has no numbers to write.")
    write_columns([_column(name, [row[name] for row in rows]) for name in rows[0]], path)


def _cell(variable: Variable, place: float) -> str:
    return variable.text(place) if variable.axis is None or variable.date_unit else f"{place:.12g}"


def _means(response: Response, means: np.ndarray) -> dict[str, float]:
    return {f"mean {response.title(place)}": each for place, each in enumerate(means)}


def _over(count: int, total: int) -> list[str]:
    return [f"The means are over {count:,} of the {total:,} rows."] * (count < total)


def write_importance(plan: Plan, evaluator: Evaluator, path: Path) -> list[str]:
    found, rows = evaluator.get(effects.importance(plan))
    _write(({"column": name, "importance": value} for name, value in found.items()), path)
    return _over(rows, len(evaluator.get(plan.data)))


def write_effects(plan: Plan, evaluator: Evaluator, path: Path) -> list[str]:
    found = evaluator.get(effects.chosen_curve(plan) or effects.curves(plan))
    response = evaluator.get(effects.response(plan))
    records = (
        {"column": each.column, "value": _cell(each.variable, place), "share of rows": share}
        | _means(response, curves.mean(axis=0))
        for each in found
        for place, share, curves in zip(each.places, each.shares, each.curves, strict=True)
    )
    _write(records, path)
    total = len(response.fit.points.features)
    some = [f"It has {len(found)} of the {total:,} columns."] * (len(found) < total)
    return [*some, *_over(found[0].rows, len(response.fit.points)), NOT_CAUSES]


def write_pairs(plan: Plan, evaluator: Evaluator, path: Path) -> list[str]:
    found, response = evaluator.get(effects.pairs(plan)), evaluator.get(effects.response(plan))
    records = (
        {
            "first column": each.columns[0],
            "second column": each.columns[1],
            "interaction": each.strength,
            "first value": _cell(each.variables[0], each.grids[0][across]),
            "second value": _cell(each.variables[1], each.grids[1][up]),
        }
        | _means(response, each.means[up, across])
        for each in found
        for up, across in np.ndindex(each.means.shape[:2])
    )
    _write(records, path)
    return _over(found[0].rows, len(response.fit.points))


def write_contributions(plan: Plan, evaluator: Evaluator, path: Path) -> list[str]:
    reasons = evaluator.get(prediction.reasons(plan))
    found, cells = reasons.explanation, reasons.case.cells
    values = [cells.column(name).cell_text(0) for name in found.columns]
    lines = zip(found.columns, values, found.contributions[0], found.errors[0], strict=True)
    names = "column", "value", "contribution", "standard error"
    _write(
        (dict(zip(names, each, strict=True)) for each in [("(base)", "", found.base, 0), *lines]),
        path,
    )
    return [
        f"{reasons.case.title}: they add up to the {reasons.response.title(reasons.place)}.",
        *found.notes,
    ]


def write_influence(plan: Plan, evaluator: Evaluator, path: Path) -> list[str]:
    found = evaluator.get(prediction.influence(plan))
    results = [
        _column("weight", list(found.weights)),
        _column("similarity", list(found.similarities)),
    ]
    write_beside(plan.document.table, found.rows, results, path)
    return list(found.notes)


def write_drivers(plan: Plan, evaluator: Evaluator, path: Path) -> list[str]:
    found, shown = (
        evaluator.get(projection.drivers(plan)),
        evaluator.get(projection.projection(plan)),
    )
    assert found.gradients is not None
    columns = [_column("column", found.names)]
    for title, correlations, gradients in zip(
        shown.titles, found.correlations.T, found.gradients.T, strict=True
    ):
        columns.append(_column(f"correlation with {title}", list(correlations)))
        columns.append(_column(f"mean gradient of {title}", list(gradients)))
    write_columns(columns, path)
    return [*shown.notes, *_over(found.gradient_rows, len(shown.data))]


def write_projection(plan: Plan, evaluator: Evaluator, path: Path) -> list[str]:
    shown = evaluator.get(projection.projection(plan))
    results = [
        _column(title, list(each)) for title, each in zip(shown.titles, shown.xy.T, strict=True)
    ]
    write_beside(shown.data.table, shown.data.rows, results, path)
    return list(shown.notes)


def write_groups(plan: Plan, evaluator: Evaluator, path: Path) -> list[str]:
    labels, found = evaluator.get(groups.labels(plan)), evaluator.get(groups.clusters(plan))
    column = Column("group", "category", labels, group_names(found.count))
    write_beside(plan.document.table, np.arange(len(labels)), [column], path)
    return [f"{found.count} groups, by {found.method}.", *found.notes]


def _trait(trait: Trait) -> dict[str, Any]:
    shares = {"share of these": trait.share, "share of the others": trait.other_share}
    return {
        "column": trait.column,
        "rule": trait.rule,
        **shares,
        "beyond chance": str(trait.is_clear).lower(),
    }


def write_group_traits(plan: Plan, evaluator: Evaluator, path: Path) -> list[str]:
    found = evaluator.get(groups.descriptions(plan))
    named = zip(group_names(len(found)), found, strict=True)
    _write(({"group": name} | _trait(trait) for name, traits in named for trait in traits), path)
    return list(evaluator.get(groups.clusters(plan)).notes)


def write_differences(plan: Plan, evaluator: Evaluator, path: Path) -> list[str]:
    names = evaluator.get(splits.split(plan)).names
    _write(
        (
            {"these": names[0], "others": names[1]} | _trait(t)
            for t in evaluator.get(differences.traits(plan))
        ),
        path,
    )
    return []


def write_witness(plan: Plan, evaluator: Evaluator, path: Path) -> list[str]:
    names, tested = (
        evaluator.get(splits.split(plan)).names,
        evaluator.get(differences.tested(plan)),
    )
    found = tested.found
    facts = {"MMD²": found.statistic, "p-value": found.p_value if tested.has_p_value else np.nan}
    sides = zip(names, found.own_witness, strict=True)
    _write(
        ({"group": name, "witness": value} | facts for name, values in sides for value in values),
        path,
    )
    return list(tested.notes)


def write_relations(plan: Plan, evaluator: Evaluator, path: Path) -> list[str]:
    first = relations.first_column(plan.document)
    records = (
        {"first column": first, "second column": each.column, "strength": each.strength}
        | {"HSIC": each.statistic, "p-value": each.p_value or np.nan, "rows": each.rows}
        for each in evaluator.get(relations.relations(plan))
    )
    _write(records, path)
    return []


def write_thresholds(plan: Plan, evaluator: Evaluator, path: Path) -> list[str]:
    decision = evaluator.get(evidence.decision(plan))
    ranking = decision.ranking
    scores, found, alarms = ranking.curve
    columns = {"threshold": scores, "recall": ranking.recalls, "precision": ranking.precisions}
    columns |= {"found": found, "missed": found[-1] - found, "false alarms": alarms}
    write_columns([_column(name, list(each)) for name, each in columns.items()], path)
    return [f"For “{ranking.positive}”, by {ranking.title}.", str(decision)]


def write_calibration(plan: Plan, evaluator: Evaluator, path: Path) -> list[str]:
    ranking = evaluator.get(thresholds.calibrated(plan))
    means, hits, counts = ranking.reliability()
    columns = {"mean probability": means, "share that are positive": hits / counts, "rows": counts}
    write_columns([_column(name, list(each)) for name, each in columns.items()], path)
    return [f"For “{ranking.positive}” ({ranking.title})."]


def write_experiments(plan: Plan, evaluator: Evaluator, path: Path) -> list[str]:
    found, target = evaluator.get(experiments.experiments(plan)), evaluator.get(plan.target)
    prefix = "log_" * target.is_log
    numbers = {"prediction": found.prediction, f"{prefix}std": found.std}
    numbers[f"{prefix}expected_improvement"] = found.improvement
    results = [_column(name, list(each)) for name, each in numbers.items()]
    results.append(flags("far_from_training", found.is_far))
    write_beside(found.table, np.arange(len(found.table)), results, path, found.rows)
    return [f"The best prediction for a row within the ranges is {found.best:,.5g}.", *found.notes]


WRITERS = {
    "importance": write_importance,
    "effects": write_effects,
    "pairs": write_pairs,
    "contributions": write_contributions,
    "influence": write_influence,
    "drivers": write_drivers,
    "projection": write_projection,
    "groups": write_groups,
    "group-traits": write_group_traits,
    "differences": write_differences,
    "witness": write_witness,
    "relations": write_relations,
    "thresholds": write_thresholds,
    "calibration": write_calibration,
    "experiments": write_experiments,
}
