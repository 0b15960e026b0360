"""Puts a document into a zip archive."""

import json
from dataclasses import replace
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import msgspec
import numpy as np

from kernelviz.data.origin import NO_OPTIONS
from kernelviz.data.rows import Rows
from kernelviz.data.table import Table
from kernelviz.document.document import Document, Pin
from kernelviz.document.workspace import MANIFEST, schema
from kernelviz.errors import KernelvizError
from kernelviz.kernels.tree import walk
from kernelviz.methods.models.registry import model_values
from kernelviz.plugins import plugin_of
from kernelviz.progress import checkpoint

_LARGEST_COMPRESSED = 2**24
"""Measured numbers shrink little, so past this size compressing only makes saving slow."""


def write_document(document: Document, archive: ZipFile) -> None:
    saved, folders = _saved(document), {document.table: "table"}
    tables = [("table", document.table)]
    if document.new_rows is not None:
        tables.append(("new_rows", document.new_rows))
        folders[document.new_rows] = "new_rows"
    for step in document.lecture:
        work = _saved(replace(step.work, layout=step.layout))
        for table, described in (
            (step.work.table, work.table),
            (step.work.new_rows, work.new_rows),
        ):
            if table is not None and described is not None:
                if table not in folders:
                    folders[table] = f"lecture/{len(tables)}"
                    tables.append((folders[table], table))
                described.folder = folders[table]
        saved.lecture.append(schema.SavedStep(work, step.notes))
    values = {"format": schema.FORMAT, "version": schema.VERSION}
    values |= msgspec.to_builtins(saved, enc_hook=_plain)
    archive.writestr(_member(MANIFEST), json.dumps(values, indent=1, allow_nan=False))
    for folder, table in tables:
        _write_table(table, folder, archive)
    try:
        schema.check_sizes(archive)
    except KernelvizError as error:
        raise KernelvizError(f"The workspace cannot be saved: {error}") from None


def _saved(document: Document) -> schema.Saved:
    return schema.Saved(
        table=_described(document.table),
        preparation=document.preparation,
        kernel=str(document.kernel),
        ridge=document.lam,
        intercept=document.intercept,
        generated=document.generated,
        selection=document.selection,
        options=dict(document.options),
        guessed=tuple(sorted(document.guessed)),
        new_rows=None if document.new_rows is None else _described(document.new_rows),
        method=document.method,
        model=model_values(document.model),
        validation=document.validation,
        is_tuned=document.is_tuned,
        horizon=document.horizon,
        pins=list(map(_saved_pin, document.pins)),
        suggestions=[
            schema.SavedSuggestion(
                str(each.kernel), each.noise, each.score, each.description, each.is_log
            )
            for each in document.suggestions
        ],
        layout=document.layout,
        guesses_whole_table=document.guesses_whole_table,
        refits=document.refits,
        saw_held_out=document.saw_held_out,
        cutoff=document.cutoff,
        explained=document.explained,
        ranges=document.ranges,
        plugins=_plugins(document),
    )


def _saved_pin(pin: Pin) -> schema.SavedPin:
    recipe = pin.recipe
    model = model_values(recipe.model)
    return schema.SavedPin(str(recipe.kernel), recipe.lam, recipe.intercept, model, pin.preparation)


def _plugins(document: Document) -> dict[str, str]:
    recipes = document.recipe, *(pin.recipe for pin in document.pins)
    parts: dict[str, type] = {recipe.model.kind: type(recipe.model) for recipe in recipes}
    for kernel in (*(each.kernel for each in recipes), *(s.kernel for s in document.suggestions)):
        parts |= {node.name: type(node) for _, node in walk(kernel)}
    return {name: package for name, part in parts.items() if (package := plugin_of(part))}


def _plain(value: Rows | np.generic) -> object:
    return value.positions.tolist() if isinstance(value, Rows) else value.item()


def _member(name: str, compressed: bool = True) -> ZipInfo:
    member = ZipInfo(name)  # With no date, the same work gives the same bytes.
    member.compress_type = ZIP_DEFLATED if compressed else ZIP_STORED
    member.external_attr = 0o644 << 16
    return member


def _kept_source(table: Table) -> bytes | None:
    content = table.origin.source.content if table.origin else None
    return None if content is None or len(content) > schema.MAX_MEMBER_BYTES else content


def _described(table: Table) -> schema.SavedTable:
    notes = [
        schema.SavedNote(
            str(note), getattr(note, "action", ""), getattr(note, "options", NO_OPTIONS).to_json()
        )
        for note in table.notes
    ]
    columns = [schema.SavedColumn(c.name, c.kind, c.role, c.formula) for c in table.fields]
    saved = schema.SavedTable(table.name, len(table), columns, notes)
    if origin := table.origin:
        asked, found = origin.options.to_json(), origin.found.to_json()
        has_content = _kept_source(table) is not None
        saved.origin = schema.SavedOrigin(
            origin.source.name, has_content, asked, found, origin.sheets, origin.joined
        )
    return saved


def _write_table(table: Table, folder: str, archive: ZipFile) -> None:
    is_small = table.nbytes < _LARGEST_COMPRESSED
    for place, column in enumerate(table.fields):
        checkpoint("Saving", place / len(table.fields))
        cells = np.ascontiguousarray(column.values, schema.CELL_TYPES[column.kind])
        with archive.open(_member(f"{folder}/{place}.npy", is_small), "w", force_zip64=True) as out:
            np.save(out, cells, allow_pickle=False)
        if column.is_labels:
            archive.writestr(_member(f"{folder}/{place}.json"), json.dumps(column.levels))
    if (content := _kept_source(table)) is not None:
        archive.writestr(_member(f"{folder}/source"), content, compresslevel=1)
