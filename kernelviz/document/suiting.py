"""What kind of data a document has, in the words of a block's `made_for`."""

import numpy as np

from kernelviz.data import roles
from kernelviz.data.items import feature_kind
from kernelviz.document.document import Document
from kernelviz.kernels.base import Trait
from kernelviz.kernels.sphere import coordinate_names

_LOOKED_AT, _LEAST_BINS = 500, 5


def _are_counts(values: np.ndarray) -> bool:
    """Columns by rows. Whole numbers with many zeros, or shares of one total."""
    if len(values) < _LEAST_BINS or not values.min(initial=0) >= 0:
        return False
    totals = values.sum(axis=0)
    is_sparse = not (values % 1).any() and (values == 0).mean() > 0.25
    return bool(is_sparse or np.ptp(totals) < 0.02 * totals.mean())


def traits_of(document: Document) -> list[Trait]:
    """The most telling first."""
    columns = [document.table.column(name) for name in document.preparation.features]
    numbers = [column for column in columns if feature_kind(column) == "numbers"]
    plain = [column.values[:_LOOKED_AT] for column in numbers[:200] if column.kind == "number"]
    holds: dict[Trait, bool] = {
        "molecules": any(map(roles.holds_molecules, columns)),
        "places": coordinate_names([column.name for column in numbers]) is not None,
        "a series": len(columns) == len(numbers) == 1,
        "counts": _are_counts(np.nan_to_num(plain)),
        "categories": any(feature_kind(column) == "categories" for column in columns),
        "many columns": 3 <= len(numbers) <= 30,
    }
    return [trait for trait, is_so in holds.items() if is_so]
