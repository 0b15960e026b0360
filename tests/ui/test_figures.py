"""Figures, the clipboard and the export menus."""

import re
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageSequence
from PySide6.QtCore import QPoint
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from kernelviz import KernelvizError
from kernelviz.document.examples import blank_plane
from kernelviz.export import EXPORTS
from kernelviz.ui.figures import animation
from kernelviz.ui.figures.export import export_figure
from kernelviz.ui.pages.catalogue import every_section, find_view
from tests.ui.dialogs import command, name_file
from tests.ui.figure_checks import cut_texts, texts_of, words_of
from tests.ui.gestures import choose, click, pick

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
    pick(window.explore_grid.views["kpca"].export_button.menu(), "Figure or")
    click(window.exporting.dialog.save)
    texts, counts = svg(tmp_path / "view.svg")
    assert counts["image"] == 0 and counts["circle"] + counts["ellipse"] + counts["path"] >= COUNT
    assert {"Kernel PCA", "<i>up", "]]>"} <= set(texts)
    assert "1 with gaps" in " ".join(texts)
    name_file(monkeypatch, tmp_path / "page.svg")
    pick(window.workbench.export_button.menu(), "Figure or")
    click(window.exporting.dialog.save)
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
        assert len((tmp_path / f"{what}.csv").read_text("utf-8").splitlines()) == count
        assert f"{what}.csv" in window.status.news.text()
    for title, name, part in (("Python", "fit.py", "def predict"), ("Formula", "k.tex", r"\exp")):
        name_file(monkeypatch, tmp_path / name)
        pick(window.workbench.export_button.menu(), title)
        assert part in (tmp_path / name).read_text("utf-8")
    name_file(monkeypatch, tmp_path / "no folder" / "page.png")
    pick(window.workbench.export_button.menu(), "Figure or")
    click(window.exporting.dialog.save)
    assert "folder does not exist" in window.exporting.dialog.note.text()


def test_the_dialog_sets_the_size_the_type_and_the_words(window, tmp_path, monkeypatch):
    pick(window.workbench.export_button.menu(), "Figure or")
    dialog = window.exporting.dialog
    form, before = dialog.form, dialog.preview.pixmap().toImage()
    choose(form.shown, "Kernel PCA")
    choose(form.presets, "A paper's column")
    form.texts[0].field.setText(MARKUP)
    form.texts[1].field.setText("across")
    for box in (form.texts[2].box, form.legend, form.caption):
        click(box, QPoint(6, box.height() // 2))
    assert not before.isNull() and dialog.preview.pixmap().toImage() != before
    name_file(monkeypatch, tmp_path / "column.svg")
    click(dialog.save)
    words = [text for text, *_ in texts_of(tmp_path / "column.svg") if re.search("[a-z]", text)]
    assert sorted(words) == [MARKUP, "across"]
    root = ElementTree.parse(tmp_path / "column.svg").getroot()
    assert float(root.get("width")[:-2]) == pytest.approx(85, abs=0.4)
    points = 85 / 25.4 * 72 / float(root.get("viewBox").split()[2]) * 11  # The axes' type.
    assert points == pytest.approx(7, abs=0.05)


def test_a_figure_grows_rather_than_cut_a_table_or_a_legend(explore, tmp_path):
    x = np.random.default_rng(0).normal(size=(2, 72))
    names = np.repeat([f"a long name for class {n}" for n in range(24)], 3)
    explorer = explore({"a": x[0], "b": x[1], "y": names}, "y", 'custom("max(0,1-r)")')
    for view, last in (("kpca", "class 23"), ("counterexample", "x₂₂ =")):
        notes = explorer.export("figure", tmp_path / "f.svg", view=view, size=(8, 4), type_size=9)
        assert last in words_of(tmp_path / "f.svg") and not cut_texts(tmp_path / "f.svg")
        assert "nothing is cut off" in notes[0]
    clipped = (tmp_path / "f.svg").read_text("utf-8").replace('viewBox="0 0', 'viewBox="0 60')
    (tmp_path / "f.svg").write_text(clipped, "utf-8")
    assert cut_texts(tmp_path / "f.svg")


def test_a_sweep_is_an_animation_of_the_same_figures(explorer, window, tmp_path, monkeypatch):
    monkeypatch.setattr(animation, "FRAMES", 3)
    pick(window.explore_grid.views["gram"].export_button.menu(), "Figure or")
    form = window.exporting.dialog.form
    choose(form.sweeps, form.sweeps.itemText(1))
    for field, text in zip(form.ends, ("0.1", "10"), strict=True):
        field.setText(text)
    name_file(monkeypatch, tmp_path / "a.gif")
    click(window.exporting.dialog.save)
    explorer.export("figure", tmp_path / "b.gif", view="gram", sweep="sigma=0.1:10")
    assert (tmp_path / "a.gif").read_bytes() == (tmp_path / "b.gif").read_bytes()
    with Image.open(tmp_path / "a.gif") as film:
        middle = film.width // 2, film.height // 4
        greens = [
            frame.convert("RGB").getpixel(middle)[1] for frame in ImageSequence.Iterator(film)
        ]
    assert (
        len(greens) == 3 and greens[0] < greens[2]
    )  # A wider kernel is brighter off the diagonal.


@pytest.mark.parametrize(
    ("name", "style", "message"),
    [
        ("f.png", {"size": (1, 5)}, "from 3 to 100 cm"),
        ("f.png", {"type_size": float("nan")}, "type size"),
        ("f.png", {"preset": "poster"}, "no preset"),
        ("f.png", {"sweep": "sigma"}, "end in .gif"),
        ("f.gif", {"sweep": "sgima"}, "sigma"),
        ("f.gif", {"sweep": "sigma=1"}, "ends like"),
        ("f.gif", {"sweep": "sigma=-1:1"}, "sigma"),
    ],
)
def test_a_bad_style_is_refused_by_name(qapp, tmp_path, name, style, message):
    with pytest.raises(KernelvizError, match=message):
        export_figure(blank_plane(), "gram", tmp_path / name, **style)
    assert not (tmp_path / name).exists()


def test_the_views_of_the_first_release_can_still_be_asked_for():
    assert all(map(find_view, ("two-maps", "memory", "covariance", "taylor", "growth", "lift")))
    keys = [view.key for view in {view for section in every_section() for view in section.views}]
    assert len(keys) == len(set(keys))


def test_a_formula_has_no_outline_in_a_vector_figure(qapp, tmp_path):
    export_figure(blank_plane(), "derivation", tmp_path / "f.svg")
    groups = ElementTree.parse(tmp_path / "f.svg").iter("{http://www.w3.org/2000/svg}g")
    glyphs = [
        each
        for each in groups
        if each.get("fill") == "#1c2430" and each.find("{*}path") is not None
    ]
    assert len(glyphs) > 20
    assert all(each.get("stroke") == "none" or each.get("stroke-opacity") == "0" for each in glyphs)
