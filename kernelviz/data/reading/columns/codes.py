"""Finds numbers such as -999 that stand for "missing"."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Literal

import numpy as np

from kernelviz.data.reading.context import Reading, Remark
from kernelviz.data.reading.limits import SHARED_FROM_ROWS
from kernelviz.data.table import Column
from kernelviz.kernels.parameters import number_text
from kernelviz.parallel import parallel_map

_NINES = r"-?9{2,}(?:\.9+)?|-999\.25|-32768|-?1e\+(?:20|3[0-9])|-?9\.9[0-9]*e\+3[0-9]"
_CODE = re.compile(rf"{_NINES}|-(?:1|9|9\.9+|[1-9]0{{2,}}|7{{2,}}|8{{2,}}|9+[78])|-?inf")
_TAKEN = "was read as a code for missing"
_KEPT = "was kept as a number, though it may be a code for missing"
Suspicion = Literal["sure", "doubtful", "faint"]
"""On one column's evidence. A faint one counts only where another column is sure of it."""


def apply_codes(
    columns: list[Column], asked: dict[str, list[str]], reading: Reading
) -> Iterator[tuple[Column, list[Remark]]]:
    """Each column without its codes and infinities. `asked` has the codes given for a column."""
    options, used = reading.options, []
    reading.progress("Checking the numbers", 0.9)
    suspects = parallel_map(_suspects, columns, is_small=len(columns[0].values) < SHARED_FROM_ROWS)
    sure = {code for found in suspects for code in found if found[code] == "sure"}
    guessed = sure - set(numbers_among(options.keep, reading))
    for column, found in zip(columns, suspects, strict=True):
        values, remarks = column.values, []
        if found.pop("inf", None):
            values = np.where(np.isinf(values), np.nan, values)
            remarks.append(Remark("infinite values count as missing"))
        own = asked.get(column.name, [code for code in found if code in guessed])
        codes = list(dict.fromkeys(numbers_among([*options.missing, *own], reading)))
        for code in codes if column.kind == "number" else ():
            if (is_code := values == float(code)).any():
                values, action = np.where(is_code, np.nan, values), f"Keep {code} as a number"
                remarks.append(Remark(f"{code} {_TAKEN}", action, "keep", (code,)))
                used.append((column.name, code))
        for code in found:
            if code not in codes and (found[code] != "faint" or code in sure):
                action = f"Read {code} as missing"
                remarks.append(Remark(f"{code} {_KEPT}", action, "column_missing", (*codes, code)))
        yield column if values is column.values else replace(column, values=values), remarks
    reading.found["column_missing"] = (*options.column_missing, *used)


def numbers_among(spellings: Iterable[str], reading: Reading) -> Iterator[str]:
    """Those that are numbers, each in one spelling: -200,0 and -200 are the same code."""
    for spelling in spellings:
        with suppress(ValueError):
            text = spelling.replace("−", "-").replace(",", "." if reading.decimal == "," else "")
            yield number_text(float(text))


def _suspects(column: Column) -> dict[str, Suspicion]:
    """Up to three codes at the ends of the values, judged by how far they lie from the rest."""
    rest, counts = column.values, dict[float, int]()
    found: dict[str, Suspicion] = {}
    for end in (np.fmin, np.fmax) if column.kind == "number" else ():
        while len(counts) < 3 and len(rest):
            code = float(end.reduce(rest))
            # Next to a real code, −1 is an ordinary value.
            if not _CODE.fullmatch(number_text(code)) or (code == -1 and counts):
                break
            count, rest = len(rest), rest[rest != code]
            if np.isinf(code):
                found["inf"] = "doubtful"
            else:
                counts[code] = count - len(rest)
    if counts and not (is_finite := np.isfinite(rest)).all():
        rest = rest[is_finite]
    for code, count in counts.items() if len(rest) > 1 else ():
        low, spread = float(rest.min()), float(rest.max()) - float(rest.min())
        gap = max(low - code, code - low - spread)
        is_far, is_nines = gap > spread > 0, re.fullmatch(_NINES, number_text(code))
        if code == -1:
            is_sure, is_likely = False, low >= 0 and spread > 2 and count > 3 * np.sum(rest == low)
        elif code > 0:  # 99 and 999 are common enough as prices and counts.
            is_sure, is_likely = code >= 9999 and gap > 10 * spread and len(rest) > 4, len(rest) > 4
        elif is_nines:
            is_sure, is_likely = is_far or count > 1, True
        else:
            is_sure, is_likely = is_far and count > 2 and len(rest) > 9, count > 1 or is_far
        if is_far or code < 0 <= low:
            found[number_text(code)] = "sure" if is_sure else "doubtful" if is_likely else "faint"
    return found
