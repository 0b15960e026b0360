"""What each command does."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from kernelviz.cli.arguments import FIGURE_OPTIONS
from kernelviz.cli.choices import choices_from, reading_from
from kernelviz.cli.printing import (
    inspection_lines,
    print_facts,
    print_notes,
    report_lines,
    search_lines,
)
from kernelviz.cli.streams import has_terminal
from kernelviz.data.origin import ReadOptions
from kernelviz.document import lecture
from kernelviz.document.document import COMPONENT_COUNT, Document
from kernelviz.document.opening import open_path, open_sample, table_at, with_new_rows
from kernelviz.document.workspace import is_workspace
from kernelviz.engine.reports.disproof import DIMENSION
from kernelviz.engine.reports.report import choice_notes, inspection, report
from kernelviz.errors import KernelvizError
from kernelviz.export import export
from kernelviz.qt_loading import require_qt
from kernelviz.quick_imports import importing_window


def open_window(arguments: Namespace) -> None:
    choices, problem = choices_from(arguments), ""
    try:
        document = (
            open_path(arguments.file, choices) if arguments.file else open_sample(choices=choices)
        )
    except KernelvizError as error:
        if has_terminal():
            raise
        # After a double click nobody would see the message, so the window opens and says it.
        document, problem, arguments.file = open_sample(), str(error), None
    with importing_window():
        from kernelviz.ui.files.places import remember
        from kernelviz.ui.running import show_window

    saved_at = Path(arguments.file) if is_workspace(arguments.file) else None
    if arguments.file and os.path.isfile(arguments.file):
        remember(Path(arguments.file))
    show_window(document, block=True, saved_at=saved_at, problem=problem)


def _inspect(arguments: Namespace) -> None:
    table = table_at(arguments.file, reading_from(arguments))
    print_facts(inspection(table), arguments.json, inspection_lines)


def _report(arguments: Namespace) -> None:
    print_facts(
        report(open_path(arguments.file, choices_from(arguments))), arguments.json, report_lines
    )


def _export(arguments: Namespace) -> None:
    for name in ("view", *FIGURE_OPTIONS):
        if (value := getattr(arguments, name)) is not None and arguments.what != "figure":
            flag = "no-" * (value is False) + name.replace("_", "-")
            raise KernelvizError(f"--{flag} goes with --what figure.")
    document = open_path(arguments.file, choices_from(arguments))
    if arguments.step is not None:
        document = lecture.at_step(document, arguments.step - 1)
    if arguments.dimension is not None:
        if not DIMENSION.allows(arguments.dimension):
            raise KernelvizError("--dimension must be from 1 to 10.")
        document = document.with_option(DIMENSION, arguments.dimension)
    _refuse_inputs(arguments.output, [] if arguments.what == "workspace" else [arguments.file])
    _refuse_inputs(arguments.output, [arguments.labels_file or "", *(arguments.functions or ())])
    if (count := arguments.components) is not None:
        if not COMPONENT_COUNT.allows(count):
            raise KernelvizError("--components must be from 1 to 100.")
        document = document.with_option(COMPONENT_COUNT, count)
    if arguments.what in ("figure", "report"):
        notes = _export_drawn(document, arguments)
    else:
        notes = export(arguments.what, document, arguments.output)
    print_notes([*choice_notes(document), *notes])


def _export_drawn(document: Document, arguments: Namespace) -> list[str]:
    if sys.platform == "linux":  # Elsewhere the offscreen platform may have no fonts.
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    require_qt(for_window=False)

    if arguments.what == "report":
        from kernelviz.ui.report.report import export_report

        return export_report(document, Path(arguments.output))

    from kernelviz.ui.figures.export import export_figure

    given = {name: getattr(arguments, name) for name in FIGURE_OPTIONS}
    style = {name: value for name, value in given.items() if value is not None}
    return export_figure(document, arguments.view, Path(arguments.output), **style)


def _predict(arguments: Namespace) -> None:
    choices = choices_from(arguments)
    first = ReadOptions(transpose=None if is_workspace(arguments.file) else arguments.transpose)
    document = open_path(arguments.file, replace(choices, reading=first))
    document = with_new_rows(document, arguments.new_file, choices.reading)
    _refuse_inputs(
        arguments.output, [arguments.file, arguments.new_file, arguments.labels_file or ""]
    )
    print_notes(export("new-rows", document, arguments.output))


def _next(arguments: Namespace) -> None:
    from kernelviz.cli.experiments import asking_for_experiments

    inputs = [arguments.file, arguments.candidates or "", arguments.labels_file or ""]
    _refuse_inputs(arguments.output, inputs)
    document, notes = asking_for_experiments(arguments)
    print_notes([*notes, *export("experiments", document, arguments.output)])


def _learn(arguments: Namespace) -> None:
    from kernelviz.cli.learning import learn_facts, learn_lines

    sources = [] if is_workspace(arguments.file) else [arguments.file]
    _refuse_inputs(arguments.output, [*sources, arguments.labels_file or ""])
    if not (folder := Path(arguments.output).expanduser().parent).is_dir():  # Before the long wait.
        raise KernelvizError(f"Cannot write “{arguments.output}”: there is no folder “{folder}”.")
    print_facts(learn_facts(arguments), arguments.json, learn_lines)


def _search(arguments: Namespace) -> None:
    from kernelviz.cli.searching import search_facts

    print_facts(search_facts(arguments), arguments.json, search_lines)


def _refuse_inputs(output: str, inputs: list[str]) -> None:
    file, given = Path(output).expanduser(), [Path(each).expanduser() for each in inputs if each]
    if file.is_file() and any(each.exists() and file.samefile(each) for each in given):
        raise KernelvizError(f"“{output}” is an input of this command. Choose another name.")


COMMANDS: dict[str, Callable[[Namespace], None]] = {
    "inspect": _inspect,
    "learn": _learn,
    "report": _report,
    "export": _export,
    "predict": _predict,
    "next": _next,
    "search": _search,
}
