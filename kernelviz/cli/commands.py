"""What each command does, and how it prints."""

import json
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable
from typing import Any

from kernelviz.cli.arguments import choices_from
from kernelviz.data.reading import read_table
from kernelviz.document.opening import open_path, open_sample
from kernelviz.engine.report import inspection, report
from kernelviz.errors import KernelvizError, counted, listing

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

    from kernelviz.ui.explorer import open_explorer

    open_explorer(document, block=True)


def _inspect(arguments: Namespace) -> None:
    _print(inspection(read_table(arguments.file)), arguments.json, _inspection_lines)


def _report(arguments: Namespace) -> None:
    _print(
        report(open_path(arguments.file, choices_from(arguments))), arguments.json, _report_lines
    )


COMMANDS: dict[str, Callable[[Namespace], None]] = {"inspect": _inspect, "report": _report}


def _print(facts: dict[str, Any], as_json: bool, lines: Callable[[Any], Iterable[str]]) -> None:
    if as_json:
        print(json.dumps(facts, allow_nan=False))
        return
    print(*map(printable, lines(facts)), sep="\n")
    for note in facts["notes"]:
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
        is_classes = "loo_accuracy" in ridge
        score = (
            f"accuracy {ridge['loo_accuracy']:.1%}"
            if is_classes
            else f"RMSE {ridge['loo_rmse']:.6g}"
        )
        yield f"ridge        {facts['target']}, λ = {ridge['lambda']:g}: leave-one-out {score}"
