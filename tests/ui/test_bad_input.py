import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QLabel, QWidget

from kernelviz.ui.widgets.basics import Line
from tests.ui.gestures import choose, click, drop, enter, hover, pixel, press, settle


@pytest.fixture
def drop_file(window, tmp_path):
    def drop_file(content):
        path, data = tmp_path / "dropped.csv", QMimeData()
        path.write_bytes(content)
        data.setUrls([QUrl.fromLocalFile(path)])
        assert drop(window, data, QPoint(700, 300))

    return drop_file


def messages(window):
    views = window.explore_grid.views.items()
    return {key: view.notice.message.text() for key, view in views if view.notice.isVisible()}


def test_a_file_that_is_no_table_leaves_the_work_as_it_was(window, drop_file):
    before = window.session.document
    for content, reason in [(b"", "empty"), (bytes(range(256)) * 9, "binary")]:
        drop_file(content)
        assert reason in window.banner.message.text() and window.session.document is before


@pytest.mark.parametrize(
    ("content", "failing", "reason"),
    [
        (b"a,b,y\n1,2,3\n", None, "row"),
        (b"name,note\nAda,first words\nBo,other words\nCy,more words\n", {"ridge"}, "target"),
        (b"a,b,class\n1,5,u\n2.5,3,u\n4,9,u\n7,1,u\n", {"ridge"}, "class"),
        (b"a,b,y\n1,5,1.5\n2.5,5,2\n4,5,0.5\n7,5,3\n", set(), ""),
        (b"a,b,y\n" + b"1,5,1.5\n2.5,3,2\n4,9,0.5\n" * 3, set(), ""),
    ],
    ids=["one row", "no numbers", "one class", "a constant column", "repeated rows"],
)
def test_an_odd_table_draws_or_says_why_not(window, drop_file, content, failing, reason):
    before = window.session.document
    drop_file(content)
    said = " ".join([*messages(window).values(), window.banner.message.text()])
    assert reason in said and "unexpected" not in said
    assert failing is None or set(messages(window)) == failing
    press(window, "Ctrl+Z")
    assert window.session.document == before and not messages(window)


def test_a_singular_system_stops_only_the_ridge_view(explorer, window):
    explorer.kernel = "linear()"
    enter(window.explore_grid.views["ridge"].penalty.lam.field, "0")
    assert list(messages(window)) == ["ridge"] and "λ" in messages(window)["ridge"]
    click(window.explore_grid.views["ridge"].penalty.best)
    assert not messages(window)


def test_the_card_that_overflows_is_marked_and_empty_plots_lose_their_axes(explorer, window):
    explorer.kernel = "rbf() + exp(1000 * linear())"
    settle(window)
    cards = window.kernel.tree.cards
    assert [path for path, card in cards.items() if "overflows" in card.problem.text()] == [(1,)]
    assert window.explore_grid.views["kpca"].plot.bottom.opacity() == 0


def test_markup_in_names_and_labels_stays_text(explore):
    a, b, target, label = "<b>a</b>", "<img src=b> &amp;", "<h1>y", "<i>u</i>"
    x = np.random.default_rng(0).normal(size=(3, 20))
    table = {a: x[0], b: x[1], "c": x[2], target: [label, "R&D"] * 10}
    window = explore(table, target, f'rbf(on=["{a}"]) + rbf(sigma=[1, 2, 3])').window
    ridge = window.explore_grid.views["ridge"]
    choose(ridge.slice.across, a)
    choose(ridge.slice.up, b)
    click(ridge.plot, pixel(ridge.plot, x[:2, 0]))
    hover(ridge.plot, pixel(ridge.plot, x[:2, 0]))
    assert ridge.plot.readout.text() == f"row 1 ({label})"
    assert [axis.title for axis in (ridge.plot.bottom, ridge.plot.left)] == [
        a,
        b,
    ]
    assert window.selection.model.index(0, 3).data() == label
    assert window.kernel.formula.equations.equations
    for widget in window.findChildren(QLabel):
        if "<" in widget.text() and not isinstance(widget, Line):  # A Line paints its own text.
            assert widget.textFormat() == Qt.TextFormat.PlainText, widget.text()
    tips, reader = [], QTextDocument()
    for widget in window.findChildren(QWidget):
        assert not any(tag in widget.toolTip() for tag in (a, "<img", "<h1>", label))
        reader.setHtml(widget.toolTip())
        tips.append(reader.toPlainText())
    assert any(a in tip for tip in tips)
