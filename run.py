#!/usr/bin/env python3
"""Sets kernelviz up in .venv, then runs it.

python3 run.py [FILE] [options]    the window, or a subcommand such as learn
python3 run.py test [options]      the tests
python3 run.py bench [NAME …]      the benchmarks
python3 run.py endure [options]    random use of the window, with checks
python3 run.py models              install what a real transformer needs
python3 run.py build               build the stand-alone application, in dist/
"""

# Keeps this file readable by old Pythons, so that they reach the version check.
from __future__ import annotations

import hashlib
import os
import runpy
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "kernelviz-installed"
OLDEST_PYTHON = (3, 11)

DEVELOPING = {"test": "pytest", "bench": "tests.benchmarks", "endure": "tests.endurance"}
IN_PARALLEL = ("-n", "auto", "--maxprocesses", "4", "--dist", "worksteal")
WITHOUT_WINDOW = {
    "inspect",
    "report",
    "export",
    "predict",
    "search",
    "learn",
    "next",
    "-h",
    "--help",
    "--version",
}
OPTIONAL = ("bio", "chem", "models")
"""Extras that the tests use if they can be had: a new Python may have no wheel for one."""
FONT_FOLDERS = ("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts")


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def succeeds(*command: str | Path, quiet: bool = False) -> bool:
    """Run a set-up step. Standard output is left for kernelviz's own results."""
    output = subprocess.DEVNULL if quiet else sys.stderr
    try:
        return subprocess.call(command, cwd=ROOT, stdout=output, stderr=output) == 0
    except OSError:
        return False


def ensure_environment(extra: str | None) -> None:
    # An editable install points at this folder, so moving the folder needs a new one too.
    project = (ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)
    digest = hashlib.sha256(project).hexdigest()
    installed = STAMP.read_text().split() if STAMP.is_file() else []
    is_current = digest in installed and (
        extra in (None, *installed) or (extra == "models" and "dev" in installed)
    )
    if is_current and succeeds(PYTHON, "-c", "", quiet=True):
        return
    check = f"import sys, pip.__main__; assert sys.version_info >= {OLDEST_PYTHON}"
    is_whole = (VENV / "pyvenv.cfg").is_file() and succeeds(PYTHON, "-c", check, quiet=True)
    if not is_whole:
        make_environment()
    say("Installing kernelviz and its dependencies in .venv. This can take a few minutes.")
    if extra is None and "models" in installed:  # once asked for, it is kept up to date
        extra = "models"
    if STAMP.is_file():
        STAMP.unlink()
    pip = ("-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    lazily = ["--no-compile"] if extra == "dev" else []  # Most of the tools' modules never run.

    def install(*extras: str) -> bool:
        return succeeds(PYTHON, *pip, *lazily, "-e", f".[{','.join(extras)}]" if extras else ".")

    if not (extra == "dev" and install("dev", *OPTIONAL)):
        if not install(*filter(None, [extra])):
            sys.exit("The installation failed; pip's message is above. Run this again to retry.")
        for name in OPTIONAL if extra == "dev" else ():
            if not install(name):
                say(f"The extra “{name}” cannot be installed here, so its tests will be skipped.")
    STAMP.write_text(f"{digest} {extra}" if extra else digest)


def make_environment() -> None:
    say("Making .venv")
    # Not sys.executable, which may be inside the folder that is about to be cleared.
    python = getattr(sys, "_base_executable", sys.executable)
    if not succeeds(python, "-c", "import ensurepip", quiet=True):
        install_packages([f"python3.{sys.version_info.minor}-venv"], "Python's venv module")
    if not succeeds(python, "-m", "venv", "--clear", VENV):
        sys.exit(f"Could not make {VENV}; the message above says why.")


@cache
def system() -> dict[str, Any]:
    """By its path, as the package cannot be imported until it is installed."""
    return runpy.run_path(str(ROOT / "kernelviz" / "system_libraries.py"))


def has_font() -> bool:
    folders = (Path(os.path.expanduser(folder)) for folder in FONT_FOLDERS)
    return any(any(folder.rglob("*.[ot]t[fc]")) for folder in folders)


def ensure_qt_libraries() -> None:
    missing = system()["missing_libraries"]()
    if not has_font():
        missing["a font"] = "fonts-dejavu-core"
    if missing:
        install_packages(list(missing.values()), ", ".join(missing))


def install_packages(packages: list[str], purpose: str) -> None:
    """Install as root, or with consent. Otherwise say how, and go on: it may work anyway."""
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    say(system()["advice"](packages, purpose, is_root))
    commands = system()["apt_commands"](packages, is_root)
    if commands and (is_root or agrees("Run that now? [y/N] ")):
        update, install = commands
        os.environ.setdefault("DEBIAN_FRONTEND", "noninteractive")
        succeeds(*update)  # one unreachable source need not stop the installation
        if not succeeds(*install):
            say("The packages could not be installed. Trying without them.")


def agrees(question: str) -> bool:
    if not sys.stdin or not sys.stdin.isatty():
        return False
    print(question, end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def main(arguments: list[str]) -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(
            f"kernelviz needs Python 3.11 or newer, and this is {sys.version.split()[0]}. "
            "Get one from https://www.python.org/downloads/ and run this file with it."
        )
    first = arguments[0] if arguments else ""
    if first == "models":
        ensure_environment("models")
        say("The models extra is installed.")
        return 0
    if sys.platform == "linux" and first not in WITHOUT_WINDOW:
        ensure_qt_libraries()
    if first == "build":
        ensure_environment("build")
        return launch([str(PYTHON), str(ROOT / ".ci" / "app" / "build.py")])
    ensure_environment("dev" if first in DEVELOPING else None)
    if first in DEVELOPING:
        os.chdir(ROOT)
        # Containers often set this. Each of the many subprocesses would compile all it imports.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        arguments = [*arguments, *IN_PARALLEL] if arguments == ["test"] else arguments
        return launch([str(PYTHON), "-m", DEVELOPING[first], *arguments[1:]])
    # -P keeps files in the user's folder from shadowing installed modules.
    return launch([str(PYTHON), "-P", "-m", "kernelviz", *arguments])


def launch(command: list[str]) -> int:
    """Become the command, so that signals reach it. Windows can only wait for it."""
    if os.name != "nt":
        os.execv(command[0], command)
    return subprocess.call(command)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
