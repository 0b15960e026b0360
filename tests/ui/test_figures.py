"""Figures, the clipboard and the export menus."""

import re
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from kernelviz.export import EXPORTS
from tests.ui.dialogs import command, name_file
from tests.ui.gestures import pick

MARKUP = "<b>a&amp;</b>"
COUNT = 60


@pytest.fixture
def explorer(explore):
    a, b = np.random.default_rng(0).normal(size=(2, COUNT + 1))
    b[0] = np.nan
    return explore({MARKUP: a, "b": b, "kind": np.where(a > 0, "<i>up", "]]>")}, "kind")


def svg(path):
    """Its texts, and how many it has of each element."""
    elements = [(e.tag.split("}")[1], e) for e in ElementTree.parse(path).iter()]
    texts = ["".join(element.itertext()).strip() for tag, element in elements if tag == "text"]
    return texts, Counter(tag for tag, _ in elements)


def test_svg_has_real_text_and_vector_points(window, tmp_path, monkeypatch):
    name_file(monkeypatch, tmp_path / "view", "SVG (*.svg)")
    pick(window.explore_grid.views["kpca"].export_button.menu(), "Save as a figure")
    texts, counts = svg(tmp_path / "view.svg")
    assert counts["image"] == 0 and counts["circle"] + counts["ellipse"] + counts["path"] >= COUNT
    assert {"Kernel PCA", "<i>up", "]]>"} <= set(texts)
    assert "1 with gaps" in " ".join(texts)
    name_file(monkeypatch, tmp_path / "page.svg")
    pick(window.workbench.export_button.menu(), "Figure of the page")
    texts, counts = svg(tmp_path / "page.svg")
    assert {MARKUP, "(a) Gram matrix", "(d) Kernel PCA"} <= set(texts)
    assert counts["b"] == counts["i"] == 0
    assert not re.search("Click|Hover|scroll", " ".join(texts))


def test_pdf_png_and_the_clipboard(explorer, window, tmp_path):
    for name in ("view.pdf", "view.png"):
        explorer.export("figure", tmp_path / name, view="kpca")
    pdf = (tmp_path / "view.pdf").read_bytes()
    assert pdf.startswith(b"%PDF") and b"/FontFile" in pdf and b"/Subtype /Image" not in pdf
    assert len(re.findall(rb"/Type /Page\b", pdf)) == 1
    image = QImage(str(tmp_path / "view.png"))
    assert image.dotsPerMeterX() * 0.0254 == pytest.approx(300, abs=0.1)
    points = float(re.search(rb"/MediaBox \[0 0 ([\d.]+)", pdf)[1])
    assert image.width() / 300 == pytest.approx(points / 72, rel=0.01)
    colours = Counter(np.frombuffer(image.constBits(), np.uint32)[::5].tolist())
    assert colours.most_common(1)[0][0] == 0xFFFFFFFF
    assert min(colours[0xFF0072B2], colours[0xFFE69F00]) > 200  # The two classes.
    pick(window.explore_grid.views["kpca"].export_button.menu(), "Copy as a picture")
    assert QApplication.clipboard().image().convertToFormat(image.format()) == image
    command(window, "Edit", "Copy the formula")
    assert r"\exp" in QApplication.clipboard().text()


def test_each_entry_of_the_export_menu_writes_its_file(window, tmp_path, monkeypatch):
    command(window, "Edit", "Select all")
    lines = dict.fromkeys(["scores", "predictions", "eigenvalues", "gram", "selection"], COUNT + 2)
    for what, count in lines.items():
        name_file(monkeypatch, tmp_path / what)
        pick(window.workbench.export_button.menu(), EXPORTS[what].title)
        assert len((tmp_path / f"{what}.csv").read_text().splitlines()) == count
        assert f"{what}.csv" in window.status.news.text()
    for title, name, part in (("Python", "fit.py", "def predict"), ("Formula", "k.tex", r"\exp")):
        name_file(monkeypatch, tmp_path / name)
        pick(window.workbench.export_button.menu(), title)
        assert part in (tmp_path / name).read_text()
    name_file(monkeypatch, tmp_path / "no folder" / "page.png")
    pick(window.workbench.export_button.menu(), "Figure: Eigenspectrum")
    assert "folder does not exist" in window.banner.message.text()
