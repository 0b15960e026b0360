"""First guesses at which column is the target, which are features, and which only name rows."""

import re
from collections import defaultdict

import numpy as np

from kernelviz.data.holdout import marks_split
from kernelviz.data.table import Column, Table
from kernelviz.data.target import MAX_CLASSES, Task, is_constant
from kernelviz.kernels.items.molecules import are_smiles

_CLASS_NAMES = ("target", "class", "label", "labels", "species", "outcome", "diagnosis")
_TARGET_NAMES = (*_CLASS_NAMES, "response", "y")
_OUTCOME_WORDS = re.compile(
    r"(?i).*(?<![a-z])(price|sales|salary|charges|churn(ed)?|survived|fraud|default(ed)?"
    r"|(house|home|property|market)[ _.-]?value)(?![a-z]).*"
)
_CLASS_WORDS = re.compile(
    r"(?i).*(class|label|target|type|category|group|kind|grade|rating|status|result|level|segment"
    r"|range|tier|risk|quality).*"
)
_CODE = re.compile(r"(?=.*\d)(?!-?\d+\.\d+$)[\w.:/#-]{1,40}|\S+@\S+")
_SERIAL_NAME = re.compile(r"(?i).*(id|key|code|number|num|[ _.-]n[or]\.?)")
_YEAR_NAME = re.compile(r"(?i)(?:.*[ _.-])?(?:year|yr|jahr|ann[ée]e|año)(?:[ _.-].*)?")
_SUBJECT_NAME = re.compile(
    r"(?i)(?:sample|subject|patient|case|record|serial|fold)[ _.-]?(?:n\w*)?"
)
_REMARK_NAME = re.compile(r"(?i)notes?|remarks?|comments?|file ?name")
_EMBEDDINGS = ("vectors", "projector", "anndata")
_LEAST_SERIAL, _ROWS_A_CODE = 10_000, 3
_ID_NAME = re.compile(
    r"(?i:id|idx|index|#|no\.?|nr|uuid|row|row[ _.]?(names?|n[or]|num(ber)?)|unnamed: ?\d+"
    r"|.*[ _.-]id|id[ _.-].*)|.*[a-z]I[dD]"
)
_TIME_NAME = re.compile(r"(?i)t|x|time|step|day|week|month|year|period")
_NUMBERED = re.compile(r"(\D*)\d+(?:[.,]\d+)?(\D*)")
_STRUCTURES = ("set", "graph", "series", "matrix")
_LETTERS = re.compile(r"[A-Za-z*-]+")
_CONSTANT = "constant, the same in every row"
_LONG_TEXT = 15
_RUN_LENGTH = 20
_MOST_MISSING = 0.3


def is_identifier(column: Column) -> bool:
    if column.role not in (None, "string", "category"):
        return column.role == "id"
    if _ID_NAME.fullmatch(column.name):
        return column.kind != "number" or _is_whole(column)
    return counts_rows(column) and not _TIME_NAME.fullmatch(column.name)


def names_rows(column: Column) -> bool:
    """An identifier by its name, or by its look: a code such as C-1042 that few rows share."""
    if is_identifier(column) or column.role is not None:
        return is_identifier(column)
    if column.kind == "number":
        return _is_serial(column)
    is_varied = column.kind == "text" or column.count <= _ROWS_A_CODE * len(column.levels)
    are_codes = all(map(_CODE.fullmatch, column.levels[:200]))
    return is_varied and are_codes and len(column.levels) >= _RUN_LENGTH


def _is_serial(column: Column) -> bool:
    """Whole numbers that no two rows share, under a name for such, or large and consecutive."""
    values = column.values[~column.missing]
    if len(values) < _RUN_LENGTH or not _is_whole(column) or len(np.unique(values)) < len(values):
        return False
    is_run = values.min() >= _LEAST_SERIAL and np.ptp(values) == len(values) - 1
    return bool(is_run or _SERIAL_NAME.fullmatch(column.name))


def can_be_feature(column: Column) -> bool:
    return column.count > 0


def can_be_target(column: Column) -> bool:
    is_plain = column.kind != "date" and column.role not in _STRUCTURES
    return column.count > 0 and is_plain and len(column.levels) <= MAX_CLASSES


def typical_length(column: Column) -> float:
    return float(
        np.median([len(text) for text in column.levels[:: 1 + len(column.levels) // 200]] or 0)
    )


def _is_substantial(column: Column) -> bool:
    """Whether it holds sets, graphs or sequences of letters, as against names or prose."""
    if (kind := column.item_kind) != "strings":
        return kind is not None
    is_letters = all(_LETTERS.fullmatch(text) for text in column.levels[:50])
    return _is_sequence(column) or (is_letters and typical_length(column) >= _LONG_TEXT)


def _is_sequence(column: Column) -> bool:
    """As a FASTA file declares it, or a molecule."""
    return (column.name, column.role) == ("sequence", "string") or holds_molecules(column)


def holds_molecules(column: Column) -> bool:
    return column.item_kind == "strings" and are_smiles(column.levels, column.name)


def _is_class_like(column: Column) -> bool:
    return column.name.strip().lower() in _TARGET_NAMES or guess_task(column) == "classification"


def apart_from_entries(table: Table) -> list[Column]:
    """The columns, without those that make up a square matrix."""
    entries = {name for column in table.fields if column.role == "matrix" for name in column.levels}
    return [column for column in table.fields if column.name not in entries]


def guess_target(table: Table) -> str | None:
    for column in table.fields:
        if column.role == "target":
            return column.name
    if table.origin and table.origin.found.format in _EMBEDDINGS:
        return None
    usable = [c for c in apart_from_entries(table) if c.count and not _is_aside(c)]
    candidates = [column for column in usable if column.kind != "text" and can_be_target(column)]
    if any(column.kind in ("number", "date") for column in usable):
        # Prose counts only where it has a class to predict.
        least = _LONG_TEXT if any(map(_is_class_like, candidates)) else np.inf
        usable = [
            c
            for c in usable
            if c.kind != "text" or _is_substantial(c) or typical_length(c) >= least
        ]
    if not candidates or len(usable) + any(map(counts_rows, table.fields)) < 2:
        return None
    by_name = {column.name.strip().lower(): column for column in candidates}
    if "x" in by_name and len(usable) > 2:
        by_name.pop("y", None)  # Beside x and more columns, y is a coordinate.
    if named := [by_name[name] for name in _TARGET_NAMES if name in by_name]:
        return named[0].name
    if table.origin and table.origin.options.transpose:  # One gene is no outcome of the others.
        labels = [column for column in candidates if column.is_labels]
        return labels[0].name if labels else None
    likely = (column for column in candidates[::-1] if not _only_describes(column))
    if (last := next(likely, None)) is None:
        return None
    if len(last.levels) > 2 and not _CLASS_WORDS.fullmatch(last.name):
        # A category in last place may only describe the row, as a region does.
        outcomes = [
            c for c in candidates if _OUTCOME_WORDS.fullmatch(c.name) and len(c.levels) <= 2
        ]
        last = (outcomes or [last])[-1]
    if last in numbered_run(usable) and guess_task(last) == "regression":
        return None
    return last.name


def _is_aside(column: Column) -> bool:
    return is_identifier(column) or marks_split(column)


def _only_describes(column: Column) -> bool:
    """A year, an id, a remark or a constant, which a table often has in last place."""
    values = column.values[~column.missing]
    if len(values) > 1 and is_constant(values):
        return True
    if column.is_labels:
        return bool(_REMARK_NAME.fullmatch(column.name)) or names_rows(column)
    low, high = (1000, 2200) if _YEAR_NAME.fullmatch(column.name) else (1900, 2040)
    is_year = column.name.lower() in ("year", "yr") or low <= values.min() <= values.max() <= high
    is_run = np.ptp(values) + 1 == len(np.unique(values)) == len(values)
    is_id = _SUBJECT_NAME.fullmatch(column.name) or (is_run and values.min() >= _LEAST_SERIAL)
    return _is_whole(column) and bool(is_year or is_id)


def passed_over(table: Table, target: str | None) -> str:
    """A note, where the last column might have been taken for the target."""
    last = table.fields[-1]
    is_open = last.name != target and last.role is None and can_be_target(last)
    if not (is_open and _only_describes(last) and _varies(last)):
        return ""
    if not target or target.lower() in _TARGET_NAMES or target != guess_target(table):
        return ""
    return f"“{target}” is the target, as “{last.name}” seems to be a year, an id or a remark."


def guess_task(column: Column) -> Task:
    if column.is_labels:
        return "classification"
    if column.kind != "number" or not _is_whole(column):
        return "regression"
    most = 12 if column.name.strip().lower() in _CLASS_NAMES else 2
    distinct = len(np.unique(column.values[~column.missing]))
    is_repeated = column.count > distinct
    return "classification" if 2 <= distinct <= most and is_repeated else "regression"


def guess_features(table: Table, target: str | None) -> tuple[str, ...]:
    """Declared items; or else numbers, dates, sequences, categories, text or the row count."""
    others = [c for c in table.fields if c.name != target and can_be_feature(c)]
    measured = [column for column in others if not _is_aside(column)]
    numbers = [column for column in measured if column.kind == "number"]
    items = sorted((each for each in measured if each.item_kind), key=typical_length)[::-1]
    choices = (
        [column for column in measured if column.role in _STRUCTURES or _is_sequence(column)][:1],
        [column for column in numbered_run(numbers) if not _is_sparse(column)],
        [column for column in numbers if not _is_sparse(column) and _varies(column)],
        [column for column in measured if column.kind == "date"][:1],
        numbers,
        [column for column in items if _is_substantial(column)][:1],
        [column for column in measured if column.kind == "category" and not column.item_kind],
        items[:1],
        [column for column in others if counts_rows(column)][:1],
    )
    return tuple(column.name for column in next(filter(None, choices), []))


def whole_table_features(table: Table, target: str | None) -> tuple[str, ...]:
    """Every number, date and category that varies, unless the table is of items or of spectra."""
    plain = guess_features(table, target)
    first = [table.column(name) for name in plain]
    if any(column.role in _STRUCTURES or _is_sequence(column) for column in first):
        return plain
    if numbered_run(first) == first and is_smooth(first):
        return plain  # The other columns of such a file are other things to predict.
    usable = [c.name for c in table.fields if c.name != target and not unused_reason(c, True)]
    return plain if any(c.item_kind for c in first) else tuple(usable) or plain


def is_smooth(run: list[Column]) -> bool:
    """Whether neighbouring columns go together, as along a spectrum."""
    values = np.nan_to_num([column.values[:500] for column in run[:200]])
    if len(values) < 2 or not (spread := np.ptp(values)):
        return False
    values = (values - values.mean(axis=1, keepdims=True)) / spread
    return bool(np.square(np.diff(values, axis=0)).mean() < 0.1 * np.square(values).mean())


def unused_reason(column: Column, of_whole_table: bool = False) -> str:
    """Why a first guess leaves this column out of the features, where that is not plain."""
    if marks_split(column):
        return "it marks the training and test rows"
    is_fractional = column.kind == "number" and not _is_whole(column)
    if column.role == "id" and (column.kind == "category" or is_fractional):
        return "the file has it only to describe the rows"
    if names_rows(column) if of_whole_table else is_identifier(column):
        return "row numbers or ids"
    if of_whole_table:
        if column.item_kind:
            return "text, or too many labels"
        present = column.values[~column.missing]
        if not len(present):
            return "empty"
        has_gaps = column.is_labels and len(present) < len(column.values)
        return "" if has_gaps or not is_constant(present) else _CONSTANT
    if column.kind != "number":
        return ""
    if _is_sparse(column):
        return f"more than {_MOST_MISSING:.0%} missing"
    return "" if _varies(column) else _CONSTANT


def numbered_run(columns: list[Column]) -> list[Column]:
    """The longest family such as x_001, x_002, …, if it is long enough to be a spectrum."""
    families = defaultdict(list)
    for column in columns:
        if column.kind == "number" and (parts := _NUMBERED.fullmatch(column.name)):
            families[parts.groups()].append(column)
    longest: list[Column] = max(families.values(), key=len, default=[])
    return longest if len(longest) >= _RUN_LENGTH else []


def _is_whole(column: Column) -> bool:
    return not np.any(column.values[:10_000] % 1 > 0)


def _is_sparse(column: Column) -> bool:
    return column.count < (1 - _MOST_MISSING) * len(column.values)


def _varies(column: Column) -> bool:
    return column.count > 0 and not is_constant(column.values)


def counts_rows(column: Column) -> bool:
    values = column.values
    if column.kind != "number" or len(values) < 8 or values[0] not in (0, 1):
        return False
    return bool(values[1] == values[0] + 1 and (np.diff(values) == 1).all())
