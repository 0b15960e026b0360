"""The libraries that Qt needs of a Linux system. run.py reads this file before anything is
installed, so it imports only the standard library."""

import ctypes
import shlex
import shutil

# Each library that Qt loads, and the Debian package that holds it.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
}


def can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def missing_libraries() -> dict[str, str]:
    return {name: package for name, package in QT_LIBRARIES.items() if not can_load(name)}


def apt_commands(packages: list[str], is_root: bool) -> list[list[str]]:
    """None on a system without apt."""
    apt = ["apt-get"] if is_root else ["sudo", "apt-get"]
    commands = [[*apt, "update"], [*apt, "install", "-y", "--no-install-recommends", *packages]]
    return commands if shutil.which("apt-get") else []


def advice(packages: list[str], purpose: str, is_root: bool) -> str:
    how = f"Use its package manager to install what Debian calls: {' '.join(packages)}"
    if commands := apt_commands(packages, is_root):
        how = f"To install, run: {' && '.join(map(shlex.join, commands))}"
    return f"This system lacks {purpose}. {how}"
