"""Takes a document from a zip archive, trusting nothing in it."""

import json
import lzma
import struct
import tokenize
import zlib
from collections.abc import Callable
from dataclasses import replace
from typing import Any
from zipfile import BadZipFile, ZipFile

import msgspec
import numpy as np

from kernelviz.data.computed import inputs_of
from kernelviz.data.origin import Note, Origin, ReadOptions, Source
from kernelviz.data.reading.source.json_text import check_nesting
from kernelviz.data.rows import Rows
from kernelviz.data.samples import SAMPLES
from kernelviz.data.steps import Preparation
from kernelviz.data.table import Column, Table
from kernelviz.document.document import (
    Document,
    LectureStep,
    Pin,
    Suggestion,
    WindowLayout,
    is_drawable,
)
from kernelviz.document.lecture import MOST_STEPS
from kernelviz.document.workspace import MANIFEST, schema
from kernelviz.errors import KernelvizError, quoted_listing
from kernelviz.kernels.registry import by_name
from kernelviz.kernels.text import parse
from kernelviz.methods.models.base import Model
from kernelviz.methods.models.fit import checked_lambda
from kernelviz.methods.models.recipe import Recipe
from kernelviz.methods.models.registry import model_named, models
from kernelviz.plugins import problems
from kernelviz.progress import checkpoint

DAMAGE = (
    *(BadZipFile, zlib.error, lzma.LZMAError, struct.error, EOFError, OSError, RuntimeError),
    *(msgspec.MsgspecError, tokenize.TokenError, SyntaxError, KeyError, OverflowError, ValueError),
)
"""What the libraries raise on bytes that are not what they should be."""


def saved_from(archive: ZipFile) -> schema.Saved:
    return msgspec.convert(_manifest(archive), schema.Saved, dec_hook=_rows)


def document_from(archive: ZipFile) -> Document:
    saved, tables = saved_from(archive), dict[str, Table]()

    def table_in(described: schema.SavedTable, usual: str) -> Table:
        if (folder := described.folder or usual) not in tables:
            tables[folder] = _table(described, folder, archive)
        return tables[folder]

    _require(len(saved.lecture) <= MOST_STEPS, "too many steps")
    steps = (
        LectureStep(_document(step.work, table_in), _layout(step.work.layout), step.notes)
        for step in saved.lecture
    )
    return replace(_document(saved, table_in), lecture=tuple(steps))


def _document(saved: schema.Saved, table_in: Callable[[schema.SavedTable, str], Table]) -> Document:
    _require_plugins(saved.plugins)
    document = Document(
        table_in(saved.table, "table"),
        saved.preparation,
        parse(saved.kernel),
        checked_lambda(saved.ridge),
        saved.intercept,
        saved.generated,
        saved.selection,
        tuple(sorted(saved.options.items())),
        frozenset(saved.guessed),
        None if saved.new_rows is None else table_in(saved.new_rows, "new_rows"),
        method=saved.method,
        model=_model(saved.model),
        validation=saved.validation,
        is_tuned=saved.is_tuned,
        horizon=checked_lambda(saved.horizon, "The horizon"),
        pins=tuple(_pin(each, saved.preparation) for each in saved.pins),
        suggestions=tuple(
            Suggestion(
                parse(each.kernel),
                checked_lambda(each.noise),
                each.score,
                each.description,
                each.is_log,
            )
            for each in saved.suggestions
        ),
        guesses_whole_table=saved.guesses_whole_table,
        refits=saved.refits,
        saw_held_out=saved.saw_held_out,
        cutoff=saved.cutoff,
        explained=saved.explained,
        ranges=saved.ranges,
        layout=_layout(saved.layout),
    )
    _check(document)
    return document


def _layout(saved: WindowLayout) -> WindowLayout:
    """A zoom that cannot be drawn is no reason to refuse the work."""
    kept = (each if is_drawable(each.zoom) else replace(each, zoom=None) for each in saved.framings)
    return replace(saved, framings=tuple(kept))


def _require_plugins(needed: dict[str, str]) -> None:
    if absent := [name for name in needed if name not in models() and name not in by_name()]:
        packages = quoted_listing(dict.fromkeys(needed[name][:80] for name in absent))
        causes = [each for each in problems() if any(f"“{needed[n]}”" in each for n in absent)]
        advice = " ".join(causes) or "Install it, and try again."
        raise KernelvizError(
            f"it uses {quoted_listing(name[:40] for name in absent)}, from the plug-in {packages},"
            f" which is not available. {advice}"
        )


def _pin(saved: schema.SavedPin, own: Preparation) -> Pin:
    recipe = Recipe(
        parse(saved.kernel), checked_lambda(saved.ridge), saved.intercept, _model(saved.model)
    )
    return Pin(recipe, (saved.preparation or own).on_rows_of(Preparation()))


def _model(values: dict[str, Any]) -> Model:
    return model_named(**values)


def _require(holds: object, problem: str) -> None:
    if not holds:
        raise ValueError(problem)


def _manifest(archive: ZipFile) -> dict[str, Any]:
    schema.check_sizes(archive)
    _require(MANIFEST in archive.namelist(), f"it has no {MANIFEST}")
    values = _json(archive, MANIFEST)
    _require(isinstance(values, dict) and values.get("format") == schema.FORMAT, "another format")
    version = values.get("version")
    _require(type(version) is int and version >= 1, "it has no version")
    if version > schema.VERSION:
        raise KernelvizError(
            f"a newer kernelviz saved it, in format {version}; this one reads up to format"
            f" {schema.VERSION}. Upgrade kernelviz to open it."
        )
    for older in range(version, schema.VERSION):
        values = schema.MIGRATIONS[older](values)
    return values


def _content(archive: ZipFile, name: str) -> bytes:
    with archive.open(name) as stream:  # Asking for a size stops a member that lies about it.
        return stream.read(archive.getinfo(name).file_size)


def _json(archive: ZipFile, name: str) -> Any:
    check_nesting(content := _content(archive, name))
    return json.loads(content)


def _rows(kind: type, value: Any) -> Rows:
    positions = msgspec.convert(value, list[int])
    _require(0 <= min(positions, default=0) <= max(positions, default=0) < 2**62, "no such row")
    return Rows(positions)


def _table(saved: schema.SavedTable, folder: str, archive: ZipFile) -> Table:
    columns = []
    for place, column in enumerate(saved.columns):
        checkpoint("Reading", place / len(saved.columns))
        columns.append(_column(column, saved.rows, f"{folder}/{place}", archive))
    _require(0 < len(columns) == len({column.name for column in columns}), "repeated columns")
    notes = (Note(n.text, n.action, ReadOptions.from_json(n.options)) for n in saved.notes)
    origin = None
    if was := saved.origin:
        content = _content(archive, f"{folder}/source") if was.has_content else None
        asked, found = map(ReadOptions.from_json, (was.options, was.found))
        origin = Origin(Source(was.name, content), asked, found, was.sheets, was.joined)
    return Table(saved.name, tuple(columns), tuple(notes), origin)


def _column(saved: schema.SavedColumn, rows: int, stem: str, archive: ZipFile) -> Column:
    wanted = schema.CELL_TYPES[saved.kind]
    problem = f"the cells of “{saved.name[:40]}” are wrong"
    _require(0 <= rows * wanted.itemsize <= archive.getinfo(f"{stem}.npy").file_size, problem)
    with archive.open(f"{stem}.npy") as stream:
        _require(np.lib.format.read_magic(stream) == (1, 0), problem)
        shape, _, cell_type = np.lib.format.read_array_header_1_0(stream)
        _require((shape, cell_type) == ((rows,), wanted), problem)
        values = np.frombuffer(stream.read(rows * wanted.itemsize), wanted)
        _require(len(values) == rows and not stream.read(1), problem)
    if saved.kind in ("number", "date"):
        _require(not np.isinf(values).any(), problem)
        return Column(saved.name, saved.kind, values, role=saved.role, formula=saved.formula)
    levels = msgspec.convert(_json(archive, f"{stem}.json"), tuple[str, ...])
    _require(-1 <= values.min(initial=-1) <= values.max(initial=-1) < len(levels), problem)
    return Column(saved.name, saved.kind, values, levels, saved.role)


def _check(document: Document) -> None:
    table, preparation = document.table, document.preparation
    used = [*preparation.features, *filter(None, [preparation.target])]
    _require(len(set(used)) == len(used) and all(map(table.__contains__, used)), "no such column")
    _require(preparation.target != "" or "" in table, "no such column")
    pinned = (name for pin in document.pins for name in pin.preparation.features)
    _require(all(map(table.__contains__, pinned)), "no such column")
    for at, column in enumerate(table.fields):
        _require(
            not column.formula or set(inputs_of(column, table)) <= set(table.columns[:at]),
            "a circular formula",
        )
    for rows in (document.selection, preparation.excluded):
        _require(rows == rows.below(len(table)), "no such row")
    if document.generated:
        sample = SAMPLES.get(document.generated.sample)
        _require(sample and sample.generated, "no such sample")
