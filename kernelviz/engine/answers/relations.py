"""Requests for which columns are related."""

import numpy as np

from kernelviz.data.rows import Rows
from kernelviz.data.table import Table
from kernelviz.document.document import Document, Option
from kernelviz.engine.answers.effort import method_of, rows_for
from kernelviz.engine.answers.groups import describing_columns
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.errors import KernelvizError
from kernelviz.methods.comparing.relations import RELATED_ROWS, Relation, can_relate, relations_of
from kernelviz.methods.solvers.choosing import Method

FIRST = Option("related.first", None, str)
SECOND = Option("related.second", None, str)

MOST_COLUMNS = 500


def first_column(document: Document) -> str | None:
    """The chosen one, or else the target, or else the first that can be related."""
    table = document.table
    names = [document.option(FIRST), document.preparation.target, *document.preparation.features]
    known = (table.column(name) for name in names if name is not None and name in table)
    return next((each.name for each in known if can_relate(each)), None)


def relations(plan: Plan) -> Request[list[Relation]]:
    document = plan.document
    rows = document.table, document.preparation.excluded
    return Request(_relations, *rows, first_column(document), method_of(plan))


def _relations(table: Table, excluded: Rows, name: str | None, method: Method) -> list[Relation]:
    if name is None:
        raise KernelvizError("Relations are between columns of numbers, dates or labels.")
    if len(others := describing_columns(table)) > MOST_COLUMNS:
        raise KernelvizError(
            f"Up to {MOST_COLUMNS} columns can be related; this has {len(others):,}."
        )
    rows = np.delete(np.arange(len(table)), excluded.positions)
    return relations_of(table.column(name), others, rows, rows_for(RELATED_ROWS, method, table))
