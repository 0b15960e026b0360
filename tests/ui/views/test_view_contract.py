"""What the views of every page must do. A new page is tested by being in the catalogue."""

import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

import kernelviz as kv
from kernelviz.ui.pages.catalogue import PAGES, find_section, sections_of
from kernelviz.ui.widgets.basics import Line
from tests.spectra import SPECTRA
from tests.ui.gestures import settle

X1, X2 = np.random.default_rng(0).normal(size=(2, 36))
TIME = np.linspace(0, 6, 36)
TABLE = {"x1": X1, "x2": X2, "y": np.where(X1 * X2 > 0, "A", "B")}
CASES = {
    "series": ({"t": TIME, "y": np.sin(2 * TIME) + 0.1 * X1}, "rbf()"),
    "classes": (TABLE, "poly()"),
    "invalid": (TABLE, "sigmoid()"),
}


def is_blank(plot):
    image = plot.grab(plot.area().toRect().adjusted(3, 3, -3, -3)).toImage()
    return len(np.unique(np.frombuffer(image.constBits(), np.uint32))) == 1


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("page", PAGES)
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

        path, shown = tmp_path / f"{section.key}.svg", [v for v in views if v.notice.isHidden()]
        if not shown:
            with pytest.raises(kv.KernelvizError):
                explorer.export("figure", path, view=section.key)
            continue
        explorer.export("figure", path, view=section.key)
        text = "".join(ElementTree.parse(path).getroot().itertext())
        assert all(view.title in text for view in shown), section.key
        drawn += len(shown)
    assert drawn or case == "invalid"


def test_the_views_of_spectra_keep_the_same_contract(explore, tmp_path, monkeypatch):
    monkeypatch.setitem(CASES, "spectra", (SPECTRA, "rbf(sigma=6)"))
    monkeypatch.setitem(globals(), "sections_of", lambda _: [find_section("bands")])
    test_each_view_draws_or_says_why_and_each_section_exports(explore, "Model", "spectra", tmp_path)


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
