"""The tabs, and the grids that they switch between. A grid is built when it is first shown."""

from collections.abc import Callable, Iterable, Sequence
from typing import cast

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QButtonGroup,
    QCheckBox,
    QSizePolicy,
    QStackedWidget,
    QToolButton,
    QWidget,
)

from kernelviz.document.document import Document, WindowLayout
from kernelviz.ui.pages.catalogue import PAGES, Section, find_section, home_of, pair_of, sections_of
from kernelviz.ui.pages.grid import ViewGrid
from kernelviz.ui.pages.pair_bar import PairBar
from kernelviz.ui.session import Session
from kernelviz.ui.tools import Tools
from kernelviz.ui.views.theorem import STATED, TheoremBand
from kernelviz.ui.views.view import View
from kernelviz.ui.widgets.basics import Choice, button, column, described, row

_LEAST_HEIGHT = 300
_PAIR = "pair"


class Tabs(QWidget):
    def __init__(self, titles: Iterable[str], style: str, chosen: Callable[[str], object]) -> None:
        super().__init__()
        self.buttons = {title: described(QToolButton(), title) for title in titles}
        group = QButtonGroup(self)
        for title, made in self.buttons.items():
            made.setText(title)
            made.setToolTip("")
            made.setObjectName(style)
            made.setCheckable(True)
            made.clicked.connect(lambda _=False, title=title: chosen(title))
            group.addButton(made)
        self.setLayout(row(*self.buttons.values(), spacing=1))


class SectionTabs(Tabs):
    """Where the tabs do not fit, a drop-down list stands in for them."""

    def __init__(self, titles: Iterable[str], chosen: Callable[[str], object]) -> None:
        super().__init__(titles, "section", chosen)
        self.list = Choice("Section", chosen)
        layout = cast(QBoxLayout, self.layout())
        layout.addWidget(self.list)
        layout.addStretch(1)
        layout.setSizeConstraint(QBoxLayout.SizeConstraint.SetNoConstraint)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.list.hide()
        self._offered = list(self.buttons)

    def show_current(self, title: str, offered: list[str]) -> None:
        self._offered = offered
        self.buttons[title].setChecked(True)
        self.list.show_choices(((each, each) for each in offered), title)
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        width = sum(self.buttons[each].sizeHint().width() + 1 for each in self._offered)
        self.list.setVisible(width > self.width())
        for title, each in self.buttons.items():
            each.setVisible(width <= self.width() and title in self._offered)


class Pages(QWidget):
    grid_built = Signal(object)
    views_shown, report_asked = Signal(), Signal()

    def __init__(self, session: Session, tools: Tools) -> None:
        super().__init__()
        self._session, self._tools = session, tools
        self.tabs = Tabs(PAGES, "page", self.show_page)
        self.grids: dict[str, ViewGrid] = {}
        self.section_tabs: dict[str, SectionTabs] = {}
        self._bars: dict[str, QWidget] = {}
        self._last: dict[str, Section] = {}
        self._last_seen: dict[str, View] = {}
        self._restored: tuple[object, WindowLayout] = None, WindowLayout()
        self._stack = QStackedWidget()
        # Or the tallest grid ever shown would push the window's foot off a small screen.
        self._stack.setMinimumHeight(_LEAST_HEIGHT)
        self._column = column(self._stack, spacing=4)
        self.setLayout(self._column)
        self._data: object = None
        self.theorem: TheoremBand | None = None
        self._theorem_boxes: list[QCheckBox] = []
        self._has_bars, self._is_choosing = True, False
        self.show_page(next(iter(PAGES)))
        session.changed.connect(self._follow)

    def _offered(self, page: str) -> list[Section]:
        return [each for each in sections_of(page) if each.suits(self._session.document)]

    def _follow(self, document: Document) -> None:
        """A section for one kind of data comes and goes with that kind."""
        data = document.table, document.preparation
        if data != self._data and (self.section.is_pair or self.section.page in self.section_tabs):
            self._data = data
            self.show_section(self.section)
        for box in self._theorem_boxes:
            box.setChecked(document.option(STATED))

    def show_page(self, page: str) -> None:
        self.show_section(self._last.get(page, sections_of(page)[0]))

    def show_section(self, section: Section) -> None:
        if not section.suits(self._session.document):
            section = sections_of(section.page)[0]
        grid = self._pair_grid(section) if section.is_pair else self.grid_of(section)
        self.section, self.current = section, grid
        if not section.is_pair:
            self._last[section.page] = section
            if any(view.parent() is not grid for view in grid.views.values()):
                grid.hold(list(grid.views.values()))
        self._carry_framings()
        self._show_bar()
        if section.theorem and self.theorem is None:
            self.theorem = TheoremBand(self._session)
            self._column.insertWidget(self._column.indexOf(self._stack), self.theorem)
        if self.theorem:
            self.theorem.state(section.theorem)
        has_focus = self._stack.isAncestorOf(self.window().focusWidget() or self)
        if has_focus and self._stack.currentWidget() is not grid:
            self._stack.setFocus()  # Or it would land on whichever button was made first.
        self._stack.setCurrentWidget(grid)
        self._announce_views()

    def _announce_views(self) -> None:
        self._tools.allow_editing(any(view.edits_points for view in self.current.shown_views))
        self.views_shown.emit()

    def _show_bar(self) -> None:
        section = self.section
        name = _PAIR if section.is_pair else section.page
        if name not in self._bars and len(sections_of(section.page)) > 1 and not section.is_pair:
            self._add_bar(section.page)
        for page, bar in self._bars.items():
            bar.setVisible(page == name and (self._has_bars or self._is_choosing))
        self.tabs.buttons[section.page].setChecked(True)
        if tabs := self.section_tabs.get(name):
            tabs.show_current(section.title, [each.title for each in self._offered(section.page)])

    def show_bars(self, has_bars: bool) -> None:
        if has_bars != self._has_bars:
            self._has_bars = has_bars
            self._show_bar()

    def grid_of(self, section: Section) -> ViewGrid:
        if section.key not in self.grids:
            grid = self._add_grid(section.key, section.views)
            self.grid_built.emit(grid)
            for view in grid.views.values():
                view.restore(self._layout)
        return self.grids[section.key]

    def _add_grid(self, key: str, kinds: Sequence[type[View]]) -> ViewGrid:
        grid = self.grids[key] = ViewGrid(self._session, self._tools, kinds)
        grid.arranged.connect(self._announce_views)
        self._stack.addWidget(grid)
        return grid

    def _pair_grid(self, pair: Section) -> ViewGrid:
        """It borrows the views from their own sections."""
        if _PAIR not in self.grids:
            self._add_grid(_PAIR, ())
            self.pair_bar = self._bars[_PAIR] = PairBar(self.show_section)
            self._column.insertWidget(0, self.pair_bar)
        views = [self.grid_of(home_of(kind)).views[kind.key] for kind in pair.views]
        self.grids[_PAIR].hold(views)
        self.pair_bar.show_pair(pair, self._session.document)
        return self.grids[_PAIR]

    def toggle_pair(self) -> None:
        """The view that is maximised or first, and the next; the bar above them offers others."""
        if self.section.is_pair and self.pair_bar.isVisible():
            self._is_choosing = False
            self.show_page(self.section.page)
            return
        self._is_choosing = True
        views = dict.fromkeys([*self.current.shown_views, *self.current.views.values()])
        self.show_section(pair_of(*[type(view) for view in views][:2]))
        self.current.maximise(None)

    def _carry_framings(self) -> None:
        """A view that is in two sections keeps its zoom and its mirroring from one to the other."""
        for key, view in self.current.views.items():
            if (framing := self._last_seen.get(key, view).framing()) != view.framing():
                view.set_framing(framing)
        self._last_seen |= self.current.views

    def _add_bar(self, page: str) -> None:
        by_title = {section.title: section for section in sections_of(page)}
        tabs = SectionTabs(by_title, lambda title: self.show_section(by_title[title]))
        self.section_tabs[page], bar = tabs, QWidget()
        layout = row(tabs)
        layout.setStretch(0, 1)
        if page == "Model":
            from kernelviz.ui.pages.model_bar import ModelBar

            self.model_bar = ModelBar(self._session)
            layout.addWidget(self.model_bar)
        if page == "Understand":
            tip = "Write the data, the kernel, its scores and these answers as one HTML file"
            layout.addWidget(button("Report…", tip, self.report_asked.emit))
        if sections_of(page)[0].theorem:
            box = described(QCheckBox("Theorem"), "Theorem", "State it above the views")
            box.setChecked(self._session.document.option(STATED))
            box.clicked.connect(lambda is_on: self._session.set_option(STATED, is_on))
            self._theorem_boxes.append(box)
            layout.addWidget(box)
        bar.setLayout(layout)
        self._bars[page] = bar
        self._column.insertWidget(0, bar)

    def focus_views(self) -> None:
        self._stack.setFocus()
        self._stack.focusNextChild()

    def turn(self, step: int) -> None:
        """To the next section or the one before, across the pages."""
        every = [section for page in PAGES for section in self._offered(page)]
        here = home_of(self.section.views[0]) if self.section.is_pair else self.section
        self.show_section(every[((every.index(here) if here in every else 0) + step) % len(every)])

    def maximise_nth(self, place: int) -> None:
        for view in list(self.current.views.values())[place : place + 1]:
            self.current.toggle_maximised(view)

    @property
    def _subject(self) -> object:
        document = self._session.document
        return document.lineage, document.preparation.features

    @property
    def _layout(self) -> WindowLayout:
        """The one restored, for views not yet built. Its zooms mean nothing on other data."""
        subject, layout = self._restored
        return layout if subject == self._subject else WindowLayout()

    def current_layout(self) -> WindowLayout:
        framings = {framing.view: framing for framing in self._layout.framings}
        framings |= {key: view.framing() for key, view in self._last_seen.items()}
        maximised = self.current.maximised
        return WindowLayout(
            self.section.key, maximised.key if maximised else None, tuple(framings.values())
        )

    def restore(self, layout: WindowLayout) -> None:
        self._restored, self._is_choosing = (self._subject, layout), False
        self.show_section(find_section(layout.page) or self.section)
        self.current.maximise(self.current.views.get(layout.maximised or ""))
        for grid in self.grids.values():
            for view in grid.views.values():
                view.restore(layout)
