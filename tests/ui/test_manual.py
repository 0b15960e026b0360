"""The manual's examples run, its links lead somewhere, and it leaves nothing public out."""

import re
import shlex
import sys
import types
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import kernelviz as kv
from kernelviz import cli, estimators
from kernelviz.kernels.registry import REGISTERED
from kernelviz.ui.pages.grid import ViewGrid
from tests.kernels.test_contract import Case
from tests.kernels.test_contract import test_contract as check_contract
from tests.ui.gestures import enter, pick, settle

ROOT = Path(__file__).parents[2]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}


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


@pytest.mark.parametrize("name", [name for name in PAGES if name != "architecture.md"])
def test_examples_run(name, explore, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "resources").symlink_to(ROOT / "resources")
    run(blocks(name, "python"), monkeypatch)
    for line in "".join(blocks(name, "sh")).replace("\\\n", " ").splitlines():
        if line.startswith("kernelviz "):
            assert cli.main(shlex.split(line, comments=True)[1:]) == 0, line


def test_a_new_kernel_is_one_class_and_a_new_view_one_file(explore, monkeypatch, request):
    request.addfinalizer(partial(REGISTERED.__delitem__, slice(len(REGISTERED), None)))
    made = run(blocks("architecture.md", "python"), monkeypatch)
    check_contract(Case(made.Cauchy(2), 3))
    window = explore({"a": [0.0, 1.0, 3.0], "y": [1.0, 2.0, 0.5]}).window
    window.kernel.blocks.chips["Cauchy"].click()
    pick(window.kernel.blocks.chips["Cauchy"].children()[-1], "Replace")
    enter(window.kernel.tree.cards[()].controls[0].control.field, "2")
    assert window.explore_grid.views["gram"].result().values.min() == pytest.approx(
        1 / (1 + 1.5**2)
    )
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
        for name in [*kv.__all__, *estimators.__all__]
        if not re.search(rf"[`.]{name}\b", manual)
    ]
