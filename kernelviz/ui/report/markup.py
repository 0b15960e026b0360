"""The pieces of a report as HTML. Every text is escaped here, and nothing is fetched or run."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape
from string import Template

from kernelviz.resources import resource
from kernelviz.ui.plain_text import shortened
from kernelviz.ui.plots.sheet import SheetLine
from kernelviz.ui.theme import LIGHT


class Html(str):
    """Markup, as opposed to text."""


def safe(content: str) -> str:
    return content if isinstance(content, Html) else escape(shortened(content, 10**6))


def element(tag: str, *content: str, **attributes: str) -> Html:
    given = "".join(f' {name.rstrip("_")}="{safe(value)}"' for name, value in attributes.items())
    end = "" if tag == "img" else f"</{tag}>"
    return Html(f"<{tag}{given}>{''.join(map(safe, content))}{end}")


def paragraph(text: str, kind: str = "") -> Html:
    return element("p", text, class_=kind) if text else Html()


def bullets(texts: Iterable[str]) -> Html:
    return element("ul", *(element("li", each) for each in texts))


def picture(content: bytes, kind: str, description: str, **attributes: str) -> Html:
    source = f"data:image/{kind};base64,{b64encode(content).decode()}"
    return element("img", src=Html(source), alt=description, **attributes)


def table(header: Sequence[str], lines: Sequence[SheetLine], kind: str = "") -> Html:
    bars = [line.bar for line in lines if line.bar is not None]
    low, high = min([0.0, *bars]), max([0.0, *bars])

    def bar(line: SheetLine) -> Html:
        if line.bar is None or low == high:
            return element("td")
        left, width = (
            100 * each / (high - low) for each in (min(line.bar, 0) - low, abs(line.bar))
        )
        colour = line.bar_colour or LIGHT.accent
        style = f"margin-left:{left:.1f}%;width:{width:.1f}%;background:{colour}"
        return element("td", element("div", style=style), class_="bar")

    def row(line: SheetLine) -> Html:
        first, *others = (element("td", cell) for cell in line.cells)
        marks = {"class_": "current"} if line.is_current else {}
        marks |= {"style": f"color:{line.colour}"} if line.colour else {}
        return element("tr", first, *[bar(line)] * bool(bars), *others, **marks)

    titles = [element("th", each) for each in [header[0], *[""] * bool(bars), *header[1:]]]
    head = element("thead", element("tr", *titles)) if any(header) else Html()
    return element(
        "div",
        element("table", head, element("tbody", *map(row, lines)), class_=kind),
        class_="wide",
    )


def page(title: str, parts: Iterable[str]) -> str:
    template = Template(resource("report.html").read_text(encoding="utf-8"))
    return template.substitute(title=safe(title), body="\n".join(map(safe, parts)))
