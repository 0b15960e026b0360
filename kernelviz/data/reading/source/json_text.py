"""Parses JSON, within the limit on nesting."""

import json
import re
from typing import Any

import numpy as np

from kernelviz.data.reading.limits import check_depth
from kernelviz.errors import KernelvizError
from kernelviz.progress import checkpoint

_REMARK = re.compile(rb"(?m)^[ \t]*(?://|#|```).*")
"""A comment or a Markdown fence. No line of JSON starts so."""
_START = re.compile(
    rb'\s*(?:\[\s*)*\{\s*"[^"\n]*"\s*:|\s*(?:\[\s*){2,}[-\d"nN\[]|\s*(\[\]|\{\})\s*$'
)
_NO_BRACKETS = bytes(set(range(256)) - set(b'[]{}"'))
_VALUE_START = re.compile(r"[^\s,\x1e]")


def is_json(start: bytes) -> bool:
    return bool(_START.match(_REMARK.sub(b"", start[:100_000].removeprefix(b"\xef\xbb\xbf"))))


def check_nesting(data: bytes) -> None:
    marks = data.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NO_BRACKETS)
    brackets = np.frombuffer(b"".join(marks.replace(b'""', b"").split(b'"')[::2]), np.uint8)
    check_depth(np.cumsum(np.where(np.isin(brackets, list(b"[{")), 1, -1)).max(initial=0))


def json_values(data: bytes) -> list[Any]:
    """The one value of a JSON file, or those of JSON Lines."""
    check_nesting(data := _REMARK.sub(b"", data))
    values, end, decoder, text = [], 0, json.JSONDecoder(), data.decode()
    while start := _VALUE_START.search(text, end):
        checkpoint()
        try:
            value, end = decoder.raw_decode(text, start.start())
        except ValueError as error:
            raise KernelvizError(f"it is not whole JSON: {str(error)[:100]}.") from None
        values.append(value)
    return values
