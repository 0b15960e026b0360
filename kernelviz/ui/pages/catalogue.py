"""Which views there are, and where. A page's views are imported when it is first wanted."""

from dataclasses import dataclass
from functools import cache
from importlib import import_module

from kernelviz.document.document import Document
from kernelviz.ui.views.view import View

PAGES = {
    "Explore": "kernelviz.ui.views",
    "Model": "kernelviz.ui.views.model",
    "Understand": "kernelviz.ui.views.understand",
    "Theory": "kernelviz.ui.views.theory",
    "Neural": "kernelviz.ui.views.neural",
}
"""Each module has `SECTIONS`: for each title, the views of one grid."""


@dataclass(frozen=True)
class Section:
    page: str
    title: str
    views: tuple[type[View], ...]

    @property
    def key(self) -> str:
        return self.title.lower().replace(" ", "-")

    def suits(self, document: Document) -> bool:
        return all(view.suits(document) for view in self.views)


@cache
def sections_of(page: str) -> tuple[Section, ...]:
    return tuple(Section(page, *each) for each in import_module(PAGES[page]).SECTIONS.items())


def find_section(key: str) -> Section | None:
    return next((each for page in PAGES for each in sections_of(page) if each.key == key), None)


def find_view(key: str) -> type[View] | None:
    kinds = (kind for page in PAGES for section in sections_of(page) for kind in section.views)
    return next((kind for kind in kinds if kind.key == key), None)


def all_keys() -> list[str]:
    sections = [section for page in PAGES for section in sections_of(page)]
    views = (kind.key for section in sections for kind in section.views)
    return list(dict.fromkeys([*(section.key for section in sections), *views]))
