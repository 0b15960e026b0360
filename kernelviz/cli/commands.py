"""What each command does, and how it prints."""

import json
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from kernelviz.cli.choices import choices_from, reading_from
from kernelviz.cli.searching import search_facts, search_lines
from kernelviz.data.origin import NO_OPTIONS
from kernelviz.document.document import COMPONENT_COUNT, Document
from kernelviz.document.opening import open_path, open_sample, table_at, with_new_rows
from kernelviz.document.workspace import is_workspace
from kernelviz.engine.report import choice_notes, inspection, report
from kernelviz.errors import KernelvizError, counted, listing
from kernelviz.export import export

_VALIDITY = {
    "by-construction": "valid by construction",
    "on-this-sample": "PSD on this sample",
    "not-psd": "not PSD",
}


def open_window(arguments: Namespace) -> None:
    choices = choices_from(arguments)
    document = (
        open_path(arguments.file, choices) if arguments.file else open_sample(choices=choices)
    )
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, displays)):
        raise KernelvizError("There is no display for the window. `kernelviz report` needs none.")

    from kernelviz.ui.files.places import remember
    from kernelviz.ui.running import show_window

    saved_at = Path(arguments.file) if is_workspace(arguments.file) else None
    if arguments.file and os.path.isfile(arguments.file):
        remember(Path(arguments.file))
    show_window(document, block=True, saved_at=saved_at)


def _inspect(arguments: Namespace) -> None:
    table = table_at(arguments.file, reading_from(arguments))
    _print(inspection(table), arguments.json, _inspection_lines)


def _report(arguments: Namespace) -> None:
    _print(
        report(open_path(arguments.file, choices_from(arguments))), arguments.json, _report_lines
    )


def _export(arguments: Namespace) -> None:
    if arguments.view is not None and arguments.what != "figure":
        raise KernelvizError("--view goes with --what figure.")
    document = open_path(arguments.file, choices_from(arguments))
    _refuse_inputs(arguments.output, [] if arguments.what == "workspace" else [arguments.file])
    _refuse_inputs(arguments.output, [arguments.labels_file or ""])
    if (count := arguments.components) is not None:
        if not COMPONENT_COUNT.allows(count):
            raise KernelvizError("--components must be from 1 to 100.")
        document = document.with_option(COMPONENT_COUNT, count)
    if arguments.what == "figure":
        notes = _export_figure(document, arguments)
    else:
        notes = export(arguments.what, document, arguments.output)
    _print_notes([*choice_notes(document), *notes])


def _export_figure(document: Document, arguments: Namespace) -> list[str]:
    if sys.platform == "linux":  # Elsewhere the offscreen platform may have no fonts.
        os.environ["QT_QPA_PLATFORM"] = "offscreen"

    from kernelviz.ui.figures import export_figure

    return export_figure(document, arguments.view, Path(arguments.output))


def _predict(arguments: Namespace) -> None:
    choices = choices_from(arguments)
    document = open_path(arguments.file, replace(choices, reading=NO_OPTIONS))
    document = with_new_rows(document, arguments.new_file, choices.reading)
    _refuse_inputs(
        arguments.output, [arguments.file, arguments.new_file, arguments.labels_file or ""]
    )
    _print_notes(export("new-rows", document, arguments.output))


def _search(arguments: Namespace) -> None:
    _print(search_facts(arguments), arguments.json, search_lines)


def _refuse_inputs(output: str, inputs: list[str]) -> None:
    if os.path.isfile(output) and any(
        os.path.realpath(output) == os.path.realpath(i) for i in inputs
    ):
        raise KernelvizError(f"“{output}” is an input of this command. Choose another name.")


COMMANDS: dict[str, Callable[[Namespace], None]] = {
    "inspect": _inspect,
    "report": _report,
    "export": _export,
    "predict": _predict,
    "search": _search,
}


def _print(facts: dict[str, Any], as_json: bool, lines: Callable[[Any], Iterable[str]]) -> None:
    if as_json:
        print(json.dumps(facts, allow_nan=False))
        return
    print(*map(printable, lines(facts)), sep="\n")
    _print_notes(facts["notes"])


def _print_notes(notes: Iterable[str]) -> None:
    for note in dict.fromkeys(notes):
        print(f"note: {printable(note)}", file=sys.stderr)


def printable(text: str) -> str:
    """Control characters in a file's text must not reach the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def _inspection_lines(facts: dict[str, Any]) -> Iterable[str]:
    yield f"{counted(facts['rows'], 'row')}, {counted(len(facts['columns']), 'column')}"
    width = max(6, *(len(column["name"]) for column in facts["columns"]))
    yield f"{'column':{width}}  {'kind':8}  {'count':>9}  mean"
    for column in facts["columns"]:
        mean = "" if column["mean"] is None else f"{column['mean']:.6g}"
        yield f"{column['name']:{width}}  {column['kind']:8}  {column['count']:9,}  {mean}".rstrip()


def _report_lines(facts: dict[str, Any]) -> Iterable[str]:
    values = facts["eigenvalues"]
    leading = ", ".join(f"{value:.6g}" for value in values[:5])
    shares = (f"PC{n} {share:.1%}" for n, share in enumerate(facts["kpca"]["explained"], 1))
    yield f"rows         {facts['rows']:,}"
    yield f"features     {listing(facts['features'])}"
    yield f"kernel       {facts['kernel']}"
    yield f"validity     {_VALIDITY[facts['validity']]}"
    yield f"eigenvalues  {leading}" + f", …, {values[-1]:.3g}" * (len(values) > 5)
    yield f"rank         {facts['rank']:,}"
    yield f"kernel PCA   {', '.join(shares)}"
    if ridge := facts["ridge"]:
        how = "leave-one-out" if any(name.startswith("loo") for name in ridge) else "training"
        scores = {name.split("_", 1)[-1]: value for name, value in ridge.items()}
        model = ridge.get("model", "ridge")
        penalty = f", {'noise' if model == 'gp' else 'λ'} = {ridge['lambda']:g}" * (model != "svm")
        yield f"{model:13}{facts['target']}{penalty}: {how} {_score(scores)}"
        if "log_likelihood" in ridge:
            yield f"likelihood   ln p(y) = {ridge['log_likelihood']:.3f}"
        if found := ridge.get("validation"):
            yield f"validation   {found['scheme']}: {_score(found)}"
        if found := ridge.get("held_out"):
            yield f"held out     {found['rows']:,} rows: {_score(found)}"


def _score(scores: dict[str, float]) -> str:
    return (
        f"RMSE {scores['rmse']:.6g}" if "rmse" in scores else f"accuracy {scores['accuracy']:.1%}"
    )
