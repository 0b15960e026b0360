"""The menu bar, as a table."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QMenuBar, QMessageBox

from kernelviz.data.rows import Rows
from kernelviz.document import edits, examples
from kernelviz.document.document import Document
from kernelviz.kernels.twins import LIBRARIES
from kernelviz.ui.appearance import Appearance, is_large
from kernelviz.ui.files.opening import Files
from kernelviz.ui.files.saving import Saving
from kernelviz.ui.pages.catalogue import PAGES
from kernelviz.ui.session import Session
from kernelviz.ui.widgets.basics import add_action, fill_on_opening
from kernelviz.ui.workbench import Workbench
from kernelviz.version import VERSION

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


def menu_table(
    window: QMainWindow,
    session: Session,
    bench: Workbench,
    files: Files,
    saving: Saving,
    appearance: Appearance,
) -> dict[str, list[Entry]]:
    pages, standard = bench.pages, QKeySequence.StandardKey

    def draw_on(blank: Callable[[], Document]) -> Callable[[], object]:
        return partial(files.open_blank, blank, lambda: bench.tools.buttons["draw"].click())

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
            ("New &drawing of two classes", standard.New, draw_on(examples.blank_plane)),
            ("New drawing of a &curve", "Ctrl+Shift+N", draw_on(examples.blank_line)),
            ("&Open…", standard.Open, files.choose_file),
            ("Open &recent", files.fill_recent),
            ("Sa&mples", bench.data.fill_samples),
            ("&Import settings…", "Ctrl+I", files.import_settings),
            ("Add &labels from a file…", "", files.choose_labels),
            ("Open &new rows to predict…", "Ctrl+Shift+O", files.choose_new_rows),
            None,
            ("&Save", standard.Save, saving.save),
            ("Save &as…", "Ctrl+Shift+S", saving.save_as),
            ("&Export", bench.fill_exports),
            None,
            ("&Quit", "Ctrl+Q", partial(saving.once_safe, window.close)),
        ],
        "&Edit": [
            ("&Undo", standard.Undo, session.undo),
            ("&Redo", standard.Redo, session.redo),
            None,
            ("Paste cells as &data", standard.Paste, files.paste),
            ("C&opy the page as a picture", "Ctrl+Shift+C", bench.copy_page),
            ("Copy the formula as &LaTeX", "", bench.exporting.copy_latex),
            *(
                (f"Copy the kernel for {title}", "", partial(bench.exporting.copy_twin, library))
                for library, title in LIBRARIES.items()
            ),
            None,
            ("Select &all rows", standard.SelectAll, select("Select all", lambda rows, _: rows)),
            ("Select &none", "Ctrl+Shift+A", bench.selection.select_none),
            ("&Invert selection", "", select("Invert selection", Rows.__sub__)),
            ("E&xclude the selected rows", "Ctrl+E", bench.exclude_selection),
            (
                "Re&store excluded rows",
                "",
                partial(session.edit, "Restore rows", edits.restore_excluded),
            ),
            None,
            ("Learn a &kernel", "Ctrl+R", bench.kernel.learn.button.click),
            ("Go to the &palette", "Ctrl+B", bench.kernel.blocks.focus_first),
            ("Go to the &cards", "Ctrl+K", bench.kernel.tree.focus_current),
            ("Go to the kernel's &text", "Ctrl+L", bench.kernel.text.setFocus),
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
            ("T&wo views side by side", "Ctrl+5", pages.toggle_pair),
            None,
            ("&Colours", appearance.fill_colours),
            ("&Large type", "Ctrl+Shift+L", appearance.toggle_large),
            ("&Full screen", "F11", appearance.toggle_full_screen),
        ],
        "&Lecture": [
            ("&Add a step", "Ctrl+Shift+K", bench.lecturer.add),
            ("&Steps", bench.lecturer.fill_steps),
            ("&Present", "Shift+F5", appearance.toggle_presenting),
        ],
        "&Help": [
            ("&Examples…", "F2", files.open_gallery),
            ("E&xplain the views and blocks", "F1", session.toggle_explaining),
            ("&Mouse and keys", "Shift+F1", partial(_tell, window, "Mouse and keys", _HELP)),
            ("&About", "", partial(_tell, window, "About kernelviz", about)),
        ],
    }


def _tell(window: QMainWindow, title: str, text: str) -> None:
    box = QMessageBox(QMessageBox.Icon.NoIcon, title, text, parent=window)
    box.finished.connect(box.deleteLater)
    box.open()


def build_menus(
    bar: QMenuBar, table: dict[str, list[Entry]], is_explaining: bool
) -> dict[str, QAction]:
    """Returns the actions by their plain titles."""
    actions = {}
    for title, entries in table.items():
        menu = bar.addMenu(title)
        for entry in entries:
            if entry is None:
                menu.addSeparator()
            elif len(entry) == 2:
                fill_on_opening(menu.addMenu(entry[0]), entry[1])
            else:
                text, keys, action = entry
                made = actions[text.replace("&", "")] = add_action(menu, text, action)
                made.setShortcuts([QKeySequence(keys)] if isinstance(keys, str) else keys)
    ticks = {"Large type": is_large(), "Explain the views and blocks": is_explaining}
    for title, is_on in ticks.items():
        actions[title].setCheckable(True)
        actions[title].setChecked(is_on)
    return actions
