"""The command line's options."""

import csv
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter

from kernelviz import __version__
from kernelviz.data.steps import SCALES
from kernelviz.data.target import TASKS
from kernelviz.document.opening import Choices
from kernelviz.kernels.text import parse

_SUMMARIES = {
    "inspect": "show how a file is read",
    "report": "give the four views in numbers",
}


def parse_arguments(words: list[str]) -> tuple[str | None, Namespace]:
    """The subcommand, or None for the window, and its options."""
    if not words or words[0] not in _SUMMARIES:
        return None, _window_parser().parse_args(words)
    command = words[0]
    summary = f"{_SUMMARIES[command].capitalize()}."
    parser = ArgumentParser(f"kernelviz {command}", description=summary, allow_abbrev=False)
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--json", action="store_true", help="print JSON")
    if command != "inspect":
        _add_choices(parser)
    return command, parser.parse_args(words[1:])


def _window_parser() -> ArgumentParser:
    commands = "\n".join(f"  {name:10}{summary}" for name, summary in _SUMMARIES.items())
    parser = ArgumentParser(
        "kernelviz",
        description="Open the explorer on a file, or on a sample.",
        epilog=f"commands that need no display (kernelviz COMMAND --help):\n{commands}",
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("file", metavar="FILE", nargs="?")
    parser.add_argument("--version", action="version", version=f"kernelviz {__version__}")
    _add_choices(parser)
    return parser


def _add_choices(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("choices (guessed where not given)")
    group.add_argument("--kernel", metavar="TEXT", help='such as "rbf(sigma=2) + linear()"')
    group.add_argument("--features", metavar="A,B", help='put a name with a comma in "quotes"')
    group.add_argument("--target", metavar="C")
    group.add_argument("--task", choices=TASKS)
    group.add_argument("--scale", choices=SCALES)
    group.add_argument("--ridge", metavar="LAMBDA", type=float)
    group.add_argument("--no-intercept", action="store_true")


def choices_from(arguments: Namespace) -> Choices:
    return Choices(
        kernel=None if arguments.kernel is None else parse(arguments.kernel),
        features=None if arguments.features is None else _names(arguments.features),
        target=arguments.target,
        task=arguments.task,
        scale=arguments.scale,
        lam=arguments.ridge,
        intercept=False if arguments.no_intercept else None,
    )


def _names(text: str) -> tuple[str, ...]:
    cells = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])
    return tuple(name.strip() for name in cells if name.strip())
