"""Which views there are, and where. A page's views are imported when it is first wanted."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module

from kernelviz.document.document import Document
from kernelviz.ui.views.theorem import Theorem
from kernelviz.ui.views.view import View

PAGES = {
    "Explore": "kernelviz.ui.views",
    "Model": "kernelviz.ui.views.model",
    "Understand": "kernelviz.ui.views.understand",
    "Theory": "kernelviz.ui.views.theory",
    "Neural": "kernelviz.ui.views.neural",
}
"""Each module has `SECTIONS`: for each title, the views of one grid. It may have `THEOREMS`."""

_MERGED = {"two-maps": "two-kernels", "memory": "time", "covariance": "angle"}
"""Keys that a release offered, and the views that now do their work."""


@dataclass(frozen=True)
class Section:
    page: str
    title: str
    views: tuple[type[View], ...]
    theorem: Theorem | None = None

    @property
    def is_pair(self) -> bool:
        """Two views of the user's choice have no title."""
        return not self.title

    @property
    def key(self) -> str:
        if self.is_pair:
            return "+".join(view.key for view in self.views)
        return self.title.lower().replace(" ", "-")

    def suits(self, document: Document) -> bool:
        return all(view.suits(document) for view in self.views)


@cache
def sections_of(page: str) -> tuple[Section, ...]:
    module = import_module(PAGES[page])
    theorems = getattr(module, "THEOREMS", {})
    return tuple(
        Section(page, title, views, theorems.get(title)) for title, views in module.SECTIONS.items()
    )


def every_section() -> Iterator[Section]:
    return (section for page in PAGES for section in sections_of(page))


def home_of(kind: type[View]) -> Section:
    return next(section for section in every_section() if kind in section.views)


def pair_of(left: type[View], right: type[View]) -> Section:
    home = home_of(left)
    return Section(home.page, "", (left, right), home.theorem if right in home.views else None)


def find_section(key: str) -> Section | None:
    """Two views' keys with + between them name a pair."""
    left, _, right = key.partition("+")
    if right:
        first, second = find_view(left), find_view(right)
        return pair_of(first, second) if first and second and first is not second else None
    return next((each for each in every_section() if each.key == key), None)


def find_view(key: str) -> type[View] | None:
    kinds = (kind for section in every_section() for kind in section.views)
    return next((kind for kind in kinds if kind.key == _MERGED.get(key, key)), None)


def all_keys() -> list[str]:
    sections = [section for page in PAGES for section in sections_of(page)]
    views = (kind.key for section in sections for kind in section.views)
    return list(dict.fromkeys([*(section.key for section in sections), *views]))
