"""Undo and redo: a list of documents, one for each gesture."""

from dataclasses import dataclass, replace

from kernelviz.document.document import Document

MAX_STEPS = 500
MAX_TABLE_BYTES = 2**30


@dataclass(frozen=True)
class _Step:
    document: Document
    label: str
    gesture: object = None


class History:
    def __init__(self, document: Document) -> None:
        self._steps = [_Step(document, "")]
        self._place = 0

    @property
    def current(self) -> Document:
        return self._steps[self._place].document

    @property
    def documents(self) -> list[Document]:
        return [step.document for step in self._steps]

    @property
    def undo_label(self) -> str | None:
        return self._steps[self._place].label if self._place else None

    @property
    def redo_label(self) -> str | None:
        return self._steps[self._place + 1].label if self._place + 1 < len(self._steps) else None

    def push(self, document: Document, label: str, gesture: object = None) -> None:
        """Add a step. Pushes in a row with the same `gesture` make one step."""
        if document == self.current:
            return  # What can be redone stays.
        continues = gesture is not None and gesture is self._steps[self._place].gesture
        continues = continues and self._place > 0
        del self._steps[self._place + (not continues) :]
        if document != self._steps[-1].document:
            self._steps.append(_Step(document, label, gesture))
        self._forget_oldest()
        self._place = len(self._steps) - 1

    def amend(self, document: Document) -> None:
        """Change the current step in place, as when a first guess arrives."""
        self._steps[self._place] = replace(self._steps[self._place], document=document)

    def undo(self) -> None:
        self._place = max(self._place - 1, 0)

    def redo(self) -> None:
        self._place = min(self._place + 1, len(self._steps) - 1)

    def _forget_oldest(self) -> None:
        del self._steps[:-MAX_STEPS]
        while len(self._steps) > 2 and self._table_bytes() > MAX_TABLE_BYTES:
            del self._steps[0]

    def _table_bytes(self) -> int:
        tables = {step.document.table for step in self._steps}
        return sum(table.nbytes for table in tables) if len(tables) > 1 else 0
