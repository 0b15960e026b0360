"""A view that teaches: its formula and its idea stand above the plot, and it never opens blank."""

from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from PySide6.QtGui import QHideEvent, QShowEvent

from kernelviz.data.samples import SAMPLES
from kernelviz.document import edits
from kernelviz.document.document import Document
from kernelviz.engine.lanes import Needs
from kernelviz.engine.lessons import stand_ins
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import given
from kernelviz.methods.theory.suiting import Suited, UnsuitedData
from kernelviz.ui.plain_text import brief
from kernelviz.ui.views.matrix_view import MatrixView
from kernelviz.ui.views.needs import Need, optional
from kernelviz.ui.views.sketch_view import TableView
from kernelviz.ui.views.stand_ins import StandIn, StandInLine, Wish, lacking
from kernelviz.ui.views.view import View
from kernelviz.ui.widgets.notice import Offer

NUMBERS: tuple[Wish, ...] = ("numbers",)
SUPERVISED: tuple[Wish, ...] = ("numbers", "a target")


class Lesson(View):
    is_lesson = True
    wishes: ClassVar[tuple[Wish, ...]] = ()
    """What the data must have. Without it, the sample below stands in."""
    sample: ClassVar[str] = "moons"
    suited: Need[Any] = optional(lambda _: None)
    """Of a `Suited`: the kernel that it shows, if it cannot show every one."""

    def needs(self, plan: Plan) -> Needs:
        """The user's own data may be the sample itself, and then only the note differs."""
        needs = super().needs(plan)
        return (*needs, given(self.lacks(plan.document))) if needs and self.wishes else needs

    def build(self) -> None:
        self.stand_in_line = StandInLine()
        self.add_row(self.stand_in_line)
        super().build()

    @property
    def main_window(self) -> Any:
        return self.window()

    def lacks(self, document: Document) -> str | None:
        return lacking(document, self.wishes)

    def staged(self, plan: Plan) -> Plan:
        return stand_ins.on_sample(plan, self.sample) if self.lacks(plan.document) else plan

    def stand_in(self) -> StandIn | None:
        suited: Suited | None = self.suited
        other = suited if suited and suited.why else None
        if wish := self.lacks(self.plan.document):
            name, staged = (
                f"the {SAMPLES[self.sample].title} sample",
                self.staged(self.plan).document,
            )
            name += f", with {brief(other.kernel if other else staged.kernel)}" * (
                suited is not None
            )
            return StandIn(
                name, f"This needs {wish}.", ("Open it", partial(self._open, self.sample))
            )
        if suited is None or other is None:
            return None
        use = partial(edits.set_kernel, kernel=suited.kernel)
        adopt = partial(self.session.edit, "Use the stand-in", use)
        return StandIn(brief(suited.kernel), suited.why, ("Use it", adopt))

    def _open(self, sample: str) -> None:
        self.main_window.files.open_sample(sample)

    def redraw(self) -> None:
        super().redraw()
        self.stand_in_line.show_stand_in(self.stand_in() if self.notice.isHidden() else None)
        self._share_stand_ins()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._share_stand_ins()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._share_stand_ins()

    def _share_stand_ins(self) -> None:
        """Of views with the same stand-in, the first explains it and the others are marked."""
        said = {""}
        for view in getattr(self.parent(), "shown_views", [self]):
            if isinstance(view, Lesson):
                note = view.stand_in_note()
                view.stand_in_line.setVisible(note not in said)
                view.mark_title("stand-in" if note and note in said else "")
                said.add(note)

    def stand_in_note(self) -> str:
        return self.stand_in_line.text.text()

    def kernels_shown(self, document: Document) -> str:
        return super().kernels_shown(
            replace(document, kernel=self.suited.kernel) if self.suited else document
        )

    def offer_for(self, error: Exception) -> Offer | None:
        if isinstance(error, UnsuitedData):
            return f"Open {SAMPLES[error.sample].title}", partial(self._open, error.sample)
        return super().offer_for(error)


class LessonView(Lesson, MatrixView):
    pass


class LessonTable(Lesson, TableView):
    pass
