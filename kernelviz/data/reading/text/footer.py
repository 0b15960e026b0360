"""Counts the footnotes and totals below a table."""

import re

from kernelviz.data.reading.columns.spellings import is_value, is_word
from kernelviz.data.reading.context import Reading, quoted
from kernelviz.data.reading.text.header import value_columns
from kernelviz.data.reading.text.layout import Layout
from kernelviz.data.reading.text.records import Record, cells_at, is_comment
from kernelviz.errors import KernelvizError, counted

MOST_FOOTER_ROWS = 50
_FOOTNOTE = re.compile(
    r"(?i)[*†‡©]+ ?\w|(?:sources?|notes?|footnotes?|quelle|copyright|generated|exported|end of)\b"
    r"|[(\[]\w[)\]] |\(?\d+ rows?\b|.*:\s"
)
_TOTAL = re.compile(r"(?i)(?:grand )?(?:totals?|sum|summe|gesamt|average|mean):?")


def count_footer(tail: list[Record], layout: Layout, reading: Reading) -> int:
    """How many of `tail`, the last rows that are not empty, to leave out."""
    count = reading.options.skip_footer
    count = _guess(tail, layout) if count is None else count
    if count and reading.options.skip_footer is None:
        text = f"Left out {counted(count, 'row')} of notes or totals below the table"
        first = quoted(" ".join(tail[-count].cells))
        reading.note(f"{text}, from {first}.", "Read as data", skip_footer=0)
    if count and count >= len(tail):
        raise KernelvizError(f"no rows are left once the last {count:,} are skipped.")
    reading.found["skip_footer"] = count
    return count


def _guess(tail: list[Record], layout: Layout) -> int:
    positions = value_columns(layout.body) or value_columns(layout.body[:1])
    footer = 0
    # Up from the end, over rows that could be notes, to the highest that surely is one.
    for count in range(1, min(MOST_FOOTER_ROWS, len(tail) - 1) + 1):
        record, above = tail[-count], tail[-count - 1]
        if _is_total(record, tail[:-count], positions):
            return count
        if not _could_be_note(record, layout, positions):
            break
        if _is_note(record, above, layout, positions):
            footer = count
    return footer


def _is_note(record: Record, above: Record, layout: Layout, positions: list[int]) -> bool:
    is_phrase = " " in record.opening or (layout.is_spaced and record.filled > 1)
    if is_comment(record.opening) and is_phrase:
        return True
    if _FOOTNOTE.match(" ".join(record.cells)[:200]):
        return bool(positions) or len(record.cells) < layout.width
    if record.line > above.line + 1 + sum(cell.count("\n") for cell in above.cells):
        return bool(positions) and (is_phrase or len(record.cells) < layout.width)
    return 0 in positions and layout.width > 1 and (is_phrase or len(record.cells) == 1)


def _could_be_note(record: Record, layout: Layout, positions: list[int]) -> bool:
    if not is_word(record.opening):
        return layout.is_spaced and record.opening == "*"
    if layout.is_spaced and len(record.cells) != layout.width:
        return True
    if len(record.cells) != layout.width and _FOOTNOTE.match(record.opening[:200]):
        return True
    if not positions:
        return record.filled == 1 < layout.width
    return not any(map(is_value, cells_at(record, positions)))


def _is_total(record: Record, above: list[Record], positions: list[int]) -> bool:
    """A last row called Total, where no row above is called anything of the kind."""
    is_alone = not any(re.fullmatch(f"{_TOTAL.pattern}|min|max|median", r.opening) for r in above)
    return bool(positions and _TOTAL.fullmatch(record.opening)) and len(above) > 1 and is_alone
