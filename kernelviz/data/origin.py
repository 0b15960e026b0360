"""Where a table came from, the options it was read with, and notes that can be reversed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

import msgspec

from kernelviz.errors import KernelvizError, suggestion

Format = Literal[
    "text", "workbook", "parquet", "numpy", "matlab", "anndata", "json", "arff", "libsvm", "orange",
    "vectors", "projector", "triangle", "fasta", "baskets", "graphs",
]  # fmt: skip
AskedKind = Literal["number", "date", "category", "text", "set", "series"]
DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal[".", ","]
FORMATS, KINDS, DATE_ORDERS = get_args(Format), get_args(AskedKind), get_args(DateOrder)
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp932", "cp949", "gb18030"),
)
"""Those that are told apart unasked. Any other can be named."""
RENAMING_OPTIONS = {"format", "sheet", "encoding", "separator", "skip_rows", "transpose"}
RENAMING_OPTIONS |= {"header", "header_rows", "row_names"}
WHITESPACE = "whitespace"
ONE_COLUMN = "none"

Count = Annotated[int, msgspec.Meta(ge=0, le=10**9)]
Separator = Annotated[str, msgspec.Meta(pattern=r'^(?:whitespace|none|(?!["\r\n])[\x01-\x7f])\Z')]
ByColumn = tuple[tuple[str, str], ...]
"""Pairs of a column's name and a value. A column may have several."""

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " "}
_HINTS = {
    "format": f"The choices are {', '.join(FORMATS)}.",
    "kinds": f"It pairs a column with one of {', '.join(KINDS)}.",
    "date_order": f"The choices are {', '.join(DATE_ORDERS)}.",
    "decimal": "The choices are “.” and “,”.",
    "separator": "Give one ASCII character other than a quote, “whitespace” or “none”.",
    "encoding": "Try utf-8, utf-16 or cp1252.",
}


@dataclass(frozen=True)
class ReadOptions:
    """How to read a source. None or empty means "work it out". docs/files.md describes each."""

    format: Format | None = None
    sheet: str | None = None
    encoding: str | None = None
    separator: Separator | None = None
    decimal: DecimalMark | None = None
    skip_rows: Count | None = None
    header: bool | None = None
    header_rows: Annotated[int, msgspec.Meta(ge=1, le=10)] | None = None
    unit_rows: Count | None = None
    skip_footer: Count | None = None
    skip_comments: bool | None = None
    skip_long_rows: bool | None = None
    row_names: bool | None = None
    transpose: bool | None = None
    mirror: bool | None = None
    date_order: DateOrder | None = None
    percent_as_fraction: bool | None = None
    missing: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    kinds: tuple[tuple[str, AskedKind], ...] = ()
    merge_labels: tuple[str, ...] = ()

    # The rest make a second file agree with a first.
    column_missing: ByColumn = ()
    labels: ByColumn = ()
    usual_decimal: DecimalMark | None = None
    usual_date_order: DateOrder | None = None
    usual_header: bool | None = None
    ignore_absent: bool | None = None

    def __post_init__(self) -> None:
        for option in fields(self):
            name, value = option.name, getattr(self, option.name)
            try:
                is_unset = value is None or (isinstance(value, str | tuple) and not value)
                value = (
                    option.default
                    if is_unset
                    else msgspec.convert(_plain(name, value), option.type)
                )
                if name == "encoding" and value:
                    b"    ".decode(str(value), "replace")  # Refuses a codec that is not for text.
            except (LookupError, TypeError, ValueError, OverflowError) as error:
                hint = _HINTS.get(name, "")
                cause = f"{str(error).partition(' matching regex')[0][:100]}. {hint}".strip()
                raise KernelvizError(f"The reading option “{name}” is wrong: {cause}") from None
            object.__setattr__(self, name, value)
        # Of two kinds for one column, the later holds.
        object.__setattr__(self, "kinds", tuple(dict(self.kinds).items()))

    def to_json(self) -> dict[str, Any]:
        """The options that are set."""
        values = {name: value for name, value in vars(self).items() if value not in (None, ())}
        return msgspec.json.decode(msgspec.json.encode(values))

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Self:
        known = [option.name for option in fields(cls)]
        for name in values.keys() - set(known):
            hint = suggestion(str(name), known, 12)
            raise KernelvizError(f"There is no reading option “{name}”. {hint}")
        return cls(**values)


def _plain(name: str, value: Any) -> Any:
    """What Python's callers may write more loosely: one value for a list, or a number for text."""

    def many(given: Any) -> list[Any]:
        is_many = isinstance(given, Iterable) and not isinstance(given, str | bytes)
        return list(given.items() if isinstance(given, Mapping) else given) if is_many else [given]

    def spelt(cell: Any) -> Any:
        if isinstance(cell, Real) and not isinstance(cell, bool):
            return repr(float(cell)).removesuffix(".0")
        return (
            cell.strip()
            if isinstance(cell, str) and name not in ("merge_labels", "labels")
            else cell
        )

    if name in ("missing", "keep", "merge_labels"):
        return list(dict.fromkeys(map(spelt, many(value))))
    if name in ("kinds", "column_missing", "labels"):
        pairs = (many(pair) for pair in many(value))
        return list(
            dict.fromkeys((key, spelt(each)) for key, given in pairs for each in many(given))
        )
    if isinstance(value, Integral) and not isinstance(value, bool):
        return int(value)
    return _SEPARATOR_NAMES.get(value, value) if name == "separator" else value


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
    joined: tuple[str, ...] = ()  # the names of other files that gave it columns
