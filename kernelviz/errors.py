"""The one error that bad input raises, and helpers for wording it."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

_LONGEST = 2000


class KernelvizError(ValueError):
    """Bad input. The message names the cause and is fit to show to a person."""

    def __str__(self) -> str:
        return elided(super().__str__())


def without_frames(error: Exception) -> Exception:
    """A copy with no traceback or cause. An error that is raised holds its callers' locals."""
    copy = type(error).__new__(type(error))  # Subclasses' constructors do not all take `args`.
    copy.args, copy.__dict__ = error.args, dict(error.__dict__)
    return copy


def elided(text: str) -> str:
    """A message with the middle left out of any very long name, and of itself."""
    text = re.sub(r"(?<=“)[^“”]{200,}(?=”)|\S{300,}", lambda found: shorten(found[0]), text)
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST // 2]} … {text[-_LONGEST // 4 :]}"


def shorten(name: str) -> str:
    return name if len(name) <= 100 else f"{name[:79]}…{name[-20:]}"


def listing(items: Iterable[object], most: int = 6) -> str:
    """Join items for a message: "a, b and c", or "a, b and 7 more"."""
    words = [str(item) for item in items]
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def quoted_listing(names: Iterable[object]) -> str:
    return listing(f"“{name}”" for name in names)


def counted(count: int, noun: str, plural: str = "") -> str:
    """Write "1 row" or "1,200 rows"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def suggestion(name: str, known: Iterable[str], most: int = 6) -> str:
    """A sentence that offers the nearest known name, or else lists the choices."""
    choices = list(known)
    by_lower_case = {choice.lower(): choice for choice in choices}
    if close := get_close_matches(name.lower()[:100], by_lower_case, n=1):
        return f"Did you mean “{by_lower_case[close[0]]}”?"
    return f"The choices are {listing(choices, most)}."
