"""A short run of the random driver, and the sequences in which it found faults."""

import re
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QLabel

import kernelviz as kv
from kernelviz.data.items import items_of
from kernelviz.document import edits
from kernelviz.document.examples import blank_plane
from kernelviz.engine.lanes import Order, Results
from kernelviz.engine.plan import Plan
from kernelviz.ui.pages.catalogue import find_section, sections_of
from tests.endurance.freshness import stale_parts
from tests.endurance.memory import leaks, take_census
from tests.ui.gestures import LEFT, click, enter, mouse, pixel, settle, wait_until

ROOT = Path(__file__).parents[2]
SERIES = {"t": list(range(12)), "y": [(n * n) % 7 + 0.5 for n in range(12)]}


def test_a_short_random_run_is_clean():
    command = [sys.executable, "-m", "tests.endurance", "--actions", "60", "--pause-every", "20"]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0 and "60 actions" in run.stdout, run.stdout + run.stderr


def test_the_check_notices_a_view_that_is_behind(window):
    view = window.explore_grid.views["kpca"]
    assert not stale_parts(window)
    view.watch.receive = lambda *_: None
    enter(window.kernel.text, "linear()")
    found = " ".join(stale_parts(window))
    assert all(f"The {part} of kpca" in found for part in ("results", "drawing", "text"))


def test_an_undo_before_the_answer_brings_the_verdict_back(window):
    enter(window.kernel.text, "sigmoid()")
    window.session.edit("Type", partial(edits.set_kernel, kernel=kv.rbf() - kv.linear()))
    window.session.undo()
    settle(window)
    assert "Not PSD" in window.kernel.headline.text() and not stale_parts(window)


@pytest.mark.parametrize("section", ["explore", "tune"])
def test_a_view_that_fails_keeps_no_control_from_before(explore, section):
    window = explore(SERIES, "y", "matern()").window
    window.pages.show_section(find_section(section))
    settle(window)
    enter(window.kernel.text, "mute(rbf())")
    assert not stale_parts(window)


def test_too_many_values_of_a_parameter_are_refused_in_every_section(window):
    enter(window.kernel.text, "rbf(sigma=[1, 2, 3, 4, 5])")
    for section in (*sections_of("Model"), *sections_of("Theory")):
        window.pages.show_section(section)
        settle(window)
        notices = [view.notice.message.text() for view in window.pages.current.shown_views]
        assert not any("unexpected" in text.lower() for text in notices)


def test_the_count_notices_a_leak(window):
    before = take_census(window, 0)
    kept = [QLabel(window) for _ in range(100)], [[n] for n in range(200_000)]
    found = " ".join(leaks(before, take_census(window, len(kept))))
    assert "widgets" in found and "small_blocks" in found


def test_a_list_of_columns_can_outlive_its_card(explorer, window):
    enter(window.kernel.text, "linear() + rbf()")
    popup = window.kernel.tree.cards[(1,)].picker.open_list()
    explorer.kernel = "poly()"
    popup.tick(range(1), False)
    assert explorer.kernel == kv.poly()


@pytest.mark.parametrize("tool", ["draw", "move", "erase"])
def test_a_stroke_ends_when_other_data_arrives(window, tool):
    view = window.explore_grid.views["ridge"]
    click(window.tools.buttons[tool])
    first, second = (pixel(view.plot, xy) for xy in view.scatter.xy[-2:])
    mouse(view.plot, QEvent.Type.MouseButtonPress, first, LEFT, LEFT)
    other = blank_plane()
    window.session.edit("Open", lambda _: other)
    mouse(view.plot, QEvent.Type.MouseMove, second, held=LEFT)
    mouse(view.plot, QEvent.Type.MouseButtonRelease, second, LEFT)
    assert window.session.document.table is other.table and not window.session.is_in_gesture


def test_every_paint_and_event_filter_reports_its_errors():
    source = "".join(each.read_text("utf-8") for each in (ROOT / "kernelviz").rglob("*.py"))
    before = re.findall(r"(.*)\n    def (?:paint|eventFilter)\(", source)
    assert set(before) == {"    @reporting"}


def test_a_stroke_that_begins_before_the_picture_does_nothing(window):
    window.pages.show_section(find_section("rkhs"))
    plot, before = window.pages.current.views["bumps"].plot, window.session.document
    plot.stroked.emit(plot.area().center(), "start")
    settle(window)
    for phase in ("move", "end"):
        plot.stroked.emit(plot.area().topLeft(), phase)
    assert window.session.document == before


@pytest.mark.parametrize("section", ["explore", "fit"])
def test_tuning_to_the_same_value_is_said(window, section):
    window.pages.show_section(find_section(section))
    settle(window)
    same = partial(edits.set_penalty, value=window.session.document.lam, is_tuned=True)
    window.session.edit("Best λ", same)
    settle(window)
    assert "tuned on" in window.pages.current.views["ridge"].summary.text()
    assert not stale_parts(window)


def test_optimise_is_disabled_once_it_has_ended_without_a_target(window):
    window.pages.show_page("Model")
    optimise, gate = window.pages.model_bar.optimise, threading.Event()
    optimise.run("Optimising", lambda _: gate.wait(60), lambda _: None)
    window.session.edit("Target", partial(edits.set_target, name=None))
    wait_until(window.session.activity_changed, lambda: window.session.views_are_current)
    assert optimise.isEnabled()
    gate.set()
    settle(window)
    assert not optimise.isEnabled()


def test_a_preview_that_turns_out_right_loses_its_mark(window):
    session, screen = window.session, window.session.screen
    watch = next(each for each in screen.watches if each.receive == window.status._receive)
    late = Order((watch, Plan(session.document)), watch.wanted, is_preview=True)
    session.edit("Type", partial(edits.set_kernel, kernel=kv.linear()))
    screen._fitting.add(late)
    screen._show([(late, Results(late.needs, ["40 rows, exact"]))])
    session.undo()
    settle(window)
    assert window.status.method.text().startswith("40 rows")


def test_a_cards_units_follow_the_preparation(explore):
    window = explore({"a": [1.0, 3, 9, 40], "y": [1.0, 2, 2.5, 7]}, "y", "rbf()", "standard").window
    window.session.edit("Logs", partial(edits.set_preparation, log=("a",)))
    settle(window)
    field = window.kernel.tree.cards[()].controls[0].own_units
    assert "ln a" in field.accessibleName() and not stale_parts(window)


def test_large_counts_go_with_their_kernel_or_their_table(explore):
    explorer = explore({"word": [f"{'ab' * n}c{'d' * n}" for n in range(30)]}, kernel="ngram(n=2)")
    session, first = explorer.window.session, kv.ngram(2).settings
    items = items_of(session.document.table, "word")
    enter(explorer.window.kernel.text, "ngram(n=3)")
    assert first in items._kept  # There is room, so going back costs nothing.
    session.cache.capacity = items.kept_bytes
    enter(explorer.window.kernel.text, "ngram(n=4)")
    assert list(items._kept) == [kv.ngram(4).settings]
    session.edit("Open", lambda _: blank_plane())
    settle(explorer.window)
    assert not items._kept
