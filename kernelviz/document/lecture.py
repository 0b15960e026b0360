"""The user's own steps: snapshots of the work, with notes, to page through."""

from dataclasses import replace

from kernelviz.document.document import Document, LectureStep, Option, WindowLayout
from kernelviz.document.examples import EXAMPLE, STEP
from kernelviz.errors import KernelvizError, counted

MOST_STEPS, MOST_LETTERS = 200, 600
PLACE = Option("lecture.step", None, range(MOST_STEPS))
"""The step that is shown; None while the lecture is put away."""


def place_of(document: Document) -> int | None:
    place = document.option(PLACE)
    return place if place is not None and place < len(document.lecture) else None


def _alone(document: Document) -> Document:
    for option in (PLACE, EXAMPLE, STEP):
        document = document.with_option(option, option.default)
    return replace(document, lecture=())


def _with_steps(document: Document, steps: list[LectureStep], place: int) -> Document:
    shown = min(place, len(steps) - 1) if steps else None
    return replace(_alone(document), lecture=tuple(steps)).with_option(PLACE, shown)


def _shown(document: Document) -> tuple[list[LectureStep], int]:
    if (place := place_of(document)) is None:
        raise KernelvizError("No step is shown.")
    return list(document.lecture), place


def add_step(document: Document, layout: WindowLayout) -> Document:
    """After the step that is shown, or else at the end."""
    steps, shown = list(document.lecture), place_of(document)
    if len(steps) >= MOST_STEPS:
        raise KernelvizError(f"A lecture may have {MOST_STEPS} steps.")
    place = len(steps) if shown is None else shown + 1
    steps.insert(place, LectureStep(replace(_alone(document), layout=layout), layout))
    return _with_steps(document, steps, place)


def update_step(document: Document, layout: WindowLayout) -> Document:
    steps, place = _shown(document)
    steps[place] = LectureStep(replace(_alone(document), layout=layout), layout, steps[place].notes)
    return _with_steps(document, steps, place)


def set_notes(document: Document, notes: str) -> Document:
    if len(notes) > MOST_LETTERS:
        raise KernelvizError(
            f"A step's notes may have {MOST_LETTERS} letters, to fit above the views."
        )
    steps, place = _shown(document)
    steps[place] = replace(steps[place], notes=notes)
    return _with_steps(document, steps, place)


def move_step(document: Document, by: int) -> Document:
    steps, place = _shown(document)
    to = min(max(place + by, 0), len(steps) - 1)
    steps.insert(to, steps.pop(place))
    return _with_steps(document, steps, to)


def delete_step(document: Document) -> Document:
    """The step that takes its number is shown, so that the notes belong to the picture."""
    steps, place = _shown(document)
    del steps[place]
    rest = _with_steps(document, steps, place)
    return at_step(rest, rest.option(PLACE)) if steps else rest


def differs_from_step(document: Document) -> bool:
    place = place_of(document)
    return place is not None and _alone(document) != document.lecture[place].work


def at_step(document: Document, place: int) -> Document:
    """As other work, newly opened, that has the same lecture."""
    if not 0 <= place < len(document.lecture):
        raise KernelvizError(
            f"There is no step {place + 1}: this has {counted(len(document.lecture), 'step')}."
        )
    step = document.lecture[place]
    work = replace(step.work, layout=step.layout, lineage=object())
    return _with_steps(work, list(document.lecture), place)


def carried(document: Document, onto: Document) -> Document:
    """Other data, opened while the lecture is being made, for its next step."""
    return _with_steps(onto, *_shown(document))
