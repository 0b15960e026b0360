"""What the views of every page must do. A new page is tested by being in the catalogue."""

import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtWidgets import QGraphicsView

import kernelviz as kv
from kernelviz.ui.pages.catalogue import PAGES, find_section, sections_of
from kernelviz.ui.widgets.basics import Line
from tests.spectra import SPECTRA
from tests.ui.figure_checks import cut_texts, words_of
from tests.ui.gestures import settle

X1, X2 = np.random.default_rng(0).normal(size=(2, 36))
TIME = np.linspace(0, 6, 36)
TABLE = {"x1": X1, "x2": X2, "y": np.where(X1 * X2 > 0, "A", "B")}
CASES = {
    "series": ({"t": TIME, "y": np.sin(2 * TIME) + 0.1 * X1}, "rbf()"),
    "classes": (TABLE, "poly()"),
    "invalid": (TABLE, "sigmoid()"),
}
PRESETS = {"series": "column", "classes": "slide", "invalid": "slide"}
WITHOUT_DATA = {
    *("derivation", "angle", "attention-time", "sentence", "heads", "queries", "context"),
    *("meaning-by-layer", "wl-twins"),
}
WITHOUT_KERNEL = WITHOUT_DATA - {"derivation", "angle"} | {
    *("pick", "new-point", "wide-attention", "softmax", "as-rbf", "attention-spectrum"),
    *("attention-error", "transfer", "before-metric", "after-metric", "wl-colours"),
    *("relations", "related-pair"),
}
REWORDED = {"ridge"}
"""A figure has no slider, so its caption adds the penalty."""
LESSONS_IN = {"Theory": ["series", "invalid"], "Neural": ["series"]}
"""The Neural page shows the same stand-ins for every kernel here."""


def is_blank(plot):
    image = plot.grab(plot.area().toRect().adjusted(3, 3, -3, -3)).toImage()
    return len(np.unique(np.frombuffer(image.constBits(), np.uint32))) == 1


@pytest.mark.parametrize(
    ("page", "case"), [(page, case) for page in PAGES for case in LESSONS_IN.get(page, CASES)]
)
def test_each_view_draws_or_says_why_and_each_section_exports(explore, page, case, tmp_path):
    data, kernel = CASES[case]
    explorer, drawn = explore(data, "y", kernel), 0
    window = explorer.window
    for section in (each for each in sections_of(page) if each.suits(window.session.document)):
        window.pages.show_section(section)
        settle(window)
        views = window.pages.current.views.values()
        for view in views:
            if view.notice.isVisible():
                assert view.notice.message.text(), view.key
            else:
                assert not is_blank(view.plot), view.key
            for line in view.findChildren(Line):
                if line.isVisible():
                    assert " ".join(line.lines).split() == line.text().split(), view.key
        assert (window.width(), window.height()) == (1366, 768), section.key

        shown = [view for view in views if view.notice.isHidden()]
        if section.theorem:
            assert len(shown) == len(views), section.key
            assert window.pages.theorem.conclusion.svg and window.pages.theorem.isVisible()
            assert all(view.equation.svg for view in views if view.formula), section.key
        path, preset = tmp_path / f"{section.key}.svg", PRESETS.get(case, "standard")
        if not shown:
            with pytest.raises(kv.KernelvizError):
                explorer.export("figure", path, view=section.key)
            continue
        explorer.export("figure", path, view=section.key, preset=preset)
        assert not cut_texts(path), section.key
        check_caption(words_of(path), shown, window.session.document)
        drawn += len(shown)
    assert drawn or case == "invalid"


def check_caption(words, views, document):
    """The figure says what the window says, and names only what its views draw on."""
    squeezed = "".join(words.split())

    def has(text):
        return "".join(text.split()) in squeezed

    for view in views:
        assert has(view.title) and has(view.stand_in_note()), view.key
        if view.key not in REWORDED:
            assert has(view.summary.text().removesuffix(".")), view.key
    own = [view for view in views if not view.stand_in_note()]
    with_kernel = any(view.key not in WITHOUT_KERNEL for view in own)
    is_named = (
        has(f"· {document.kernel}") or has(f") {document.kernel}") or has(f": {document.kernel}")
    )
    assert is_named == with_kernel, [view.key for view in views]
    with_data = any(
        view.key not in WITHOUT_DATA and " sample" not in view.stand_in_note() for view in views
    )
    assert has(document.table.name) == with_data, [view.key for view in views]


def test_the_views_of_spectra_keep_the_same_contract(explore, tmp_path, monkeypatch):
    monkeypatch.setitem(CASES, "spectra", (SPECTRA, "rbf(sigma=6)"))
    monkeypatch.setitem(globals(), "sections_of", lambda _: [find_section("bands")])
    test_each_view_draws_or_says_why_and_each_section_exports(explore, "Model", "spectra", tmp_path)


def test_no_plot_keeps_a_picture_of_its_background(window):
    """Over every view of every page, those pictures come to 200 MB on a small screen."""
    modes = {plot.cacheMode() for plot in window.findChildren(QGraphicsView)}
    assert modes == {QGraphicsView.CacheModeFlag.CacheNone}


def test_opening_the_window_imports_no_theory():
    program = """
import sys, kernelviz
explorer = kernelviz.explore(block=False)
explorer.wait()
explorer.close()
ours = [name for name in sys.modules if name.startswith("kernelviz")]
print([name for name in ours if "theory" in name and name != "kernelviz.api.theory"])
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.strip() == "[]", done.stderr
