"""Chooses what the portrait shows, asks for it, and turns drags on it into edits."""

from contextlib import suppress
from functools import partial

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QStackedWidget

from kernelviz.data.items import feature_kind
from kernelviz.data.rows import Rows
from kernelviz.document import edits
from kernelviz.document.document import Document
from kernelviz.engine.lanes import Needs, Results
from kernelviz.engine.pictures.portraits import Neighbours, Portrait, neighbours, sliced
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.errors import KernelvizError
from kernelviz.kernels import tree
from kernelviz.kernels.parameters import rounded
from kernelviz.kernels.points import find_feature
from kernelviz.ui.builder.actions import Builder
from kernelviz.ui.builder.portrait.handles import Handle, handles_of
from kernelviz.ui.builder.portrait.likes import Likes
from kernelviz.ui.builder.portrait.panes import Panes
from kernelviz.ui.messages import message_of
from kernelviz.ui.plain_text import shortened
from kernelviz.ui.screen import Watch
from kernelviz.ui.theme import scaled
from kernelviz.ui.widgets.basics import Choice, label

Along = tuple[str, ...]
"""One or two columns; with none, the portrait lists rows."""

_WHOLE_RANGE, _FIRST_ANCHOR = ((0.0, 1.0), (0.0, 1.0)), (0.6, 0.6)
_MOST_OFFERED = 60


class PortraitPanel(QStackedWidget):
    def __init__(self, builder: Builder) -> None:
        super().__init__()
        self._builder, self._session = builder, builder.session
        self.panes, self.likes, self.message = Panes(), Likes(), label(style="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        for page in (self.panes, self.likes, self.message):
            self.addWidget(page)
        self.setMinimumHeight(scaled(60))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
        self.subject = Choice("What the portrait shows", self._choose_subject, letters=5)
        self.along = Choice("The columns that it is drawn along", self._choose_along, letters=8)
        self._shows_card = False
        self._chosen_along: Along | None = None
        self._features: object = None
        self._window: tuple[tuple[float, float], ...] = _WHOLE_RANGE
        self._anchor: tuple[float, ...] = _FIRST_ANCHOR
        self.panes.anchor_moved.connect(self._move_anchor)
        self.panes.handle_moved.connect(self._move_handle)
        self.panes.held.connect(self._hold)
        self.panes.zoomed.connect(self._zoom)
        self.likes.pointed.connect(self._session.set_hover)
        self.likes.chosen.connect(self._select)
        self._session.watch(Watch(self._needs, self._receive, priority=9, follows_proposal=True))
        self._session.changed.connect(self._follow)
        builder.current_changed.connect(self._renew)
        self._follow(self._session.document)

    def sizeHint(self) -> QSize:
        return QSize(0, scaled(116))

    # What it shows

    def _path(self) -> tree.Path:
        is_of_card = self._shows_card and self._session.proposal is None
        return self._builder.inner(self._builder.current) if is_of_card else ()

    def _ways(self, document: Document) -> list[Along]:
        """The best first: along all its numbers if it has one or two, and otherwise by rows."""
        path, table = self._path(), document.table
        names = self._builder.columns_at(path) if path else list(document.preparation.features)
        kinds = dict.fromkeys(names, "numbers")
        if not (path and self._builder.warp_above(path)):
            kinds |= {name: feature_kind(table.column(name)) for name in names if name in table}
        node = tree.node_at(document.kernel, path)
        with suppress(KernelvizError):
            used = {names[find_feature(name, names)] for name in node.columns_used() or names}
            kinds = {name: kind for name, kind in kinds.items() if name in used}
        numbers = [name for name, kind in kinds.items() if kind == "numbers"]
        lines: list[Along] = [(name,) for name in numbers[:_MOST_OFFERED]]
        plane = [tuple(numbers)] * (len(numbers) == 2)
        is_plain = len(numbers) <= 2 and set(kinds.values()) <= {"numbers", "categories"}
        return [*plane, *lines, ()] if is_plain else [(), *plane, *lines]

    def _along(self, ways: list[Along]) -> Along:
        return self._chosen_along if self._chosen_along in ways else ways[0]

    def _follow(self, document: Document) -> None:
        if (features := (document.lineage, document.preparation.features)) != self._features:
            self._features, self._chosen_along = features, None
            self._window, self._anchor = _WHOLE_RANGE, _FIRST_ANCHOR
            if self.isVisible():
                self._session.refresh()
        self.subject.show_choices([("whole", False), ("this card", True)], self._shows_card)
        ways = self._ways(document)
        self.along.show_choices(
            ((" × ".join(way) or "by rows", way) for way in ways), self._along(ways)
        )

    def _renew(self) -> None:
        self._follow(self._session.document)
        self._session.refresh()

    def _choose_subject(self, shows_card: bool) -> None:
        self._shows_card = shows_card
        self._renew()

    def _choose_along(self, along: Along) -> None:
        self._chosen_along = along
        self._renew()

    def _needs(self, plan: Plan) -> Needs:
        if not self.isVisible():
            return ()
        if along := self._along(self._ways(plan.document)):
            path, current = self._path(), self._builder.current
            picture = sliced(plan, path, along, self._window, self._anchor)
            return picture, Request(
                handles_of, plan.document.kernel, path, current, picture.part("along")
            )
        return (neighbours(plan, self._path()),)

    def _receive(self, results: Results, plan: Plan) -> None:
        found = results.get(results.needs[0])
        self.likes.found = None  # It holds a table.
        if isinstance(found, Portrait):
            self.panes.show_portrait(found, results.get(results.needs[1]) or [])
            self.setCurrentWidget(self.panes)
        elif isinstance(found, Neighbours):
            self.likes.show_neighbours(found)
            self.setCurrentWidget(self.likes)
        else:
            self.message.setText(shortened(f"No portrait. {message_of(results.errors()[0])}", 200))
            self.setCurrentWidget(self.message)

    def showEvent(self, event: QShowEvent) -> None:
        self._session.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._session.refresh()

    # What is done on it

    def _move_anchor(self, shares: tuple[float, ...]) -> None:
        self._anchor = tuple(np.clip(shares, 0, 1).tolist())
        self._session.refresh()

    def _zoom(self, factor: float) -> None:
        """About x₀, which stays where it is."""
        low, high = np.transpose(self._window)
        centre, widths = low + np.multiply(self._anchor, high - low), (high - low) * factor
        if 1e-4 < widths[0] < 20:
            lows = centre - np.multiply(self._anchor, widths)
            self._window = tuple(zip(lows.tolist(), (lows + widths).tolist(), strict=True))
            self._session.refresh()

    def _hold(self, is_held: bool) -> None:
        self._session.begin_gesture() if is_held else self._session.end_gesture()

    def _move_handle(self, handle: Handle, length: float) -> None:
        # An undo in mid-drag may have taken its block away.
        if handle.parameter in [each.parameter for each in self._handles_now()]:
            change = handle.parameter.with_value
            self._builder.edit(f"Change {handle.parameter.name}", change, rounded(length, 3))

    def _handles_now(self) -> list[Handle]:
        if (portrait := self.panes.portrait) is None:
            return []
        return handles_of(self._builder.root, self._path(), self._builder.current, portrait.along)

    def _select(self, row: int) -> None:
        if self.likes.found and self.likes.found.data.table is self._session.document.table:
            self._session.edit("Select", partial(edits.select, rows=Rows([row])))
