"""Reads sequences in the FASTA format."""

import re

import polars as pl

from kernelviz.data.reading.context import RawColumn, Reading
from kernelviz.errors import KernelvizError, counted


def is_fasta(sample: str) -> bool:
    return bool(re.match(r"\s*(?:;.*\n\s*)*>.*\n\s*(?:>|[A-Za-z*. -]+\s*(?:\n|$))", sample))


def read_fasta(data: bytes, reading: Reading) -> list[RawColumn]:
    before, *records = re.sub(r"(?m)^;.*", "", f"\n{data.decode().lstrip()}").split("\n>")
    if before.strip() or not records:
        raise KernelvizError("a FASTA file starts with a line such as “>name”.")
    names, descriptions, sequences = [], [], []
    for place, record in enumerate(records):
        if place % 5000 == 0:
            reading.progress("Reading sequences", 0.6 * place / len(records))
        title, _, lines = record.partition("\n")
        name, description = [*title.strip().split(None, 1), "", ""][:2]
        names.append(name or None)
        descriptions.append(description or None)
        sequences.append("".join(lines.split()) or None)
    if empty := [name for name, each in zip(names, sequences, strict=True) if each is None]:
        reading.note(f"No letters follow {counted(len(empty), 'name')}, first “{empty[0]}”.")
    letters = set().union(*map(set, filter(None, sequences)))
    if any(each.islower() and each.upper() in letters for each in letters):
        reading.note("The sequences mix small and capital letters, which count as different.")
    columns = [RawColumn("name", pl.Series(names, dtype=pl.String), "text", "id")]
    columns += [RawColumn("description", pl.Series(descriptions, dtype=pl.String))] * any(
        descriptions
    )
    return [
        *columns,
        RawColumn("sequence", pl.Series(sequences, dtype=pl.String), "text", "string"),
    ]
