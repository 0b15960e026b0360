"""Builds the stand-alone application for this system, in dist/. `run.py build` calls it."""

import plistlib
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from PyInstaller.__main__ import run
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from kernelviz.version import VERSION

HERE = Path(__file__).resolve().parent
ROOT, ICON = HERE.parents[1], HERE.parents[1] / "resources" / "icons" / "app.svg"
DIST = ROOT / "dist"
LEFT_OUT = (
    *("onnx", "onnxruntime", "tokenizers", "huggingface_hub", "rdkit", "anndata", "h5py"),
    *("distributed", "dask", "pandas", "statsmodels", "networkx", "openpyxl", "pyarrow"),
    *("pytest", "hypothesis", "mypy", "IPython", "matplotlib", "tkinter", "torch", "gpytorch"),
)
"""The extras and the developers' tools, which may happen to be installed."""


def draw_icon(path: Path) -> None:
    image = QImage(512, 512, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(ICON)).render(painter)
    image.save(str(path))


def freeze(work: Path) -> None:
    draw_icon(work / "icon.png")
    options: dict[str, Sequence[object]] = {
        "--distpath": [DIST],
        "--workpath": [work],
        "--specpath": [work],
        "--paths": [ROOT],
        "--icon": [] if sys.platform == "linux" else [work / "icon.png"],
        "--add-data": [f"{ROOT / 'resources'}:kernelviz/_resources", f"{ROOT / 'LICENSE'}:."],
        "--collect-submodules": ["kernelviz", "chardet"],
        "--collect-data": ["ziamath", "ziafont", "latex2mathml", "chardet"],
        "--hidden-import": ["scipy.linalg.cython_lapack", "scipy.linalg.cython_blas"],
        "--exclude-module": LEFT_OUT,
    }
    words = [f"{flag}={value}" for flag, values in options.items() for value in values]
    run([str(HERE / "launcher.py"), "--name=kernelviz", "--windowed", "--noconfirm", *words])


def associate_on_macos(bundle: Path) -> None:
    path = bundle / "Contents" / "Info.plist"
    kinds = [("Workspace", ["kviz"], "Owner"), ("Table", ["csv", "tsv", "xlsx"], "Alternate")]
    additions = {
        "CFBundleShortVersionString": VERSION,
        "LSMinimumSystemVersion": "14.0",
        "CFBundleDocumentTypes": [
            {
                "CFBundleTypeName": name,
                "CFBundleTypeExtensions": endings,
                "CFBundleTypeRole": "Editor",
                "LSHandlerRank": rank,
            }
            for name, endings, rank in kinds
        ],
    }
    path.write_bytes(plistlib.dumps(plistlib.loads(path.read_bytes()) | additions))
    subprocess.run(["codesign", "--force", "--deep", "--sign", "-", bundle], check=True)


def main() -> None:
    with TemporaryDirectory() as work:
        freeze(Path(work))
    if sys.platform == "darwin":
        associate_on_macos(DIST / "kernelviz.app")
    else:
        shutil.copy(
            HERE / ("install.cmd" if sys.platform == "win32" else "install.sh"), DIST / "kernelviz"
        )
    print(f"The application is in {DIST}.")


if __name__ == "__main__":
    main()
