"""Finds numbers such as -999 that stand for "missing"."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kernelviz.data.reading.context import Reading, Remark
from kernelviz.data.reading.limits import SHARED_FROM_ROWS
from kernelviz.data.table import Column
from kernelviz.kernels.parameters import number_text
from kernelviz.parallel import parallel_map

_NINES = re.compile(r"-?9{2,}(?:\.9+)?|-999\.25|-32768|-?1e\+(?:20|3[0-9])|-?9\.9[0-9]*e\+3[0-9]")
_ROUND = re.compile(r"-(?:1|9|9\.9+|[1-9]0{2,}|7{2,}|8{2,}|9+[78])")
_MOST_CODES = 3


class _Suspect(NamedTuple):
    code: str
    is_sure: bool  # on this column's evidence alone
    is_doubtful: bool  # worth a note even if no column is sure of it


def apply_codes(
    columns: list[Column], asked: dict[str, list[str]], reading: Reading
) -> Iterator[tuple[Column, list[Remark]]]:
    """Each column without its codes and infinities. `asked` has the codes given for a column."""
    options = reading.options
    reading.progress("Checking the numbers", 0.9)
    suspects = parallel_map(
        lambda column: _suspects(column.values) if column.kind == "number" else ([], False),
        columns,
        is_small=len(columns[0].values) < SHARED_FROM_ROWS,
    )
    sure = {each.code for found, _ in suspects for each in found if each.is_sure}
    kept = _numbers(options.keep, reading)
    everywhere = _numbers(options.missing, reading)
    used: list[tuple[str, str]] = []
    for column, (found, has_infinity) in zip(columns, suspects, strict=True):
        values, remarks = column.values, []
        if has_infinity:
            values = np.where(np.isinf(values), np.nan, values)
            remarks.append(Remark("infinite values count as missing"))
        codes = [*everywhere, *_numbers(asked.get(column.name, []), reading)]
        if column.name not in asked:
            codes += [each.code for each in found if each.code in sure and each.code not in kept]
        codes = list(dict.fromkeys(codes)) if column.kind == "number" else []
        for code in codes:
            if (is_code := values == float(code)).any():
                values = np.where(is_code, np.nan, values)
                text = f"{code} was read as a code for missing"
                remarks.append(Remark(text, f"Keep {code} as a number", "keep", (code,)))
                used.append((column.name, code))
        for each in found:
            if each.code not in codes and (each.is_doubtful or each.code in sure):
                text = f"{each.code} was kept as a number, though it may be a code for missing"
                action = f"Read {each.code} as missing"
                remarks.append(Remark(text, action, "column_missing", (*codes, each.code)))
        yield column if values is column.values else replace(column, values=values), remarks
    reading.found["column_missing"] = (*options.column_missing, *used)


def _numbers(spellings: tuple[str, ...] | list[str], reading: Reading) -> list[str]:
    """Those that are numbers, each in one spelling: -200,0 and -200 are the same code."""
    numbers = []
    for spelling in spellings:
        text = spelling.replace("−", "-").replace(",", "." if reading.decimal == "," else "")
        try:
            numbers.append(number_text(float(text)))
        except ValueError:
            continue
    return numbers


def _looks_like_a_code(number: float) -> bool:
    spelling = number_text(float(number))
    return bool(_NINES.fullmatch(spelling) or _ROUND.fullmatch(spelling))


def _suspects(values: np.ndarray) -> tuple[list[_Suspect], bool]:
    """The likely codes at either end of the values, and whether there are infinities."""
    ends = np.fmin.reduce(values), np.fmax.reduce(values)
    has_infinity = bool(np.isinf(ends).any())
    if not has_infinity and not any(map(_looks_like_a_code, ends)):
        return [], False
    rest = values[np.isfinite(values)]
    counts: dict[float, int] = {}
    for end in (np.min, np.max):
        while len(rest) and len(counts) < _MOST_CODES and _looks_like_a_code(code := end(rest)):
            # Next to a real code, -1 is an ordinary value.
            if code == -1 and counts:
                break
            counts[float(code)] = int(np.count_nonzero(rest == code))
            rest = rest[rest != code]
    if len(rest) < 2:
        return [], has_infinity
    found = (_judge(code, count, rest) for code, count in counts.items())
    return [suspect for suspect in found if suspect], has_infinity


def _judge(code: float, count: int, rest: np.ndarray) -> _Suspect | None:
    low, high = float(rest.min()), float(rest.max())
    spelling, spread = number_text(code), high - low
    gap = low - code if code < low else code - high
    is_far = gap > spread > 0
    is_only_negative = code < 0 <= low
    if code == -1:
        stands_out = count > 1 and count > 3 * np.count_nonzero(rest == low)
        is_doubtful = is_only_negative and stands_out and spread > 2
        return _Suspect(spelling, False, True) if is_doubtful else None
    if not (is_far or is_only_negative):
        return None
    if code > 0:
        # 99 and 999 are common enough as prices and counts.
        return _Suspect(
            spelling, code >= 9999 and gap > 10 * spread and len(rest) >= 5, len(rest) >= 5
        )
    if _NINES.fullmatch(spelling):
        return _Suspect(spelling, is_far or count > 1, True)
    return _Suspect(spelling, is_far and count > 2 and len(rest) >= 10, count > 1 or is_far)
