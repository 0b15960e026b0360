"""What every view is: it declares what it needs, and draws what it gets."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import ClassVar

import numpy as np
from PySide6.QtCore import QPointF, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent

from kernelviz.data.rows import Rows
from kernelviz.document import edits
from kernelviz.document.document import Document, Framing, WindowLayout
from kernelviz.engine.lanes import Needs, Results
from kernelviz.engine.plan import Plan, Quality, UnsuitedMethod
from kernelviz.engine.requests import Request
from kernelviz.errors import counted
from kernelviz.kernels.evaluation import EvaluationError
from kernelviz.methods.solvers.choosing import Method
from kernelviz.ui.messages import message_of
from kernelviz.ui.plain_text import sampled, shortened
from kernelviz.ui.plots.plot import Phase
from kernelviz.ui.screen import Stopped, Watch
from kernelviz.ui.session import Session
from kernelviz.ui.theme import look
from kernelviz.ui.tools import Tools
from kernelviz.ui.views.frame import ViewFrame
from kernelviz.ui.views.needs import Need, need, optional
from kernelviz.ui.widgets.equation import typeset
from kernelviz.ui.widgets.notice import Offer

_PATIENCE_MS = 120


class View(ViewFrame):
    key: ClassVar[str]
    priority: ClassVar[int] = 5
    """Lower numbers are computed first."""
    tables: ClassVar[tuple[str, ...]] = ()
    """The exports that hold its numbers."""
    is_slow: ClassVar[bool] = False
    """If so it asks for no previews, and waits for a drag to pause."""
    width_share: ClassVar[int] = 1
    """Of its grid, against the views beside it."""
    shows_proposals: ClassVar[bool] = False
    """Whether it previews the kernel that a drop would give."""
    edits_points: ClassVar[bool] = False
    """Whether Draw, Move and Erase work in it."""
    is_figure = False
    """Whether it is drawn for paper, where a hint about the mouse has no place."""

    all_data = need(lambda plan: plan.all_data)

    @optional
    def typeset_formula(self, _: Plan) -> Request[bytes] | None:
        return Request(typeset, self.formula, self.formula_ink, True) if self.formula else None

    _has_strokes = False

    # What a view defines.

    @classmethod
    def suits(cls, document: Document) -> bool:
        """If not, no section that holds it is offered."""
        return True

    def build(self) -> None:
        """Add items to `self.plot`, and controls with `add_controls`."""

    def draw(self) -> None:
        """Show the results of the attributes that the class declares with `need`."""
        raise NotImplementedError

    def clear(self) -> None:
        """Remove all that `draw` drew."""
        raise NotImplementedError

    def draw_without(self) -> None:
        """Show what can still be shown after `draw` has failed."""

    def coordinates(self, document: Document) -> object:
        """What the axes stand for. When it changes, a zoom no longer means anything."""
        return None

    def follow(self, document: Document) -> None:
        """Bring the controls in step with the document."""

    def staged(self, plan: Plan) -> Plan:
        """The plan that its needs are given, if other data stands in for the user's."""
        return plan

    def sources(self) -> list[str]:
        """For the foot of a figure: what it shows besides the data and the kernel."""
        return []

    def stand_in_note(self) -> str:
        return ""

    def shortfall(self) -> tuple[float, float]:
        """How much wider and higher a figure's plot must be, so that nothing is cut off."""
        return self.plot.shortfall()

    # What every view gets.

    declared: ClassVar[tuple[Need, ...]]

    def __init_subclass__(cls) -> None:
        """Its needs stand in the order of their declaration, its own before those it inherits."""
        super().__init_subclass__()
        members: dict[str, object] = {}
        for kind in cls.__mro__:
            for name, member in vars(kind).items():
                members.setdefault(name, member)
        cls.declared = tuple(each for each in members.values() if isinstance(each, Need))

    def __init__(self, session: Session, tools: Tools) -> None:
        super().__init__(session)
        self.tools = tools
        self.results, self.plan = Results(), Plan(session.document)
        """What is on screen, and the plan that asked for it."""
        self._coordinates: object = None
        self._lineage: object = None
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._patience.timeout.connect(lambda: self.show_badge("updating…"))
        self.plot.show_axes(False)
        self.build()
        self.plot.box.sigResized.connect(self.place_overlays)
        self.watch = Watch(self._needs, self._receive, self._set_waiting, self.priority, True)
        self.watch.follows_proposal = self.shows_proposals
        session.watch(self.watch)
        session.changed.connect(self._follow)
        tools.changed.connect(self.use_tool)
        self._follow(session.document)
        self.use_tool()

    def about(self) -> str:
        """Its explanation, for what it shows now."""
        return self.explanation

    def kernels_shown(self, document: Document) -> str:
        """For the foot of a figure."""
        return shortened(str(document.kernel), 400)

    def can_play_on(self) -> bool | None:
        """For a `PlayButton`."""
        return None if self.watch.is_waiting else self.isVisible() and self.has_result

    def on_stroke(self, act: Callable[[np.ndarray, Phase], object]) -> None:
        """A drag in the plot is one gesture, and `act` gets its places in the data's units."""

        is_live = False

        def stroke(at: QPointF, phase: Phase) -> None:
            nonlocal is_live
            if phase == "start":
                self.session.begin_gesture()
            # A stroke that began before there was a picture has taken hold of nothing.
            if is_live := (is_live or phase == "start") and self.has_result:
                act(self.plot.to_data(at), phase)
            if phase == "end":
                self.session.end_gesture()

        self._has_strokes = True
        self.plot.stroked.connect(stroke)

    def hint(self, text: str) -> str:
        """A remark about the mouse, which a figure and a projection leave out."""
        return "" if self.is_figure or look().is_projected else text

    def sampled(self, count: int) -> str:
        """A remark for a view that uses only so many rows, if there are more."""
        return sampled(count, self.all_data)

    def use_tool(self) -> None:
        self.plot.set_drag("stroke" if self._has_strokes else self.tools.drag(self.edits_points))

    def framing(self) -> Framing:
        return Framing(self.key, self.plot.zoom)

    def set_framing(self, framing: Framing) -> None:
        self.plot.limits = None
        self.plot.set_zoom(framing.zoom)

    def restore(self, layout: WindowLayout) -> None:
        for framing in layout.framings:
            if framing.view == self.key:
                self.set_framing(framing)

    def needs(self, plan: Plan) -> Needs:
        if self.is_slow and plan.quality is not Quality.FINAL:
            return ()
        staged = self.staged(plan)
        return tuple(each.request(self, staged) for each in self.declared)

    def result(self) -> object:
        """The main result on screen, which is the first that the class declares, or None."""
        return self.results.get(next(iter(self.results.needs), None))

    @property
    def has_result(self) -> bool:
        return self.result() is not None

    def _follow(self, document: Document) -> None:
        if self.results.needs and not self.isVisible():
            # Or each hidden view would keep its own Gram matrix, beyond the cache's bound.
            self.results = Results()
            self.watch.forget()
            self._wipe()
            self.notice.say("")
        if not self.results.needs:
            self.plan = Plan(document)  # An older one would keep its table alive.
        self.show_options(document)
        coordinates = document.table.name, document.preparation.features, self.coordinates(document)
        if coordinates != self._coordinates:
            self._coordinates = coordinates
            self.plot.reset_zoom()
        if self._lineage not in (None, document.lineage):
            self.restore(document.layout)
        self._lineage = document.lineage
        self.follow(document)

    def _needs(self, plan: Plan) -> Needs:
        return self.needs(plan) if self.isVisible() else ()

    def _receive(self, results: Results, plan: Plan) -> None:
        self.results, self.plan = results, plan
        self.redraw()

    def redraw(self) -> None:
        results = self.results
        if self.equation:
            self.equation.show_svg(self.typeset_formula or b"")
        try:
            self.draw()
            self.plot.show_axes(True)
            self.notice.say("")
        except Exception as raised:
            error = next((each for each in results.errors() if each is raised.__cause__), None)
            if error is None:
                raise
            self._wipe()
            self.draw_without()
            self.notice.say(message_of(error), "warning", self.offer_for(error))
            self.place_overlays()
        if not results.is_final:
            self._patience.stop()
            self.show_badge("if dropped" if self._is_proposing else "preview")

    @property
    def _is_proposing(self) -> bool:
        return (
            self.shows_proposals
            and self.plan.document.kernel != self.session.document.kernel
            and self.session.proposal is not None
        )

    def _wipe(self) -> None:
        self.clear()
        self.say("")
        self.plot.key.show_key("", [])
        self.plot.show_axes(False)

    def offer_for(self, error: Exception) -> Offer | None:
        if isinstance(error, Stopped):
            return "Resume", self.session.resume
        if isinstance(error, UnsuitedMethod):
            automatic = partial(replace, method=Method())
            return "Go back to Automatic", partial(self.session.edit, "Change method", automatic)
        if isinstance(error, EvaluationError) and error.rows:
            text, rows = f"Leave out {counted(len(error.rows), 'row')}", Rows(error.rows)
            return text, lambda: self.session.edit(
                text,
                lambda now: edits.exclude_selection(edits.select(now, rows.below(len(now.table)))),
            )
        if not isinstance(error, EvaluationError) or error.offer is None:
            return None
        text, kernel = error.offer
        return text, lambda: self.session.edit(text, lambda now: edits.set_kernel(now, kernel))

    def _set_waiting(self, is_waiting: bool) -> None:
        if not is_waiting:
            self._patience.stop()
            self.show_badge("if dropped") if self._is_proposing else self.badge.hide()
        elif not self._patience.isActive() and self.badge.isHidden():
            self._patience.start()

    def showEvent(self, event: QShowEvent) -> None:
        self.session.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self.session.refresh()
