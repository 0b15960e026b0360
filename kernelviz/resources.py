"""Finds the files in resources/, in a checkout and in an installed wheel."""

from pathlib import Path


def resource(*parts: str) -> Path:
    package = Path(__file__).parent
    installed = package / "_resources"
    return (installed if installed.is_dir() else package.parent / "resources").joinpath(*parts)
