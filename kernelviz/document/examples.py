"""The gallery's examples: workspaces to step through, and blank canvases to draw on."""

from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from kernelviz.data.from_python import as_table
from kernelviz.data.steps import Scale
from kernelviz.document.document import EQUAL_AXES, Document, Framing, Option, Setting, WindowLayout
from kernelviz.document.opening import Choices, open_sample, open_table
from kernelviz.kernels.stationary import RBF
from kernelviz.kernels.text import parse
from kernelviz.resources import resource

EXAMPLE = Option("example.key", None, str)
STEP = Option("example.step", 0, int)


@dataclass(frozen=True)
class Step:
    text: str
    sample: str
    kernel: str
    page: str
    scale: Scale | None = None
    model: str = "ridge"
    horizon: float = 0.0
    lam: float | None = None
    maximised: str | None = None
    options: dict[str, Setting] = field(default_factory=dict)
    """The views' own choices, by their keys."""


@dataclass(frozen=True)
class Example:
    title: str
    summary: str
    steps: tuple[Step, ...]


@cache
def examples() -> dict[str, Example]:
    import tomllib

    found = {}
    for key, given in tomllib.loads(
        resource("examples", "examples.toml").read_text("utf-8")
    ).items():
        steps = [Step(**given["steps"][0])]
        for changes in given["steps"][1:]:
            steps.append(replace(steps[-1], **changes))
        found[key] = Example(given["title"], given["summary"], tuple(steps))
    return found


def open_example(key: str, place: int = 0) -> Document:
    step = examples()[key].steps[place]
    choices = Choices(
        parse(step.kernel),
        scale=step.scale,
        lam=step.lam,
        model=(("kind", step.model),),
        horizon=step.horizon,
    )
    document = replace(open_sample(step.sample, choices), options=tuple(step.options.items()))
    document = document.with_option(EXAMPLE, key).with_option(STEP, place)
    return replace(
        document, layout=WindowLayout(step.page, step.maximised, framings=(Framing("ridge"),))
    )


def step_of(document: Document) -> tuple[str, int] | None:
    key, place = document.option(EXAMPLE), document.option(STEP)
    is_known = key is not None and key in examples() and 0 <= place < len(examples()[key].steps)
    return (key, place) if is_known else None


def blank_plane() -> Document:
    """A kernel compares rows, so it starts with one point of each class."""
    table = as_table(
        {"x1": np.array([0.0, 1.2]), "x2": np.array([0.0, 0.9]), "class": ["A", "B"]}, "Drawing"
    )
    document = open_table(table, Choices(RBF(0.7), ("x1", "x2"), "class", scale="none", lam=0.1))
    framing = Framing("ridge", ((-3.0, 3.0), (-2.0, 2.0)))
    return replace(document.with_option(EQUAL_AXES, True), layout=WindowLayout(framings=(framing,)))


def blank_line() -> Document:
    """One feature, and a point's height is its target."""
    table = as_table({"x": np.array([2.0, 7.0]), "y": np.array([0.8, -0.6])}, "Drawing")
    document = open_table(table, Choices(RBF(1.0), ("x",), "y", "regression", "none", 0.1))
    framing = Framing("ridge", ((0.0, 10.0), (-3.0, 3.0)))
    return replace(document, layout=WindowLayout(framings=(framing,)))
