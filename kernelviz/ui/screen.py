"""Keeps whatever shows the document current, through the live lane."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain, repeat
from typing import cast
from weakref import WeakSet

from PySide6.QtCore import QObject, Qt, Signal, Slot

from kernelviz.document.document import Document
from kernelviz.engine.cache import Cache
from kernelviz.engine.lanes import LiveLane, Needs, Order, Results
from kernelviz.engine.plan import Plan, Quality, factorise, is_slow
from kernelviz.engine.requests import Request, with_dependencies
from kernelviz.errors import KernelvizError
from kernelviz.methods.models.basis import EXACT_ROWS
from kernelviz.methods.solvers.choosing import DENSE_ROWS
from kernelviz.ui.messages import log_if_unexpected

_FRAME_SECONDS, _LONG_SECONDS = 0.008, 1.5


class Stopped(KernelvizError):
    """The user cancelled the work for a view."""


@dataclass(eq=False)
class Watch:
    """Something on screen: what it needs from a document, and what it does with the answers."""

    needs: Callable[[Plan], Needs]
    receive: Callable[[Results, Plan], None]
    """It gets the answers, and the plan whose requests they answer."""
    set_waiting: Callable[[bool], None] = lambda _: None
    priority: int = 0
    is_view: bool = False
    follows_proposal: bool = False
    """Whether it shows what a drop would give, while a block hovers."""
    wanted: Needs | None = None
    shown: Needs | None = None
    is_stopped: bool = False
    is_held: bool = False
    """It waits, but nothing is asked for it yet."""
    shows_preview: bool = False
    """If so it waits even once an undo has made it right, as it is still marked as one."""

    @property
    def is_waiting(self) -> bool:
        return bool(self.wanted) and (self.wanted != self.shown or self.shows_preview)

    def forget(self) -> None:
        """Its owner has dropped the answers, so a quick undo must ask for them again."""
        self.shown = None


class Screen(QObject):
    progressed = Signal()
    frame_arrived = Signal()
    """A drag's previews are in, and about to be drawn; the next can be asked for."""
    _answered = Signal(object, object)

    def __init__(self, cache: Cache, parent: QObject) -> None:
        super().__init__(parent)
        self.lane = LiveLane(cache, self._answered.emit)
        self._side_lane = LiveLane(cache, self._answered.emit)
        """For quick work, while the other lane goes on with a slow fit that is still wanted."""
        self.watches: list[Watch] = []
        self.refresh_seconds = 0.0
        self._cache, self._is_closed = cache, False
        self._refresh_started: float | None = None
        self._frame: list[Order] = []
        self._only_for_frame: set[Request] = set()
        self._held: list[Order] = []
        self._arrived: list[tuple[Order, Results]] = []
        self._fitting: WeakSet[Order] = WeakSet()
        """The previews that may still be drawn."""
        self._answered.connect(self._on_answered, Qt.ConnectionType.QueuedConnection)

    def close(self) -> None:
        self._is_closed = True
        self.lane.stop()
        self._side_lane.stop()

    def watch(self, watch: Watch) -> Watch:
        self.watches = sorted([*self.watches, watch], key=lambda each: each.priority)
        return watch

    def forget_watches(self) -> None:
        for watch in self.watches:
            watch.wanted = None  # An answer on its way then finds no one waiting.
        self.watches = []
        self._take_arrived()

    @property
    def views_are_waiting(self) -> bool:
        return any(watch.is_waiting for watch in self.watches if watch.is_view)

    @property
    def is_in_frame(self) -> bool:
        return bool(self._frame)

    def refresh(
        self,
        document: Document,
        proposal: Document | None,
        is_dragging: bool,
        is_held: bool,
        puts_off_slow: bool,
    ) -> None:
        """Ask for whatever is lacking. While `is_held`, only mark it as waiting."""
        if self._is_closed:
            return
        plan, arrived = Plan(document), self._take_arrived()
        proposed = Plan(proposal) if proposal else plan
        plans = {watch: proposed if watch.follows_proposal else plan for watch in self.watches}
        for watch in self.watches:
            watch.wanted = watch.needs(plans[watch])
            if watch.is_stopped and watch.wanted != watch.shown:
                watch.shown, watch.is_stopped = None, False  # Or "Cancelled" would be its answer.
            if not (watch.wanted or watch.is_view):  # Only a view keeps what it has been given.
                watch.shown = None
        waiting = [watch for watch in self.watches if watch.is_waiting]
        asked = [watch for watch in waiting if not (is_held or watch.is_held)]
        previews, finals = list[Order](), list[Order]()
        for each in [plan, proposed] if proposal else [plan]:
            own = [watch for watch in asked if plans[watch] is each]
            previews += self._previews(each, own, is_dragging)
            finals += self._finals(each, own, puts_off_slow or proposal is not None)
        self._fitting.update(order for order in (*previews, *finals) if order.is_preview)
        self._frame = previews if is_dragging else []
        self._discard_previous_frame()
        self._cache.pin(r for watch in self.watches for r in watch.wanted or () if r)
        self._held = finals
        self.lane.submit(self._frame or [*previews, *finals])
        self._side_lane.submit([] if is_dragging else self._held_up(finals))
        if self.views_are_waiting:
            self._refresh_started = time.perf_counter()
        for watch in self.watches:
            watch.set_waiting(watch in waiting)
        self._show(arrived)

    def stop(self, document: Document) -> None:
        """Drop the work. What waited for it says so, until it is asked for again."""
        self.lane.submit([])
        self._side_lane.submit([])
        self._take_arrived()
        stopped = Stopped("Cancelled. Change something, or choose a quicker method below.")
        for watch in [watch for watch in self.watches if watch.is_waiting]:
            watch.shown, watch.is_stopped, watch.shows_preview = watch.wanted, True, False
            watch.receive(Results(watch.wanted or (), repeat(stopped)), Plan(document))
            watch.set_waiting(False)
        self.progressed.emit()

    def forget_previews(self) -> None:
        """A late preview can stand for the next step of its own drag, but for no other change."""
        self._fitting.clear()
        self._only_for_frame.clear()  # A drag's last frame may hold its final fit, for an undo.

    def forget_stop(self) -> None:
        for watch in self.watches:
            watch.shown = None if watch.is_stopped else watch.shown

    def _discard_previous_frame(self) -> None:
        """Kept, a drag's frames would push out useful results, and take new memory all the time."""
        needed = with_dependencies(each for order in self._frame for each in order.needs if each)
        if needed:
            self._cache.discard(self._only_for_frame - needed)
        self._only_for_frame = {request for request in needed if request not in self._cache}

    def _is_slow(self, needs: Needs) -> bool:
        requests = with_dependencies(filter(None, needs))
        return any(is_slow(request) and request not in self._cache for request in requests)

    def _has_slow(self, plan: Plan, needs: Iterable[Needs]) -> bool:
        """They share most of their requests, so one look at them all is far quicker."""
        return len(plan.document.table) > EXACT_ROWS and self._is_slow(tuple(chain(*needs)))

    def _held_up(self, orders: list[Order]) -> list[Order]:
        """Those that would wait for a slow request of an earlier job, which they do not need."""
        running = [each for each in self.lane.evaluator.under_way[:] if is_slow(each)]
        if not running:
            return []
        wanted = with_dependencies(each for order in orders for each in order.needs if each)
        if wanted.isdisjoint(running):
            return []
        return [order for order in orders if not self._is_slow(order.needs)]

    def _finals(self, plan: Plan, waiting: list[Watch], puts_off_slow: bool) -> list[Order]:
        """An exact fit to a large table comes last, and the quick method stands in until then."""
        first, last = [], []
        has_slow = self._has_slow(plan, (watch.wanted or () for watch in waiting))
        for watch in waiting:
            final = Order((watch, plan), watch.wanted or ())
            if not (has_slow and self._is_slow(final.needs)):
                first.append(final)
                continue
            last.append(final)
            if (needs := watch.needs(plan.quickened)) != watch.shown:
                first.append(Order((watch, plan.quickened), needs, True))
        return first if puts_off_slow else first + last

    def _previews(self, final: Plan, waiting: list[Watch], is_dragging: bool) -> list[Order]:
        """In a drag, or before a long wait."""
        if final.factor in self._cache:
            expected = 0.0
        elif len(final.document.table) > DENSE_ROWS * 4:
            expected = _LONG_SECONDS
        else:
            expected = self.lane.evaluator.seconds.get(factorise, 0.0)
        if not is_dragging and expected < _LONG_SECONDS:
            return []
        plan = Plan(final.document, Quality.PREVIEW if expected > _FRAME_SECONDS else Quality.DRAFT)
        needs = {watch: watch.needs(plan) for watch in waiting}
        lacking = [w for w in waiting if needs[w] not in ((), w.shown)]
        has_slow = self._has_slow(plan, needs.values())
        return [
            Order((w, plan), needs[w], True)
            for w in lacking
            if not (has_slow and self._is_slow(needs[w]))
        ]

    def _take_arrived(self) -> list[tuple[Order, Results]]:
        arrived, self._arrived, self._frame = self._arrived, [], []
        return arrived

    @Slot(object, object)
    def _on_answered(self, order: Order, results: Results) -> None:
        """A drag's previews are drawn together, which costs one paint instead of five."""
        if order not in self._frame:
            self._show([(order, results)])
            return
        self._arrived.append((order, results))
        if order is self._frame[-1]:
            arrived = self._take_arrived()
            held = self._held
            self.frame_arrived.emit()
            if self._held is held:  # The mouse has paused.
                self.lane.submit(held)
            self._show(arrived)

    def _show(self, answers: list[tuple[Order, Results]]) -> None:
        for order, results in answers:
            watch, plan = cast(tuple[Watch, Plan], order.client)
            results.is_final = order.needs == watch.wanted
            if (
                self._is_closed
                or not watch.is_waiting
                or not (results.is_final or order in self._fitting)
            ):
                continue
            for error in results.errors():
                log_if_unexpected(error)
            watch.shown, watch.shows_preview = order.needs, not results.is_final
            try:
                watch.receive(results, plan)
            except Exception as error:  # One view's fault must not leave the rest waiting.
                sys.excepthook(type(error), error, error.__traceback__)
            watch.set_waiting(watch.is_waiting)
        if self._refresh_started is not None and not self.views_are_waiting:
            self.refresh_seconds = time.perf_counter() - self._refresh_started
            self._refresh_started = None
        self.progressed.emit()
