"""Makes the actions, and pauses now and then to check the window."""

import time
from collections import Counter
from dataclasses import replace

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit, QMessageBox

from kernelviz.document.opening import open_sample
from kernelviz.ui.pages.catalogue import PAGES, sections_of
from kernelviz.ui.running import show_window
from kernelviz.ui.widgets.play_button import PlayButton
from tests.endurance import controls, memory
from tests.endurance.actions import ACTIONS
from tests.endurance.comparing import difference
from tests.endurance.files import Folder
from tests.endurance.freshness import stale_parts
from tests.endurance.hand import Hand, is_usable, run_loop, usable
from tests.ui.gestures import settle

_CHANCE_OF_WAITING, _CHANCE_OF_HASTE = 0.1, 0.4
_REOPEN_EVERY = 4
_LONGEST_WAIT, _LONGEST_REST = 0.25, 4
"""Seconds, after an action and at a pause."""


class Driver:
    def __init__(self, seed, path, witness):
        memory.load_libraries()
        self.window = window = show_window(open_sample("moons"), block=False)
        self.session, self.witness = window.session, witness
        self.session.cache.capacity = memory.CACHE_BYTES
        self.hand = Hand(window, seed, witness.note)
        self.folder = Folder(path, self.hand, seed)
        self.folder.answer_dialogs()
        self.mix, self.checked, self.censuses = Counter(), Counter(), []
        self.given_up, self.seconds = Counter(), Counter()
        self.while_busy = self.pauses = self.reopenings = 0
        self.session.complained.connect(self._read)
        window.resize(1366, 768)

    def act(self):
        """One action that found something to do."""
        while not self._try_action():
            self.witness.forget_last()
        # At once, as the next drag would end it. Space alone holds a plot's pointer down.
        pointer = getattr(self.window.focusWidget(), "pointer", None)
        if self.session.is_in_gesture and not (pointer and pointer._is_held):
            self.witness.faults.append("A gesture outlasted its action.")
            self.session.end_gesture()
        if self.hand.chance(_CHANCE_OF_WAITING):
            until = time.monotonic() + _LONGEST_WAIT
            while not self.session.views_are_current and time.monotonic() < until:
                run_loop(3)
        if not self.hand.chance(_CHANCE_OF_HASTE):  # Or the next event is already in the queue.
            self.hand.breathe()

    def _try_action(self):
        hand, is_busy = self.hand, not self.session.is_idle
        while not self.window.workbench.isVisible():  # A new look is shown on the next turn.
            run_loop(0)
        if front := controls.in_front():
            self.witness.begin(name := "dialog")
            controls.answer(hand, front)
        else:
            self._activate()
            [action] = hand.random.choices(list(ACTIONS), list(ACTIONS.values()))
            self.witness.begin(name := action.__name__)
            if action(hand, self.folder) is False:
                return False
        self.mix[name] += 1
        self.while_busy += is_busy
        return True

    def _activate(self):
        """With no window manager, nothing gives the focus back after a dialog."""
        if QApplication.activeWindow() is not self.window:
            self.window.activateWindow()
            run_loop(0)

    def _read(self, message):
        if "unexpected error" in message.lower():
            self.witness.faults.append(f"On screen: {message}")

    def _rest(self):
        """Take the hands off: close what is open, stop long work, and resume what was stopped."""
        window, session = self.window, self.session
        until, lane = time.monotonic() + _LONGEST_REST, session.screen.lane.evaluator
        while True:
            run_loop(4)
            if front := controls.in_front():
                front.close()
            elif any(task.is_long and not task.is_cancelled for task in session.tasks.running):
                if is_usable(window.status.cancel):
                    self.hand.click(window.status.cancel)
            elif time.monotonic() > until and (slow := lane.under_way[:1]):
                self._give_up(slow[0])
                until = time.monotonic() + _LONGEST_REST
            elif playing := [b for b in window.findChildren(PlayButton) if b.ticker.isActive()]:
                playing[0].click()
            elif window.appearance.is_presenting:
                window.appearance.toggle_presenting()
            elif window.focusWidget() is not window.pages.current:
                self._activate()
                window.pages.current.setFocus()  # Enters whatever was half typed.
            elif any(watch.is_stopped for watch in session.screen.watches):
                session.resume()
            elif session.is_in_gesture:
                self.witness.faults.append("A gesture never ended.")
                session.end_gesture()
            elif session.is_idle and not window.appearance._timer.isActive():
                break
        for view in window.pages.current.shown_views:
            QApplication.sendEvent(view.plot, QEvent(QEvent.Type.Leave))
        session.set_hover(())
        settle(window)

    def _give_up(self, request):
        """Some work is slow by nature. It must give way to something else, or it is a hang."""
        self.given_up[request.function.__name__] += 1
        self.witness.note(f"gave up on {request.function.__name__}")
        self.hand.click(self.window.pages.tabs.buttons["Explore"])
        self._choose_file("Samples", "Moons")

    def pause(self):
        self.witness.begin("(pause)")
        self._rest()
        window = self.window
        self.witness.note(f"{window.pages.section.key}, {self.session.document.table.name}")
        self.witness.note(str(self.session.document.kernel))
        for label in usable(window, QLabel):
            self._read(label.text())
        if window.kernel.text.problem.isVisible():  # A refused text stays, to be mended.
            window.kernel.text.setFocus()
            self.hand.key("Escape")
        refused = [each for each in usable(window, QLineEdit) if each.property("wrong")]
        stale = stale_parts(window)
        self.witness.faults += [s for s in stale if not (refused and "of the cards" in s)]
        self.checked.update(view.key for view in window.pages.current.shown_views)
        self.pauses += 1
        if self.pauses % _REOPEN_EVERY == 1:
            self._reopen()

    def _choose_file(self, *entries):
        self.hand.command("File", *entries, is_direct=True)
        if prompt := self.window.saving.prompt:
            self.hand.click(prompt.button(QMessageBox.StandardButton.Discard))

    def _reopen(self):
        self.witness.begin("(save and reopen)")
        saved, path = self.window.saving.snapshot(), self.folder.path / "reopened.kviz"
        self.folder.next_name, given_up = path, self.given_up.total()
        self.hand.command("File", "Save as", is_direct=True)
        self._rest()
        self.folder.next_name = path
        self._choose_file("Open…")
        self._rest()
        if self.given_up.total() > given_up:  # Another sample is open now.
            return
        now = self.window.saving.snapshot()
        if now.lineage is saved.lineage:
            found = f"It did not reopen: {self.window.banner.message.text()}"
        else:
            found = difference(now, saved, "The reopened work", tolerance=0) or difference(
                *(replace(each.layout, framings=()) for each in (now, saved)), "Its layout"
            )
        self.witness.faults += [found] * bool(found)
        self.reopenings += 1

    def count_memory(self):
        self.witness.begin("(census)")
        self._rest()
        self._choose_file("Samples", "Moons")
        self._rest()
        pages, section = self.window.pages, self.window.pages.section
        for each in (each for page in PAGES for each in sections_of(page)):
            pages.grid_of(each)  # Or a section for other data, once built, would seem a leak.
            pages.show_section(each)
        pages.show_section(section)
        self._rest()
        self.censuses.append(memory.take_census(self.window, self.mix.total()))
        self.witness.faults += memory.leaks(self.censuses[0], self.censuses[-1])
