"""How to get an optional part of kernelviz."""

import sys


def install_advice(extra: str) -> str:
    """In double quotes, which every shell reads, cmd.exe too."""
    if getattr(sys, "frozen", False):
        return "The stand-alone application lacks it; it comes with kernelviz for Python."
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f'In kernelviz\'s folder, run this and start again: {python} -m pip install ".[{extra}]"'
