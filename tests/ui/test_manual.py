"""The manual's examples run, its links lead somewhere, and it leaves nothing public out."""

import re
import runpy
import shlex
import sys
import types
from itertools import cycle
from pathlib import Path
from textwrap import dedent

import numpy as np
import pandas as pd
import pytest

import kernelviz as kv
from kernelviz import cli, estimators, extend
from kernelviz.kernels.registry import REGISTERED
from kernelviz.methods.models.base import MODELS
from kernelviz.ui.pages.grid import ViewGrid
from tests.kernels.test_contract import Case
from tests.kernels.test_contract import test_contract as check_contract
from tests.ui.gestures import enter, pick, settle
from tests.ui.views import test_view_contract as views

ROOT = Path(__file__).parents[2]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
OF_THE_KERNEL = [page for page in views.PAGES if page != "Neural"]  # It shows stand-ins.


def text_of(name):
    return PAGES[name].read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", text_of(name), re.DOTALL)


def run(sources, monkeypatch):
    module = types.ModuleType("manual")
    monkeypatch.setitem(sys.modules, "manual", module)
    for source in sources:
        exec(source, vars(module))
    return module


@pytest.fixture(autouse=True)
def registry_restored():
    before, models_before = list(REGISTERED), dict(MODELS)
    yield
    REGISTERED[:] = before
    MODELS.clear()
    MODELS.update(models_before)


@pytest.fixture
def made(monkeypatch):
    """What the page on extending defines."""
    return run(blocks("extending.md", "python"), monkeypatch)


@pytest.mark.parametrize("name", PAGES)
def test_examples_run(name, explore, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "resources").symlink_to(ROOT / "resources")
    to_save = r"Save these lines as `(.+?)`.*?```text\n(.*?)```"
    for file, lines in re.findall(to_save, text_of(name), re.DOTALL):
        (tmp_path / file).write_text(dedent(lines), encoding="utf-8")
    run(blocks(name, "python"), monkeypatch)
    for line in "".join(blocks(name, "sh")).replace("\\\n", " ").splitlines():
        if line.startswith("kernelviz "):
            assert cli.main(shlex.split(line, comments=True)[1:]) == 0, line


def test_a_new_block_is_in_the_palette_and_has_sliders(made, explore):
    check_contract(Case(made.Powered(2), 3))
    window = explore({"a": [0.0, 1.0, 3.0], "y": [1.0, 2.0, 0.5]}).window
    window.kernel.blocks.chips["Powered"].click()
    pick(window.kernel.blocks.chips["Powered"].children()[-1], "Replace")
    for place, text in enumerate(["2", "0.5"]):
        enter(window.kernel.tree.cards[()].controls[place].control.field, text)
    least = window.explore_grid.views["gram"].result().values.min()
    assert least == pytest.approx(np.exp(-(1.5**0.5)))


@pytest.mark.parametrize(
    ("page", "kernel"), [*zip(OF_THE_KERNEL, cycle(["powered()", "box(width=0.2)"]))]
)
def test_every_view_takes_a_new_block(made, explore, page, kernel, tmp_path, monkeypatch):
    monkeypatch.setitem(views.CASES, "new", (views.CASES["series"][0], kernel))
    views.test_each_view_draws_or_says_why_and_each_section_exports(explore, page, "new", tmp_path)


@pytest.mark.parametrize("file", ["classes.csv", "numbers.csv"])
def test_a_new_model_is_saved_predicts_and_exports(made, file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    x = np.linspace(0, 6, 30)
    y = np.sin(x) if file == "numbers.csv" else np.array(["a", "b", "c"])[(x // 2.1).astype(int)]
    pd.DataFrame({"x": x, "y": y}).to_csv(file, index=False)
    chosen = ["--kernel", "rbf()", "--ridge", "0.5", "--model", "early", "--early-steps", "999"]
    assert cli.main(["export", file, *chosen, "--what", "workspace", "-o", "w.kviz"]) == 0
    assert cli.main(["predict", "w.kviz", file, "-o", "out.csv"]) == 0
    assert cli.main(["export", "w.kviz", "--what", "code", "-o", "script.py"]) == 0
    if y.dtype.kind == "f":  # So many steps reach ridge itself.
        y = pytest.approx(kv.fit_gp("rbf()", x, y, 0.5).predict(x), abs=1e-8)
    assert np.all(pd.read_csv("out.csv")["prediction"].to_numpy() == y)
    assert np.all(runpy.run_path("script.py")["predictions"] == y)


def test_a_new_model_is_in_the_menu_with_its_slider(made, explore):
    explorer = explore({"a": [0.0, 1.0, 3.0], "y": [1.0, 2.0, 0.5]}, "y")
    view = explorer.window.explore_grid.views["ridge"]
    pick(view.more.menu(), "Early stopping")
    enter(view.penalty.settings["early", "steps"].field, "3")
    assert explorer.window.session.document.model == made.EarlyStopping(3.0)
    shown = explorer.results["ridge"].predict([2.0])
    assert explorer.pipeline().predict({"a": [2.0]}) == pytest.approx(shown)


def test_a_new_view_is_one_file(made, explore):
    window = explore({"a": [0.0, 1.0, 3.0], "y": [1.0, 2.0, 0.5]}).window
    enter(window.kernel.text, "linear()")
    grid = ViewGrid(window.session, window.tools, [made.DiagonalView])
    grid.setParent(window)
    grid.show()
    settle(window)
    assert np.array_equal(grid.views["diagonal"].result(), [0, 1, 9])


@pytest.mark.parametrize("name", PAGES)
def test_links(name):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(name)):
        path = PAGES[name].parent / target if target else PAGES[name]
        assert path.is_file(), target
        headings = re.findall(r"(?m)^#+ (.*)", path.read_text(encoding="utf-8")) if anchor else []
        anchors = {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}
        assert not anchor or anchor in anchors, (target, anchor)


def test_every_public_name_is_in_the_manual():
    manual = " ".join(map(text_of, PAGES))
    assert not [
        name
        for name in [*kv.__all__, *estimators.__all__, *extend.__all__]
        if not re.search(rf"[`.]{name}\b", manual)
    ]
