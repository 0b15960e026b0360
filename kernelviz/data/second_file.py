"""Options with which a second file reads as a first one did."""

from dataclasses import replace

import numpy as np

from kernelviz.data.origin import NO_OPTIONS, ONE_COLUMN, ReadOptions
from kernelviz.data.table import Table

_SMALLEST_CODE = 99


def options_like(table: Table, options: ReadOptions = NO_OPTIONS) -> ReadOptions:
    """Carry over what the table's cells mean. Its dialect stays behind, and `options` prevail."""
    first = table.origin.found if table.origin else NO_OPTIONS
    filled = [column for column in table.fields if column.count]
    merged = [name for name in first.merge_labels if name in table]
    numbers = [column for column in filled if column.kind == "number"]
    spellings = [(name, level) for name in merged for level in table.column(name).levels]
    # A few rows are no evidence against a value that is ordinary in the first table.
    no_guesses = [(each.name, "") for each in numbers if np.nanmin(each.values) <= -_SMALLEST_CODE]
    codes = [pair for pair in (*first.column_missing, *no_guesses) if pair[1] not in options.keep]
    as_fraction = options.percent_as_fraction
    # A few baskets could pass for a table.
    is_list = first.separator == ONE_COLUMN and not first.header and table.fields[0].role == "set"
    return replace(
        options,
        format=options.format or ("baskets" if is_list or first.format == "baskets" else None),
        kinds=(*((column.name, column.kind) for column in filled), *options.kinds),
        missing=(*(each for each in first.missing if each not in options.keep), *options.missing),
        keep=(*first.keep, *options.keep),
        column_missing=(*codes, *options.column_missing),
        merge_labels=(*merged, *options.merge_labels),
        labels=(*spellings, *options.labels),
        percent_as_fraction=first.percent_as_fraction if as_fraction is None else as_fraction,
        usual_decimal=options.usual_decimal or first.decimal,
        usual_date_order=options.usual_date_order or first.date_order,
        usual_header=first.header if options.usual_header is None else options.usual_header,
        ignore_absent=True,
    )
