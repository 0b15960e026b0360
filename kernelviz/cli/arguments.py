"""The command line's commands and their options."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from dataclasses import fields

from kernelviz.cli.choices import add_choices, add_reading
from kernelviz.export import ANSWERS, EXPORTS
from kernelviz.export.figure_style import PRESETS, FigureStyle
from kernelviz.version import VERSION

_SUMMARIES = {
    "inspect": "show how a file is read",
    "learn": "learn a kernel from a table, and save it as a workspace",
    "report": "give the four views in numbers",
    "export": "write a table, a figure, a report, a script or a workspace",
    "predict": "predict and project the rows of a second file",
    "next": "choose the experiments to try next",
    "search": "rank kernels that suit the data",
}
FIGURE_OPTIONS = ("preset", "sweep", *(field.name for field in fields(FigureStyle)))


def parse_arguments(words: list[str]) -> tuple[str | None, Namespace]:
    """The subcommand, or None for the window, and its options."""
    if not words or words[0] not in _SUMMARIES:
        return None, _window_parser().parse_args(words)
    command = words[0]
    summary = f"{_SUMMARIES[command].capitalize()}."
    parser = ArgumentParser(f"kernelviz {command}", description=summary, allow_abbrev=False)
    if command == "predict":
        parser.add_argument("file", metavar="WORKSPACE", help="or a file of training rows")
        parser.add_argument("new_file", metavar="NEW_FILE", help="the reading options are for it")
    else:
        parser.add_argument("file", metavar="FILE", help="a table or a workspace")
    if command == "export":
        parser.add_argument(
            "--what",
            required=True,
            choices=[*EXPORTS, "figure", "report"],
            metavar="KIND",
            help="%(choices)s",
        )
        parser.add_argument("--view", help="for a figure: one view, such as kpca, or a page")
        parser.add_argument("--components", type=int, metavar="N", help="for scores")
        parser.add_argument("--dimension", type=int, metavar="N", help="for a counterexample")
        parser.add_argument("--step", type=int, metavar="N", help="of the workspace's lecture")
        _add_figure_options(parser)
    if command == "search":
        parser.add_argument("--seconds", type=float, default=30, metavar="N", help="to spend (30)")
        parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
        parser.add_argument("--logs", action="store_true", help="also try the target in logarithms")
    if command == "learn":
        parser.add_argument(
            "--seconds", type=float, metavar="S", help="the most to spend searching"
        )
        parser.add_argument("--seed", type=int, default=0, metavar="N")
        parser.add_argument("-o", "--output", required=True, metavar="WORKSPACE")
    if command == "next":
        _add_aims(parser)
    if command in ("export", "predict", "next"):
        help_text = "its ending sets the format"
        parser.add_argument("-o", "--output", required=True, metavar="OUT", help=help_text)
    else:
        parser.add_argument("--json", action="store_true", help="print JSON")
    if command != "inspect":
        add_choices(parser)
    add_reading(parser)
    parser.set_defaults(whole_table=None)
    arguments = parser.parse_args(words[1:])
    if arguments.whole_table is None:
        what = getattr(arguments, "what", command)
        arguments.whole_table = (
            what in ("learn", "next", "report", *ANSWERS) and command != "report"
        )
    return command, arguments


def _size(text: str) -> tuple[float, ...]:
    try:
        return tuple(map(float, text.lower().replace("×", "x").split("x")))
    except ValueError:
        raise ArgumentTypeError("write a size in centimetres like 12x8") from None


def _add_figure_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("a figure").add_argument
    add("--preset", choices=PRESETS, help="a size and a type size")
    add("--size", type=_size, metavar="WxH", help="in centimetres")
    add("--type-size", type=float, metavar="POINTS")
    for name in ("title", "x-label", "y-label"):
        add(f"--{name}", metavar="TEXT", help="in place of the view's own; empty for none")
    for name in ("legend", "caption"):
        add(f"--no-{name}", dest=name, action="store_false", default=None)
    add("--sweep", metavar="NAME[=LOW:HIGH]", help="animate this slider, as a .gif")


def _add_aims(parser: ArgumentParser) -> None:
    aims = parser.add_mutually_exclusive_group(required=True)
    aims.add_argument("--maximize", "--maximise", action="store_true", help="the target")
    aims.add_argument("--minimize", "--minimise", action="store_true")
    parser.add_argument("--count", type=int, metavar="N", help="how many experiments (5)")
    about = "or COLUMN=VALUE, or labels as COLUMN=A|B; it can be repeated"
    parser.add_argument("--range", action="append", metavar="COLUMN=A:B", help=about)
    parser.add_argument("--near", action="store_true", help="stay near the rows so far")
    parser.add_argument("--from", dest="candidates", metavar="FILE", help="choose among its rows")


def _window_parser() -> ArgumentParser:
    commands = "\n".join(f"  {name:10}{summary}" for name, summary in _SUMMARIES.items())
    parser = ArgumentParser(
        "kernelviz",
        description="Open the explorer on a file, a workspace or a sample.",
        epilog=f"commands that need no display (kernelviz COMMAND --help):\n{commands}",
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("file", metavar="FILE", nargs="?")
    parser.add_argument("--version", action="version", version=f"kernelviz {VERSION}")
    add_choices(parser)
    add_reading(parser)
    parser.set_defaults(whole_table=True)
    return parser
