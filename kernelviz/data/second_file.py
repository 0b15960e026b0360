"""Reads a second file as a first one was read, and refuses to guess what that leaves open."""

from dataclasses import replace

import numpy as np

from kernelviz.data.matching import Doubt, aligned, lies_outside
from kernelviz.data.origin import NO_OPTIONS, ONE_COLUMN, DecimalMark, Note, ReadOptions, Source
from kernelviz.data.reading import read_source
from kernelviz.data.table import Column, Table
from kernelviz.errors import KernelvizError, quoted_listing

_SMALLEST_CODE = 99


def options_like(table: Table, options: ReadOptions = NO_OPTIONS) -> ReadOptions:
    """Carry over what the table's cells mean. Its dialect stays behind, and `options` prevail."""
    first = _found(table)
    filled = [column for column in table.fields if column.count and not column.formula]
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


def read_like(
    source: Source, first: Table, features: tuple[str, ...], options: ReadOptions = NO_OPTIONS
) -> Table:
    like = options_like(first, options)
    table = read_source(source, like)
    was_turned = first.origin and first.origin.options.transpose
    if was_turned and options.transpose is None and not all(name in table for name in features):
        table = read_source(source, like := replace(like, transpose=True))
    ours = _features(table, first, features)

    def differences(other: Table) -> list[tuple[Column, Column]]:
        pairs = zip(ours, _features(other, first, features), strict=True)
        return [(a, b) for a, b in pairs if not np.array_equal(a.values, b.values, True)]

    if not (like.date_order or like.usual_date_order):
        for note in (each for each in table.notes if isinstance(each, Note)):
            if note.options.date_order and (
                pairs := differences(read_source(source, note.options))
            ):
                orders = f"{_found(table).date_order} or {note.options.date_order}"
                raise _ambiguous(
                    table, *pairs[0], f"order of day and month (--date-order {orders})"
                )
    found, usual = _found(table).date_order, like.usual_date_order
    if found and usual and found != usual and not like.date_order:
        said = (
            f"Its dates can only be in the order {found}, though the training file's are {usual}."
        )
        table = replace(table, notes=(Doubt(said), *table.notes))
    if like.decimal or not any(_is_doubtful(c, first.column(c.name)) for c in ours):
        return table
    mark: DecimalMark = "." if (_found(table).decimal or like.usual_decimal) == "," else ","
    other = read_source(source, replace(like, decimal=mark))
    votes = [(_prefers_other(a, b, first.column(a.name)), a, b) for a, b in differences(other)]
    settled = {vote for vote, *_ in votes} - {None}
    if not votes or settled == {False}:
        return table
    if settled != {True}:
        raise _ambiguous(table, *votes[0][1:], "decimal mark (--decimal . or --decimal ,)")
    names = quoted_listing(a.name for _, a, _ in votes)
    said = f"{names}: “{mark}” was read as the decimal mark, as only that suits the training rows."
    return replace(other, notes=(Doubt(said), *other.notes))


def _found(table: Table) -> ReadOptions:
    return table.origin.found if table.origin else NO_OPTIONS


def _features(table: Table, first: Table, features: tuple[str, ...]) -> list[Column]:
    table = aligned(table, first, features)
    return [column for name in features if not (column := table.column(name)).is_labels]


def _is_whole(column: Column) -> bool:
    return not (column.values % 1 > 0).any()


def _is_doubtful(column: Column, known: Column) -> bool:
    """Whether 1.250 or 1,250 could have been read a thousand times too small or too large."""
    if column.kind != "number":
        return False
    return _is_whole(column) != _is_whole(known) or any(lies_outside(column.values, known))


def _prefers_other(column: Column, other: Column, known: Column) -> bool | None:
    """None where the training rows suit both readings, or neither."""
    ours, theirs = (int(lies_outside(each.values, known).sum()) for each in (column, other))
    if ours != theirs:
        return theirs < ours
    return False if _is_whole(column) == _is_whole(known) else None


def _ambiguous(table: Table, column: Column, other: Column, wanted: str) -> KernelvizError:
    row = int(np.argmax((column.values != other.values) & ~(column.missing & other.missing)))
    return KernelvizError(
        f"In “{table.name}”, row {row + 1:,} of “{column.name}” could be {column.cell_text(row)} or"
        f" {other.cell_text(row)}, and the training rows do not settle it. Give the {wanted}."
    )
