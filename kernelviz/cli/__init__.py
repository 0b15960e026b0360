"""The command line."""

import os
import sys
from collections.abc import Sequence

from kernelviz.cli.arguments import parse_arguments
from kernelviz.cli.commands import COMMANDS, open_window
from kernelviz.cli.printing import print_notes, printable
from kernelviz.cli.streams import is_closed_pipe, prepare_streams
from kernelviz.errors import KernelvizError
from kernelviz.plugins import problems


def main(argv: Sequence[str] | None = None) -> int:
    prepare_streams()
    command, arguments = parse_arguments(sys.argv[1:] if argv is None else list(argv))
    print_notes(problems())
    try:
        (COMMANDS[command] if command else open_window)(arguments)
        sys.stdout.flush()
    except KernelvizError as error:
        print(f"kernelviz: {printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        if not is_closed_pipe(error):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
