"""The menu bar, as a table."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox

from kernelviz.data.rows import Rows
from kernelviz.document import edits
from kernelviz.document.document import Document
from kernelviz.ui.appearance import is_large
from kernelviz.ui.pages.catalogue import PAGES
from kernelviz.ui.widgets.basics import add_action, fill_on_opening
from kernelviz.version import VERSION

if TYPE_CHECKING:
    from kernelviz.ui.window import MainWindow

Keys = QKeySequence.StandardKey | str
Entry = tuple[str, Keys, Callable[[], object]] | tuple[str, Callable[[QMenu], None]] | None

_HELP = """\
<h3>Building a kernel</h3>
Drag a block onto a card and drop it on <b>add</b>, <b>multiply</b> or <b>replace</b>.
A dashed block wraps the card. Drag a card by its title to move it.
<p>By keyboard: on a block, <b>+</b>, <b>*</b> and <b>=</b> add, multiply and replace.
On a card, <b>↑ ↓</b> choose, <b>Alt+↑ ↓</b> move, <b>M</b> mutes, <b>Ctrl+D</b> duplicates,
<b>Del</b> deletes, and <b>Enter</b> opens its menu.</p>
<h3>In a plot</h3>
Click or drag to select rows; <b>Shift</b> adds and <b>Ctrl</b> takes away.
The wheel zooms, the right button pans, and a double-click resets.
<p>By keyboard: <b>Tab</b> reaches a plot, and the <b>arrows</b> move its pointer (finely with
<b>Ctrl</b>). <b>Enter</b> clicks, <b>Space</b> starts and ends a drag, <b>+</b> and <b>−</b> zoom,
and <b>0</b> resets.</p>
"""


def _table(window: MainWindow) -> dict[str, list[Entry]]:
    session, files, pages = window.session, window.files, window.pages
    standard = QKeySequence.StandardKey

    def select(label: str, rows: Callable[[Rows, Rows], Rows]) -> Callable[[], object]:
        def change(document: Document) -> Document:
            everything = Rows(np.arange(len(document.table)))
            return edits.select(document, rows(everything, document.selection))

        return partial(session.edit, label, change)

    about = (
        f"kernelviz {VERSION}\nA desktop explorer for kernel methods.\nFree"
        " software, under the MIT licence."
    )
    return {
        "&File": [
            ("New &drawing", standard.New, window.draw_anew),
            ("&Open…", standard.Open, files.choose_file),
            ("Open &recent", files.fill_recent),
            ("Sa&mples", window.data.fill_samples),
            ("&Import settings…", "Ctrl+I", files.import_settings),
            ("Add &labels from a file…", "", files.choose_labels),
            ("Open &new rows to predict…", "Ctrl+Shift+O", files.choose_new_rows),
            None,
            ("&Save", standard.Save, window.saving.save),
            ("Save &as…", "Ctrl+Shift+S", window.saving.save_as),
            ("&Export", window.workbench.fill_exports),
            None,
            ("&Quit", "Ctrl+Q", window.quit),
        ],
        "&Edit": [
            ("&Undo", standard.Undo, session.undo),
            ("&Redo", standard.Redo, session.redo),
            None,
            ("Paste cells as &data", standard.Paste, files.paste),
            ("C&opy the page as a picture", "Ctrl+Shift+C", window.workbench.copy_page),
            ("Copy the formula as &LaTeX", "", window.exporting.copy_latex),
            None,
            ("Select &all rows", standard.SelectAll, select("Select all", lambda rows, _: rows)),
            ("Select &none", "Ctrl+Shift+A", window.selection.select_none),
            ("&Invert selection", "", select("Invert selection", Rows.__sub__)),
            ("E&xclude the selected rows", "Ctrl+E", window.workbench.exclude_selection),
            (
                "Re&store excluded rows",
                "",
                partial(session.edit, "Restore rows", edits.restore_excluded),
            ),
            None,
            ("Go to the &palette", "Ctrl+B", window.kernel.blocks.focus_first),
            ("Go to the &cards", "Ctrl+K", window.kernel.tree.focus_current),
            ("Go to the kernel's &text", "Ctrl+L", window.kernel.text.setFocus),
            ("Go to the &views", "Ctrl+G", pages.focus_views),
        ],
        "&View": [
            *(
                (f"&{page}", f"F{5 + n}", partial(pages.show_page, page))
                for n, page in enumerate(PAGES)
            ),
            ("Ne&xt section", "Ctrl+PgDown", partial(pages.turn, 1)),
            ("&Previous section", "Ctrl+PgUp", partial(pages.turn, -1)),
            None,
            *(
                (f"Maximise the {place} view", f"Ctrl+{n + 1}", partial(pages.maximise_nth, n))
                for n, place in enumerate(("first", "second", "third", "fourth"))
            ),
            None,
            ("&Colours", window.appearance.fill_colours),
            ("&Large type", "Ctrl+Shift+L", window.appearance.toggle_large),
            ("&Full screen", "F11", window.toggle_full_screen),
        ],
        "&Help": [
            ("&Examples…", "F2", files.open_gallery),
            ("E&xplain the views and blocks", "F1", session.toggle_explaining),
            ("&Mouse and keys", "Shift+F1", partial(_tell, window, "Mouse and keys", _HELP)),
            ("&About", "", partial(_tell, window, "About kernelviz", about)),
        ],
    }


def _tell(window: MainWindow, title: str, text: str) -> None:
    box = QMessageBox(QMessageBox.Icon.NoIcon, title, text, parent=window)
    box.finished.connect(box.deleteLater)
    box.open()


def build_menus(window: MainWindow) -> dict[str, QAction]:
    """Returns the actions by their plain titles."""
    actions = {}
    for title, entries in _table(window).items():
        menu = window.menuBar().addMenu(title)
        for entry in entries:
            if entry is None:
                menu.addSeparator()
            elif len(entry) == 2:
                fill_on_opening(menu.addMenu(entry[0]), entry[1])
            else:
                text, keys, action = entry
                made = actions[text.replace("&", "")] = add_action(menu, text, action)
                made.setShortcuts([QKeySequence(keys)] if isinstance(keys, str) else keys)
    ticks = {"Large type": is_large(), "Explain the views and blocks": window.session.is_explaining}
    for title, is_on in ticks.items():
        actions[title].setCheckable(True)
        actions[title].setChecked(is_on)
    return actions
