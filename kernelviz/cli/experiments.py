"""`kernelviz next`: its options as a document."""

from argparse import Namespace
from dataclasses import replace

from kernelviz.cli.choices import choices_from
from kernelviz.data.origin import NO_OPTIONS
from kernelviz.document.document import Document
from kernelviz.document.opening import open_path, with_new_rows
from kernelviz.document.questions import set_range
from kernelviz.engine.answers.experiments import AIM, COUNT, FROM_FILE, NEAR
from kernelviz.errors import KernelvizError, listing, suggestion
from kernelviz.methods.experiments.improvement import MOST_EXPERIMENTS


def asking_for_experiments(arguments: Namespace) -> tuple[Document, list[str]]:
    """With `--from`, the reading options are for that file."""
    choices, source = choices_from(arguments), arguments.candidates
    document = open_path(
        arguments.file, replace(choices, reading=NO_OPTIONS) if source else choices
    )
    if source:
        document = with_new_rows(document, source, choices.reading)
    if arguments.count is not None:
        if not COUNT.allows(arguments.count):
            raise KernelvizError(f"--count must be from 1 to {MOST_EXPERIMENTS}.")
        document = document.with_option(COUNT, arguments.count)
    given = dict(_named(text, document.preparation.features) for text in arguments.range or ())
    kept = [f"{name} = {text}" for name, text in document.ranges if name not in given]
    for name, text in given.items():
        document = set_range(document, name, text)
    document = document.with_option(NEAR, arguments.near)
    aim = "highest" if arguments.maximize else "lowest"
    notes = [f"The workspace limits {listing(kept)}."] * bool(kept)
    return document.with_option(AIM, aim).with_option(FROM_FILE, bool(source)), notes


def _named(text: str, features: tuple[str, ...]) -> tuple[str, str]:
    """A name and a label may both hold an equals sign."""
    if name := max((each for each in features if text.startswith(f"{each}=")), key=len, default=""):
        return name, text[len(name) + 1 :]
    if "=" not in text:
        raise KernelvizError("--range takes COLUMN=A:B, such as age=7:28.")
    name = text.split("=")[0]
    raise KernelvizError(f"“{name}” is not a feature. {suggestion(name, features)}")
