"""Opening files: notes, import settings, pasting, failures and new rows."""

import threading

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication, QDialogButtonBox
from sklearn.linear_model import Ridge

from kernelviz.document import opening
from kernelviz.progress import checkpoint
from kernelviz.ui.files import places
from tests.ui.dialogs import command, open_file, push
from tests.ui.gestures import choose, click, pick, press, settle

ROWS = [(n + 0.5, -200 if n in (3, 8, 9) else n * n % 7 + 1, n % 5 + 0.25) for n in range(20)]
TEXT = "first;second;y\n" + "".join(f"{a};{b};{y}\n".replace(".", ",") for a, b, y in ROWS)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "readings.csv").write_text(TEXT)
    return tmp_path / "readings.csv"


def ok_button(dialog):
    return dialog.buttons.button(QDialogButtonBox.StandardButton.Ok)


def test_a_guess_is_a_note_that_can_be_reversed(window, path, monkeypatch):
    open_file(window, monkeypatch, path)
    assert window.data.count.text() == "20 rows · 3 with gaps"
    assert "-200" in window.data.notes.first.lines[0]
    click(window.data.notes.opener)
    push(QApplication.activePopupWidget(), "Keep -200")
    assert window.session.document.table["second"].tolist() == [b for _, b, _ in ROWS]
    assert window.data.count.text() == "20 rows"
    click(window.workbench.undo)
    assert np.isnan(window.session.document.table["second"][3])


def test_a_note_on_many_columns_starts_with_what_happened(explore, path):
    path.write_text(
        "a long heading,another long heading,a third long heading\n"
        + "".join(f"{b},{b},{b}\n" for _, b, _ in ROWS)
    )
    assert explore(path).window.data.notes.first.text().startswith("-200 ")


def test_the_preview_follows_the_settings_and_only_ok_applies_them(explore, path):
    window = explore(path).window
    before = window.session.document
    click(window.data.settings)
    dialog = window.files.dialog
    assert dialog.choices["separator"].currentText() == "auto (semicolon)"
    for kind in ("number", "category", "number", "category"):
        dialog.preview.horizontalHeader().sectionClicked.emit(1)
        pick(QApplication.activePopupWidget(), kind)
        assert dialog.model.table.column("second").kind == kind
    choose(dialog.choices["header"], "no")
    assert dialog.model.table.columns == ["x1", "x2", "x3"] and dialog.problem.isHidden()
    push(dialog, "Reset")
    dialog.counts["skip_footer"].setValue(4)
    settle(window)
    assert dialog.model.rowCount() == 16 and window.session.document is before
    click(ok_button(dialog))
    assert len(window.session.document.table) == 16


def test_a_failed_load_changes_nothing_and_offers_the_settings(window, path, monkeypatch):
    lines = TEXT.splitlines()
    lines.insert(3, "1;2;3;4;5")
    path.write_text("\n".join(lines))
    before = window.session.document
    open_file(window, monkeypatch, path)
    assert "line 4" in window.banner.message.text() and window.session.document is before
    assert places.recent_files() == []
    click(window.banner.offer_button)
    dialog = window.files.dialog
    assert not ok_button(dialog).isEnabled()
    assert dialog.model.table.fields[0].cells().tolist() == lines
    dialog.counts["skip_rows"].setValue(4)
    settle(window)
    click(ok_button(dialog))
    assert window.session.document.table["x1"].tolist() == [a for a, _, _ in ROWS[2:]]
    assert window.banner.isHidden() and places.recent_files() == [path]


def test_new_rows_that_fail_offer_the_settings_too(window, path, monkeypatch):
    path.write_text("1,2\n3,4,5,6\nx1,x2\n0.5,0.25\n1.5,0.75\n2,1,0,0,7\n")
    open_file(window, monkeypatch, path, "Open new rows")
    click(window.banner.offer_button)
    dialog = window.files.dialog
    dialog.counts["skip_rows"].setValue(2)
    choose(dialog.choices["skip_long_rows"], "leave out")
    settle(window)
    click(ok_button(dialog))
    assert window.session.document.new_rows["x2"].tolist() == [0.25, 0.75]


def test_cancel_stops_a_load(window, path, monkeypatch, qtbot):
    gate, finished, real = threading.Event(), [], opening.open_path

    def held_up(file, choices):
        gate.wait(60)
        checkpoint()
        finished.append(file)
        return real(file, choices)

    monkeypatch.setattr(opening, "open_path", held_up)
    before = window.session.document
    try:
        window.files.open_file(path)
        qtbot.waitUntil(window.status.cancel.isVisible, timeout=60_000)
        window.status.cancel.click()
    finally:
        gate.set()
    settle(window)
    assert window.session.document is before and not finished and window.banner.isHidden()


def test_the_last_files_notes_go_as_soon_as_another_is_open(explore, path):
    window, seen = explore(path).window, []
    panel = window.data
    window.session.changed.connect(lambda: seen.append((panel.count.text(), panel.notes.notes)))
    QApplication.clipboard().setText("u\tv\n1,5\t2\n2,5\t7\n4,25\t1\n")
    press(window, "Ctrl+V")
    assert window.session.document.table["u"].tolist() == [1.5, 2.5, 4.25]
    assert seen[0] == ("3 rows", [])
    QApplication.clipboard().clear()
    command(window, "Edit", "Paste cells")
    assert "no text" in window.banner.message.text()


def test_new_rows_are_drawn_predicted_and_flagged(explore, path, monkeypatch):
    X = np.random.default_rng(1).normal(size=(40, 2))
    y = X @ [2, -1] + 5
    window = explore({"a": X[:, 0], "b": X[:, 1], "y": y}, "y", "linear()").window
    path.write_text("B,a\n0.1,0.2\n30.5,40\n,1\n")
    open_file(window, monkeypatch, path, "Open new rows")
    mean, spread = X.mean(axis=0), X.std(axis=0)
    fit = Ridge(window.session.document.lam).fit((X - mean) / spread, y)
    expected = fit.predict(([[0.2, 0.1], [40, 30.5]] - mean) / spread)
    table = window.new_rows.model.table
    assert table["prediction"] == pytest.approx([*expected, np.nan], nan_ok=True)
    fine, far, unusable = table["warning"]
    assert fine is None and "“a” is far outside" in far and "“b” is missing" in unusable
    assert "“B” is taken as “b”." in window.new_rows.remarks.notes
    assert len(window.explore_grid.views["kpca"].new_rows.xy) == 2
    path.write_text("a,c\n1,2\n3,4\n")
    open_file(window, monkeypatch, path, "Open new rows")
    assert "lacks 1 feature: “b”" in window.banner.message.text()
    assert len(window.session.document.new_rows) == 3
    window.files.close_new_rows()
    settle(window)
    assert window.new_rows.isHidden() and not len(window.explore_grid.views["kpca"].new_rows.xy)


def test_one_click_transposes_and_one_holds_out_the_marked_rows(window, path, monkeypatch):
    cells = np.random.default_rng(0).normal(size=(12, 8)).round(2)
    lines = ["gene," + ",".join(f"P{n}" for n in range(8)), "class" + ",ill,well" * 4]
    lines += ["set" + ",train" * 6 + ",test" * 2]
    lines += [f"g{n}," + ",".join(map(str, row)) for n, row in enumerate(cells)]
    path.write_text("\n".join(lines))
    open_file(window, monkeypatch, path)
    for action in ("Transpose", "Hold out"):
        assert window.data.notes.remedy.text() == action
        assert "--" not in window.data.notes.notes[0]
        click(window.data.notes.remedy)
    preparation = window.session.document.preparation
    assert (preparation.target, len(preparation.features)) == ("class", 12)
    assert window.data.count.text() == "6 rows · 2 held out"


def test_ambiguous_dates_in_new_rows_are_asked_about(explore, path, monkeypatch):
    path.write_text("day,y\n" + "".join(f"2023-{m:02}-02,{m}.5\n" for m in range(1, 13)))
    window = explore(path).window
    (new := path.with_stem("new")).write_text("day\n04/03/2023\n05/03/2023\n")
    open_file(window, monkeypatch, new, "Open new rows")
    assert "do not settle it" in window.banner.message.text()
    click(window.banner.offer_button)
    choose(window.files.dialog.choices["date_order"], "day first")
    settle(window)
    click(ok_button(window.files.dialog))
    assert window.session.document.new_rows.column("day").cell_text(0) == "2023-03-04"
