"""Where a table came from, the options it was read with, and notes that can be reversed."""

from __future__ import annotations

import codecs
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Self

from kernelviz.errors import KernelvizError, suggestion
from kernelviz.kernels.parameters import number_text

FORMATS = (
    "text",
    "workbook",
    "parquet",
    "numpy",
    "arff",
    "libsvm",
    "orange",
    "fasta",
    "baskets",
    "graphs",
)
KINDS = ("number", "date", "category", "text", "set", "series")
DATE_ORDERS = ("dmy", "mdy", "ymd")
DECIMALS = (".", ",")
WHITESPACE = "whitespace"
ONE_COLUMN = "none"

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " "}
_MOST_ROWS = 10**9

ByColumn = tuple[tuple[str, str], ...]
"""Pairs of a column's name and a value. A column may have several."""


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise KernelvizError(f"needs text, not {type(value).__name__}.")
    return value


def _one_of(choices: tuple[str, ...]) -> Callable[[Any], str]:
    def check(value: Any) -> str:
        if _text(value) not in choices:
            quoted = ", ".join(f"“{choice}”" for choice in choices)
            raise KernelvizError(f"cannot be “{value[:40]}”. The choices are {quoted}.")
        return str(value)

    return check


def _flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise KernelvizError("must be true or false.")
    return value


def _count(value: Any) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise KernelvizError("must be a whole number.")
    if not 0 <= int(value) <= _MOST_ROWS:
        raise KernelvizError(f"must be between 0 and {_MOST_ROWS:,}.")
    return int(value)


def _encoding(value: Any) -> str:
    name = _text(value)
    try:
        b"    ".decode(name, "replace")  # refuses codecs that are not for text, such as zlib
        canonical = codecs.lookup(name).name
    except (LookupError, ValueError):
        canonical = ""
    if canonical in ("", "punycode", "unicode-escape", "raw-unicode-escape"):
        raise KernelvizError(f"cannot be “{name[:40]}”. Try utf-8, utf-16 or cp1252.")
    return name


def _separator(value: Any) -> str:
    text = _SEPARATOR_NAMES.get(_text(value), value)
    is_character = len(text) == 1 and text.isascii() and text not in '"\r\n\0'
    if not is_character and text not in (WHITESPACE, ONE_COLUMN):
        raise KernelvizError(
            f"must be one ASCII character other than a quote, “{WHITESPACE}” or “{ONE_COLUMN}”."
        )
    return str(text)


def _spelling(value: Any) -> str:
    if isinstance(value, Real) and not isinstance(value, bool):
        try:
            number = float(value)
        except OverflowError:
            raise KernelvizError("holds a number that is too large.") from None
        return number_text(number)
    return _text(value).strip()


def _items(value: Any) -> list[Any]:
    is_many = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
    return list(value) if is_many else [value]


def _many(check: Callable[[Any], str]) -> Callable[[Any], tuple[str, ...]]:
    return lambda value: tuple(dict.fromkeys(map(check, _items(value))))


def _pairs(check: Callable[[Any], str]) -> Callable[[Any], ByColumn]:
    def check_pairs(value: Any) -> ByColumn:
        pairs = list(value.items()) if isinstance(value, Mapping) else _items(value)
        if not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs):
            raise KernelvizError("needs pairs of a column and a value.")
        found = ((_text(column), check(each)) for column, given in pairs for each in _items(given))
        return tuple(dict.fromkeys(found))

    return check_pairs


def _checked(check: Callable[[Any], Any]) -> dict[str, Any]:
    return {"check": check}


@dataclass(frozen=True)
class ReadOptions:
    """How to read a source. None or empty means "work it out". docs/files.md describes each."""

    format: str | None = field(default=None, metadata=_checked(_one_of(FORMATS)))
    sheet: str | None = field(default=None, metadata=_checked(_text))
    encoding: str | None = field(default=None, metadata=_checked(_encoding))
    separator: str | None = field(default=None, metadata=_checked(_separator))
    decimal: str | None = field(default=None, metadata=_checked(_one_of(DECIMALS)))
    # Lines above the header, or above the data where there is no header.
    skip_rows: int | None = field(default=None, metadata=_checked(_count))
    header: bool | None = field(default=None, metadata=_checked(_flag))
    date_order: str | None = field(default=None, metadata=_checked(_one_of(DATE_ORDERS)))
    missing: tuple[str, ...] = field(default=(), metadata=_checked(_many(_spelling)))
    keep: tuple[str, ...] = field(default=(), metadata=_checked(_many(_spelling)))
    kinds: ByColumn = field(default=(), metadata=_checked(_pairs(_one_of(KINDS))))
    merge_labels: tuple[str, ...] = field(default=(), metadata=_checked(_many(_text)))
    # Rows to leave out between the header and the data, and at the end.
    unit_rows: int | None = field(default=None, metadata=_checked(_count))
    skip_footer: int | None = field(default=None, metadata=_checked(_count))
    # Whether to leave out comments and repeats of the header among the rows.
    skip_comments: bool | None = field(default=None, metadata=_checked(_flag))
    # Whether to leave out rows with too many cells, which otherwise stop the reading.
    skip_long_rows: bool | None = field(default=None, metadata=_checked(_flag))
    row_names: bool | None = field(default=None, metadata=_checked(_flag))
    # Whether 12% is 0.12.
    percent_as_fraction: bool | None = field(default=None, metadata=_checked(_flag))

    # The rest make a second file agree with a first.
    # Codes for missing in one column each. A column listed here gets no guessed ones.
    column_missing: ByColumn = field(default=(), metadata=_checked(_pairs(_spelling)))
    # The spellings that merged labels take.
    labels: ByColumn = field(default=(), metadata=_checked(_pairs(_text)))
    # These three decide only what the file itself leaves open.
    usual_decimal: str | None = field(default=None, metadata=_checked(_one_of(DECIMALS)))
    usual_date_order: str | None = field(default=None, metadata=_checked(_one_of(DATE_ORDERS)))
    usual_header: bool | None = field(default=None, metadata=_checked(_flag))
    # Whether options may name columns that the file lacks.
    ignore_absent: bool | None = field(default=None, metadata=_checked(_flag))

    def __post_init__(self) -> None:
        for option in fields(self):
            value = getattr(self, option.name)
            is_unset = value is None or (isinstance(value, str) and not value)
            try:
                checked = option.default if is_unset else option.metadata["check"](value)
            except KernelvizError as error:
                raise KernelvizError(f"The reading option “{option.name}” {error}") from None
            object.__setattr__(self, option.name, checked)
        # Of two kinds for one column, the later holds.
        object.__setattr__(self, "kinds", tuple(dict(self.kinds).items()))

    def to_json(self) -> dict[str, Any]:
        """The options that are set."""
        values = {option.name: getattr(self, option.name) for option in fields(self)}
        return {name: _as_lists(value) for name, value in values.items() if value not in (None, ())}

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Self:
        if not isinstance(values, Mapping):
            raise KernelvizError("Reading options must be a mapping of names to values.")
        known = [option.name for option in fields(cls)]
        for name in values:
            if name not in known:
                raise KernelvizError(
                    f"There is no reading option “{name}”. {suggestion(str(name), known, 12)}"
                )
        return cls(**values)


def _as_lists(value: Any) -> Any:
    return [_as_lists(item) for item in value] if isinstance(value, tuple) else value


NO_OPTIONS = ReadOptions()


class Note(str):
    """A note about a guess. Reading the source again with `options` does what `action` says."""

    action: str
    options: ReadOptions

    def __new__(cls, text: str, action: str = "", options: ReadOptions = NO_OPTIONS) -> Self:
        note = super().__new__(cls, text)
        note.action, note.options = action, options
        return note


@dataclass(frozen=True)
class Source:
    """A file or pasted text. A large file has no `content`, and is read from `path` each time."""

    name: str
    content: bytes | None = field(default=None, repr=False)
    path: Path | None = None


@dataclass(frozen=True)
class Origin:
    source: Source
    options: ReadOptions = NO_OPTIONS  # as asked
    found: ReadOptions = NO_OPTIONS  # as worked out
    sheets: tuple[str, ...] = ()
