"""`kv.learn`, and the model that it gives."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from kernelviz.api.table_fit import TableFit, cautions_of, table_of
from kernelviz.data import roles
from kernelviz.data.from_python import as_column
from kernelviz.data.table import Column, Table
from kernelviz.data.target import Task, target_from_values
from kernelviz.document.opening import Choices, open_table
from kernelviz.errors import KernelvizError, quoted_listing
from kernelviz.methods.scoring.cautions import Caution
from kernelviz.methods.scoring.validation import Validation


class Learned(TableFit):
    """A learned kernel with its ridge fit."""


def learn(
    X: Any,
    y: Any,
    task: Task | None = None,
    seconds: float | None = None,
    seed: int = 0,
    *,
    group: str | Sequence[str] | None = None,
) -> Learned:
    """Learn a kernel from a table, which may hold categories, dates and missing cells.

    Labels in y, or just two whole numbers, mean classes. `seconds` limits the search. Rows that
    are equal in the column or columns of `group` are judged together.
    """
    from kernelviz.document import learning

    table = table_of(X)
    if isinstance(y, str):
        raise KernelvizError(f"y must be the target's values, such as X[{y!r}], and not its name.")
    if task is None and getattr(getattr(y, "dtype", None), "name", "") == "category":
        task = "classification"
    # A frame is often passed whole, with its target still in it.
    own_name = str(getattr(y, "name", ""))
    is_target = own_name in table and np.array_equal(
        as_column("", y).cells(), table.column(own_name).cells()
    )
    table = table.with_fields(c for c in table.fields if not (is_target and c.name == own_name))
    column, labels = _target_column(table, y, task)
    reasons = {each.name: roles.unused_reason(each, True) for each in table.fields}
    # A lone column that counts the rows is the time of a series.
    counting = [each.name for each in table.fields if roles.counts_rows(each)][:1]
    if not (features := [name for name in reasons if not reasons[name]] or counting):
        causes = "; ".join(f"“{name}”: {why}" for name, why in list(reasons.items())[:5])
        raise KernelvizError(f"No column can be a feature. {causes}.")
    names = group if group is None or isinstance(group, str) else tuple(group)
    choices = Choices(
        features=tuple(features),
        target=column.name,
        task="regression" if labels is None else "classification",
        lam=1.0,
        validation=None if group is None else Validation("grouped", group=names),
        steps=(("fill", True), ("keeps_label_gaps", True)),
    )
    document = open_table(table.with_fields([*table.fields, column]), choices)
    found = learning.learn(document, seconds, seed, holds_out=False)
    unused = [name for name in reasons if name not in features]
    notes = [
        f"Not used as a feature: {quoted_listing(n for n in unused if reasons[n] == why)} ({why})."
        for why in dict.fromkeys(map(reasons.get, unused))
    ]
    learned = Learned(found.applied(document), labels, notes)
    learned.notes += [*table.notes, *learned._data.notes, *found.found.notes]
    learned.notes += map(_in_python, cautions_of(document))
    return learned


def _in_python(caution: Caution) -> str:
    group = caution.validation and caution.validation.group
    return f"{caution.text} Pass group={group!r}." if group else caution.text


def _target_column(table: Table, y: Any, task: Task | None) -> tuple[Column, np.ndarray | None]:
    """With the caller's own labels, for classes."""
    target = target_from_values(y, task, len(table))
    is_binary = len(np.unique(target.values)) == 2 and not (target.values % 1).any()
    if task is None and target.classes is None and is_binary:
        target = target_from_values(y, "classification", len(table))
    own_name = getattr(y, "name", None)
    name = table.unused_name(own_name if isinstance(own_name, str) and own_name else "target")
    if target.classes is None:
        return Column(name, "number", target.values.copy()), None
    codes = target.values.astype(np.int32)
    return Column(name, "category", codes, tuple(target.class_names), "category"), target.classes
