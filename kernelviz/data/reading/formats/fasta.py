"""Reads sequences in the FASTA format."""

import re

from kernelviz.data.reading.context import RawColumn, Reading
from kernelviz.data.reading.formats.cells import text_cells
from kernelviz.errors import KernelvizError, counted

_STATED_CLASS = re.compile(r"(?i)\b(?:class|label|target)[=:] ?([^\s,;|\]]+)")
_MOST_CLASSES = 12


def is_fasta(sample: str) -> bool:
    return bool(re.match(r"\s*(?:;.*\n\s*)*>.*\n\s*(?:>|[A-Za-z*. -]+\s*(?:\n|$))", sample))


def read_fasta(data: bytes, reading: Reading) -> list[RawColumn]:
    before, *records = re.split(r"\n[ \t\ufeff]*>", re.sub(r"(?m)^;.*", "", f"\n{data.decode()}"))
    if before.strip() or not records:
        raise KernelvizError("a FASTA file starts with a line such as “>name”.")
    titles, _, bodies = zip(*(record.partition("\n") for record in records), strict=True)
    parts = ([*title.split(None, 1), "", ""][:2] for title in titles)
    names, descriptions = zip(*parts, strict=True)
    reading.progress("Reading sequences", 0.4)
    sequences = ["".join(lines.split()) for lines in bodies]
    if broken := [name for name, each in zip(names, sequences, strict=True) if ">" in each]:
        raise KernelvizError(f"the sequence “{broken[0]}” holds a “>”, which must start a line.")
    if empty := [name for name, each in zip(names, sequences, strict=True) if not each]:
        reading.note(f"No letters follow {counted(len(empty), 'name')}, first “{empty[0]}”.")
    letters = set().union(*sequences)
    if any(each.islower() and each.upper() in letters for each in letters):
        reading.note("The sequences mix small and capital letters, which count as different.")
    columns = [RawColumn("name", text_cells(names), "text", "id")]
    if any(descriptions):
        columns.append(RawColumn("description", text_cells(descriptions)))
    columns.append(RawColumn("sequence", text_cells(sequences), "text", "string"))
    if any(classes := _classes(titles, reading)):
        columns.append(RawColumn("class", text_cells(classes), role="target"))
    return columns


def _classes(titles: tuple[str, ...], reading: Reading) -> list[str | None]:
    """From titles such as “>s1 class=a” or “>s1|a”."""
    stated = [found[1] if (found := _STATED_CLASS.search(each)) else None for each in titles]
    if any(stated) or not all("|" in title for title in titles):
        return stated
    last = [title.rpartition("|")[2].strip() or None for title in titles]
    if not 2 <= len(set(last)) <= min(_MOST_CLASSES, len(titles) / 2):
        return []
    reading.note("What follows the last “|” of each title was taken as its class.")
    return last
