"""Seeded random tables and documents, with awkward names and labels."""

from dataclasses import replace

import numpy as np

import kernelviz as kv
from kernelviz.data.holdout import Holdout
from kernelviz.data.rows import Rows
from kernelviz.data.steps import DATE_UNITS, Preparation
from kernelviz.data.table import Column, Table
from kernelviz.document.document import (
    Document,
    ExplainedRow,
    Framing,
    Pin,
    Suggestion,
    WindowLayout,
)
from kernelviz.kernels import tree
from kernelviz.methods.models.recipe import Recipe
from kernelviz.methods.models.registry import model_named, models
from kernelviz.methods.scoring.thresholds import Cutoff
from kernelviz.methods.scoring.validation import SCHEMES, Validation
from kernelviz.methods.tuning.free_parameters import free_parameters
from tests.random_kernels import random_kernel

AWKWARD = (
    "=1+1",
    "<b>ü</b>",
    "a,b",
    '"""',
    "'); exit() #",
    "line\nbreak",
    "@x",
    "None",
    "\\",
    "-3",
)


def random_table(rng, rows=40, gaps=0.05):
    def gappy(values, blank):
        values[rng.random(rows) < gaps] = blank
        return values

    names = [str(name) for name in rng.permutation(AWKWARD)]
    numbers = rng.lognormal(size=(5, rows)) * 10.0 ** rng.integers(-1, 2, (5, 1))
    days = np.datetime64("2019-06-01", "ms") + rng.integers(0, 2000, rows) * np.timedelta64(13, "h")
    fields = [
        Column(n, "number", gappy(v, np.nan)) for n, v in zip(names[:5], numbers, strict=True)
    ]
    fields.append(Column(names[5], "date", gappy(days, np.datetime64("NaT", "D"))))
    for name in names[6:8]:
        levels = tuple(sorted(map(str, rng.choice(AWKWARD, rng.integers(2, 5), replace=False))))
        codes = rng.integers(len(levels), size=rows, dtype=np.int32)
        fields.append(Column(name, "category", gappy(codes, -1), levels))
    return Table(names[8], tuple(fields), ("A note.",))


def random_document(seed):
    """Its features are three numbers, and perhaps a date and a category."""
    rng = np.random.default_rng(seed)
    table = random_table(rng)
    names = table.columns

    def maybe():
        return bool(rng.integers(2))

    is_classes, has_extras = maybe(), maybe()
    preparation = Preparation(
        features=(*names[:3], *names[5:7] * has_extras),
        target=names[7] if is_classes else names[4],
        task="classification" if is_classes else "regression",
        scale="standard",
        date_unit=DATE_UNITS[rng.integers(4)],
        fill=maybe(),
        log=tuple(names[: rng.integers(3)]),
        snv=maybe(),
        derivative=[None, None, 0, 1][rng.integers(4)],
        window=3,
        excluded=Rows(rng.integers(40, size=rng.integers(4))),
    )
    inside = kv.warp(random_kernel(seed, 3, 2, True), ["tanh(x1)", "tanh(x2)", "tanh(x3)"])
    last = kv.linear(on=preparation.features[-1:]) * kv.matern(sigma=2)
    document = Document(table, preparation, inside + 0.3 * last)
    return replace(
        document,
        lam=float(rng.lognormal()),
        intercept=maybe(),
        selection=Rows(rng.integers(40, size=rng.integers(9))),
        options=(("gram.centred", True), ("kpca.up", 2)) * maybe(),
        guessed=frozenset(["lambda"] * maybe()),
        new_rows=table.take(np.arange(7)) if maybe() else None,
        layout=WindowLayout(framings=(Framing("kpca", ((0.1, 1.5), (-2.0, 3.0)), (True, False)),)),
    )


def with_random_locks(kernel, rng):
    for knob in free_parameters(kernel):
        node = tree.node_at(kernel, knob.path).with_lock(
            knob.name, knob.place or 0, rng.random() < 0.4
        )
        kernel = tree.change(kernel, knob.path, lambda _, node=node: node)
    return kernel


def random_model_document(seed):
    """`random_document`, with everything that the Model page adds."""
    document, rng = random_document(seed), np.random.default_rng([seed, 1])
    task, names = document.preparation.task, document.table.columns
    kinds = [kind for kind in ("ridge", "gp", "svm", "logistic") if task in models()[kind].tasks]

    def recipe(kernel):
        lam, c, epsilon = rng.lognormal(size=3).tolist()
        model = model_named(
            kinds[rng.integers(3)], c=c, epsilon=epsilon / 10, balanced=bool(rng.integers(2))
        )
        return Recipe(with_random_locks(kernel, rng), lam, bool(rng.integers(2)), model)

    others = [recipe(random_kernel(100 * seed + place, 3, 2, True)) for place in range(4)]
    scheme = SCHEMES[rng.integers(len(SCHEMES))]
    holdouts = (
        Holdout(),
        Holdout(int(rng.integers(1, 9))),
        Holdout(rows=Rows(rng.integers(40, size=6))),
    )
    preparation = replace(
        document.preparation,
        holdout=holdouts[rng.integers(3)],
        log_target=task == "regression" and bool(rng.integers(2)),
    )
    return replace(
        document.with_recipe(recipe(document.kernel)),
        preparation=preparation,
        validation=Validation(
            scheme, int(rng.integers(2, 6)), names[6] if scheme == "grouped" else None
        ),
        is_tuned=bool(rng.integers(2)),
        horizon=float(rng.lognormal() * rng.integers(2)),
        pins=tuple(
            Pin(each, Preparation(preparation.features)) for each in others[: rng.integers(3)]
        ),
        suggestions=tuple(
            Suggestion(each.kernel, each.lam, float(rng.normal()), str(rng.choice(AWKWARD)))
            for each in others[rng.integers(2, 5) :]
        ),
        layout=replace(document.layout, page="tune"),
        cutoff=Cutoff("recall", float(rng.uniform(0.1, 1))) if task == "classification" else None,
        explained=ExplainedRow("table", int(rng.integers(9)), ((str(rng.choice(AWKWARD)), "2"),)),
        ranges=((str(rng.choice(AWKWARD)), "1:2"),)[: rng.integers(2)],
    )
